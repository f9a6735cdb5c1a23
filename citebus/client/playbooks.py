from citebus.client.calling import Caller
from citebus.v1 import playbooks_pb2 as pb
from citebus.v1.playbooks_pb2_grpc import PlaybookServiceStub


class PlaybookCalls(Caller):
    async def playbooks(self) -> list[pb.PlaybookVersion]:
        """The newest version of each, without its source."""
        rpc = PlaybookServiceStub(self._channel).ListPlaybooks
        return list((await self._call(rpc, pb.ListPlaybooksRequest)).playbooks)

    async def playbook(self, name: str, version: int = 0) -> pb.GetPlaybookResponse:
        rpc = PlaybookServiceStub(self._channel).GetPlaybook
        return await self._call(rpc, pb.GetPlaybookRequest, name=name, version=version)

    async def check_playbook(self, source: str) -> pb.CheckPlaybookResponse:
        """Takes YAML or JSON, and stores nothing."""
        rpc = PlaybookServiceStub(self._channel).CheckPlaybook
        return await self._call(rpc, pb.CheckPlaybookRequest, source=source)

    async def save_playbook(self, source: str, *, based_on: int | None = None) -> pb.SavePlaybookResponse:
        """With `based_on`, it is refused unless that is still the newest version."""
        rpc = PlaybookServiceStub(self._channel).SavePlaybook
        return await self._call(rpc, pb.SavePlaybookRequest, source=source, based_on=based_on)

    async def delete_playbook(self, name: str) -> None:
        await self._call(PlaybookServiceStub(self._channel).DeletePlaybook, pb.DeletePlaybookRequest, name=name)

    async def clause_types(self) -> list[pb.ClauseType]:
        rpc = PlaybookServiceStub(self._channel).ListClauseTypes
        return list((await self._call(rpc, pb.ListClauseTypesRequest)).clause_types)
