"""Where a clause stands in its document."""

from bisect import bisect_right

from citebus.text.passages import page_at
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.flags_pb2 import Clause


def clause_at(document: RunDocument, start: int, end: int, about: int) -> Clause:
    """`about` is the offset whose section it has, since a clause may start with the heading of it."""
    section = bisect_right(document.sections, about, key=lambda each: each.start)
    path = document.sections[section - 1].path if section else ""
    return Clause(start=start, end=end, page=page_at(document.pages, start), section=path)
