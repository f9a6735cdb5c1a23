"""Switches the nodes that a layout knows by name, and sets the search settings that they stand for."""

from collections.abc import Collection
from typing import Any

from citebus.errors import InvalidInputError
from citebus.formats.definitions import key_of, plain
from citebus.v1.definitions_pb2 import NodeLook, Pipeline, PipelineNode

from ...planning.built_in import DEFAULT, built_in
from ...planning.expansion import LEGS, is_on
from . import kinds, wiring
from .outline import Outline, value_at

# The description of the nodes that a reset, or the next layout, takes out again.
PLACED = "Placed by a layout."
# The settings of the retrieval tool that a layout can set.
LAYOUT_SETTINGS = ("mode", "use_rerank", "top_k", *(f"{leg}.candidates" for leg in LEGS), "join.weights")


def is_present(outline: Outline, kind: str) -> bool:
    """Whether the node of that kind is on the canvas."""
    step, looks = outline.step_of(kind), outline.pipeline.looks.nodes
    if not step or (step in looks and looks[step].hidden):
        return False
    if kind not in kinds.SWITCHES:
        return True
    if outline.retrieval() and kind in kinds.LEG_OF:
        return step in outline.legs()
    if outline.retrieval() and kind == kinds.RERANK:
        return bool(outline.search_setting("use_rerank"))
    if kind == kinds.INGEST and outline.pipeline.HasField("attachments") and not outline.pipeline.attachments:
        return False
    return is_on(outline.node(step))


def switch(outline: Outline, kind: str, *, on: bool) -> None:
    if kind not in kinds.KINDS or not outline.step_of(kind):
        raise InvalidInputError(f"The pipeline has no node of the kind {kind!r}.")
    if outline.retrieval() and kind in kinds.LEG_OF:
        others = [leg for each, leg in kinds.LEG_OF.items() if each != kind and is_present(outline, each)]
        set_search(outline, "mode", None)
        set_legs(outline, [*others, kinds.LEG_OF[kind]] if on else others)
    elif outline.retrieval() and kind == kinds.RERANK:
        set_search(outline, "use_rerank", on)
    elif kind == kinds.INGEST and outline.pipeline.name == DEFAULT:
        outline.pipeline.ClearField("attachments")
        if on:
            set_enabled(outline.node(outline.step_of(kind)), on=True)
        else:
            outline.pipeline.attachments = False
    elif kind in kinds.SWITCHES:
        set_enabled(outline.node(outline.step_of(kind)), on=on)
    else:
        _hide(outline, outline.step_of(kind), hidden=not on)


def set_legs(outline: Outline, present: Collection[str]) -> None:
    """With no leg present the mode stays as it is, since a search needs one."""
    if present:
        set_search(outline, "mode", "hybrid" if len(present) > 1 else next(iter(present)))
    for leg in LEGS:
        _hide(outline, leg, hidden=not present)


def set_enabled(node: PipelineNode, *, on: bool) -> None:
    node.ClearField("enabled")
    if not on:
        node.enabled = False


def set_search(outline: Outline, name: str, value: Any) -> None:
    """The retrieval tool keeps a value of its own only where it differs from the one that it would inherit."""
    if tool := outline.retrieval():
        is_usual = value is None or value == outline.search_setting(name, inherited=True)
        settings = _with_value(plain(tool.settings), name.split("."), None if is_usual else value)
        tool.ClearField("settings")
        if settings:
            tool.settings.update(settings)


def reset(outline: Outline) -> None:
    """Takes back all that a layout can change. For a built-in pipeline, those parts are then as it is shipped."""
    pipeline, shipped = outline.pipeline, built_in().get(key_of(outline.pipeline))
    usual = shipped if isinstance(shipped, Pipeline) else Pipeline()
    for name in [node.id for node in pipeline.nodes if node.description == PLACED]:
        wiring.remove(outline, name)
    pipeline.ClearField("looks")
    pipeline.ClearField("attachments")
    for node in filter(None, map(outline.node_of, kinds.SWITCHES)):
        set_enabled(node, on=True)
    usual_tool = Outline(usual, outline.definitions, outline.types).retrieval() or PipelineNode()
    for name in LAYOUT_SETTINGS:
        set_search(outline, name, None)
        if (value := value_at(plain(usual_tool.settings), name)) is not None:
            set_search(outline, name, value)
    if {node.id for node in pipeline.nodes} == {node.id for node in usual.nodes}:
        del pipeline.edges[:]
        pipeline.edges.extend(usual.edges)


def tidy_looks(pipeline: Pipeline) -> None:
    """Drops the looks that say nothing, so that a pipeline that is drawn as usual equals one with no looks."""
    for name in [name for name, look in pipeline.looks.nodes.items() if look == NodeLook()]:
        del pipeline.looks.nodes[name]
    if not pipeline.looks.ByteSize():
        pipeline.ClearField("looks")


def _hide(outline: Outline, step: str, *, hidden: bool) -> None:
    outline.pipeline.looks.nodes[step].hidden = hidden
    tidy_looks(outline.pipeline)


def _with_value(settings: dict[str, Any], path: list[str], value: Any) -> dict[str, Any]:
    """With None the setting is taken out, and so is a group that this empties."""
    key, *deeper = path
    if deeper:
        group = settings.get(key)
        value = _with_value(group if isinstance(group, dict) else {}, deeper, value) or None
    others = {name: each for name, each in settings.items() if name != key}
    return others if value is None else others | {key: value}
