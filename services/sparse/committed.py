"""Searches the keyword index as one commit left it. What a scope costs to work out is kept until the next commit."""

from collections.abc import Collection
from functools import lru_cache, partial

import tantivy
from tantivy import DocAddress, Occur, Query

from citebus.v1.node_pb2 import Scope

from .schema import SCHEMA

Hits = list[tuple[float, DocAddress]]

MOST_SCOPES, MOST_FILTERS = 256, 4
# Looking up this many versions takes about as long as the search itself.
MANY_VERSIONS = 1000
# More than this many matches are not read to find those that pass a filter.
MOST_SIFTED = 50_000
# It reads this many times as many as would hold enough of them on average.
SIFTED_MARGIN = 1.5


class Committed:
    def __init__(self, searcher: tantivy.Searcher) -> None:
        self.searcher = searcher
        self._lies_within = lru_cache(MOST_SCOPES)(partial(_lies_within, searcher))
        self._places_of = lru_cache(MOST_FILTERS)(partial(_places_of, searcher))

    def best(self, words: Query, scope: Scope, usual: bool, exceptions: set[str], limit: int) -> Hits:
        """`usual` says whether a version passes the scope's filter, unless it is among the exceptions."""
        clauses = [(Occur.Must, words)]
        # Checking the connection of each match is a third of a search's time.
        if not self._lies_within(frozenset(scope.connection_ids)):
            clauses.append((Occur.Must, one_of("connection_id", scope.connection_ids)))
        if scope.document_ids:
            clauses.append((Occur.Must, one_of("document_id", scope.document_ids)))
        if len(exceptions) >= MANY_VERSIONS and (hits := self._sifted(clauses, usual, exceptions, limit)):
            return hits
        if exceptions or not usual:
            clauses.append((Occur.MustNot if usual else Occur.Must, one_of("version_id", exceptions)))
        return self._search(clauses, limit)

    def _sifted(self, clauses: list[tuple[Occur, Query]], usual: bool, exceptions: set[str], limit: int) -> Hits:
        """Picks those that pass the filter from the best of all matches. It gives none if it cannot be sure."""
        places, chunks = self._places_of(frozenset(exceptions)), self.searcher.num_docs
        passing = chunks - len(places) if usual else len(places)
        wanted = int(SIFTED_MARGIN * limit * chunks / max(passing, 1))
        if not 0 < wanted <= MOST_SIFTED:
            return []
        matches, kept = self._search(clauses, wanted), []
        for score, address in matches:
            if (_place(address) in places) != usual:
                kept.append((score, address))
                if len(kept) == limit:
                    return kept
        return kept if len(matches) < wanted else []

    def _search(self, clauses: list[tuple[Occur, Query]], limit: int) -> Hits:
        query = Query.boolean_query(clauses) if len(clauses) > 1 else clauses[0][1]
        return self.searcher.search(query, limit, count=False).hits


def one_of(field: str, values: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, field, list(values)), 0)


def count(searcher: tantivy.Searcher, query: Query) -> int:
    return searcher.search(query, 1).count  # type: ignore[attr-defined, no-any-return]


def _lies_within(searcher: tantivy.Searcher, connection_ids: frozenset[str]) -> bool:
    return count(searcher, one_of("connection_id", connection_ids)) == searcher.num_docs


def _places_of(searcher: tantivy.Searcher, version_ids: frozenset[str]) -> frozenset[int]:
    hits = searcher.search(one_of("version_id", version_ids), max(searcher.num_docs, 1), count=False).hits
    return frozenset(_place(address) for _, address in hits)


def _place(address: DocAddress) -> int:
    return address.segment_ord << 32 | address.doc
