"""The metadata that an embedded index filters by, kept once for each version and not for each chunk."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from citebus.filtering.matching import matches
from citebus.v1.endpoints_pb2 import IndexLabels
from citebus.v1.filter_pb2 import OPERATOR_AND, OPERATOR_OR, OPERATOR_UNSPECIFIED, Filter, MetadataValue


class Labels:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "labels.db"
        self._lock = threading.Lock()
        self._run("CREATE TABLE IF NOT EXISTS labels (version_id TEXT PRIMARY KEY, labels BLOB)")
        self._labels: dict[str, IndexLabels] = {}
        # The versions that have each serialised value of each key, so that a filter reads values and not versions.
        self._holders: dict[str, dict[bytes, set[str]]] = {}
        for version_id, stored in self._run("SELECT * FROM labels"):
            self._hold(version_id, IndexLabels.FromString(stored))

    def put(self, version_id: str, labels: IndexLabels) -> None:
        """A write that read the metadata before it changed may arrive after the change, and must not undo it."""
        with self._lock:
            # A version with no row has no metadata, which spares most writes a second sync to disk.
            if labels.revision > self._labels.get(version_id, IndexLabels()).revision:
                stored = labels.SerializeToString()
                self._run("INSERT OR REPLACE INTO labels VALUES (?, ?)", version_id, stored)
                self._forget(version_id)
                self._hold(version_id, IndexLabels.FromString(stored))

    def revision(self, version_id: str) -> int:
        labels = self._labels.get(version_id)
        return labels.revision if labels else 0

    def remove(self, version_id: str) -> None:
        with self._lock:
            if version_id in self._labels:
                self._run("DELETE FROM labels WHERE version_id = ?", version_id)
                self._forget(version_id)

    def _hold(self, version_id: str, labels: IndexLabels) -> None:
        self._labels[version_id] = labels
        for key, value in labels.metadata.items():
            self._holders.setdefault(key, {}).setdefault(value.SerializeToString(), set()).add(version_id)

    def _forget(self, version_id: str) -> None:
        for key, value in self._labels.pop(version_id, IndexLabels()).metadata.items():
            by_value, stored = self._holders[key], value.SerializeToString()
            by_value[stored].remove(version_id)
            if not by_value[stored]:
                del by_value[stored]

    def select(self, condition: Filter) -> tuple[bool, list[str]]:
        """Whether a version with no metadata matches, and the versions of which the opposite is true."""
        if not condition.operator:
            return matches(condition, {}), []
        with self._lock:
            return matches(condition, {}), list(self._exceptions(condition))

    def _exceptions(self, condition: Filter) -> set[str]:
        if condition.operator in (OPERATOR_AND, OPERATOR_OR, OPERATOR_UNSPECIFIED):
            # One operand that is false settles an AND, and one that is true an OR.
            settling, others = [], set[str]()
            for operand in condition.operands:
                if matches(operand, {}) == (condition.operator == OPERATOR_OR):
                    settling.append(self._exceptions(operand))
                else:
                    others |= self._exceptions(operand)
            return set.intersection(*settling) - others if settling else others
        usual, found = matches(condition, {}), set[str]()
        for value, holders in self._holders.get(condition.key, {}).items():
            if matches(condition, {condition.key: MetadataValue.FromString(value)}) != usual:
                found |= holders
        return found

    def _run(self, statement: str, *values: object) -> list[tuple[str, bytes]]:
        with closing(sqlite3.connect(self._path)) as db, db:
            db.execute("PRAGMA secure_delete=ON")
            return db.execute(statement, values).fetchall()
