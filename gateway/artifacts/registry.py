"""What the gateway knows about each type of artifact. An artifact is a message that one node hands to another."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from citebus.settings import Limits
from citebus.v1.node_pb2 import NodeType

from ..evidence.search_state import SearchState

M = TypeVar("M", bound=Message)


@dataclass(frozen=True)
class Preview:
    """What a stage event says of an artifact."""

    counts: Mapping[str, int] = field(default_factory=dict)
    text: str = ""


@dataclass(frozen=True)
class Producer:
    """The node that gave an artifact, and the search that it was called in."""

    node_id: str
    node_type: NodeType
    state: SearchState
    limits: Limits
    warn: Callable[[str], None]


@dataclass(frozen=True)
class ArtifactType(Generic[M]):
    message: type[M]
    preview: Callable[[M], Preview] | None = None
    # Gives what later nodes get in place of what a service handed back. It may also refuse that, with an error.
    check: Callable[[M, Producer], Awaitable[M]] | None = None
    # A run may start with one, so a pipeline needs no node that gives it.
    is_run_input: bool = False
    # It holds passages, which an LLM or a custom tool that reads it may repeat.
    has_passages: bool = False


_TYPES: dict[str, ArtifactType[Any]] = {}


def register(artifact_type: ArtifactType[M]) -> None:
    _TYPES[artifact_type.message.DESCRIPTOR.full_name] = artifact_type


def registered(name: str) -> ArtifactType[Any] | None:
    """By the full name of its message. Nodes may also exchange types that are not registered."""
    return _TYPES.get(name)


def is_run_input(name: str) -> bool:
    return name in _TYPES and _TYPES[name].is_run_input


def has_passages(name: str) -> bool:
    return name in _TYPES and _TYPES[name].has_passages
