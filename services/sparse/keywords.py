"""What a keyword index does, whatever keeps it, and how words are weighed in all of them.

A word counts in the title or in the chunk, not in both. Otherwise "the Acme contract" would favour that contract's
chunks which say "Acme" most often.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol

from citebus.indexes.generations import Index
from citebus.text.numbers import is_telling
from citebus.text.search_words import query_words, text_words
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Ranking
from citebus.v1.endpoints_pb2 import IndexEntry, IndexWrite
from citebus.v1.node_pb2 import Scope

WHAT = "keyword index"
FIELDS = "title", "section", "text"
OWNERS = "connection_id", "document_id", "version_id"
SECTION_WEIGHT = 0.25
TITLE_WEIGHT = 1.0
NUMBER_WEIGHT = 3.0


class KeywordSearch(Index, Protocol):
    @property
    def wording(self) -> "Wording": ...

    async def write(self, *requests: IndexWrite) -> None: ...

    async def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]: ...


def weight_of(word: str) -> float:
    return NUMBER_WEIGHT if is_telling(word) else 1.0


class Wording(IntEnum):
    """How an index's text was split into words. It is written and searched that way until it has been rebuilt."""

    SPLIT_NUMBERS = 1
    CURRENT = 2

    def fields_of(self, request: IndexWrite, entry: IndexEntry) -> dict[str, str]:
        """The words are stemmed here, so that every back end has the same ones."""
        split = text_words if self is Wording.CURRENT else terms
        fields = {name: getattr(request, name) for name in OWNERS}
        for name, text in zip(FIELDS, (request.title, entry.section, entry.text), strict=True):
            fields[name] = " ".join(split(text))
        return fields

    def words_of(self, query: str) -> list[str]:
        """A query is built from them one by one, so that none is read as query syntax."""
        if self is Wording.CURRENT:
            return query_words(query)
        return list(dict.fromkeys(content_terms(query) or terms(query)))
