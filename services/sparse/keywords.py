"""What a keyword index does, whatever keeps it, and how words are weighed in all of them.

A word counts in the title or in the chunk, not in both. Otherwise "the Acme contract" would favour that contract's
chunks which say "Acme" most often. In the title a name counts double, since it picks the document out.
"""

from collections.abc import Sequence
from typing import Protocol

from citebus.kit.indexes import Index
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Ranking
from citebus.v1.endpoints_pb2 import IndexEntry, IndexWrite
from citebus.v1.node_pb2 import Scope

WHAT = "keyword index"
FIELDS = "title", "section", "text"
OWNERS = "connection_id", "document_id", "version_id"
SECTION_WEIGHT = 0.25
# In the title: of a word with a capital, of one without, and of any word in a query that has no capitals to go by.
NAME_WEIGHT, WORD_WEIGHT, UNTOLD_WEIGHT = 2.0, 1.0, 1.5


class KeywordSearch(Index, Protocol):
    async def write(self, *requests: IndexWrite) -> None: ...

    async def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]: ...


def fields_of(request: IndexWrite, entry: IndexEntry) -> dict[str, str]:
    """The words are stemmed here, so that every back end has the same ones."""
    texts = zip(FIELDS, (request.title, entry.section, entry.text), strict=True)
    return {name: getattr(request, name) for name in OWNERS} | {name: " ".join(terms(text)) for name, text in texts}


def words_of(query: str) -> dict[str, float]:
    """Each with its weight in a title. A query is built from them one by one, so that none is read as query syntax."""
    names = set(content_terms(" ".join(word for word in query.split() if word != word.lower())))
    others = WORD_WEIGHT if names else UNTOLD_WEIGHT
    return {word: NAME_WEIGHT if word in names else others for word in content_terms(query) or terms(query)}
