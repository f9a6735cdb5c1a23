"""Lays a layout file over a pipeline. Which nodes are present decides the switches, and edges place the tools."""

from collections.abc import Iterator
from typing import Any

from citebus.errors import InvalidInputError
from citebus.formats.definitions import struct
from citebus.settings import Limits
from citebus.v1.definitions_pb2 import PipelineNode
from citebus.v1.pipelines_pb2 import PostLayoutRequest

from ..graph import kinds, switches, wiring
from ..graph.drawing import draw
from ..graph.outline import Outline, reached
from ..graph.switches import PLACED, is_present
from .file import Item, Layout

MOST_TOP_K, MOST_WEIGHT = 100, 10
_NODE_FIELDS = "id", "type", "position", "data"
_DATA_FIELDS = "label", "weight", "top_k", "tool", "shared", "enabled", "settings"
_EDGE_FIELDS = "id", "source", "target", "sourceHandle"


def lay_over(
    outline: Outline, layout: Layout, request: PostLayoutRequest, limits: Limits, applied: Outline | None = None
) -> list[str]:
    """Changes the pipeline, and says what was left out.

    When the pipeline is a draft, `applied` is the one in force. What the layout leaves as it is there, it leaves alone.
    """
    settings = _search_settings(layout, request, limits)
    for name, value in settings.items():
        if not applied or value != applied.search_setting(name):
            switches.set_search(outline, name, value)
    _set_switches(outline, layout, applied)
    # The steps of the plan, by the ids of the file's nodes.
    steps = {name: outline.step_of(kind) for kind in kinds.KINDS for name in layout.ids(kind)[:1]}
    left_out = [f"The pipeline has no {layout.nodes[name]['type']} node." for name, step in steps.items() if not step]
    left_out += _place_tools(outline, layout, steps, applied)
    _set_looks(outline, layout, {name: step for name, step in steps.items() if step})
    return [*left_out, *_ignored_weights(layout, request, settings)]


def _set_switches(outline: Outline, layout: Layout, applied: Outline | None) -> None:
    wanted = {kind: bool(layout.ids(kind)) for kind in kinds.KINDS if outline.step_of(kind)}
    changed = [kind for kind, on in wanted.items() if not applied or on != is_present(applied, kind)]
    if outline.retrieval() and any(kind in kinds.LEG_OF for kind in changed):
        switches.set_legs(outline, [leg for kind, leg in kinds.LEG_OF.items() if wanted[kind]])
    for kind in changed:
        if not (outline.retrieval() and kind in kinds.LEG_OF):
            switches.switch(outline, kind, on=wanted[kind])


def _search_settings(layout: Layout, request: PostLayoutRequest, limits: Limits) -> dict[str, float]:
    def number(parameter: str, of_kinds: list[str], field: str, low: int, high: int) -> float | None:
        """The request's, or else that of the first of these nodes that has one."""
        given = [(each.name, value) for each, value in request.ListFields() if each.name == parameter]
        nodes = (name for kind in of_kinds for name in layout.ids(kind))
        given += [(f"The {field} of {name!r}", layout.data(name).get(field)) for name in nodes]
        what, value = next((each for each in given if each[1] is not None), ("", None))
        whole = field == "top_k"
        if value is not None and (type(value) not in (int, float) or not low <= value <= high or (whole and value % 1)):
            raise InvalidInputError(f"{what} must be a {'whole ' * whole}number from {low} to {high}.")
        return value

    present = [leg for kind, leg in kinds.LEG_OF.items() if layout.ids(kind)]
    settings, weights = {}, {}
    if top_k := number("top_k", [kinds.ANSWER, kinds.RERANK], "top_k", 1, min(MOST_TOP_K, limits.top_k)):
        settings["top_k"] = top_k
    for kind, leg in kinds.LEG_OF.items():
        if candidates := number("top_k_retrieval", [kind], "top_k", 1, limits.candidates):
            settings[f"{leg}.candidates"] = candidates
        weight = number(f"{leg}_weight", [kind], "weight", 0, MOST_WEIGHT)
        if leg in present or (not present and weight is not None):
            weights[f"join.weights.{leg}"] = 1 if weight is None else weight
    if len(weights) == len(present or kinds.LEG_OF) and not any(weights.values()):
        raise InvalidInputError("Every leg has the weight 0, so nothing could be found.")
    return settings | weights


