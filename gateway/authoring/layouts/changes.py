"""Says in words how a layout changes a pipeline, for the audit log and the Studio."""

from collections.abc import Iterator

from citebus.v1.definitions_pb2 import PipelineNode

from ...planning.expansion import LEGS, is_on
from ..graph import kinds
from ..graph.outline import Outline
from ..graph.switches import is_present

_NUMBERS = {
    "top_k": "top-k",
    **{f"{leg}.candidates": f"{leg} top-k" for leg in LEGS},
    **{f"join.weights.{leg}": f"{leg} weight" for leg in LEGS},
}


def changes_between(before: Outline, after: Outline) -> list[str]:
    changes = [*_switched(before, after), *_numbers(before, after), *_tools(before, after)]
    same_nodes = _nodes(before).keys() == _nodes(after).keys()
    if same_nodes and set(before.edges()) != set(after.edges()):
        changes.append("edges changed")
    if not changes and before.pipeline.looks != after.pipeline.looks:
        changes.append("only the drawing changed")
    if not changes and before.pipeline != after.pipeline:
        changes.append("other settings changed")
    return changes


def _switched(before: Outline, after: Outline) -> Iterator[str]:
    for kind in kinds.SWITCHES:
        if _runs(before, kind) != _runs(after, kind):
            yield f"{kinds.KINDS[kind].label.lower()} {'on' if _runs(after, kind) else 'off'}"


def _runs(outline: Outline, kind: str) -> bool:
    if kind in kinds.LEG_OF and outline.retrieval():
        return kinds.LEG_OF[kind] in outline.legs()
    return is_present(outline, kind)


def _numbers(before: Outline, after: Outline) -> Iterator[str]:
    for name, words in _NUMBERS.items():
        if before.search_setting(name) != after.search_setting(name):
            yield f"{words} {after.search_setting(name)}"


def _tools(before: Outline, after: Outline) -> Iterator[str]:
    old, new, retrieval = _nodes(before), _nodes(after), after.retrieval()
    switched = {after.step_of(kind) for kind in kinds.SWITCHES}
    yield from (f"{name} removed" for name in old if name not in new)
    for name, node in new.items():
        if name not in old:
            yield f"{name} added ({after.type_of(node).name})"
        elif name not in switched and is_on(node) != is_on(old[name]):
            yield f"{name} {'on' if is_on(node) else 'off'}"
        elif node.settings != old[name].settings and not (retrieval and retrieval.id == name):
            yield f"settings of {name} changed"


def _nodes(outline: Outline) -> dict[str, PipelineNode]:
    return {node.id: node for node in outline.pipeline.nodes}
