"""The caller's own conversations and stored runs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from citebus.client.calling import Caller
from citebus.client.channel import translated
from citebus.errors import CitebusError, error_for
from citebus.v1 import history_pb2 as pb
from citebus.v1.history_pb2_grpc import HistoryServiceStub
from citebus.v1.query_pb2 import StageEvent

OnStage = Callable[[StageEvent], None]
OnChange = Callable[[pb.StoredRun], None]

CANCEL_SECONDS = 3


class HistoryCalls(Caller):
    async def new_conversation(self, title: str = "") -> pb.Conversation:
        rpc = HistoryServiceStub(self._channel).CreateConversation
        return (await self._call(rpc, pb.CreateConversationRequest, title=title)).conversation

    async def conversations(self, limit: int | None = None) -> list[pb.Conversation]:
        """Newest first."""
        rpc = HistoryServiceStub(self._channel).ListConversations
        return await self._pages(rpc, pb.ListConversationsRequest, "conversations", limit)

    async def conversation(self, conversation_id: str) -> pb.GetConversationResponse:
        rpc = HistoryServiceStub(self._channel).GetConversation
        return await self._call(rpc, pb.GetConversationRequest, id=conversation_id)

    async def delete_conversation(self, conversation_id: str) -> None:
        rpc = HistoryServiceStub(self._channel).DeleteConversation
        await self._call(rpc, pb.DeleteConversationRequest, id=conversation_id)

    async def runs(self, limit: int | None = 100) -> list[pb.StoredRun]:
        """Newest first, and without their details."""
        return await self._pages(HistoryServiceStub(self._channel).ListRuns, pb.ListRunsRequest, "runs", limit)

    async def run(self, run_id: str) -> pb.StoredRun:
        return (await self._call(HistoryServiceStub(self._channel).GetRun, pb.GetRunRequest, id=run_id)).run

    async def watch_run(
        self, run_id: str, *, on_stage: OnStage | None = None, on_change: OnChange | None = None
    ) -> pb.StoredRun:
        """Follows a run, and gives it as it ended, even if it failed. Cancelling this does not stop the run."""
        run = pb.StoredRun()
        with translated(self.address):
            call = HistoryServiceStub(self._channel).WatchRun(pb.WatchRunRequest(id=run_id), metadata=self._headers)
            try:
                async for event in call:
                    if event.HasField("run"):
                        run = event.run
                        if on_change:
                            on_change(run)
                    elif on_stage:
                        on_stage(event.stage)
            finally:
                call.cancel()
        return run

    async def cancel_run(self, run_id: str) -> pb.StoredRun:
        """Stops a long run. One that has ended stays as it is."""
        return (await self._call(HistoryServiceStub(self._channel).CancelRun, pb.CancelRunRequest, id=run_id)).run

    async def _started(self, starting: Awaitable[str]) -> str:
        """Gives the run's id. A caller who is interrupted before the id has come must still stop the run."""
        task = asyncio.ensure_future(starting)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            with suppress(CitebusError, TimeoutError):
                async with asyncio.timeout(CANCEL_SECONDS):
                    await self.cancel_run(await task)
            raise

    async def _follow_to_the_end(self, run_id: str, on_change: OnChange | None) -> pb.StoredRun:
        """Raises the error of a run that failed. Cancelling this stops the run."""
        try:
            run = await self._patiently(partial(self.watch_run, run_id, on_change=on_change))
        except asyncio.CancelledError:
            await self._cancel_on_leaving(run_id)
            raise
        if run.error:
            raise error_for(run.error_code, run.error)
        return run

    async def _cancel_on_leaving(self, run_id: str) -> None:
        """For a caller who was interrupted while waiting for the run, and must not be held up for long."""
        with suppress(CitebusError, TimeoutError):
            async with asyncio.timeout(CANCEL_SECONDS):
                await self.cancel_run(run_id)
