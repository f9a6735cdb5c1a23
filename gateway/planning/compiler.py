"""Turns a resolved pipeline into a plan, or says which node is wrong and why."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain, struct
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode
from citebus.v1.node_pb2 import STAGE_CHUNK, STAGE_EVIDENCE, STAGE_RETRIEVAL, Stage

from ..artifacts import is_run_input
from .added_stages import ADDED, KIND, Adder, switch_of
from .expansion import INNER, RERANK, Graph, Types, expand, is_leg, is_on, rank
from .node_settings import pack_settings
from .plan import EVIDENCE, JOIN, Edge, Plan, Step

KEPT_FOR_TOOLS = 100


def compile_pipeline(
    pipeline: Pipeline, types: Types, switches: Mapping[str, bool], capability: str = "", *, added_stages: bool = True
) -> Plan:
    """`switches` are the deployment's, by node id. Without `added_stages` it is only a search of all documents."""
    graph = expand(pipeline, types, capability)
    _check_shape(graph, types)
    nodes, edges = with_inserted_steps(graph, types)
    if added_stages:
        Adder(pipeline, types, nodes, edges).add()

    plan: dict[str, Step] = {}
    for name in in_order(nodes, edges):
        node, kind = nodes[name], types[nodes[name].type]
        incoming = tuple(edge for edge in edges if edge.target == name)
        plan[name] = Step(
            id=name,
            type=kind,
            settings=pack_settings(name, kind, plain(node.settings)),
            timeout=node.timeout_seconds or None,
            enabled=name in (JOIN, EVIDENCE) or (is_on(node) and switch_of(node, switches)),
            incoming=incoming,
            ancestors=frozenset(each for edge in incoming for each in (edge.source, *plan[edge.source].ancestors)),
            instructions=tuple(node.instructions),
            model=node.model,
        )
        if plan[name].enabled:
            _check_inputs(plan[name], plan)
    return plan


def with_inserted_steps(graph: Graph, types: Types) -> tuple[dict[str, PipelineNode], list[Edge]]:
    """A graph that retrieves gets the join after its legs, and the evidence stage after its last chunk tool."""
    nodes = {node.id: node for node in graph.nodes}
    legs = {node.id for node in graph.nodes if is_leg(types[node.type])}
    if not legs:
        return nodes, graph.edges
    nodes[JOIN] = PipelineNode(id=JOIN, type="gateway.join", settings=struct(graph.join))
    edges = _funnel(graph.edges, legs, JOIN)
    retrieval = {JOIN}
    for name in in_order(nodes, edges):
        follows = any(edge.target == name and edge.source in retrieval for edge in edges)
        if follows and types[nodes[name].type].stage < STAGE_EVIDENCE:
            retrieval.add(name)
    if any(nodes[name].type != INNER[RERANK] for name in retrieval - {JOIN}):
        # A tool that reorders must get the same candidates whatever top_k is, or raising it would not only append.
        nodes[JOIN].settings["keep"] = max(graph.join.get("keep", 0), KEPT_FOR_TOOLS)
    nodes[EVIDENCE] = PipelineNode(id=EVIDENCE, type="gateway.evidence", settings=struct(graph.evidence))
    return nodes, _funnel(edges, retrieval, EVIDENCE)


def for_search(plan: Plan) -> Plan:
    """Only what leads to the evidence. Neither routing nor the question's kind is needed to get there."""
    if EVIDENCE not in plan:
        raise InvalidInputError("The pipeline retrieves nothing, so it cannot search.")
    leading = (plan[name] for name in (EVIDENCE, *plan[EVIDENCE].ancestors))
    return part_of(plan, {step.id for step in leading if not step.type.branches and step.type.name != ADDED[KIND]})


def part_of(plan: Plan, kept: Collection[str]) -> Plan:
    part = {}
    for name, step in plan.items():
        if name in kept:
            incoming = tuple(edge for edge in step.incoming if edge.source in kept)
            part[name] = step if len(incoming) == len(step.incoming) else replace(step, incoming=incoming)
    return part


def _check_inputs(step: Step, plan: Plan) -> None:
    before = [each for name, each in plan.items() if name in step.ancestors and each.enabled]
    has_alternative = any(
        need.type in each.type.gives for need in step.type.needs if need.alternative for each in before
    )
    for need in step.type.needs:
        artifact = need.type.rpartition(".")[2]
        producers = [each for each in before if need.type in each.type.gives]
        optional = has_alternative if need.alternative else need.optional
        if not (producers or optional or is_run_input(need.type)):
            raise InvalidInputError(
                f"The node {step.id!r} needs {artifact}, which no node that is switched on before it gives."
            )
        nearest = [each for each in producers if not any(each.id in other.ancestors for other in producers)]
        if not need.many and len({_branches_to(each, plan) for each in nearest}) < len(nearest):
            rivals = " and ".join(repr(each.id) for each in nearest)
            raise InvalidInputError(
                f"The node {step.id!r} takes one {artifact}, but {rivals} each give it one. Put them in a row."
            )


def _branches_to(step: Step, plan: Plan) -> frozenset[tuple[str, str]]:
    leading = (edge for name in (step.id, *step.ancestors) for edge in plan[name].incoming)
    return frozenset((edge.source, edge.branch) for edge in leading if edge.branch)


def _check_shape(graph: Graph, types: Types) -> None:
    uses = Counter(node.id for node in graph.nodes)
    for name in uses:
        if uses[name] > 1:
            raise InvalidInputError(f"The id {name!r} is taken by a node inside the retrieval tool. Choose another.")
    kinds = {node.id: types[node.type] for node in graph.nodes}
    for edge in graph.edges:
        for end in edge.source, edge.target:
            if end not in uses:
                raise InvalidInputError(f"An edge names the node {end!r}, which the pipeline lacks, or does not run.")
        source = kinds[edge.source]
        if edge.branch and edge.branch not in source.branches:
            choices = ", ".join(source.branches) or "none"
            raise InvalidInputError(f"The node {edge.source!r} has no branch {edge.branch!r}. It has: {choices}.")
    in_order(kinds, graph.edges)
    for edge in graph.edges:
        stages = kinds[edge.source].stage, kinds[edge.target].stage
        # A chunk tool may stand before the reranker.
        if rank(stages[0]) > rank(stages[1]) and stages != (STAGE_CHUNK, STAGE_RETRIEVAL):
            later, earlier = (Stage.Name(stage).removeprefix("STAGE_").lower() for stage in stages)
            raise InvalidInputError(
                f"The node {edge.target!r} is of the {earlier} stage, "
                f"so it cannot follow {edge.source!r}, which is of the {later} stage."
            )


def in_order(nodes: Iterable[str], edges: Iterable[Edge]) -> list[str]:
    sorter = TopologicalSorter({name: [] for name in nodes})
    for edge in edges:
        sorter.add(edge.target, edge.source)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        raise InvalidInputError(f"The edges form a cycle: {' -> '.join(error.args[1])}.") from None


def _funnel(edges: list[Edge], group: set[str], step: str) -> list[Edge]:
    """Sends all that leaves the group, or ends in it, through the step."""
    leaving = [edge for edge in edges if edge.source in group and edge.target not in group]
    ends = group - {edge.source for edge in edges}
    return [
        *(edge for edge in edges if edge not in leaving),
        *dict.fromkeys(Edge(edge.source, step, edge.branch) for edge in leaving),
        *(Edge(source, step) for source in sorted(ends)),
        *dict.fromkeys(Edge(step, edge.target) for edge in leaving),
    ]
