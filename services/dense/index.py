"""The embedded vector index. FAISS scans copies of the vectors, and the best are scored again from the stored ones."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citebus.indexes.folders import EmbeddedIndex
from citebus.indexes.labels import Labels
from citebus.models.encoders import Vectors
from citebus.runtime.threads import give_way
from citebus.v1.artifacts_pb2 import Ranking
from citebus.v1.endpoints_pb2 import IndexWrite
from citebus.v1.node_pb2 import Scope

from . import scanning
from .owners import Owners, with_room_for
from .scanning import Copies, Ids
from .stored import Reader, Row, Writer, replaced, vectors_of
from .vectors import ModelId

log = logging.getLogger(__name__)

# The scan's scores are a little off, so this many of the best are scored again from the stored vectors.
RESCORED = 30


class VectorIndex:
    def __init__(self, folder: Path, model: ModelId) -> None:
        self.labels = Labels(folder)
        self._path = folder / "vectors.db"
        self._writer = Writer(self._path, model)
        self._reader = Reader(self._path)
        self.model = self._writer.model
        # No search takes this lock.
        self._writing = threading.Lock()
        self._closed = False
        self._connections, self._versions = Owners(), Owners()
        self._ordinals = np.zeros(1, np.intp)
        self._copies = Copies()
        # The last id that can be searched, and how many vectors can.
        self._last_id = 0
        self.size = 0
        # The vectors that were added or removed since the last grouping began.
        self._changes = 0
        self._grouping: threading.Thread | None = None
        try:
            for rows in self._reader.pages_after(0):
                self._add(rows)
        except BaseException:
            self.close()
            raise
        with self._writing:
            self._group_if_due()

    def write(self, requests: Sequence[IndexWrite], vectors: Vectors) -> None:
        with self._writing:
            self._check_open()
            self.labels.put({request.version_id: request.labels for request in requests})
            if added := self._writer.add(requests, vectors):
                self._add(added)
            self._group_if_due()

    def _add(self, rows: list[Row]) -> None:
        ids = [row.id for row in rows]
        self._connections.add(ids, [row.connection_id for row in rows])
        self._versions.add(ids, [row.version_id for row in rows])
        self._ordinals = with_room_for(ids[-1], self._ordinals)
        self._ordinals[ids] = [row.ordinal for row in rows]
        self._copies = self._copies.with_more(np.array(ids), vectors_of(rows))
        self._last_id = ids[-1]
        self.size += len(ids)
        self._changes += len(ids)

    def remove(self, version_id: str) -> None:
        with self._writing:
            self._check_open()
            ids = self._writer.remove(version_id)
            self._connections.remove(ids)
            self._versions.forget(version_id)
            self.size -= len(ids)
            self._changes += len(ids)
            self._group_if_due()

    def count(self, version_ids: Sequence[str]) -> int:
        self._check_open()
        # It can take long, and must not hold up searches.
        with closing(Reader(self._path)) as reader:
            return reader.count(version_ids)

    def search(self, queries: Vectors, scope: Scope, limit: int) -> list[Ranking]:
        self._check_open()
        allowed = self._allowed(scope)
        return [self._ranking(query, allowed, limit) for query in queries]

    def _allowed(self, scope: Scope) -> NDArray[np.bool_]:
        """By id."""
        last_id = self._last_id
        allowed = self._connections.held_by(scope.connection_ids, last_id)
        usual, exceptions = self.labels.select(scope.filter)
        if exceptions or not usual:
            allowed &= self._versions.held_by(exceptions, last_id) != usual
        if scope.document_ids:
            named = np.zeros_like(allowed)
            named[[each for each in self._reader.ids_of_documents(scope) if each <= last_id]] = True
            allowed &= named
        return allowed

    def _ranking(self, query: Vectors, allowed: NDArray[np.bool_], limit: int) -> Ranking:
        ids, scores = self._copies.nearest(query, allowed, max(limit, RESCORED))
        places = {each: place for place, each in enumerate(ids[:RESCORED].tolist())}
        if rows := self._reader.rows(list(places)):
            scores[[places[row.id] for row in rows]] = (vectors_of(rows) * query).sum(axis=1)
        best = np.argsort(-scores, kind="stable")[:limit]
        ids, ranking = ids[best], Ranking()
        found = zip(self._versions.of(ids), self._ordinals[ids].tolist(), scores[best].tolist(), strict=True)
        for version_id, ordinal, score in found:
            if version_id:
                ref = ranking.matches.add(score=score).ref
                ref.version_id, ref.ordinal = version_id, ordinal
        return ranking

    def _group_if_due(self) -> None:
        if self._grouping is None and self._changes > scanning.scan_budget(self.size) and not self._closed:
            self._changes = 0
            self._grouping = threading.Thread(target=self._group, name="citebus-grouping", daemon=True)
            self._grouping.start()

    def _group(self) -> None:
        """Makes new copies from the stored vectors, beside those in use."""
        give_way()
        try:
            with closing(Reader(self._path)) as reader:
                self._replace_copies(reader)
        except Exception:
            if not self._closed:
                log.exception("The vectors could not be grouped, so searching them stays slower")
        with self._writing:
            self._grouping = None
            self._group_if_due()

    def _replace_copies(self, reader: Reader) -> None:
        with self._writing:
            last_id, present = self._last_id, self._connections.ids()
        groups = int(len(present) ** 0.5)
        count = min(len(present), groups * scanning.SAMPLES_PER_GROUP)
        sample = reader.rows(np.random.default_rng(0).choice(present, count, replace=False).tolist())
        copies, done = Copies(), 0
        if len(sample) > groups:
            copies, done = Copies(scanning.grouped(vectors_of(sample), groups, self._up_to(reader, last_id))), last_id
        with self._writing:
            for rows in reader.pages_after(done):
                copies = copies.with_more(np.array([row.id for row in rows]), vectors_of(rows))
            self._copies = copies

    def _up_to(self, reader: Reader, last_id: int) -> Iterator[tuple[Ids, Vectors]]:
        for page in reader.pages_after(0):
            rows = [row for row in page if row.id <= last_id]
            if not rows:
                return
            self._check_open()
            yield np.array([row.id for row in rows]), vectors_of(rows)

    def wait_for_grouping(self) -> None:
        while grouping := self._grouping:
            grouping.join()

    def _check_open(self) -> None:
        if self._closed:
            raise replaced()

    def close(self) -> None:
        with self._writing:
            self._closed = True
        self.wait_for_grouping()
        self._reader.close()
        self._writer.close()


class EmbeddedVectors(EmbeddedIndex[VectorIndex]):
    @property
    def model(self) -> ModelId:
        return self.files.model

    async def write(self, requests: Sequence[IndexWrite], vectors: Vectors) -> None:
        await self.change(self.files.write, requests, vectors)

    async def search(self, queries: Vectors, scope: Scope, limit: int) -> list[Ranking]:
        return await self.look_up(len(queries), self.files.search, queries, scope, limit)
