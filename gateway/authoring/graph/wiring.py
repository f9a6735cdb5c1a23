"""Changes to a pipeline's nodes and edges. Each changes the outline's pipeline in place."""

from collections.abc import Collection, Iterable
from itertools import count, product

from citebus.errors import InvalidInputError
from citebus.v1.definitions_pb2 import PipelineEdge, PipelineNode

from ...planning.expansion import INNER, LEGS, RERANK, RETRIEVE, is_leg
from ...planning.plan import EVIDENCE, JOIN, Edge
from . import kinds
from .outline import Outline
from .placing import edges_with

# The node of the built-in pipelines that is listed on the card of the node after it.
EXPAND = PipelineNode(id="expand", type="planner.expand_multi_query")


def add(outline: Outline, given: PipelineNode, ahead: Collection[str] | None = None) -> str:
    """Gives its id. `ahead` are the steps that are to come after it; without them it goes last in its stage."""
    pipeline, kind = outline.pipeline, outline.type_of(given)
    node = PipelineNode()
    node.CopyFrom(given)
    node.id = _free_id(outline, given.id or kind.name.rpartition(".")[2])
    node.capability = kind.name == RETRIEVE.name and outline.retrieval() is not None
    if node.capability or (ahead is None and not pipeline.edges):
        pipeline.nodes.append(node)
    else:
        edges = edges_with(outline, node.id, kind, ahead)
        pipeline.nodes.append(node)
        _set_edges(outline, edges)
    return node.id


def remove(outline: Outline, name: str) -> None:
    """Joins each of its inputs to each of its outputs."""
    node, edges, retrieval = outline.node(name), outline.edges(), outline.retrieval()
    gone = {name, *INNER} if retrieval and retrieval.id == name else {name}
    incoming = [edge for edge in edges if edge.target in gone and edge.source not in gone]
    outgoing = [edge for edge in edges if edge.source in gone and edge.target not in gone]
    kept = [edge for edge in edges if edge.source not in gone and edge.target not in gone]
    if is_leg(outline.type_of(node)) and retrieval:
        outgoing = []
    for first, last in product(incoming, outgoing):
        bypass = Edge(first.source, last.target, first.branch)
        if not (retrieval and _is_part_of_retrieval(bypass, kept, retrieval.id)):
            kept.append(bypass)
    outline.pipeline.nodes.remove(node)
    for each in gone & set(outline.pipeline.looks.nodes):
        del outline.pipeline.looks.nodes[each]
    if outline.pipeline.edges:
        _set_edges(outline, kept)


def swap(outline: Outline, first: str, second: str) -> None:
    nodes = list(outline.pipeline.nodes)
    one, other = nodes.index(outline.node(first)), nodes.index(outline.node(second))
    nodes[one], nodes[other] = nodes[other], nodes[one]
    del outline.pipeline.nodes[:]
    outline.pipeline.nodes.extend(nodes)
    names = {first: second, second: first}
    for edge in outline.pipeline.edges:
        edge.source, edge.target = names.get(edge.source, edge.source), names.get(edge.target, edge.target)


def connect(outline: Outline, source: str, target: str, handle: str) -> None:
    steps, _ = outline.steps()
    if source not in steps or target not in steps:
        raise InvalidInputError("An edge can join only nodes that are part of a run. A capability takes none.")
    branches = (
        kinds.BRANCHES.get(handle, kinds.BRANCHES["planner"]) if source == outline.step_of(kinds.INTENT) else [""]
    )
    added = [Edge(_exit_of(outline, source), _entry_of(outline, target), branch) for branch in branches]
    _set_edges(outline, [*outline.edges(), *added])


def disconnect(outline: Outline, source: str, target: str) -> None:
    edges, retrieval = outline.edges(), outline.retrieval()
    # The legs are joined before anything follows them, so an edge from one stands for the edges from all.
    legs = {name for name, step in outline.steps()[0].items() if is_leg(outline.type_of(step))}
    sources = legs if source in legs else {source, _exit_of(outline, source)}
    entry, kept = _entry_of(outline, target), []
    for edge in edges:
        if edge.source in sources and retrieval and edge.target == retrieval.id and target in LEGS:
            kept += [Edge(edge.source, leg, edge.branch) for leg in LEGS if leg != target]
        elif edge.source not in sources or edge.target != entry:
            kept.append(edge)
    if kept == edges:
        raise InvalidInputError("Citebus adds that edge by itself, so it cannot be removed.")
    _set_edges(outline, kept)


def node_after_expand(outline: Outline) -> str:
    """The node whose card lists the `expand` node: the only one after it, with no other input. Otherwise ""."""
    if EXPAND not in outline.pipeline.nodes:
        return ""
    edges, retrieval = outline.edges(), outline.retrieval()
    after = {edge.target for edge in edges if edge.source == EXPAND.id}
    inputs = {edge.source for edge in edges if edge.target in after}
    if len(after) != 1 or inputs != {EXPAND.id} or after & {*INNER, retrieval.id if retrieval else ""}:
        return ""
    return after.pop()


def _entry_of(outline: Outline, step: str) -> str:
    return EXPAND.id if step == node_after_expand(outline) else step


def _exit_of(outline: Outline, step: str) -> str:
    retrieval = outline.retrieval()
    return retrieval.id if retrieval and step == RERANK else step


def _is_part_of_retrieval(edge: Edge, edges: list[Edge], tool: str) -> bool:
    """Whether the retrieval tool has the edge anyway."""
    if edge.target in LEGS:
        return Edge(edge.source, tool, edge.branch) in edges
    return edge.source in LEGS and edge.target == RERANK


def _free_id(outline: Outline, wanted: str) -> str:
    taken = {JOIN, EVIDENCE, *INNER, *(node.id for node in outline.pipeline.nodes)}
    if wanted not in taken:
        return wanted
    return next(name for number in count(2) if (name := f"{wanted}-{number}") not in taken)


def _set_edges(outline: Outline, edges: Iterable[Edge]) -> None:
    """A pipeline that lists no edges stays so while the order of its nodes says the same."""
    pipeline, wanted = outline.pipeline, list(dict.fromkeys(edges))
    if not pipeline.edges and set(wanted) == set(outline.edges()):
        return
    del pipeline.edges[:]
    pipeline.edges.extend(PipelineEdge(source=edge.source, target=edge.target, branch=edge.branch) for edge in wanted)
