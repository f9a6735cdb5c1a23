"""The embedded keyword index, on Tantivy. It holds words and references, and no text to return."""

import asyncio
import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from citebus.errors import UnavailableError
from citebus.indexes.folders import EmbeddedIndex
from citebus.indexes.labels import Labels
from citebus.v1.artifacts_pb2 import ChunkRef, Match, Ranking
from citebus.v1.endpoints_pb2 import IndexWrite
from citebus.v1.node_pb2 import Scope

from .keywords import FIELDS, OWNERS, SECTION_WEIGHT, TITLE_WEIGHT, Wording, weight_of

WRITER_BYTES = 32_000_000
WORDING_FILE = "wording"


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("chunk", stored=True, tokenizer_name="raw", index_option="basic")
    for name in OWNERS:
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in FIELDS:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


SCHEMA = _schema()


class KeywordIndex:
    def __init__(self, folder: Path) -> None:
        self.wording = _wording_in(folder)
        self.labels = Labels(folder)
        self._index = tantivy.Index(SCHEMA, str(folder))
        self._index.config_reader("manual")
        self._writer: tantivy.IndexWriter | None = self._index.writer(WRITER_BYTES, 1)
        self._lock = threading.Lock()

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
        if self._index.searcher().doc_freq("version_id", version_id):
            self._commit(lambda writer: writer.delete_documents_by_term("version_id", version_id))

    def count(self, version_ids: Sequence[str]) -> int:
        return self._index.searcher().search(_one_of("version_id", version_ids), 1).count  # type: ignore[attr-defined, no-any-return]

    def _commit(self, change: Callable[[tantivy.IndexWriter], object]) -> None:
        with self._lock:
            if self._writer is None:
                raise UnavailableError("The keyword index has just been replaced. Try again.")
            change(self._writer)
            self._writer.commit()
            self._index.reload()

    def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]:
        searcher = self._index.searcher()
        usual, exceptions = self.labels.select(scope.filter)
        within = [
            (Occur.Must, _one_of("connection_id", scope.connection_ids)),
            (Occur.MustNot if usual else Occur.Must, _one_of("version_id", exceptions)),
        ]
        if scope.document_ids:
            within.append((Occur.Must, _one_of("document_id", scope.document_ids)))
        rankings = []
        for query in queries:
            clauses = [(Occur.Must, _any_word(self.wording.words_of(query))), *within]
            rankings.append(ranking := Ranking())
            for score, address in searcher.search(Query.boolean_query(clauses), limit, count=False).hits:
                version_id, _, ordinal = searcher.doc(address)["chunk"][0].partition(":")
                ranking.matches.append(Match(ref=ChunkRef(version_id=version_id, ordinal=int(ordinal)), score=score))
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
        return await asyncio.to_thread(self.files.search, queries, scope, limit)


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


def _one_of(field: str, values: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, field, list(values)), 0)
