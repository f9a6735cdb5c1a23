from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import Connection

from citebus.catalog import Catalog, revisions
from citebus.catalog.keys import Caller, require
from citebus.errors import InvalidInputError
from citebus.formats.definitions import KINDS, Definition, by_key, dump, listed
from citebus.formats.names import checked_name
from citebus.kit import Host
from citebus.v1 import pipelines_pb2 as pb
from citebus.v1.definitions_pb2 import Definitions, Revision
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.settings_pb2 import Budget, PipelineLimits

from ..authoring import applying, drafts, editing, live_layout
from ..authoring.diffs import diff
from ..authoring.drafts import Author
from ..authoring.layouts.overlay import DEFAULT_KEY, default_outline
from ..authoring.resolving import type_names
from ..authoring.rules import summary
from ..authoring.snapshots import Snapshots
from ..planning.node_settings import describe, describe_message
from ..planning.registry import Registry
from .paging import number_in, page, to_fetch, whole_or_page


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
        return self._author_as_known(caller)

    def _author_as_known(self, caller: Caller) -> Author:
        """With the custom tools as they were last announced, which takes no roll call."""
        return Author(caller.actor, self._registry.types, self._settings)

    async def list_node_types(self, request: pb.ListNodeTypesRequest, caller: Caller) -> pb.ListNodeTypesResponse:
        await self._registry.roll_call()
        kinds = [kind for _, kind in sorted(self._registry.types.items())]
        items, token = whole_or_page(request, kinds, lambda kind: kind.name)
        return pb.ListNodeTypesResponse(
            next_page_token=token,
            node_types=[
                pb.NodeTypeInfo(type=kind, settings=describe(kind), running=self._registry.is_running(kind))
                for kind in items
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
        items, token = whole_or_page(request, revision.resolved, lambda pipeline: pipeline.name)
        return pb.ListPipelinesResponse(
            pipelines=[summary(pipeline, types) for pipeline in items],
            next_page_token=token,
            modes=revision.definitions.modes,
            revision=snapshot.revision.info.number,
            live_layout=bool(snapshot.layout),
        )

    async def get_drafts(self, request: pb.GetDraftsRequest, caller: Caller) -> pb.GetDraftsResponse:
        def read(db: Connection, author: Author) -> pb.GetDraftsResponse:
            response = drafts.overview(db)
            # Apply says why, if the layout does not fit the drafts.
            with suppress(InvalidInputError):
                if laid := live_layout.over_drafts(db, author):
                    response.with_layout.CopyFrom(default_outline(by_key(laid.revision.definitions), author).pipeline)
                    response.with_layout.etag = drafts.etag(drafts.current(db)[DEFAULT_KEY])
                    response.layout = revisions.layout_hash(db)
            return response

        return await self._catalog.read(read, self._author_as_known(caller))

    async def save_drafts(self, request: pb.SaveDraftsRequest, caller: Caller) -> pb.SaveDraftsResponse:
        def save(db: Connection, author: Author) -> pb.SaveDraftsResponse:
            if DEFAULT_KEY in by_key(request.definitions):
                live_layout.set_in_draft(db, request.includes_layout, in_draft=True)
            return drafts.save(db, author, request.definitions, request.force)

        return await self._catalog.write(save, await self._author(caller, listed(request.definitions)))

    async def delete_definition(
        self, request: pb.DeleteDefinitionRequest, caller: Caller
    ) -> pb.DeleteDefinitionResponse:
        await self._catalog.write(drafts.delete, await self._author(caller), _key(request.kind, request.name))
        return pb.DeleteDefinitionResponse()

    async def discard_draft(self, request: pb.DiscardDraftRequest, caller: Caller) -> pb.DiscardDraftResponse:
        def discard(db: Connection, author: Author, key: str) -> None:
            drafts.discard(db, author, key)
            if key == DEFAULT_KEY:
                live_layout.set_in_draft(db, revisions.layout_hash(db), in_draft=False)

        await self._catalog.write(discard, await self._author(caller), _key(request.kind, request.name))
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

    async def draw_pipeline(self, request: pb.DrawPipelineRequest, caller: Caller) -> pb.DrawPipelineResponse:
        def draw(db: Connection, author: Author) -> pb.DrawPipelineResponse:
            if request.HasField("pipeline"):
                return editing.drawn(request.pipeline, drafts.current(db), author)
            revision = self._snapshots.current(db).revision
            running = default_outline(by_key(revision.definitions), author)
            is_admin = caller.principal.role == ROLE_ADMIN
            author = author.as_resolved(revision)
            return editing.drawn(running.pipeline, running.definitions, author, with_settings=is_admin)

        if request.HasField("pipeline"):
            require(caller, ROLE_ADMIN, "draw another pipeline than the default one")
        return await self._catalog.read(draw, self._author_as_known(caller))

    async def edit_pipeline(self, request: pb.EditPipelineRequest, caller: Caller) -> pb.EditPipelineResponse:
        def edit(db: Connection, author: Author) -> pb.EditPipelineResponse:
            return editing.edited(request.pipeline, request.edit, drafts.current(db), author)

        return await self._catalog.read(edit, self._author_as_known(caller))

    async def post_layout(self, request: pb.PostLayoutRequest, caller: Caller) -> pb.PostLayoutResponse:
        author = await self._author(caller, [request.pipeline])
        return pb.PostLayoutResponse(state=await self._catalog.write(live_layout.post, author, request))

    async def get_layout(self, request: pb.GetLayoutRequest, caller: Caller) -> pb.GetLayoutResponse:
        return pb.GetLayoutResponse(state=await self._catalog.read(live_layout.state, self._settings))

    async def end_layout(self, request: pb.EndLayoutRequest, caller: Caller) -> pb.EndLayoutResponse:
        await self._catalog.write(live_layout.end, caller.actor)
        return pb.EndLayoutResponse(state=await self._catalog.read(live_layout.state, self._settings))


def _key(kind: str, name: str) -> str:
    if kind not in KINDS:
        raise InvalidInputError(f"The kind must be one of: {', '.join(KINDS)}.")
    return f"{kind}/{name}"


def _note(note: str) -> str:
    return note.strip() and checked_name("note", " ".join(note.split()))
