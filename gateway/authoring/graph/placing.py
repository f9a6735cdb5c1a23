"""Decides where in a pipeline's graph a new node goes."""

from collections.abc import Collection

from citebus.v1.artifacts_pb2 import Evidence
from citebus.v1.node_pb2 import STAGE_EVIDENCE, STAGE_GENERATION, STAGE_QUERY, STAGE_RESEARCH, STAGE_SCAN, NodeType

from ...planning.expansion import LEGS, RERANK, is_leg, rank
from ...planning.plan import Edge
from . import kinds
from .outline import Outline, reached


def edges_with(outline: Outline, name: str, kind: NodeType, ahead: Collection[str] | None) -> list[Edge]:
    """The pipeline's edges with the new node among them. `ahead` are the steps that are to come after it."""
    return _Placer(outline, name).place(kind, ahead)


class _Placer:
    def __init__(self, outline: Outline, name: str) -> None:
        self._outline = outline
        self._name = name
        self._edges = outline.edges()
        own = {node.id: outline.type_of(node) for node in outline.pipeline.nodes}
        steps, _ = outline.steps()
        # The pipeline's own nodes in the order that they run, without the retrieval tool.
        self._types = {step: own[step] for step in steps if step in own}
        self._legs = [step for step, node in steps.items() if is_leg(outline.type_of(node))]
        retrieval = outline.retrieval()
        self._searches = [retrieval.id] if retrieval else self._legs
        self._scanning = {step for step, kind in self._types.items() if kind.stage == STAGE_SCAN}

    def place(self, kind: NodeType, ahead: Collection[str] | None) -> list[Edge]:
        planner, rerank = self._outline.step_of(kinds.PLANNER), self._outline.step_of(kinds.RERANK)
        # The planner writes the final queries, so a query tool usually goes before it.
        ahead = [planner] if ahead is None else ahead
        peers = [step for step, each in self._types.items() if each.stage == kind.stage and step in ahead]
        if is_leg(kind) and self._searches:
            return [*self._edges, *self._feeding(self._searches), *self._as_after_a_leg()]
        if kind.stage <= STAGE_QUERY:
            legs = [leg for leg in LEGS if leg in ahead]
            if not peers and len(legs) == 1 and self._outline.retrieval():
                self._edges += self._feeding(self._searches)
                return self._before(legs)
            return self._before(peers[:1] or self._searches or self._next_after(kind))
        if kind.stage < STAGE_EVIDENCE and rerank in ahead:
            earlier = [step for step in peers if rerank in reached(self._edges, step)]
            if not earlier and not any(edge.target == rerank for edge in self._edges if edge.source in self._types):
                self._edges += [Edge(leg, self._name) for leg in self._legs]
            return self._before(earlier[:1] or [rerank])
        if kind.stage == STAGE_SCAN and self._scanning:
            return self._before(self._answers(), after_scan=True)
        if kind.stage < STAGE_GENERATION or kind.stage == STAGE_SCAN:
            return self._before(peers[:1] or self._next_after(kind))
        return self._before(peers[:1]) if peers else self._last(kind)

    def _answers(self) -> list[str]:
        evidence = Evidence.DESCRIPTOR.full_name
        return [step for step, kind in self._types.items() if any(need.type == evidence for need in kind.needs)][:1]

    def _next_after(self, kind: NodeType) -> list[str]:
        """The first node of a later stage that the search leads to, or else the one that answers."""
        searched = {step for start in self._searches for step in reached(self._edges, start)}
        later = [step for step, each in self._types.items() if step in searched and rank(each.stage) > rank(kind.stage)]
        return later[:1] or self._answers()

    def _last(self, kind: NodeType) -> list[Edge]:
        """After the answer and whatever follows it."""
        if kind.stage == STAGE_RESEARCH or not self._answers():
            way = [step for step in self._types if step != self._outline.step_of(kinds.CHITCHAT)]
        else:
            way = [*self._answers(), *reached(self._edges, self._answers()[0])]
        return [*self._edges, *(Edge(step, self._name) for step in way[-1:])]

    def _feeding(self, targets: Collection[str]) -> list[Edge]:
        return [Edge(edge.source, self._name, edge.branch) for edge in self._edges if edge.target in targets]

    def _as_after_a_leg(self) -> list[Edge]:
        if self._outline.retrieval():
            return [Edge(self._name, RERANK)]
        return [Edge(self._name, edge.target) for edge in self._edges if edge.source in self._legs]

    def _before(self, targets: Collection[str], *, after_scan: bool = False) -> list[Edge]:
        """The scan stage has a way of its own to the answer. A node goes on that one, or on the others."""
        cut = [edge for edge in self._edges if edge.target in targets and (edge.source in self._scanning) == after_scan]
        return [
            *(edge for edge in self._edges if edge not in cut),
            *(Edge(edge.source, self._name, edge.branch) for edge in cut),
            *(Edge(self._name, target) for target in targets),
        ]
