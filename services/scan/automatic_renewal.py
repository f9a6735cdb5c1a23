"""Makes a clause type of what the register reads: that a contract renews by itself."""

from collections.abc import Sequence
from dataclasses import replace

from citebus.v1.flags_pb2 import Terms

from .finding import FOUND
from .model import Candidate
from .segments import Segments
from .terms.renewal import says_automatic

TYPE = "automatic_renewal"
# Not calibrated: the confidence where the clause model saw no renewal, as in an order form's table.
UNSEEN = 0.7


def candidates(terms: Terms, others: Sequence[Candidate], segments: Segments) -> list[Candidate]:
    renewals = sorted((each for each in others if each.type == "renewal_term"), key=lambda each: -each.confidence)
    found = [each for each in renewals if each.confidence >= FOUND and says_automatic(segments.flat(each.sentence))]
    fact = terms.renewal_term
    if terms.renews_automatically and not found:
        read = [
            index for index, each in enumerate(segments.sentences) if each.start < fact.end and fact.start < each.end
        ]
        seen = [each for each in renewals if each.sentence in read]
        found = (seen or [Candidate("renewal_term", index, UNSEEN) for index in read])[:1]
        found = [replace(each, confidence=max(each.confidence, UNSEEN)) for each in found]
    return [replace(each, type=kind, entailment=None) for each in found for kind in ("renewal_term", TYPE)]
