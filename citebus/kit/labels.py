"""The metadata that an embedded index filters by, kept once for each version and not for each chunk."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from citebus.filters import matches
from citebus.v1.endpoints_pb2 import IndexLabels
from citebus.v1.filter_pb2 import Filter


class Labels:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "labels.db"
        self._lock = threading.Lock()
        self._run("CREATE TABLE IF NOT EXISTS labels (version_id TEXT PRIMARY KEY, labels BLOB)")
        self._labels = {row[0]: IndexLabels.FromString(row[1]) for row in self._run("SELECT * FROM labels")}

    def put(self, version_id: str, labels: IndexLabels) -> None:
        """A write that read the metadata before it changed may arrive after the change, and must not undo it."""
        with self._lock:
            # A version with no row has no metadata, which spares most writes a second sync to disk.
            if labels.revision > self._labels.get(version_id, IndexLabels()).revision:
                stored = labels.SerializeToString()
                self._run("INSERT OR REPLACE INTO labels VALUES (?, ?)", version_id, stored)
                self._labels[version_id] = IndexLabels.FromString(stored)

    def remove(self, version_id: str) -> None:
        with self._lock:
            if version_id in self._labels:
                self._run("DELETE FROM labels WHERE version_id = ?", version_id)
                del self._labels[version_id]

    def select(self, condition: Filter) -> tuple[bool, list[str]]:
        """Whether a version with no metadata matches, and the versions of which the opposite is true."""
        usual = matches(condition, {})
        if not condition.operator:
            return usual, []
        with self._lock:
            labelled = list(self._labels.items())
        return usual, [version for version, labels in labelled if matches(condition, labels.metadata) != usual]

    def _run(self, statement: str, *values: object) -> list[tuple[str, bytes]]:
        with closing(sqlite3.connect(self._path)) as db, db:
            db.execute("PRAGMA secure_delete=ON")
            return db.execute(statement, values).fetchall()