def _ignored_weights(layout: Layout, request: PostLayoutRequest, settings: dict[str, float]) -> Iterator[str]:
    for kind, leg in kinds.LEG_OF.items():
        if getattr(request, f"{leg}_weight") and not layout.ids(kind) and f"join.weights.{leg}" not in settings:
            yield f"{leg}_weight is ignored: the layout has no {leg} retrieval node."


def _place_tools(outline: Outline, layout: Layout, steps: dict[str, str], applied: Outline | None) -> list[str]:
    """The tools of an earlier layout give way. Those that were added in another way stay where they are."""
    for name in [node.id for node in outline.pipeline.nodes if node.description == PLACED]:
        wiring.remove(outline, name)
    left_out, new = [], {}
    for name in layout.ids(kinds.TOOL):
        named = layout.data(name).get("tool")
        if not named:
            continue
        if not isinstance(named, str) or named not in outline.types:
            left_out.append(f"{name!r} passes its input on: no service has announced {named!r}.")
            continue
        tool = _tool(outline, name, layout.data(name))
        own, in_force = _own_node(outline, name, named), _own_node(applied, name, named)
        if in_force and (in_force.settings, in_force.HasField("enabled")) == (tool.settings, tool.HasField("enabled")):
            steps[name] = name if own else ""
        elif own:
            steps[name] = name
            own.ClearField("settings")
            own.MergeFrom(PipelineNode(settings=tool.settings or None))
            switches.set_enabled(own, on=not tool.HasField("enabled"))
        elif any(name in (edge.source, edge.target) for edge in layout.edges):
            new[name] = tool
        else:
            left_out.append(f"The tool {name!r} is left out: no edge leads to it or from it.")
    for name, tool in new.items():
        steps[name] = wiring.add(outline, tool, [steps[each] for each in reached(layout.edges, name) if each in steps])
    return left_out


def _own_node(outline: Outline | None, name: str, node_type: str) -> PipelineNode | None:
    if outline is None:
        return None
    same = (node for node in outline.pipeline.nodes if (node.id, outline.type_of(node).name) == (name, node_type))
    return next((node for node in same if node.description != PLACED), None)


def _tool(outline: Outline, name: str, data: Item) -> PipelineNode:
    settings = data.get("settings") or {}
    if not isinstance(settings, dict):
        raise InvalidInputError(f"The settings of {name!r} must be an object.")
    node = PipelineNode(id=name, description=PLACED, settings=struct(settings) if settings else None)
    if isinstance(data.get("shared"), str) and f"tool/{data['shared']}" in outline.definitions:
        node.tool = data["shared"]
    else:
        node.type = data["tool"]
    switches.set_enabled(node, on=data.get("enabled") is not False)
    return node


def _set_looks(outline: Outline, layout: Layout, steps: dict[str, str]) -> None:
    drawing, looks = draw(outline, {}), outline.pipeline.looks
    usual = {node.id: node for node in (*drawing.nodes, *drawing.removed)}
    for name, step in ((name, step) for name, step in steps.items() if step in usual):
        node, data, look = layout.nodes[name], layout.data(name), looks.nodes[step]
        look.Clear()
        if isinstance(data.get("label"), str) and data["label"] != usual[step].usual_label:
            look.label = data["label"]
        position = _position(node)
        if position and position != (usual[step].usual_x, usual[step].usual_y):
            look.x, look.y = position
        others = _without(node, _NODE_FIELDS)
        if other_data := _without(data, _DATA_FIELDS):
            others["data"] = other_data
        if others:
            look.other_fields.update(others)
    looks.ClearField("edge_fields")
    for edge in layout.whole["edges"]:
        others = _without(edge, (*_EDGE_FIELDS, "type") if edge["type"] == "particle" else _EDGE_FIELDS)
        if others and not edge["id"].startswith("bypass-"):
            looks.edge_fields[f"{steps.get(edge['source'])}-{steps.get(edge['target'])}"].update(others)
    looks.ClearField("file_fields")
    if others := _without(layout.whole, ("version", "nodes", "edges")):
        looks.file_fields.update(others)
    switches.tidy_looks(outline.pipeline)


def _position(node: Item) -> tuple[float, float] | None:
    position = node.get("position")
    if not isinstance(position, dict):
        return None
    x: Any = position.get("x")
    y: Any = position.get("y")
    is_place = all(type(each) in (int, float) and abs(each) < 1e9 for each in (x, y))
    return (x, y) if is_place else None


def _without(item: Item, fields: tuple[str, ...]) -> Item:
    return {name: value for name, value in item.items() if name not in fields}
