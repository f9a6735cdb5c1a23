"""Writes a pipeline's drawing as a layout file."""

import json
from typing import Any

from citebus.formats.definitions import plain
from citebus.v1.definitions_pb2 import NodeLook
from citebus.v1.drawing_pb2 import Drawing, DrawnEdge, DrawnNode

from ...planning.expansion import is_on
from ..graph import kinds
from ..graph.outline import Outline, value_at
from .file import Item


def layout_file(outline: Outline, drawing: Drawing, *, with_settings: bool = True) -> bytes:
    """Without `with_settings` the tools' settings are left out, since only admins may read them."""
    content = {
        "version": 1,
        **plain(outline.pipeline.looks.file_fields),
        "nodes": [_node(outline, node, with_settings) for node in drawing.nodes],
        "edges": [_edge(outline, edge) for edge in drawing.edges],
    }
    return json.dumps(content, indent=2, ensure_ascii=False).encode()


def _node(outline: Outline, node: DrawnNode, with_settings: bool) -> Item:
    look = outline.pipeline.looks.nodes.get(node.id) or NodeLook()
    others = plain(look.other_fields)
    x, y = (look.x, look.y) if look.HasField("x") else (node.usual_x, node.usual_y)
    known = _of_tool(outline, node, with_settings) if node.kind == kinds.TOOL else _search_settings(outline, node)
    data = {"label": look.label or node.usual_label, **others.pop("data", {})}
    data |= {name: value for name, value in known.items() if value is not None}
    return {"id": node.id, "type": node.kind, "position": {"x": round(x), "y": round(y)}, "data": data, **others}


def _of_tool(outline: Outline, node: DrawnNode, with_settings: bool) -> dict[str, Any]:
    own = outline.node(node.id)
    return {
        "tool": node.type,
        "shared": own.tool or None,
        "enabled": None if is_on(own) else False,
        "settings": plain(own.settings) if with_settings and own.settings else None,
    }


def _search_settings(outline: Outline, node: DrawnNode) -> dict[str, Any]:
    tool = outline.retrieval()
    if tool is None:
        return {}
    own = plain(tool.settings)
    if leg := kinds.LEG_OF.get(node.kind):
        # A node with no weight has the weight 1, whatever the shared tool says.
        weight = outline.search_setting(f"join.weights.{leg}")
        return {"weight": None if weight == 1 else weight, "top_k": value_at(own, f"{leg}.candidates")}
    return {"top_k": own.get("top_k")} if node.kind in (kinds.RERANK, kinds.ANSWER) else {}


def _edge(outline: Outline, edge: DrawnEdge) -> Item:
    item: Item = {"id": edge.id, "source": edge.source, "target": edge.target, "type": "particle"}
    if edge.handle:
        item["sourceHandle"] = edge.handle
    if edge.bypass:
        item["label"] = "bypass"
    if others := outline.pipeline.looks.edge_fields.get(edge.id):
        item |= plain(others)
    return item
