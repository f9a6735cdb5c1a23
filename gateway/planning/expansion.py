"""Writes a pipeline out as a plain graph: its stages as edges, and its retrieval tool as the nodes inside it."""

from dataclasses import dataclass
from itertools import groupby, pairwise, product
from typing import Any

from google.protobuf import json_format

from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain
from citebus.v1.artifacts_pb2 import Candidates, Matches, Queries
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode
from citebus.v1.node_pb2 import STAGE_GENERATION, STAGE_RESEARCH, STAGE_RETRIEVAL, STAGE_SCAN, Input, NodeType
from citebus.v1.settings_pb2 import RetrievalSettings

from .plan import Edge

Types = dict[str, NodeType]

RETRIEVE = NodeType(
    name="gateway.retrieve",
    version=1,
    description="A retrieval tool: the legs, the join and the reranker, with their settings and a scope.",
    stage=STAGE_RETRIEVAL,
    needs=[Input(type=Queries.DESCRIPTOR.full_name)],
    gives=[Candidates.DESCRIPTOR.full_name],
    settings_type=RetrievalSettings.DESCRIPTOR.full_name,
)
LEGS, RERANK = ("dense", "sparse"), "rerank"
# The nodes that a retrieval tool stands for. Each id is also the group of its settings.
INNER = {
    "dense": "dense.search",
    "sparse": "sparse.search",
    RERANK: "rerank.cross_encoder",
    "freshness": "rerank.freshness",
    "per_document": "rerank.per_document",
}
MOST_KEPT = 500


@dataclass(frozen=True)
class Graph:
    nodes: list[PipelineNode]
    edges: list[Edge]
    # The settings of the steps that the compiler inserts.
    join: dict[str, Any]
    evidence: dict[str, Any]


def is_on(node: PipelineNode) -> bool:
    return node.enabled or not node.HasField("enabled")


def rank(stage: int) -> float:
    """Its place in the order of stages."""
    return STAGE_GENERATION - 0.5 if stage == STAGE_SCAN else stage


def is_leg(kind: NodeType) -> bool:
    return Matches.DESCRIPTOR.full_name in kind.gives


def retrieval_tools(pipeline: Pipeline) -> dict[str, PipelineNode]:
    """Of a resolved pipeline: its capabilities by id, and its default one under ""."""
    tools = [node for node in pipeline.nodes if node.type == RETRIEVE.name and is_on(node)]
    return {node.id if node.capability else "": node for node in tools}


def retrieval_settings(pipeline: Pipeline, capability: str = "") -> RetrievalSettings:
    tool = retrieval_tools(pipeline).get(capability, PipelineNode())
    return json_format.ParseDict(plain(tool.settings), RetrievalSettings())


def edges_of(pipeline: Pipeline, types: Types) -> list[Edge]:
    """With none given, stage follows stage and node follows node. Only legs run side by side."""
    if pipeline.edges:
        return [Edge(edge.source, edge.target, edge.branch) for edge in pipeline.edges]
    nodes = [node for node in pipeline.nodes if not node.capability]
    nodes.sort(key=lambda node: rank(types[node.type].stage))
    nodes = [node for node in nodes if node.type != RETRIEVE.name or is_on(node)]
    for node in nodes:
        if types[node.type].branches:
            raise InvalidInputError(f"The node {node.id!r} picks a branch, so the pipeline needs edges.")
    tiers = [[*tier] for _, tier in groupby(nodes, lambda node: is_leg(types[node.type]) or node.id)]
    return [Edge(source.id, target.id) for pair in pairwise(tiers) for source, target in product(*pair)]


def expand(pipeline: Pipeline, types: Types, capability: str = "") -> Graph:
    """A capability takes the default retrieval tool's place. Edges may also name the nodes inside the tool."""
    nodes = [node for node in pipeline.nodes if node.type != RETRIEVE.name]
    edges, evidence = edges_of(pipeline, types), plain(pipeline.evidence)
    tools = retrieval_tools(pipeline)
    if not tools:
        return Graph(nodes, edges, plain(pipeline.join), evidence)
    settings, place = retrieval_settings(pipeline, capability), tools[""].id
    groups = plain(settings)
    on = {leg: settings.mode in (leg, "hybrid") for leg in LEGS} | {RERANK: settings.use_rerank}
    if settings.freshness.HasField("half_life_days"):
        on["freshness"] = True
    if settings.per_document.HasField("most"):
        on["per_document"] = True
    for name, enabled in on.items():
        nodes.append(inner := PipelineNode(id=name, type=INNER[name], enabled=enabled))
        inner.settings.update(groups.get(name, {}))
        inner.timeout_seconds = tools[capability].timeout_seconds
    chain = [name for name in on if name not in LEGS]
    edges = [
        Edge(chain[-1] if edge.source == place else edge.source, target, edge.branch)
        for edge in edges
        for target in (LEGS if edge.target == place else [edge.target])
    ]
    edges += [*(Edge(leg, RERANK) for leg in LEGS), *(Edge(*pair) for pair in pairwise(chain))]
    keep = settings.join.keep
    if "per_document" in on:
        # One long document could fill the usual number of candidates, and leave no others to move up.
        keep = MOST_KEPT
    elif settings.use_rerank:
        keep = max(keep, settings.rerank.pool)
    join = groups.get("join", {}) | {"keep": keep}
    return Graph(nodes, list(dict.fromkeys(edges)), join, evidence | {"top_k": settings.top_k})


def is_research(pipeline: Pipeline, types: Types) -> bool:
    return any(types[node.type].stage == STAGE_RESEARCH for node in pipeline.nodes if node.type in types)
