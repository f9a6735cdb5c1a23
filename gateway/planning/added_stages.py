"""Gives every pipeline that retrieves the stages that decide what a question is about, and how it is answered."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from citebus.v1.answering_pb2 import Readings
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode
from citebus.v1.node_pb2 import STAGE_CHUNK, STAGE_QUERY

from .expansion import Types, is_leg, is_on
from .plan import EVIDENCE, Edge

FOCUS, KIND, FOLLOW_UP, LOOKUP, READ = "focus", "kind", "follow_up", "lookup", "read"
# Their types, by the ids under which they run and are switched.
ADDED = {
    FOCUS: "gateway.focus",
    KIND: "intent.recognise",
    FOLLOW_UP: "gateway.follow_up",
    LOOKUP: "gateway.lookup",
    READ: "answer.read",
}
# They make the question stand alone, or put it into the documents' language, so the focus is found after them.
_RESTATING = "planner.compress", "planner.translate"


@dataclass
class Adder:
    """Changes the nodes and the edges that it is given."""

    pipeline: Pipeline
    types: Types
    nodes: dict[str, PipelineNode]
    edges: list[Edge]

    def add(self) -> None:
        if EVIDENCE not in self.nodes:
            return
        self._before_the_search()
        self._after_the_evidence()

    def _node(self, name: str, *, usually_on: bool = True) -> str:
        """Where a pipeline has a node of its own with the usual id, the type's name serves as the id."""
        node_id = ADDED[name] if name in self.nodes else name
        enabled = self.pipeline.stages.get(name, usually_on)
        self.nodes[node_id] = PipelineNode(id=node_id, type=ADDED[name], enabled=enabled)
        return node_id

    def _before_the_search(self) -> None:
        legs = {name for name, node in self.nodes.items() if is_leg(self.types[node.type])}
        leading = self._leading_to(legs)
        restating = {name for name in leading if self.nodes[name].type in _RESTATING}
        query_tools = {name for name in leading if self.types[self.nodes[name].type].stage == STAGE_QUERY}
        after = legs | (query_tools - restating - self._leading_to(restating))
        after |= {name for name in leading if self._leading_to([name]) & after}
        entering = [edge for edge in self.edges if edge.target in after and edge.source not in after]
        roots = after - {edge.target for edge in self.edges}

        focus, kind, follow_up = self._node(FOCUS), self._node(KIND), self._node(FOLLOW_UP)
        self.edges += dict.fromkeys(Edge(edge.source, focus, edge.branch, only_waits=bool(roots)) for edge in entering)
        # A search leaves the kind out, so the follow-up needs an edge from both.
        self.edges += [Edge(focus, kind), Edge(focus, follow_up), Edge(kind, follow_up)]
        firsts = sorted(roots | {edge.target for edge in entering})
        self.edges += [Edge(follow_up, name, only_waits=True) for name in firsts]

    def _after_the_evidence(self) -> None:
        readers = [name for name in self.nodes if self._takes_readings(name) and EVIDENCE in self._leading_to([name])]
        if not readers:
            return
        lookup, read = (
            self._node(LOOKUP, usually_on=not withholds_passages(self.pipeline, self.types)),
            self._node(READ),
        )
        self.edges += [Edge(EVIDENCE, lookup), Edge(lookup, read)]
        self.edges += [Edge(read, name, only_waits=True) for name in readers]

    def _takes_readings(self, name: str) -> bool:
        return any(need.type == Readings.DESCRIPTOR.full_name for need in self.types[self.nodes[name].type].needs)

    def _leading_to(self, targets: Collection[str]) -> set[str]:
        found, latest = set[str](), set(targets)
        while latest := {edge.source for edge in self.edges if edge.target in latest} - found:
            found |= latest
        return found


def withholds_passages(pipeline: Pipeline, types: Types) -> bool:
    """A chunk tool of the firm's own may be there to keep passages out of answers, and profiles would go round it."""
    tools = (types[node.type] for node in pipeline.nodes if is_on(node))
    return any(kind.stage == STAGE_CHUNK and (kind.code_digest or kind.name == "rerank.expression") for kind in tools)


def switch_of(node: PipelineNode, switches: Mapping[str, bool]) -> bool:
    """The deployment's switch for a node, which goes by the usual id of an added stage."""
    usual = next((name for name, kind in ADDED.items() if kind == node.id), node.id)
    return switches.get(usual, True)
