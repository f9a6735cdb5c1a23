"""Notices the columns of a reference file that look bibliographic, and that no synonym names."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from citebus.v1.papers_pb2 import Paper

from .columns import is_missing, meaning

# The words that give a column away, by the field that it seems to hold.
_HINTS = {
    "authors": "author authors authorships creator creators writer writers",
    "year": "year yr date",
    "journal": "journal periodical venue source",
    "volume": "volume vol",
    "issue": "issue",
    "pages": "page pages pp pagination",
    "abstract": "abstract",
    "doi": "doi",
    "pmid": "pmid pubmed medline",
}
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
MOST_NAMED = 10


class UnusedColumns:
    def __init__(self) -> None:
        self._filled: dict[str, None] = {}

    def note(self, record: Mapping[str, Any]) -> None:
        self._filled |= dict.fromkeys(column for column, value in record.items() if not is_missing(value))

    def warning(self, papers: Sequence[Paper]) -> str:
        """Names those that seem to hold a field that no paper has, since exports have many that only repeat one."""
        lacking = [field for field in _HINTS if not any(_has(paper, field) for paper in papers)]
        named = []
        for column in self._filled:
            words = {word.lower() for word in _WORD.findall(column)}
            field = next((field for field in lacking if words.intersection(_HINTS[field].split())), "")
            if field and not meaning(column):
                named.append(f'"{column[:100]}" ({field})')
        if not named:
            return ""
        listed = ", ".join(named[:MOST_NAMED])
        return f"These columns were not used: {listed}. To have one read, give it the name that is in brackets."


def _has(paper: Paper, field: str) -> bool:
    if field in ("doi", "pmid"):
        return field in paper.ids
    return bool(getattr(paper, "venue" if field == "journal" else field))
