"""Reads a layout file, and drops what can't be used. schema.json says the same to other programs."""

import json
from dataclasses import dataclass
from typing import Any

from citebus.errors import InvalidInputError, past_limit
from citebus.settings import Limits
from citebus.v1.pipelines_pb2 import LayoutValidation

from ...planning.compiler import in_order
from ...planning.plan import Edge
from ..graph.kinds import KINDS, TOOL
from ..graph.outline import reached

NODE_TYPES = *KINDS, TOOL
EDGE_TYPES = "particle", "default"
# What the canvas keeps for itself while it is open.
_PASSING = "status", "active", "selected"

Item = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    # By id, each after those that lead to it.
    nodes: dict[str, Item]
    edges: list[Edge]
    validation: LayoutValidation
    # The file's content, less what was dropped.
    whole: Item

    def ids(self, kind: str) -> list[str]:
        return [name for name, node in self.nodes.items() if node["type"] == kind]

    def data(self, name: str) -> Item:
        data = self.nodes[name].get("data")
        return data if isinstance(data, dict) else {}

    def kinds_after(self, name: str) -> set[str]:
        """The types of the nodes that edges lead to from it."""
        return {self.nodes[each]["type"] for each in reached(self.edges, name)}

    def dropped(self) -> list[str]:
        """What validation left out, in sentences."""
        counts = self.validation
        nodes = counts.nodes_received - counts.nodes_kept - counts.dropped_unknown_types
        edges = counts.edges_received - counts.edges_kept - counts.dropped_dangling_edges
        reasons = {
            "Nodes of a type that Citebus does not know": counts.dropped_unknown_types,
            "Nodes with no id, or a repeated one": nodes,
            "Edges with an end that is missing": counts.dropped_dangling_edges,
            "Edges with no id, or a repeated one": edges,
        }
        return [f"{reason}: {count}." for reason, count in reasons.items() if count]


def read_layout(file: bytes, limits: Limits) -> Layout:
    whole = _load(file, limits)
    counts = LayoutValidation(nodes_received=len(whole["nodes"]), edges_received=len(whole["edges"]))
    nodes: dict[str, Item] = {}
    for node in whole["nodes"]:
        if not isinstance(node, dict) or node.get("type") not in NODE_TYPES:
            counts.dropped_unknown_types += 1
        elif _has_id(node):
            nodes.setdefault(node["id"], _stripped(node))
    edges: dict[str, Item] = {}
    for edge in filter(_has_id, whole["edges"]):
        if not all(isinstance(edge.get(end), str) and edge[end] in nodes for end in ("source", "target")):
            counts.dropped_dangling_edges += 1
        else:
            kind = edge["type"] if edge.get("type") in EDGE_TYPES else EDGE_TYPES[0]
            edges.setdefault(edge["id"], _stripped(edge) | {"type": kind})
    counts.nodes_kept, counts.edges_kept = len(nodes), len(edges)
    kept = whole | {"version": 1, "nodes": list(nodes.values()), "edges": list(edges.values())}
    links = [Edge(edge["source"], edge["target"]) for edge in edges.values()]
    return Layout({name: nodes[name] for name in in_order(nodes, links)}, links, counts, kept)


def _load(file: bytes, limits: Limits) -> Item:
    if len(file) > limits.definition_bytes:
        raise past_limit("The layout", limits.definition_bytes, "bytes", "definition_bytes")
    try:
        whole = json.loads(file)
        json.dumps(whole, allow_nan=False, ensure_ascii=False).encode()  # Python reads more than JSON allows.
    except UnicodeError:
        raise InvalidInputError("The layout is not valid Unicode. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"The layout is not valid JSON: {error}.") from None
    if not (isinstance(whole, dict) and all(isinstance(whole.get(name), list) for name in ("nodes", "edges"))):
        raise InvalidInputError('A layout must be an object with the arrays "nodes" and "edges".')
    if whole.get("version", 1) != 1:
        raise InvalidInputError(f"The layout has version {json.dumps(whole['version'])}, and only 1 can be read.")
    for name, most in ("nodes", limits.pipeline_nodes), ("edges", limits.pipeline_edges):
        if len(whole[name]) > most:
            raise past_limit("The layout", most, name, f"pipeline_{name}")
    return whole


def _has_id(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("id"), str) and bool(item["id"])


def _stripped(item: Item) -> Item:
    kept = {name: value for name, value in item.items() if name not in _PASSING}
    if isinstance(item.get("data"), dict):
        kept["data"] = {name: value for name, value in item["data"].items() if name not in _PASSING}
    return kept
