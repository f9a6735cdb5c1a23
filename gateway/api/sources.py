import asyncio

from sqlalchemy import Connection

from citebus.catalog import keys, sources
from citebus.catalog.keys import Caller
from citebus.errors import InvalidInputError
from citebus.v1 import sources_pb2 as pb

from ..runs.long_runs import LongRuns
from ..runs.run import Facilities
from ..sources.opening import open_store, roots_of
from ..sources.runs import connection_in_scope, start_sync
from .paging import whole_or_page

USUAL_MINUTES, MOST_MINUTES = 60, 366 * 24 * 60


class SourceApi:
    descriptor = pb.DESCRIPTOR.services_by_name["SourceService"]

    def __init__(self, facilities: Facilities, long_runs: LongRuns) -> None:
        self._settings = facilities.host.settings
        self._catalog = facilities.catalog
        self._long_runs = long_runs

    async def set_source(self, request: pb.SetSourceRequest, caller: Caller) -> pb.SetSourceResponse:
        minutes = request.minutes if request.HasField("minutes") else USUAL_MINUTES
        if minutes > MOST_MINUTES:
            raise InvalidInputError(f"There may be {MOST_MINUTES:,} minutes between two syncs at most.")
        store = await asyncio.to_thread(open_store, request.location, self._settings)

        def put(db: Connection) -> pb.Source:
            connection_id = connection_in_scope(db, keys.again(db, caller), request.connection)
            sources.put(db, caller.actor, connection_id, store.location, minutes)
            return sources.find(db, connection_id)

        return pb.SetSourceResponse(source=await self._catalog.write(put))

    async def list_sources(self, request: pb.ListSourcesRequest, caller: Caller) -> pb.ListSourcesResponse:
        found = await self._catalog.read(sources.of_connections, caller.scope.connection_ids)
        items, token = whole_or_page(request, found, lambda each: each.connection)
        return pb.ListSourcesResponse(sources=items, next_page_token=token, roots=roots_of(self._settings))

    async def delete_source(self, request: pb.DeleteSourceRequest, caller: Caller) -> pb.DeleteSourceResponse:
        connection_id = await self._catalog.read(connection_in_scope, caller, request.connection)
        await self._catalog.write(sources.remove, caller.actor, connection_id)
        return pb.DeleteSourceResponse()

    async def sync_source(self, request: pb.SyncSourceRequest, caller: Caller) -> pb.SyncSourceResponse:
        return pb.SyncSourceResponse(run_id=await start_sync(self._long_runs, request, caller))
