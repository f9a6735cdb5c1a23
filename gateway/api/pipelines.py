from collections.abc import Iterable

from sqlalchemy import Connection

from citebus.catalog import Catalog, audit, revisions
from citebus.catalog.keys import Caller, require
from citebus.errors import InvalidInputError
from citebus.formats.definitions import KINDS, Definition, dump, listed
from citebus.formats.names import checked_name
from citebus.kit import Host
from citebus.v1 import pipelines_pb2 as pb
from citebus.v1.definitions_pb2 import Definitions, Revision
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.settings_pb2 import Budget, PipelineLimits

from ..authoring import applying, drafts
from ..authoring.diffs import diff
from ..authoring.drafts import Author
from ..authoring.layouts.overlay import config_of
from ..authoring.resolving import type_names
from ..authoring.rules import summary
from ..authoring.snapshots import Snapshots
from ..planning.node_settings import describe, describe_message
from ..planning.registry import Registry
from .paging import number_in, page, to_fetch


class PipelineApi:
    descriptor = pb.DESCRIPTOR.services_by_name["PipelineService"]

    def __init__(self, host: Host, catalog: Catalog, registry: Registry, snapshots: Snapshots) -> None:
        self._settings = host.settings
        self._catalog = catalog
        self._registry = registry
        self._snapshots = snapshots

    async def _author(self, caller: Caller, given: Iterable[Definition] = ()) -> Author:
        """With what the custom tools in question are announcing now."""
        await self._registry.confirm(type_names([*given, *(await self._catalog.read(drafts.current)).values()]))
        return Author(caller.actor, self._registry.types, self._settings)

    async def list_node_types(self, request: pb.ListNodeTypesRequest, caller: Caller) -> pb.ListNodeTypesResponse:
        await self._registry.roll_call()
        return pb.ListNodeTypesResponse(
            node_types=[
                pb.NodeTypeInfo(type=kind, settings=describe(kind), running=self._registry.is_running(kind))
                for _, kind in sorted(self._registry.types.items())
            ],
            limits=describe_message(PipelineLimits.DESCRIPTOR),
            budget=describe_message(Budget.DESCRIPTOR),
        )

    async def list_pipelines(self, request: pb.ListPipelinesRequest, caller: Caller) -> pb.ListPipelinesResponse:
        snapshot = await self._catalog.read(self._snapshots.current)
        revision = snapshot.revision
        if request.drafts:
            require(caller, ROLE_ADMIN, "see the drafts")
            revision, _ = await self._catalog.read(applying.pending, await self._author(caller))
        types = self._registry.types | {kind.name: kind for kind in revision.node_types}
        return pb.ListPipelinesResponse(
            pipelines=[summary(pipeline, types) for pipeline in revision.resolved],
            modes=revision.definitions.modes,
            revision=snapshot.revision.info.number,
            live_layout=bool(snapshot.layout),
        )

    async def get_drafts(self, request: pb.GetDraftsRequest, caller: Caller) -> pb.GetDraftsResponse:
        return await self._catalog.read(drafts.overview)

    async def save_drafts(self, request: pb.SaveDraftsRequest, caller: Caller) -> pb.SaveDraftsResponse:
        author = await self._author(caller, listed(request.definitions))
        return await self._catalog.write(drafts.save, author, request.definitions, request.force)

    async def delete_definition(
        self, request: pb.DeleteDefinitionRequest, caller: Caller
    ) -> pb.DeleteDefinitionResponse:
        await self._catalog.write(drafts.delete, await self._author(caller), _key(request.kind, request.name))
        return pb.DeleteDefinitionResponse()

    async def discard_draft(self, request: pb.DiscardDraftRequest, caller: Caller) -> pb.DiscardDraftResponse:
        await self._catalog.write(drafts.discard, await self._author(caller), _key(request.kind, request.name))
        return pb.DiscardDraftResponse()

    async def apply(self, request: pb.ApplyRequest, caller: Caller) -> pb.ApplyResponse:
        author, note = await self._author(caller, listed(request.definitions)), _note(request.note)
        if request.HasField("definitions"):
            done = await self._catalog.write(applying.apply_given, author, request.definitions, note)
        else:
            done = await self._catalog.write(applying.apply_drafts, author, note)
        warnings = done.warnings + await self._absent(done.revision)
        return pb.ApplyResponse(revision=done.revision.info, changed=done.changed, warnings=warnings)

    async def rollback(self, request: pb.RollbackRequest, caller: Caller) -> pb.RollbackResponse:
        author = await self._author(caller)
        done = await self._catalog.write(applying.rollback, author, request.number, _note(request.note))
        warnings = done.warnings + await self._absent(done.revision)
        return pb.RollbackResponse(revision=done.revision.info, changed=done.changed, warnings=warnings)

    async def _absent(self, revision: Revision) -> list[str]:
        custom = [kind for kind in revision.node_types if kind.code_digest]
        await self._registry.confirm([kind.name for kind in custom])
        return [
            f"The tool {kind.name} is not running with the code that this revision resolved ({kind.code_digest[:12]})."
            for kind in custom
            if not self._registry.is_running(kind)
        ]

    async def list_revisions(self, request: pb.ListRevisionsRequest, caller: Caller) -> pb.ListRevisionsResponse:
        found = await self._catalog.read(revisions.newest, number_in(request), to_fetch(request))
        items, token = page(request, found, lambda each: each.number)
        return pb.ListRevisionsResponse(revisions=items, next_page_token=token)

    async def get_revision(self, request: pb.GetRevisionRequest, caller: Caller) -> pb.GetRevisionResponse:
        revision, export = await self._catalog.read(revisions.find, request.number), Definitions(complete=True)
        export.MergeFrom(revision.definitions)
        return pb.GetRevisionResponse(revision=revision, yaml=dump(export))

    async def diff_revisions(self, request: pb.DiffRevisionsRequest, caller: Caller) -> pb.DiffRevisionsResponse:
        before = await self._catalog.read(revisions.find, request.before)
        if request.after:
            after = await self._catalog.read(revisions.find, request.after)
        else:
            after, _ = await self._catalog.read(applying.pending, await self._author(caller))
        return pb.DiffRevisionsResponse(changed=applying.changed_keys(before, after), diff=diff(before, after))

    async def post_layout(self, request: pb.PostLayoutRequest, caller: Caller) -> pb.PostLayoutResponse:
        def post(db: Connection, author: Author) -> pb.LayoutState:
            before, state = revisions.layout_hash(db), applying.lay_over(db, author, request)
            if state.hash != before:
                audit.record(db, caller.actor, "layout.post", state.hash[:12])
            return state

        return pb.PostLayoutResponse(state=await self._catalog.write(post, await self._author(caller)))

    async def get_layout(self, request: pb.GetLayoutRequest, caller: Caller) -> pb.GetLayoutResponse:
        return pb.GetLayoutResponse(state=await self._catalog.read(self._layout_state))

    async def end_layout(self, request: pb.EndLayoutRequest, caller: Caller) -> pb.EndLayoutResponse:
        await self._catalog.write(applying.end_layout, caller.actor)
        return pb.EndLayoutResponse(state=await self._catalog.read(self._layout_state))

    def _layout_state(self, db: Connection) -> pb.LayoutState:
        live = revisions.layout(db)
        return live.state if live else pb.LayoutState(config=config_of(revisions.find(db), self._settings))


def _key(kind: str, name: str) -> str:
    if kind not in KINDS:
        raise InvalidInputError(f"The kind must be one of: {', '.join(KINDS)}.")
    return f"{kind}/{name}"


def _note(note: str) -> str:
    return note.strip() and checked_name("note", " ".join(note.split()))
