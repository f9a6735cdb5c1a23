"""What a pipeline's definition amounts to. It is read even while a wrong setting or edge keeps it from running."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain, struct
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode, Tool
from citebus.v1.node_pb2 import STAGE_CHUNK, NodeType
from citebus.v1.settings_pb2 import RetrievalSettings

from ...planning.added_stages import Adder
from ...planning.compiler import in_order, with_inserted_steps
from ...planning.expansion import INNER, LEGS, RETRIEVE, Types, edges_of, expand, is_on
from ...planning.node_settings import merged
from ...planning.plan import Edge
from ..resolving import ByKey
from .kinds import KINDS


@dataclass(frozen=True)
class Outline:
    """It follows the changes that are made to its pipeline."""

    pipeline: Pipeline
    definitions: ByKey
    types: Types

    def node(self, name: str) -> PipelineNode:
        for node in self.pipeline.nodes:
            if node.id == name:
                return node
        raise InvalidInputError(f"The pipeline has no node {name!r}.")

    def type_of(self, node: PipelineNode) -> NodeType:
        """A type that no service has announced is taken for a chunk tool."""
        name = node.type or self._shared_tool(node).type
        return self.types.get(name) or NodeType(name=name, stage=STAGE_CHUNK)

    def node_of(self, kind: str) -> PipelineNode | None:
        """The pipeline's own node of that kind. The nodes inside the retrieval tool are not its own."""
        return next((node for node in self.pipeline.nodes if self.type_of(node).name == KINDS[kind].node_type), None)

    def step_of(self, kind: str) -> str:
        """The id of the step of that kind, or "" if the plan has none."""
        if self.retrieval():
            for name, node_type in INNER.items():
                if node_type == KINDS[kind].node_type:
                    return name
        node = self.node_of(kind)
        return node.id if node else ""

    def retrieval(self) -> PipelineNode | None:
        """The default retrieval tool."""
        tools = (node for node in self.pipeline.nodes if self.type_of(node).name == RETRIEVE.name)
        return next((node for node in tools if is_on(node) and not node.capability), None)

    def search_setting(self, name: str, *, inherited: bool = False) -> Any:
        """A setting of the retrieval tool, such as "join.weights.dense". `inherited` leaves out the node's own."""
        tool = self.retrieval() or PipelineNode()
        below = self._shared_tool(tool).settings if tool.tool else self.pipeline.search
        value = value_at(merged(plain(below), {} if inherited else plain(tool.settings)), name)
        return _default_of(name) if value is None else value

    def legs(self) -> list[str]:
        """The retrieval tool's legs that search."""
        mode = self.search_setting("mode")
        return [mode] if mode in LEGS else list(LEGS)

    def edges(self) -> list[Edge]:
        """Between the pipeline's own nodes, whether it lists them or not."""
        return edges_of(*self._shape())

    def steps(self) -> tuple[dict[str, PipelineNode], list[Edge]]:
        """The steps of its plan in their order, without their settings, and the edges between them."""
        shape, types = self._shape()
        nodes, edges = with_inserted_steps(expand(shape, types), types)
        Adder(shape, types, nodes, edges).add()
        return {name: nodes[name] for name in in_order(nodes, edges)}, edges

    def _shape(self) -> tuple[Pipeline, Types]:
        """The pipeline with only what decides its graph."""
        shape, retrieval, types = Pipeline(stages=self.pipeline.stages), self.retrieval(), dict(self.types)
        names = set()
        for node in self.pipeline.nodes:
            kind = self.type_of(node)
            types[kind.name] = kind
            if kind.name != RETRIEVE.name:
                shape.nodes.add(id=node.id, type=kind.name, enabled=is_on(node))
            elif retrieval and node.id == retrieval.id:
                shape.nodes.add(id=node.id, type=kind.name, settings=struct(self._shape_of_retrieval()))
                names |= self._inner_steps()
        names |= {node.id for node in shape.nodes}
        shape.edges.extend(edge for edge in self.pipeline.edges if {edge.source, edge.target} <= names)
        return shape, types

    def _shape_of_retrieval(self) -> dict[str, Any]:
        legs, inner = self.legs(), self._inner_steps()
        return {
            "mode": legs[0] if len(legs) == 1 else "hybrid",
            "use_rerank": bool(self.search_setting("use_rerank")),
            "freshness": {"half_life_days": 1} if "freshness" in inner else {},
            "per_document": {"most": 1} if "per_document" in inner else {},
        }

    def _inner_steps(self) -> set[str]:
        optional = {"freshness": "freshness.half_life_days", "per_document": "per_document.most"}
        return {name for name in INNER if name not in optional or self.search_setting(optional[name])}

    def _shared_tool(self, node: PipelineNode) -> Tool:
        tool = self.definitions.get(f"tool/{node.tool}")
        return tool if isinstance(tool, Tool) else Tool(type=node.tool)


def value_at(settings: Any, name: str) -> Any:
    """A setting's name has a dot for each level. None means that it is not given."""
    for key in name.split("."):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _default_of(name: str) -> Any:
    if name.startswith("join.weights."):
        return 1
    value: Any = RetrievalSettings()
    for key in name.split("."):
        value = getattr(value, key)
    return value


def reached(edges: Iterable[Edge], start: str, through: Collection[str] | None = None) -> list[str]:
    """The nodes that edges lead to from one, nearest first. With `through`, the way goes on only through those."""
    edges, found = list(edges), [start]
    for name in found:
        if name == start or through is None or name in through:
            found.extend(
                dict.fromkeys(edge.target for edge in edges if edge.source == name and edge.target not in found)
            )
    return found[1:]
