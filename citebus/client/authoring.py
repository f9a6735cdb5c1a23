"""Pipelines, shared tools and prompts, modes, revisions and layouts."""

import asyncio
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citebus.client.calling import Caller
from citebus.errors import InvalidInputError, past_limit
from citebus.formats import definitions
from citebus.formats.definitions import Definition
from citebus.v1 import pipelines_pb2 as pb
from citebus.v1.definitions_pb2 import Definitions, Pipeline, RevisionInfo
from citebus.v1.pipelines_pb2_grpc import PipelineServiceStub

# YAML as text, the path of a YAML file, or messages.
Source = str | os.PathLike[str] | Definition | Definitions


class AuthoringCalls(Caller):
    """A kind is "pipeline", "tool", "prompt" or "mode"."""

    async def node_types(self) -> pb.ListNodeTypesResponse:
        return await self._call(PipelineServiceStub(self._channel).ListNodeTypes, pb.ListNodeTypesRequest)

    async def pipelines(self, *, drafts: bool = False) -> pb.ListPipelinesResponse:
        rpc = PipelineServiceStub(self._channel).ListPipelines
        return await self._call(rpc, pb.ListPipelinesRequest, drafts=drafts)

    async def drafts(self) -> pb.GetDraftsResponse:
        return await self._call(PipelineServiceStub(self._channel).GetDrafts, pb.GetDraftsRequest)

    async def definition(self, kind: str, name: str) -> Definition:
        """Its draft, with the etag by which `save` notices that someone else has changed it."""
        found = definitions.by_key((await self.drafts()).definitions)
        return definitions.require(found, f"{kind}/{name}")

    async def bindings(self, kind: str, name: str) -> list[str]:
        """What uses it, as "pipeline/NAME" or "mode/NAME"."""
        found = {f"{draft.kind}/{draft.name}": draft for draft in (await self.drafts()).drafts}
        return list(definitions.require(found, f"{kind}/{name}").bound_to)

    async def save(self, source: Source, *, force: bool = False) -> pb.SaveDraftsResponse:
        rpc, given = PipelineServiceStub(self._channel).SaveDrafts, await self._definitions(source)
        return await self._call(rpc, pb.SaveDraftsRequest, definitions=given, force=force)

    async def delete_definition(self, kind: str, name: str) -> None:
        rpc = PipelineServiceStub(self._channel).DeleteDefinition
        await self._call(rpc, pb.DeleteDefinitionRequest, kind=kind, name=name)

    async def discard(self, kind: str, name: str) -> None:
        await self._call(PipelineServiceStub(self._channel).DiscardDraft, pb.DiscardDraftRequest, kind=kind, name=name)

    async def apply(self, source: Source | None = None, *, note: str = "") -> pb.ApplyResponse:
        """Makes a revision of the drafts and the live layout, or else of the source."""
        given = None if source is None else await self._definitions(source)
        return await self._call(PipelineServiceStub(self._channel).Apply, pb.ApplyRequest, note=note, definitions=given)

    async def revisions(self, limit: int | None = 100) -> list[RevisionInfo]:
        """Newest first. The first is active."""
        rpc = PipelineServiceStub(self._channel).ListRevisions
        return await self._pages(rpc, pb.ListRevisionsRequest, "revisions", limit)

    async def revision(self, number: int = 0) -> pb.GetRevisionResponse:
        """The active one by default. Its `yaml` can be applied."""
        return await self._call(PipelineServiceStub(self._channel).GetRevision, pb.GetRevisionRequest, number=number)

    async def diff(self, before: int = 0, after: int = 0) -> pb.DiffRevisionsResponse:
        """By default, from the active revision to what `apply` would make."""
        rpc = PipelineServiceStub(self._channel).DiffRevisions
        return await self._call(rpc, pb.DiffRevisionsRequest, before=before, after=after)

    async def rollback(self, number: int, *, note: str = "") -> pb.RollbackResponse:
        rpc = PipelineServiceStub(self._channel).Rollback
        return await self._call(rpc, pb.RollbackRequest, number=number, note=note)

    async def draw_pipeline(self, pipeline: Pipeline | None = None) -> pb.DrawPipelineResponse:
        """Its graph, also as a layout file. With none given, it is the default pipeline as it runs now."""
        rpc = PipelineServiceStub(self._channel).DrawPipeline
        return await self._call(rpc, pb.DrawPipelineRequest, pipeline=pipeline)

    async def edit_pipeline(self, pipeline: Pipeline, /, **change: Any) -> pb.EditPipelineResponse:
        """Makes one change of PipelineEdit in drawing.proto, such as `switch_off="rerank"`. Nothing is stored."""
        rpc = PipelineServiceStub(self._channel).EditPipeline
        return await self._call(rpc, pb.EditPipelineRequest, pipeline=pipeline, edit=change)

    async def post_layout(
        self,
        layout: str | os.PathLike[str] | Mapping[str, Any],
        *,
        top_k: int | None = None,
        top_k_retrieval: int | None = None,
        dense_weight: float | None = None,
        sparse_weight: float | None = None,
    ) -> pb.LayoutState:
        """Takes JSON as text, the path of a layout file, or its parsed content."""
        text = json.dumps(layout) if isinstance(layout, Mapping) else await self._text(layout)
        counts = {"top_k": top_k, "top_k_retrieval": top_k_retrieval}
        weights = {"dense_weight": dense_weight, "sparse_weight": sparse_weight}
        rpc = PipelineServiceStub(self._channel).PostLayout
        return (await self._call(rpc, pb.PostLayoutRequest, file=text.encode(), **counts, **weights)).state

    async def layout(self) -> pb.LayoutState:
        return (await self._call(PipelineServiceStub(self._channel).GetLayout, pb.GetLayoutRequest)).state

    async def end_layout(self) -> pb.LayoutState:
        return (await self._call(PipelineServiceStub(self._channel).EndLayout, pb.EndLayoutRequest)).state

    async def _definitions(self, source: Source) -> Definitions:
        if isinstance(source, str | os.PathLike):
            return definitions.parse(await self._text(source), self._settings.limits.definition_bytes)
        return source if isinstance(source, Definitions) else definitions.bundled([source])

    async def _text(self, source: str | os.PathLike[str]) -> str:
        return source if isinstance(source, str) else await asyncio.to_thread(self._read, source)

    def _read(self, path: os.PathLike[str]) -> str:
        from citebus.text.decoding import decode  # Slow to import.

        most = self._settings.limits.definition_bytes
        try:
            with Path(path).open("rb") as file:
                data = file.read(most + 1)
        except OSError as error:
            raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None
        if len(data) > most:
            raise past_limit("The file", most, "bytes", "definition_bytes")
        return decode(data, self._settings.ingest.legacy_encoding)
