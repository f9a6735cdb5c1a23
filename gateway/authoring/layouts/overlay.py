"""The live layout: the default pipeline as an editor has changed it, in force until it is applied or ended."""

import hashlib
import json
from collections.abc import Iterator
from copy import deepcopy

from citebus.errors import InvalidInputError
from citebus.formats.definitions import bundled
from citebus.settings import Settings
from citebus.v1.definitions_pb2 import Pipeline, Revision
from citebus.v1.pipelines_pb2 import LayoutConfig, LayoutState, LiveLayout, PostLayoutRequest

from ...planning.built_in import DEFAULT
from ...planning.compiler import compile_pipeline
from ...planning.expansion import LEGS, RERANK, retrieval_settings
from ..drafts import Author, etag, received
from ..graph import kinds
from ..graph.drawing import draw
from ..graph.outline import Outline
from ..resolving import ByKey
from .changes import changes_between
from .file import Layout, read_layout
from .importing import lay_over

DEFAULT_KEY = f"pipeline/{DEFAULT}"


def lay(request: PostLayoutRequest, definitions: ByKey, author: Author, applied: ByKey | None = None) -> LiveLayout:
    """When the definitions are drafts, `applied` are those in force."""
    layout, before = read_layout(request.file, author.settings.limits), default_outline(definitions, author)
    after = Outline(deepcopy(before.pipeline), definitions, author.types)
    if request.pipeline.etag == etag(before.pipeline):
        after.pipeline.CopyFrom(_checked(request.pipeline, definitions, author))
        warnings = list(draw(after, author.settings.pipeline.enabled_stages).warnings)
    elif before.retrieval():
        in_force = default_outline(applied, author) if applied else None
        warnings = list(_doubts(layout, author.settings))
        warnings += lay_over(after, layout, request, author.settings.limits, in_force)
    else:
        raise InvalidInputError(f"The pipeline {DEFAULT!r} has no retrieval tool for a layout to set.")

    resolver = author.resolver({**definitions, DEFAULT_KEY: after.pipeline})
    revision = resolver.revision()
    # The deployment's switches may leave this layout no leg.
    compile_pipeline(default_pipeline(revision), author.types, author.settings.pipeline.enabled_stages)
    file = json.dumps(layout.whole).encode()
    state = LayoutState(
        config=config_of(revision, author.settings),
        live=True,
        validation=layout.validation,
        warnings=warnings + [each for each in resolver.warnings if repr(DEFAULT) in each],
        file=file,
        hash=hashlib.sha256(file + revision.info.hashes[DEFAULT_KEY].encode()).hexdigest(),
        changes=changes_between(before, after),
    )
    return LiveLayout(state=state, revision=revision, request=request)


def default_outline(definitions: ByKey, author: Author) -> Outline:
    pipeline = definitions[DEFAULT_KEY]
    assert isinstance(pipeline, Pipeline)
    return Outline(pipeline, definitions, author.types)


def _checked(pipeline: Pipeline, definitions: ByKey, author: Author) -> Pipeline:
    checked = received(bundled([pipeline]), definitions, author.settings).get(DEFAULT_KEY)
    if not isinstance(checked, Pipeline):
        raise InvalidInputError(f"Only the pipeline {DEFAULT!r} can have a live layout.")
    return checked


def default_pipeline(revision: Revision) -> Pipeline:
    return next(pipeline for pipeline in revision.resolved if pipeline.name == DEFAULT)


def config_of(revision: Revision, deployment: Settings) -> LayoutConfig:
    settings, switches = retrieval_settings(default_pipeline(revision)), deployment.pipeline.enabled_stages
    legs = [leg for leg in LEGS if settings.mode in (leg, "hybrid") and switches.get(leg, True)] or [settings.mode]
    dense, sparse = (settings.join.weights.get(leg, 1) if leg in legs else 0 for leg in LEGS)
    return LayoutConfig(
        skip_rerank=not (settings.use_rerank and switches.get(RERANK, True)),
        search_mode=legs[0] if len(legs) == 1 else "hybrid",
        dense_weight=dense,
        sparse_weight=sparse,
        top_k=settings.top_k,
        top_k_retrieval=max((getattr(settings, leg).candidates for leg in LEGS if leg in legs), default=0),
    )


def _doubts(layout: Layout, deployment: Settings) -> Iterator[str]:
    legs = [name for kind in kinds.LEG_OF for name in layout.ids(kind)]
    if not legs:
        yield "The layout has no retrieval node, so the deployment's search mode is used."
    for kind in kinds.PLANNER, kinds.ANSWER:
        if not layout.ids(kind):
            yield f"The layout has no {kind} node. That stage runs all the same."
    fed = {edge.target for edge in layout.edges}
    for name in [*legs, *layout.ids(kinds.RERANK)]:
        if name not in fed or kinds.ANSWER not in layout.kinds_after(name):
            yield f"No path to the answer leads through {name!r}. It runs all the same, since it is present."
    for kind, stage in [*kinds.LEG_OF.items(), (kinds.RERANK, RERANK)]:
        if layout.ids(kind) and not deployment.pipeline.enabled_stages.get(stage, True):
            yield f"The {stage} stage stays off: CITEBUS_PIPELINE__ENABLED_STAGES says so."
    if not layout.ids(kinds.INGEST):
        yield "The layout has no ingest node, so attachments are not stored."
    elif not layout.ids(kinds.SCAN):
        yield "The layout has no scan node, so attachments are not scanned."
