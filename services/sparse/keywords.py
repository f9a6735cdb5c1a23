"""What a keyword index does, whatever keeps it, and how words are weighed in all of them.

A word counts in the title or in the chunk, not in both. Otherwise "the Acme contract" would favour that contract's
chunks which say "Acme" most often.
"""

from collections.abc import Sequence
from typing import Protocol

from citebus.indexes.generations import Index
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Ranking
from citebus.v1.endpoints_pb2 import IndexEntry, IndexWrite
from citebus.v1.node_pb2 import Scope

WHAT = "keyword index"
FIELDS = "title", "section", "text"
OWNERS = "connection_id", "document_id", "version_id"
SECTION_WEIGHT = 0.25
TITLE_WEIGHT = 1.0


class KeywordSearch(Index, Protocol):
    async def write(self, *requests: IndexWrite) -> None: ...

    async def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]: ...


def fields_of(request: IndexWrite, entry: IndexEntry) -> dict[str, str]:
    """The words are stemmed here, so that every back end has the same ones."""
    texts = zip(FIELDS, (request.title, entry.section, entry.text), strict=True)
    return {name: getattr(request, name) for name in OWNERS} | {name: " ".join(terms(text)) for name, text in texts}


def words_of(query: str) -> list[str]:
    """A query is built from them one by one, so that none is read as query syntax."""
    return list(dict.fromkeys(content_terms(query) or terms(query)))
