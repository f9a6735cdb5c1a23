"""Lays a layout over the default pipeline. Which nodes are present decides its retrieval tool's settings."""

import hashlib
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain
from citebus.settings import Settings
from citebus.v1.definitions_pb2 import Pipeline, Revision
from citebus.v1.pipelines_pb2 import LayoutConfig, LayoutState, LiveLayout, PostLayoutRequest

from ...planning.built_in import DEFAULT, SCAN
from ...planning.compiler import compile_pipeline
from ...planning.expansion import LEGS, RERANK, retrieval_settings, retrieval_tools
from ...planning.node_settings import merged
from ..drafts import Author
from ..resolving import ByKey
from . import file
from .file import Layout, read_layout
from .placing import Placer

MOST_TOP_K, MOST_WEIGHT = 100, 10
_LEG_TYPES = dict(zip(LEGS, (file.DENSE, file.SPARSE), strict=True))


def lay(request: PostLayoutRequest, definitions: ByKey, author: Author) -> LiveLayout:
    layout, key = read_layout(request.file, author.settings.limits), f"pipeline/{DEFAULT}"
    base = author.resolver(definitions).revision()
    resolved = default_pipeline(base)
    if not retrieval_tools(resolved):
        raise InvalidInputError(f"The pipeline {DEFAULT!r} has no retrieval tool for a layout to set.")
    pipeline = deepcopy(next(each for each in base.definitions.pipelines if each.name == DEFAULT))
    warnings = list(_doubts(layout, author.settings))
    tool = next(node for node in pipeline.nodes if node.id == retrieval_tools(resolved)[""].id)
    tool.settings.update(merged(plain(tool.settings), _settings(layout, request, author.settings, warnings)))
    pipeline.attachments = bool(layout.ids(file.INGEST))
    for node in (node for node in pipeline.nodes if node.type == SCAN):
        node.ClearField("enabled")
        if not layout.ids(file.SCAN):
            node.enabled = False
    warnings += Placer(pipeline, resolved, author.types).place(layout)

    resolver = author.resolver({**definitions, key: pipeline})
    revision = resolver.revision()
    # The deployment's switches may leave this layout no leg.
    compile_pipeline(default_pipeline(revision), author.types, author.settings.pipeline.enabled_stages)
    state = LayoutState(
        config=config_of(revision, author.settings),
        live=True,
        validation=layout.validation,
        warnings=warnings + [each for each in resolver.warnings if repr(DEFAULT) in each],
        file=layout.file,
        hash=hashlib.sha256(layout.file + revision.info.hashes[key].encode()).hexdigest(),
    )
    return LiveLayout(state=state, revision=revision, request=request)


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


def _settings(layout: Layout, request: PostLayoutRequest, deployment: Settings, warnings: list[str]) -> dict[str, Any]:
    def number(parameter: str, kinds: list[str], field: str, low: int, high: int) -> float | None:
        """The request's, or else that of the first of these nodes that has one."""
        given = [(each.name, value) for each, value in request.ListFields() if each.name == parameter]
        nodes = (name for kind in kinds for name in layout.ids(kind))
        given += [(f"The {field} of {name!r}", layout.data(name).get(field)) for name in nodes]
        what, value = next((each for each in given if each[1] is not None), ("", None))
        whole = field == "top_k"
        if value is not None and (type(value) not in (int, float) or not low <= value <= high or (whole and value % 1)):
            raise InvalidInputError(f"{what} must be a {'whole ' * whole}number from {low} to {high}.")
        return value

    present = [leg for leg, kind in _LEG_TYPES.items() if layout.ids(kind)]
    settings: dict[str, Any] = {"use_rerank": bool(layout.ids(file.RERANK))}
    if present:
        settings["mode"] = present[0] if len(present) == 1 else "hybrid"
    if top_k := number("top_k", [file.ANSWER, file.RERANK], "top_k", 1, min(MOST_TOP_K, deployment.limits.top_k)):
        settings["top_k"] = top_k
    weights = {}
    for leg, kind in _LEG_TYPES.items():
        if candidates := number("top_k_retrieval", [kind], "top_k", 1, deployment.limits.candidates):
            settings[leg] = {"candidates": candidates}
        weight = number(f"{leg}_weight", [kind], "weight", 0, MOST_WEIGHT)
        if leg in present or (not present and weight is not None):
            weights[leg] = 1 if weight is None else weight
        elif weight:
            warnings.append(f"{leg}_weight is ignored: the layout has no {leg} retrieval node.")
    if len(weights) == len(present or LEGS) and not any(weights.values()):
        raise InvalidInputError("Every leg has the weight 0, so nothing could be found.")
    return settings | {"join": {"weights": weights}}


def _doubts(layout: Layout, deployment: Settings) -> Iterator[str]:
    legs = [name for kind in _LEG_TYPES.values() for name in layout.ids(kind)]
    if not legs:
        yield "The layout has no retrieval node, so the deployment's search mode is used."
    for kind in file.PLANNER, file.ANSWER:
        if not layout.ids(kind):
            yield f"The layout has no {kind} node. That stage runs all the same."
    fed = {edge.target for edge in layout.edges}
    for name in [*legs, *layout.ids(file.RERANK)]:
        if name not in fed or file.ANSWER not in layout.reached_from(name):
            yield f"No path to the answer leads through {name!r}. It runs all the same, since it is present."
    for stage, kind in [*_LEG_TYPES.items(), (RERANK, file.RERANK)]:
        if layout.ids(kind) and not deployment.pipeline.enabled_stages.get(stage, True):
            yield f"The {stage} stage stays off: CITEBUS_PIPELINE__ENABLED_STAGES says so."
    if not layout.ids(file.INGEST):
        yield "The layout has no ingest node, so attachments are not stored."
    elif not layout.ids(file.SCAN):
        yield "The layout has no scan node, so attachments are not scanned."
