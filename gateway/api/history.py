import asyncio
from contextlib import suppress

from sqlalchemy import Connection

from citebus.catalog import Catalog, conversations, jobs, runs, tickets
from citebus.catalog.keys import Caller
from citebus.errors import NotFoundError
from citebus.kit import Host
from citebus.v1 import history_pb2 as pb

from ..runs.long_runs import LongRuns
from ..runs.recorder import GATHER_SECONDS, Recorder
from ..runs.watching import RunWatch
from . import Stream
from .paging import page, to_fetch

# Another replica may be about to store the run.
TRIES_FOR_A_RUN = 3


class HistoryApi:
    descriptor = pb.DESCRIPTOR.services_by_name["HistoryService"]

    def __init__(self, host: Host, catalog: Catalog, recorder: Recorder, long_runs: LongRuns, watch: RunWatch) -> None:
        self._bus = host.bus
        self._catalog = catalog
        self._long_runs = long_runs
        self._watch = watch
        self._recorder = recorder

    async def create_conversation(
        self, request: pb.CreateConversationRequest, caller: Caller
    ) -> pb.CreateConversationResponse:
        made = await self._catalog.write(conversations.create, caller.principal_id, request.title)
        return pb.CreateConversationResponse(conversation=made)

    async def list_conversations(
        self, request: pb.ListConversationsRequest, caller: Caller
    ) -> pb.ListConversationsResponse:
        found = await self._catalog.read(
            conversations.newest, caller.principal_id, request.page_token, to_fetch(request)
        )
        items, token = page(request, found, lambda each: each.id)
        return pb.ListConversationsResponse(conversations=items, next_page_token=token)

    async def get_conversation(self, request: pb.GetConversationRequest, caller: Caller) -> pb.GetConversationResponse:
        def whole(db: Connection) -> pb.GetConversationResponse:
            return pb.GetConversationResponse(
                conversation=conversations.find(db, caller.principal_id, request.id),
                turns=runs.turns(db, caller, request.id),
                attachments=conversations.attachments(db, request.id),
            )

        await self._recorder.settle()
        return await self._catalog.read(whole)

    async def delete_conversation(
        self, request: pb.DeleteConversationRequest, caller: Caller
    ) -> pb.DeleteConversationResponse:
        def remove(db: Connection) -> list[jobs.Job]:
            return conversations.remove(db, conversations.find(db, caller.principal_id, request.id).id)

        await tickets.publish(self._bus, await self._catalog.erase(remove))
        return pb.DeleteConversationResponse()

    async def list_runs(self, request: pb.ListRunsRequest, caller: Caller) -> pb.ListRunsResponse:
        await self._recorder.settle()
        found = await self._catalog.read(runs.newest, caller, request.page_token, to_fetch(request), request.long_kind)
        items, token = page(request, found, lambda each: each.info.id)
        return pb.ListRunsResponse(runs=items, next_page_token=token)

    async def get_run(self, request: pb.GetRunRequest, caller: Caller) -> pb.GetRunResponse:
        await self._recorder.settle()
        for _ in range(TRIES_FOR_A_RUN - 1):
            with suppress(NotFoundError):
                return pb.GetRunResponse(run=await self._catalog.read(runs.find, caller, request.id))
            await asyncio.sleep(2 * GATHER_SECONDS)
        return pb.GetRunResponse(run=await self._catalog.read(runs.find, caller, request.id))

    async def watch_run(self, request: pb.WatchRunRequest, caller: Caller, send: Stream[pb.WatchRunResponse]) -> None:
        await self._recorder.settle()
        await self._watch.follow(request.id, caller, send)

    async def cancel_run(self, request: pb.CancelRunRequest, caller: Caller) -> pb.CancelRunResponse:
        await self._recorder.settle()
        return pb.CancelRunResponse(run=await self._long_runs.cancel(request.id, caller))
