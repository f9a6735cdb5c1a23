"""Splits a compound question by rule."""

import re

from citebus.text.greetings import without_greeting
from citebus.text.words import content_terms

# One pass answers this many parts of a question.
MOST_PARTS = 4

_ASKS = "what|which|who|whom|whose|when|where|why|how"
_BETWEEN = re.compile(
    rf"""(?ix)
      (?<=\?) \s+ (?:and\s+)? (?:also,?\s+)?
    | (?: [,;]\s* (?:and\s+)? | \s+and\s+ ) (?:also\s+)? (?=(?:{_ASKS})\b)
    | [,;]\s* and\s+ (?=(?:is|are|do|does|did|can|may|must|will)\b)
    """
)
_OPENS_A_QUESTION = re.compile(rf"(?i)\W*(?:{_ASKS}|is|are|do|does|did|can|may|must|will)\b")


def parts_of(question: str) -> list[str]:
    """The question alone, unless each of its pieces is a question that could be searched for."""
    pieces = _BETWEEN.split(" ".join(without_greeting(question).split()))
    # "the clause, which says…" goes on with the first question.
    relative = re.search(r"(?i), (?:which|who|whom|whose|where|when)\b", question) and " and " not in question
    if relative or len(pieces) < 2 or not all(_OPENS_A_QUESTION.match(each) and content_terms(each) for each in pieces):
        return [question]
    return [each.rstrip("?") + "?" for each in pieces]
