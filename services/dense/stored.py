"""The SQLite file that holds the vectors. One thread at a time may write, and any number may read meanwhile."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from citebus.errors import UnavailableError
from citebus.models.encoders import Vectors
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
PAGE_ROWS = 4096
MAPPED_BYTES = 64 * 2**20
# A list of any length, as one parameter.
_LIST = "(SELECT value FROM json_each(?))"
_ROWS = "SELECT id, connection_id, version_id, ordinal, vector FROM vectors"


class Row(NamedTuple):
    id: int
    connection_id: str
    version_id: str
    ordinal: int
    vector: bytes


def vectors_of(rows: Sequence[Row]) -> Vectors:
    return np.frombuffer(b"".join(row.vector for row in rows), "<f2").astype(np.float32).reshape(len(rows), -1)


class Reader:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.execute(f"PRAGMA mmap_size={MAPPED_BYTES}")
        self._lock = threading.Lock()
        self._closed = False

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            if self._closed:
                raise replaced()
            return self._db.execute(query, values).fetchall()

    def rows(self, ids: Sequence[int]) -> list[Row]:
        """Without those that have been removed."""
        return [Row(*row) for row in self._all(f"{_ROWS} WHERE id IN {_LIST}", json.dumps(ids))]

    def pages_after(self, last_id: int) -> Iterator[list[Row]]:
        """In the order of their ids. Each page is a read of its own."""
        while page := self._all(f"{_ROWS} WHERE id > ? ORDER BY id LIMIT ?", last_id, PAGE_ROWS):
            rows = [Row(*row) for row in page]
            yield rows
            last_id = rows[-1].id

    def ids_of_documents(self, scope: Scope) -> list[int]:
        query = f"SELECT json_group_array(id) FROM vectors WHERE connection_id IN {_LIST} AND document_id IN {_LIST}"
        [(found,)] = self._all(query, json.dumps([*scope.connection_ids]), json.dumps([*scope.document_ids]))
        return list(json.loads(found))

    def count(self, version_ids: Sequence[str]) -> int:
        [(count,)] = self._all(f"SELECT count(*) FROM vectors WHERE version_id IN {_LIST}", json.dumps([*version_ids]))
        return int(count)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._db.close()


class Writer:
    def __init__(self, path: Path, model: ModelId) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        try:
            self._db.executescript(SCHEMA)
            with self._db:
                self._db.execute(
                    "INSERT INTO model SELECT ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM model)",
                    (model.name, model.digest, model.dimensions),
                )
            self.model = ModelId(*self._db.execute("SELECT * FROM model").fetchone())
            # SQLite would give the id of a removed vector to another, while a copy in memory still has it.
            self.last_id: int = self._db.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()[0]
        except BaseException:
            self._db.close()
            raise

    def add(self, requests: Sequence[IndexWrite], vectors: Vectors) -> list[Row]:
        """Gives the new rows. A version never changes, so a chunk that is here already has its vector."""
        chunks = [(request, entry.ordinal) for request in requests for entry in request.entries]
        added = []
        with self._db:
            for (request, ordinal), vector in zip(chunks, vectors.astype("<f2"), strict=True):
                row = Row(self.last_id + 1, request.connection_id, request.version_id, ordinal, vector.tobytes())
                values = row.id, row.connection_id, request.document_id, row.version_id, ordinal, row.vector
                if self._db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?, ?, ?)", values).rowcount:
                    self.last_id = row.id
                    added.append(row)
        return added

    def remove(self, version_id: str) -> list[int]:
        with self._db:
            return [
                row[0]
                for row in self._db.execute("DELETE FROM vectors WHERE version_id = ? RETURNING id", [version_id])
            ]

    def close(self) -> None:
        self._db.close()


def replaced() -> UnavailableError:
    return UnavailableError("The vector index has just been replaced. Try again.")
