"""The caller's own conversations and stored runs."""

from citebus.client.calling import Caller
from citebus.v1 import history_pb2 as pb
from citebus.v1.history_pb2_grpc import HistoryServiceStub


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
