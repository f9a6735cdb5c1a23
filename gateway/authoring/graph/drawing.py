"""Draws the plan that a pipeline compiles to. Every step is a node, or is listed on one."""

import time
from collections.abc import Iterator, Mapping

from citebus.v1.definitions_pb2 import PipelineNode
from citebus.v1.drawing_pb2 import Drawing, DrawnEdge, DrawnNode
from citebus.v1.node_pb2 import STAGE_GENERATION, STAGE_QUERY, STAGE_RESEARCH, STAGE_RETRIEVAL, STAGE_SCAN

from ...planning.added_stages import switch_of
from ...planning.expansion import INNER, is_on
from ...planning.plan import Edge
from . import kinds
from .outline import Outline, reached
from .switches import is_present
from .wiring import EXPAND, node_after_expand

# Where the first tool of a stage goes. Further ones go to its right, and research stages below each other.
TOOL_PLACES = {
    STAGE_QUERY: (680, 110),
    STAGE_RETRIEVAL: (850, 440),
    STAGE_SCAN: (100, 880),
    STAGE_GENERATION: (450, 1100),
}
CHUNK_TOOL_PLACE = 680, 770
COLUMN_WIDTH, ROW_HEIGHT = 200, 160


def draw(outline: Outline, switches: Mapping[str, bool]) -> Drawing:
    """`switches` are the deployment's."""
    steps, edges = outline.steps()
    kind_of = {outline.step_of(kind): kind for kind in kinds.KINDS if outline.step_of(kind)}
    own = {node.id for node in outline.pipeline.nodes}
    listed = {name for name in steps if name not in own and name not in kind_of}
    if node_after_expand(outline):
        listed.add(EXPAND.id)
    running = {name for name, step in steps.items() if is_on(step) and switch_of(step, switches)}

    capabilities = {node.id: node for node in outline.pipeline.nodes if node.capability}
    shown = {name: step for name, step in steps.items() if name not in listed} | capabilities
    nodes = {node.id: node for node in _nodes(outline, shown, kind_of, running)}
    for name in (name for name in steps if name in listed and name in running):
        if card := _card_for(name, list(steps), edges, running - listed):
            nodes[card].steps.add(id=name, type=steps[name].type)

    removed = {name for name, kind in kind_of.items() if not is_present(outline, kind)}
    return Drawing(
        nodes=[node for name, node in nodes.items() if name not in removed],
        removed=[node for name, node in nodes.items() if name in removed],
        edges=_with_bypasses(_between_cards(edges, listed), removed),
        warnings=_warnings(outline, steps, nodes, removed),
    )


def _nodes(
    outline: Outline, steps: dict[str, PipelineNode], kind_of: dict[str, str], running: set[str]
) -> Iterator[DrawnNode]:
    retrieval, taken = outline.retrieval(), set[tuple[int, int]]()
    for name, step in steps.items():
        node_type = outline.type_of(step)
        owner = retrieval.id if retrieval and name in INNER else name
        node = DrawnNode(id=name, kind=kinds.TOOL, type=node_type.name, runs=name in running, owner=owner)
        if name in kind_of:
            usual = kinds.KINDS[kind_of[name]]
            node.kind, node.usual_label, node.usual_x, node.usual_y = kind_of[name], usual.label, usual.x, usual.y
        else:
            place = _free_place(node_type.stage, taken)
            taken.add(place)
            node.usual_x, node.usual_y = place
            node.usual_label = name.replace("_", " ").capitalize()
        yield node


def _free_place(stage: int, taken: set[tuple[int, int]]) -> tuple[int, int]:
    if stage == STAGE_RESEARCH:
        return 450, ROW_HEIGHT * len(taken)
    x, y = next((place for each, place in TOOL_PLACES.items() if each == stage), CHUNK_TOOL_PLACE)
    while (x, y) in taken:
        x += COLUMN_WIDTH
    return x, y


def _card_for(step: str, order: list[str], edges: list[Edge], cards: set[str]) -> str:
    """The first node that runs after the step, or else the last before it."""
    later = reached(edges, step)
    after = [name for name in order if name in cards and name in later]
    before = [name for name in order if name in cards and step in reached(edges, name)]
    return after[0] if after else before[-1] if before else ""


def _between_cards(edges: list[Edge], listed: set[str]) -> list[Edge]:
    """The edges as they are once the listed steps are left out, one for each pair of nodes."""
    pairs: dict[tuple[str, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: not _handle_of(edge.branch)):
        if edge.source not in listed:
            for target in _first_outside(edges, edge.target, listed):
                pairs.setdefault((edge.source, target), Edge(edge.source, target, edge.branch))
    joined = list(pairs.values())
    # The retrieval tool keeps its own edges when a tool is put between its nodes. They then say nothing new.
    return [
        edge
        for edge in joined
        if edge.target not in INNER
        or edge.target not in reached((each for each in joined if each != edge), edge.source)
    ]


def _with_bypasses(edges: list[Edge], removed: set[str]) -> list[DrawnEdge]:
    drawn = {
        (edge.source, edge.target): _drawn(f"{edge.source}-{edge.target}", edge, edge.target)
        for edge in edges
        if edge.source not in removed and edge.target not in removed
    }
    milliseconds = int(time.time() * 1000)
    for edge in (edge for edge in edges if edge.source not in removed and edge.target in removed):
        input_number = [each for each in edges if each.target == edge.target].index(edge)
        for output_number, target in enumerate(_first_outside(edges, edge.target, removed)):
            name = f"bypass-{edge.target}-{edge.source}-{target}-{input_number}-{output_number}-{milliseconds}"
            drawn.setdefault((edge.source, target), _drawn(name, edge, target))
    return list(drawn.values())


def _drawn(name: str, edge: Edge, target: str) -> DrawnEdge:
    handle = _handle_of(edge.branch)
    return DrawnEdge(id=name, source=edge.source, target=target, handle=handle, bypass=target != edge.target)


def _first_outside(edges: list[Edge], start: str, group: set[str]) -> list[str]:
    if start not in group:
        return [start]
    return [name for name in reached(edges, start, through=group) if name not in group]


def _handle_of(branch: str) -> str:
    return next((handle for handle, branches in kinds.BRANCHES.items() if branches[0] == branch), "")


def _warnings(
    outline: Outline, steps: dict[str, PipelineNode], nodes: dict[str, DrawnNode], removed: set[str]
) -> Iterator[str]:
    for name, node in nodes.items():
        if name in removed and node.kind == kinds.INGEST and outline.pipeline.HasField("attachments"):
            yield "With no ingest node, attachments are not stored."
        elif name in removed and node.kind == kinds.SCAN:
            yield "With no scan node, attachments are not scanned."
        elif name in removed and node.runs:
            yield f"{node.usual_label} is removed from the canvas, and runs all the same."
        elif name not in removed and name in steps and is_on(steps[name]) and not node.runs:
            yield f"The {name} stage stays off: CITEBUS_PIPELINE__ENABLED_STAGES says so."
