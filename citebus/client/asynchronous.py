from collections.abc import AsyncGenerator, Sequence
from typing import TypedDict, Unpack

from citebus.client.access import AccessCalls
from citebus.client.authoring import AuthoringCalls
from citebus.client.channel import translated
from citebus.client.documents import Ingested, OnProgress
from citebus.client.grids import GridCalls
from citebus.client.history import OnChange
from citebus.client.ingested import Listener
from citebus.client.playbooks import PlaybookCalls
from citebus.client.research import ResearchCalls
from citebus.client.scans import ScanCalls
from citebus.client.sources import SourceCalls
from citebus.errors import InvalidInputError
from citebus.v1 import query_pb2, system_pb2
from citebus.v1.artifacts_pb2 import Turn
from citebus.v1.history_pb2 import StoredRun
from citebus.v1.query_pb2_grpc import QueryServiceStub
from citebus.v1.system_pb2_grpc import SystemServiceStub

__all__ = ["AsyncClient", "Ingested", "OnProgress", "Options"]


class Options(TypedDict, total=False):
    """RunOptions in query.proto says more about each."""

    pipeline: str
    mode: str
    top_k: int | None
    dense_threshold: float | None
    rerank_threshold: float | None
    # Names that narrow the search.
    connections: Sequence[str]
    documents: Sequence[str]
    # A condition on metadata, such as "year >= 2020".
    filter: str
    conversation_id: str
    attachments: Sequence[str]
    history: Sequence[Turn]
    test: bool
    draft: bool
    playbook: str
    party: str | None
    new_subject: bool
    list_offset: int
    global_settings: bool


class AsyncClient(ScanCalls, GridCalls, ResearchCalls, SourceCalls, AuthoringCalls, AccessCalls, PlaybookCalls):
    """With no address, it uses CITEBUS_ADDRESS and CITEBUS_API_KEY, or else the local `citebus up`.

    `tls` is the file of a certificate authority to trust, or True for the system's own.
    """

    async def search(self, query: str, **options: Unpack[Options]) -> query_pb2.SearchResponse:
        rpc = QueryServiceStub(self._channel).Search
        return await self._call(rpc, query_pb2.SearchRequest, query=query, options=_checked(options))

    async def ask(self, question: str, **options: Unpack[Options]) -> query_pb2.AskResult:
        return [event async for event in self.stream(question, **options)][-1].result

    async def stream(self, question: str, **options: Unpack[Options]) -> AsyncGenerator[query_pb2.AskResponse, None]:
        """Stage events, the evidence, tokens, and last the result. Closing it early stops the run."""
        with translated(self.address):
            request = query_pb2.AskRequest(question=question, options=query_pb2.RunOptions(**_checked(options)))
            call = QueryServiceStub(self._channel).Ask(request, metadata=self._headers)
            try:
                async for event in call:
                    yield event
            finally:
                call.cancel()

    async def status(self) -> system_pb2.GetStatusResponse:
        return await self._call(SystemServiceStub(self._channel).GetStatus, system_pb2.GetStatusRequest)

    async def check(self, *, repair: bool = False, on_progress: OnProgress | None = None) -> system_pb2.CheckResponse:
        """Looks for damage. With `repair`, it waits for indexes to be rebuilt, and gives the faults that remain."""
        found = await self._call(SystemServiceStub(self._channel).Check, system_pb2.CheckRequest, repair=repair)
        if not found.job_id:
            return found
        await self._wait(found.job_id, Listener(on_progress))
        return await self.check()

    async def reindex(self, on_progress: OnProgress | None = None, *, on_wait: OnProgress | None = None) -> None:
        """Rebuilds both indexes from the catalog, and returns when searches use the new ones."""
        started = await self._call(SystemServiceStub(self._channel).Reindex, system_pb2.ReindexRequest)
        await self._wait(started.job_id, Listener(on_progress, on_wait))

    async def start_reindex(self) -> str:
        """Gives the id of the run, which `watch_run` follows."""
        return (await self._call(SystemServiceStub(self._channel).Reindex, system_pb2.ReindexRequest)).run_id

    async def reread(self, on_change: OnChange | None = None) -> StoredRun:
        """Reads again the documents that an older reader read, and repeats their scans. Cancelling this stops it."""
        return await self._follow_to_the_end(await self._started(self.start_reread()), on_change)

    async def start_reread(self) -> str:
        """Gives the id of the run, which `watch_run` follows."""
        return (await self._call(SystemServiceStub(self._channel).Reread, system_pb2.RereadRequest)).run_id


def _checked(options: Options) -> Options:
    for name, number in ("top_k", options.get("top_k")), ("list_offset", options.get("list_offset")):
        if not 0 <= (number or 0) < 2**32:
            raise InvalidInputError(f"{name} is out of range.")
    return options
