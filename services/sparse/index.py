"""The embedded keyword index, on Tantivy. It holds words and references, and no text to return."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from citebus.errors import UnavailableError
from citebus.indexes.folders import EmbeddedIndex
from citebus.indexes.labels import Labels
from citebus.v1.artifacts_pb2 import Ranking
from citebus.v1.endpoints_pb2 import IndexWrite
from citebus.v1.node_pb2 import Scope

from .committed import Committed, count, one_of
from .keywords import SECTION_WEIGHT, TITLE_WEIGHT, Wording, weight_of
from .schema import SCHEMA

WRITER_BYTES = 32_000_000
WORDING_FILE = "wording"


class KeywordIndex:
    def __init__(self, folder: Path) -> None:
        self.wording = _wording_in(folder)
        self.labels = Labels(folder)
        self._index = tantivy.Index(SCHEMA, str(folder))
        self._index.config_reader("manual")
        self._writer: tantivy.IndexWriter | None = self._index.writer(WRITER_BYTES, 1)
        self._lock = threading.Lock()
        self._committed = Committed(self._index.searcher())

    @property
    def size(self) -> int:
        return self._committed.searcher.num_docs

    def write(self, *requests: IndexWrite) -> None:
        def add(writer: tantivy.IndexWriter) -> None:
            self.labels.put({request.version_id: request.labels for request in requests})
            for request in requests:
                for entry in request.entries:
                    chunk = f"{request.version_id}:{entry.ordinal}"
                    writer.delete_documents_by_term("chunk", chunk)
                    writer.add_document(tantivy.Document(chunk=chunk, **self.wording.fields_of(request, entry)))

        self._commit(add)

    def remove(self, version_id: str) -> None:
        if self._committed.searcher.doc_freq("version_id", version_id):
            self._commit(lambda writer: writer.delete_documents_by_term("version_id", version_id))

    def count(self, version_ids: Sequence[str]) -> int:
        return count(self._committed.searcher, one_of("version_id", version_ids))

    def _commit(self, change: Callable[[tantivy.IndexWriter], object]) -> None:
        with self._lock:
            if self._writer is None:
                raise UnavailableError("The keyword index has just been replaced. Try again.")
            change(self._writer)
            self._writer.commit()
            self._index.reload()
            self._committed = Committed(self._index.searcher())

    def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]:
        committed, rankings = self._committed, []
        usual, exceptions = self.labels.select(scope.filter)
        for query in queries:
            words = _any_word(self.wording.words_of(query))
            rankings.append(ranking := Ranking())
            for score, address in committed.best(words, scope, usual, exceptions, limit):
                version_id, _, ordinal = committed.searcher.doc(address)["chunk"][0].partition(":")
                ref = ranking.matches.add(score=score).ref
                ref.version_id, ref.ordinal = version_id, int(ordinal)
        return rankings

    def close(self) -> None:
        with self._lock:
            if self._writer:
                self._writer.wait_merging_threads()
            self._writer = None


class EmbeddedKeywords(EmbeddedIndex[KeywordIndex]):
    @property
    def wording(self) -> Wording:
        return self.files.wording

    async def write(self, *requests: IndexWrite) -> None:
        await self.change(self.files.write, *requests)

    async def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]:
        return await self.look_up(len(queries), self.files.search, queries, scope, limit)


def _wording_in(folder: Path) -> Wording:
    marker = folder / WORDING_FILE
    if not tantivy.Index.exists(str(folder)):
        marker.write_text(str(Wording.CURRENT.value))
    return Wording(int(marker.read_text())) if marker.exists() else Wording.SPLIT_NUMBERS


def _any_word(words: Sequence[str]) -> Query:
    return Query.boolean_query([(Occur.Should, _word(each)) for each in words])


def _word(word: str) -> Query:
    def found_in(field: str, weight: float) -> Query:
        return Query.boost_query(Query.term_query(SCHEMA, field, word, "freq"), weight * weight_of(word))

    in_chunk = [(Occur.Should, found_in("section", SECTION_WEIGHT)), (Occur.Should, found_in("text", 1.0))]
    return Query.disjunction_max_query([found_in("title", TITLE_WEIGHT), Query.boolean_query(in_chunk)])
