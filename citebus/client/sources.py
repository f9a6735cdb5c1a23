"""The folders and buckets that connections are synced from."""

from citebus.client.history import HistoryCalls
from citebus.errors import NotFoundError, error_for
from citebus.formats.names import canonical
from citebus.v1 import sources_pb2 as pb
from citebus.v1.sources_pb2_grpc import SourceServiceStub


class SourceCalls(HistoryCalls):
    async def sources(self) -> list[pb.Source]:
        return list((await self._call(SourceServiceStub(self._channel).ListSources, pb.ListSourcesRequest)).sources)

    async def set_source(self, connection: str, location: str, *, minutes: int | None = None) -> pb.Source:
        """It is synced every `minutes`, by default 60. With 0, only when that is asked for."""
        rpc, given = SourceServiceStub(self._channel).SetSource, {"connection": connection, "location": location}
        return (await self._call(rpc, pb.SetSourceRequest, minutes=minutes, **given)).source

    async def delete_source(self, connection: str) -> None:
        await self._call(SourceServiceStub(self._channel).DeleteSource, pb.DeleteSourceRequest, connection=connection)

    async def start_sync(self, connection: str, *, allow_many_deletions: bool = False) -> str:
        """Gives the id of the run, which `watch_run` follows."""
        given = {"connection": connection, "allow_many_deletions": allow_many_deletions}
        return (await self._call(SourceServiceStub(self._channel).SyncSource, pb.SyncSourceRequest, **given)).run_id

    async def sync(self, connection: str, *, allow_many_deletions: bool = False) -> pb.Source:
        """Returns when the files can be searched. The source then has the outcome, and each failure."""
        run = await self.watch_run(await self.start_sync(connection, allow_many_deletions=allow_many_deletions))
        if run.error:
            raise error_for(run.error_code, run.error)
        for source in await self.sources():
            if source.connection == canonical(connection):
                return source
        raise NotFoundError(f"The connection {connection!r} has no source any more.")
