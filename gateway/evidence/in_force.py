"""Which of the linked documents a question is not about: drafts that were signed since, and other editions."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from citebus.v1.links_pb2 import RELATION_DRAFT_OF, RELATION_REPLACED_BY, Link

_ASKS_FOR_EARLIER = re.compile(
    r"(?i)\b(?:drafts?|unsigned|superseded|used to|(?:earlier|previous|old|older|former|prior|all|both) (?:\w+ )?"
    r"(?:versions?|editions?|polic(?:y|ies)|handbooks?|manuals?)|what(?: has)? changed)\b"
)
_ANY_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_YEAR = re.compile(r"(?i)\b(?:in|for|during) ((?:19|20)\d\d)\b")


def left_out(links: Iterable[Link], question: str) -> Iterator[tuple[str, str]]:
    """The id of each, and that of the document which answers in its place."""
    if _ASKS_FOR_EARLIER.search(question) or len(set(_ANY_YEAR.findall(question))) > 1:
        return
    year = _YEAR.search(question)
    day = f"{year[1]}-12-31" if year else str(date.today())
    for link in links:
        if link.relation not in (RELATION_DRAFT_OF, RELATION_REPLACED_BY) or not link.HasField("other"):
            continue
        if link.relation == RELATION_REPLACED_BY and link.other.date > day:
            yield link.other.id, link.document.id
        else:
            yield link.document.id, link.other.id
