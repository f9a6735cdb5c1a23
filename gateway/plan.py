"""A compiled pipeline: checked, completed, and in an order that can run."""

from collections.abc import Mapping
from dataclasses import dataclass

from google.protobuf import any_pb2

from citebus.v1.node_pb2 import NodeType

from .pipelines import Edge


@dataclass(frozen=True)
class Step:
    id: str
    type: NodeType
    settings: any_pb2.Any
    timeout: float
    enabled: bool
    incoming: tuple[Edge, ...]
    ancestors: frozenset[str]


# Each step comes after its ancestors.
Plan = Mapping[str, Step]
