"""The embedded vector index: SQLite holds the vectors, and FAISS scans an 8-bit copy of them."""

import asyncio
import json
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from citebus.errors import UnavailableError
from citebus.indexes.folders import EmbeddedIndex
from citebus.indexes.labels import Labels
from citebus.models.encoders import Vectors
from citebus.v1.artifacts_pb2 import ChunkRef, Match, Ranking
from citebus.v1.endpoints_pb2 import IndexWrite
from citebus.v1.node_pb2 import Scope

from .vectors import ModelId

SCHEMA = """
    PRAGMA journal_mode=WAL;
    PRAGMA secure_delete=ON;
    CREATE TABLE IF NOT EXISTS model (name TEXT, digest TEXT, dimensions INTEGER);
    CREATE TABLE IF NOT EXISTS vectors (
        id INTEGER PRIMARY KEY, connection_id TEXT, document_id TEXT, version_id TEXT, ordinal INTEGER,
        vector BLOB, UNIQUE (version_id, ordinal)
    );
    CREATE INDEX IF NOT EXISTS by_scope ON vectors (connection_id, document_id, version_id);
"""
# The scan's scores are a little off, so this many more are scored again from the stored vectors.
RESCORED_EXTRA = 20
# A unit vector's components lie within this many standard deviations, nearly always.
QUANTISED_RANGE = 6
# A list of any length, as one parameter.
_LIST = "(SELECT value FROM json_each(?))"


