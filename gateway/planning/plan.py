"""A compiled pipeline: checked, completed, and in an order that can run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from google.protobuf import any_pb2
from google.protobuf.message import Message

from citebus.v1.node_pb2 import NodeType

# The ids of the two steps that the compiler inserts.
JOIN, EVIDENCE = "join", "evidence"
ArtifactType = type[Message]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    branch: str = ""
    # The target waits for the source, and its other edges decide whether it runs.
    only_waits: bool = False


@dataclass(frozen=True)
class Step:
    id: str
    type: NodeType
    settings: any_pb2.Any = field(default_factory=any_pb2.Any)
    # None for its type's own.
    timeout: float | None = None
    enabled: bool = True
    incoming: tuple[Edge, ...] = ()
    ancestors: frozenset[str] = frozenset()
    instructions: tuple[str, ...] = ()
    model: str = ""
    # The node gets no LLM, although its type can use one.
    without_llm: bool = False
    # The full name of an artifact's message. In a run that has no such artifact, the step is left out with no event.
    only_with: str = ""

    def gives(self, artifact: ArtifactType) -> bool:
        return artifact.DESCRIPTOR.full_name in self.type.gives

    def takes(self, settings: Message) -> bool:
        return self.type.settings_type == settings.DESCRIPTOR.full_name

    def overridden(self, settings: Message) -> Self:
        """Unchanged, unless its settings are of that type. Of two encoded values, the later one counts."""
        if not self.takes(settings):
            return self
        merged = any_pb2.Any(type_url=self.settings.type_url, value=self.settings.value + settings.SerializeToString())
        return replace(self, settings=merged)


# Each step comes after its ancestors.
Plan = Mapping[str, Step]
