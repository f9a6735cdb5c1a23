"""What a rule finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from citebus.v1 import flags_pb2 as pb

from .finding import Finding

# A flag under this confidence is marked as doubtful.
SURE = 0.6


@dataclass(frozen=True)
class Breach:
    reason: str
    confidence: float
    # None when it is the lack of a clause.
    finding: Finding | None = None
    # What the flag rests on beside its clause is unsure, whatever the confidence.
    is_unsure: bool = False
    # The clause is as it may be, and something must be added to it.
    lacks_something: bool = False

    @property
    def is_doubtful(self) -> bool:
        return self.is_unsure or self.confidence < SURE


@dataclass(frozen=True)
class Verdict:
    outcome: "pb.Outcome.ValueType"
    reason: str = ""
    breaches: Sequence[Breach] = ()
    # More text could not change it.
    certain: bool = False


def flagged(*breaches: Breach) -> Verdict:
    return Verdict(pb.OUTCOME_FLAGGED, breaches[0].reason, breaches, certain=all(each.finding for each in breaches))


def unchecked(reason: str) -> Verdict:
    return Verdict(pb.OUTCOME_UNCHECKED, reason, certain=True)


PASSED, PASSED_FOR_GOOD = Verdict(pb.OUTCOME_PASSED), Verdict(pb.OUTCOME_PASSED, certain=True)


def in_words(clause_type: str) -> str:
    return f"“{clause_type.replace('_', ' ')}”"