class VectorIndex:
    def __init__(self, folder: Path, model: ModelId) -> None:
        self.labels = Labels(folder)
        self.model = model
        self._lock = threading.Lock()
        self._closed = False
        # A number for each connection, and that number for each vector's id.
        self._connections: dict[str, int] = {}
        self._owners = np.zeros(0, np.int32)
        self._db = sqlite3.connect(folder / "vectors.db", check_same_thread=False)
        try:
            self._load()
        except BaseException:
            self._db.close()
            raise

    def _load(self) -> None:
        self._db.executescript(SCHEMA)
        with self._db:
            self._db.execute(
                "INSERT INTO model SELECT ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM model)",
                (self.model.name, self.model.digest, self.model.dimensions),
            )
        self.model = ModelId(*self._db.execute("SELECT * FROM model").fetchone())
        self._scan = scanner(self.model.dimensions)
        with closing(self._db.execute("SELECT id, connection_id, vector FROM vectors")) as rows:
            while batch := rows.fetchmany(10_000):
                self._add(batch)

    def _add(self, rows: list[tuple[int, str, bytes]]) -> None:
        ids = np.array([row[0] for row in rows])
        self._scan.add_with_ids(_stacked([row[2] for row in rows]), ids)
        if ids.max() >= len(self._owners):
            self._owners = np.pad(self._owners, (0, 2 * ids.max() + 1 - len(self._owners)))
        self._owners[ids] = [self._connections.setdefault(row[1], len(self._connections)) for row in rows]

    def write(self, request: IndexWrite, vectors: Vectors) -> None:
        owner = request.connection_id, request.document_id, request.version_id
        with self._lock:
            self._check_open()
            self.labels.put(request.version_id, request.labels)
            added = []
            with self._db:
                for entry, vector in zip(request.entries, vectors.astype("<f2"), strict=True):
                    # A version never changes, so a chunk that is here already has this vector.
                    cursor = self._db.execute(
                        "INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?, ?, ?, ?)",
                        (*owner, entry.ordinal, vector.tobytes()),
                    )
                    if cursor.rowcount:
                        added.append((cursor.lastrowid or 0, request.connection_id, vector.tobytes()))
            if added:
                self._add(added)

    def remove(self, version_id: str) -> None:
        with self._lock:
            self._check_open()
            with self._db:
                rows = self._db.execute("DELETE FROM vectors WHERE version_id = ? RETURNING id", [version_id])
                ids = [row[0] for row in rows]
            if ids:
                self._scan.remove_ids(faiss.IDSelectorBatch(np.array(ids)))

    def count(self, version_ids: Sequence[str]) -> int:
        with self._lock:
            self._check_open()
            query = f"SELECT count(*) FROM vectors WHERE version_id IN {_LIST}"
            return int(self._db.execute(query, [json.dumps([*version_ids])]).fetchone()[0])

    def search(self, queries: Vectors, scope: Scope, limit: int) -> list[Ranking]:
        with self._lock:
            self._check_open()
            parameters, allowed = faiss.SearchParameters(), self._allowed(scope)
            # FAISS does not keep the selector alive.
            selector = None if allowed is None else _selector(allowed)
            parameters.sel = selector
            _, nearest = self._scan.search(queries, limit + RESCORED_EXTRA, params=parameters)
            return [self._rescore(query, ids.tolist(), limit) for query, ids in zip(queries, nearest, strict=True)]

    def _allowed(self, scope: Scope) -> NDArray[np.bool_] | None:
        """By id. None when all are."""
        usual, exceptions = self.labels.select(scope.filter)
        connections = np.isin(list(self._connections), list(scope.connection_ids))
        if not self._connections or (usual and not exceptions and not scope.document_ids and connections.all()):
            return None
        allowed: NDArray[np.bool_] = connections[self._owners]
        allowed &= self._marked(f"version_id IN {_LIST}", exceptions) != usual
        if scope.document_ids:
            both = f"connection_id IN {_LIST} AND document_id IN {_LIST}"
            allowed &= self._marked(both, scope.connection_ids, scope.document_ids)
        return allowed

    def _marked(self, where: str, *lists: Sequence[str]) -> NDArray[np.bool_]:
        rows = self._db.execute(f"SELECT id FROM vectors WHERE {where}", [json.dumps([*each]) for each in lists])
        marked = np.zeros(len(self._owners), np.bool_)
        marked[[row[0] for row in rows]] = True
        return marked

    def _rescore(self, query: Vectors, ids: list[int], limit: int) -> Ranking:
        found = f"SELECT version_id, ordinal, vector FROM vectors WHERE id IN {_LIST}"
        rows = self._db.execute(found, [json.dumps(ids)]).fetchall()
        if not rows:
            return Ranking()
        scores = (_stacked([row[2] for row in rows]) * query).sum(axis=1)
        return Ranking(
            matches=[
                Match(ref=ChunkRef(version_id=rows[best][0], ordinal=rows[best][1]), score=scores[best])
                for best in np.argsort(-scores, kind="stable")[:limit]
            ]
        )

    def _check_open(self) -> None:
        if self._closed:
            raise UnavailableError("The vector index has just been replaced. Try again.")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._db.close()


class EmbeddedVectors(EmbeddedIndex[VectorIndex]):
    @property
    def model(self) -> ModelId:
        return self.files.model

    async def write(self, request: IndexWrite, vectors: Vectors) -> None:
        await asyncio.to_thread(self.files.write, request, vectors)

    async def search(self, queries: Vectors, scope: Scope, limit: int) -> list[Ranking]:
        return await asyncio.to_thread(self.files.search, queries, scope, limit)


def scanner(dimensions: int) -> faiss.Index:
    """Its range is fixed, not learnt from the documents, so it never needs training again."""
    scan = faiss.IndexIDMap(
        faiss.IndexScalarQuantizer(dimensions, faiss.ScalarQuantizer.QT_8bit_uniform, faiss.METRIC_INNER_PRODUCT)
    )
    bound = np.full((1, dimensions), QUANTISED_RANGE / dimensions**0.5, np.float32)
    scan.train(np.vstack([-bound, bound]))
    return scan


def _selector(allowed: NDArray[np.bool_]) -> faiss.IDSelector:
    return faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))  # type: ignore[call-arg, arg-type]


def _stacked(blobs: list[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), "<f2").astype(np.float32).reshape(len(blobs), -1)
