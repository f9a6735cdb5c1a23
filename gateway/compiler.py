"""Turns a pipeline into a plan, or says which node is wrong and why."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from citebus.errors import InvalidInputError, SetupError, past_limit
from citebus.settings import Settings
from citebus.v1.artifacts_pb2 import Matches, Queries, Question
from citebus.v1.node_pb2 import STAGE_EVIDENCE, NodeType

from .node_settings import pack_settings
from .pipelines import Edge, Node, Pipeline
from .plan import Plan, Step

JOIN, EVIDENCE = "join", "evidence"
# Every run starts with these.
RUN_INPUTS = {Question.DESCRIPTOR.full_name, Queries.DESCRIPTOR.full_name}


class UnknownNodeTypeError(SetupError):
    pass


def compile_pipeline(pipeline: Pipeline, types: Mapping[str, NodeType], settings: Settings) -> Plan:
    _check_shape(pipeline, types, settings)
    nodes = {node.id: node for node in pipeline.nodes}
    edges = pipeline.edges
    if legs := {node.id for node in pipeline.nodes if Matches.DESCRIPTOR.full_name in types[node.type].gives}:
        nodes[JOIN] = Node(id=JOIN, type="gateway.join", settings=pipeline.join)
        edges = _funnel(edges, legs, JOIN)
        retrieval = {JOIN}
        for name in _sorted(nodes, edges):
            follows = any(edge.target == name and edge.source in retrieval for edge in edges)
            if follows and types[nodes[name].type].stage < STAGE_EVIDENCE:
                retrieval.add(name)
        nodes[EVIDENCE] = Node(id=EVIDENCE, type="gateway.evidence", settings=pipeline.evidence)
        edges = _funnel(edges, retrieval, EVIDENCE)

    plan: dict[str, Step] = {}
    for name in _sorted(nodes, edges):
        node, kind = nodes[name], types[nodes[name].type]
        incoming = tuple(edge for edge in edges if edge.target == name)
        plan[name] = Step(
            id=name,
            type=kind,
            settings=pack_settings(name, kind, node.settings),
            timeout=node.timeout_seconds or kind.timeout_seconds,
            enabled=name in (JOIN, EVIDENCE) or (node.enabled and settings.pipeline.enabled_stages.get(name, True)),
            incoming=incoming,
            ancestors=frozenset(each for edge in incoming for each in (edge.source, *plan[edge.source].ancestors)),
        )
        _check_inputs(plan[name], plan)
    return plan


def for_search(plan: Plan) -> Plan:
    """Only what leads to the evidence. No routing is needed to get there."""
    if EVIDENCE not in plan:
        raise InvalidInputError("The pipeline retrieves nothing, so it cannot search.")
    kept = {name for name in (EVIDENCE, *plan[EVIDENCE].ancestors) if not plan[name].type.branches}
    return {
        name: replace(step, incoming=tuple(edge for edge in step.incoming if edge.source in kept))
        for name, step in plan.items()
        if name in kept
    }


def _check_inputs(step: Step, plan: Plan) -> None:
    given = RUN_INPUTS.union(*(plan[name].type.gives for name in step.ancestors if plan[name].enabled))
    for need in step.type.needs:
        if step.enabled and not need.optional and need.type not in given:
            raise InvalidInputError(
                f"The node {step.id!r} needs {need.type.rpartition('.')[2]}, "
                "which no node that is switched on before it gives."
            )


def _check_shape(pipeline: Pipeline, types: Mapping[str, NodeType], settings: Settings) -> None:
    limits = settings.limits
    if len(pipeline.nodes) > limits.pipeline_nodes:
        raise past_limit("The pipeline", limits.pipeline_nodes, "nodes", "pipeline_nodes")
    if len(pipeline.edges) > limits.pipeline_edges:
        raise past_limit("The pipeline", limits.pipeline_edges, "edges", "pipeline_edges")
    uses = Counter(node.id for node in pipeline.nodes)
    for node in pipeline.nodes:
        if uses[node.id] > 1:
            raise InvalidInputError(f"Two nodes have the id {node.id!r}.")
        if node.id in (JOIN, EVIDENCE) or node.type.startswith("gateway."):
            raise InvalidInputError(f"The node {node.id!r} takes the place of one that the compiler inserts.")
        if node.type not in types:
            raise UnknownNodeTypeError(
                f"The node {node.id!r} has the type {node.type}, which no service has announced. "
                f"Check the name, or start `citebus serve {node.type.partition('.')[0]}`."
            )
    branches = {node.id: types[node.type].branches for node in pipeline.nodes}
    for edge in pipeline.edges:
        for end in {edge.source, edge.target} - uses.keys():
            raise InvalidInputError(f"An edge names the node {end!r}, which the pipeline lacks.")
        if edge.branch and edge.branch not in branches[edge.source]:
            choices = ", ".join(branches[edge.source]) or "none"
            raise InvalidInputError(f"The node {edge.source!r} has no branch {edge.branch!r}. It has: {choices}.")


def _sorted(nodes: Mapping[str, Node], edges: list[Edge]) -> list[str]:
    sorter = TopologicalSorter({name: [] for name in nodes})
    for edge in edges:
        sorter.add(edge.target, edge.source)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        raise InvalidInputError(f"The pipeline has a cycle: {' -> '.join(error.args[1])}.") from None


def _funnel(edges: list[Edge], group: set[str], step: str) -> list[Edge]:
    """Sends all that leaves the group, or ends in it, through the step."""
    leaving = [edge for edge in edges if edge.source in group and edge.target not in group]
    ends = group - {edge.source for edge in edges}
    return [
        *(edge for edge in edges if edge not in leaving),
        *dict.fromkeys(Edge(source=edge.source, target=step, branch=edge.branch) for edge in leaving),
        *(Edge(source=source, target=step) for source in sorted(ends)),
        *dict.fromkeys(Edge(source=step, target=edge.target) for edge in leaving),
    ]
