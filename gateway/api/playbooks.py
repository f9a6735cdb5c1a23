import asyncio

from sqlalchemy import Connection

from citebus.catalog import Catalog, playbooks
from citebus.catalog.keys import Caller
from citebus.contracts.clause_types import known_types
from citebus.contracts.playbook_file import PlaybookError, checked_playbook, warnings_on
from citebus.errors import NotFoundError
from citebus.kit import Host
from citebus.v1 import playbooks_pb2 as pb

from .paging import whole_or_page


class PlaybookApi:
    descriptor = pb.DESCRIPTOR.services_by_name["PlaybookService"]

    def __init__(self, host: Host, catalog: Catalog) -> None:
        self._limits = host.settings.limits
        self._catalog = catalog

    async def list_playbooks(self, request: pb.ListPlaybooksRequest, caller: Caller) -> pb.ListPlaybooksResponse:
        def newest(db: Connection) -> list[pb.PlaybookVersion]:
            return [playbooks.newest(db, name) for name in playbooks.names(db)]

        items, token = whole_or_page(request, await self._catalog.read(newest), lambda each: each.playbook.name)
        response = pb.ListPlaybooksResponse(playbooks=items, next_page_token=token)
        for each in response.playbooks:
            each.ClearField("source")
        return response

    async def get_playbook(self, request: pb.GetPlaybookRequest, caller: Caller) -> pb.GetPlaybookResponse:
        versions = await self._catalog.read(playbooks.versions, request.name)
        wanted = next((each for each in versions if request.version in (0, each.playbook.version)), None)
        if wanted is None:
            newest = versions[0].playbook
            raise NotFoundError(f"The playbook {newest.name!r} has only the versions 1 to {newest.version}.")
        response = pb.GetPlaybookResponse(playbook=wanted, versions=versions)
        for each in response.versions:
            each.ClearField("source")
            del each.playbook.rules[:], each.playbook.clause_types[:]
        return response

    async def check_playbook(self, request: pb.CheckPlaybookRequest, caller: Caller) -> pb.CheckPlaybookResponse:
        try:
            playbook = await asyncio.to_thread(checked_playbook, request.source, self._limits)
        except PlaybookError as error:
            return pb.CheckPlaybookResponse(problems=error.problems)
        return pb.CheckPlaybookResponse(
            playbook=playbook, warnings=await asyncio.to_thread(warnings_on, request.source)
        )

    async def save_playbook(self, request: pb.SavePlaybookRequest, caller: Caller) -> pb.SavePlaybookResponse:
        playbook = await asyncio.to_thread(checked_playbook, request.source, self._limits)
        based_on = request.based_on if request.HasField("based_on") else None
        saved, changed = await self._catalog.write(playbooks.save, caller, playbook, request.source, based_on)
        return pb.SavePlaybookResponse(playbook=saved, changed=changed)

    async def delete_playbook(self, request: pb.DeletePlaybookRequest, caller: Caller) -> pb.DeletePlaybookResponse:
        await self._catalog.write(playbooks.remove, caller, request.name)
        return pb.DeletePlaybookResponse()

    async def list_clause_types(self, request: pb.ListClauseTypesRequest, caller: Caller) -> pb.ListClauseTypesResponse:
        items, token = whole_or_page(request, known_types().values(), lambda each: each.name)
        return pb.ListClauseTypesResponse(clause_types=items, next_page_token=token)
