"""What one pass is about, as the gateway itself holds it. No node's word is taken for that."""

from dataclasses import dataclass, field

from citebus.catalog.profile_reading import Profiled
from citebus.v1.artifacts_pb2 import Focus

# A result names this many of the documents that it is about.
MOST_SHOWN = 50


@dataclass
class Subject:
    focus: Focus = field(default_factory=Focus)
    documents: list[Profiled] = field(default_factory=list)
    # After a change of subject: the contracts that may still answer. Any other would pass for the one under discussion.
    only_contracts: set[str] | None = None
    # The question as it was asked, if only the documents that are in force for it may answer.
    in_force_for: str = ""

    @property
    def is_missing(self) -> bool:
        """The question is about a document that the caller does not have, and about no other."""
        return bool(self.focus.missing) and not self.documents
