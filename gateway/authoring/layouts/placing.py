"""Puts a layout's tool nodes into the default pipeline, where its edges say."""

from collections.abc import Collection
from itertools import product

from citebus.errors import InvalidInputError
from citebus.v1.artifacts_pb2 import Evidence
from citebus.v1.definitions_pb2 import Pipeline, PipelineEdge
from citebus.v1.node_pb2 import STAGE_EVIDENCE, STAGE_GENERATION, STAGE_QUERY, STAGE_SCAN, NodeType

from ...planning.expansion import LEGS, RERANK, Types, edges_of, is_leg, retrieval_tools
from ...planning.plan import Edge
from . import file
from .file import Layout

# Marks the nodes that the next layout takes out again.
PLACED = "Placed by a layout."


class Placer:
    def __init__(self, pipeline: Pipeline, resolved: Pipeline, types: Types) -> None:
        self._pipeline = pipeline
        self._types = types
        self._edges = edges_of(resolved, types)
        self._retrieval = retrieval_tools(resolved)[""].id
        self._planners = [node.id for node in resolved.nodes if node.type == "planner.plan"]
        self._scanning = {node.id for node in resolved.nodes if types[node.type].stage == STAGE_SCAN}
        needs = {node.id: {need.type for need in types[node.type].needs} for node in resolved.nodes}
        own = [node.id for node in resolved.nodes if node.description != PLACED]
        self._answers = [name for name in own if Evidence.DESCRIPTOR.full_name in needs[name]]

    def place(self, layout: Layout) -> list[str]:
        """Changes the pipeline, and gives the warnings."""
        before, warnings = list(self._edges), []
        for node in [node for node in self._pipeline.nodes if node.description == PLACED]:
            self._bypass(node.id)
            self._pipeline.nodes.remove(node)
        for name in layout.ids(file.TOOL):
            named, settings = layout.data(name).get("tool"), layout.data(name).get("settings") or {}
            if not isinstance(settings, dict):
                raise InvalidInputError(f"The settings of {name!r} must be an object.")
            if not isinstance(named, str) or named not in self._types:
                warnings += [f"{name!r} passes its input on: no service has announced {named!r}."] if named else []
            elif not any(name in (edge.source, edge.target) for edge in layout.edges):
                warnings.append(f"The tool {name!r} is left out: no edge leads to it or from it.")
            else:
                self._pipeline.nodes.add(id=name, type=named, description=PLACED).settings.update(settings)
                self._connect(name, self._types[named], layout.reached_from(name))
        if self._edges != before:
            del self._pipeline.edges[:]
            self._pipeline.edges.extend(
                PipelineEdge(source=edge.source, target=edge.target, branch=edge.branch)
                for edge in dict.fromkeys(self._edges)
            )
        return warnings

    def _connect(self, name: str, kind: NodeType, ahead: set[str]) -> None:
        """`ahead` are the types of the layout's nodes that come after it."""
        if is_leg(kind):
            self._edges += [*self._feeding([self._retrieval], name), Edge(name, RERANK)]
        elif kind.stage <= STAGE_QUERY:
            legs = [leg for leg, drawn in zip(LEGS, (file.DENSE, file.SPARSE), strict=True) if drawn in ahead]
            if file.PLANNER in ahead and self._planners:
                self._put_before(name, self._planners)
            elif len(legs) == 1:
                self._edges += self._feeding([self._retrieval], name)
                self._put_before(name, legs)
            else:
                self._put_before(name, [self._retrieval])
        elif kind.stage < STAGE_EVIDENCE and file.RERANK in ahead:
            self._edges += [Edge(leg, name) for leg in LEGS]
            self._put_before(name, [RERANK])
        elif kind.stage == STAGE_SCAN and self._scanning:
            self._put_before(name, self._answers, scanning=True)
            self._scanning.add(name)
        elif kind.stage < STAGE_GENERATION or file.ANSWER in ahead:
            self._put_before(name, self._answers)
        else:
            self._edges += [Edge(answer, name) for answer in self._answers]
            self._answers = [name]

    def _feeding(self, targets: Collection[str], name: str) -> list[Edge]:
        return [Edge(edge.source, name, edge.branch) for edge in self._edges if edge.target in targets]

    def _put_before(self, name: str, targets: Collection[str], *, scanning: bool = False) -> None:
        """The scan stage has a way of its own to the answer. A node goes on that one, or on the others."""
        cut = [edge for edge in self._edges if edge.target in targets and (edge.source in self._scanning) == scanning]
        self._edges = [edge for edge in self._edges if edge not in cut]
        self._edges += [
            *(Edge(edge.source, name, edge.branch) for edge in cut),
            *(Edge(name, each) for each in targets),
        ]

    def _bypass(self, name: str) -> None:
        incoming = [edge for edge in self._edges if edge.target == name]
        # The retrieval tool has its own edges to the nodes inside it.
        outgoing = [edge for edge in self._edges if edge.source == name and edge.target not in (*LEGS, RERANK)]
        self._edges = [edge for edge in self._edges if name not in (edge.source, edge.target)]
        self._edges += [Edge(first.source, last.target, first.branch) for first, last in product(incoming, outgoing)]
