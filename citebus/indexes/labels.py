"""The metadata that an embedded index filters by, kept once for each version and not for each chunk."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from citebus.filtering.matching import matches
from citebus.v1.endpoints_pb2 import IndexLabels
from citebus.v1.filter_pb2 import OPERATOR_AND, OPERATOR_OR, OPERATOR_UNSPECIFIED, Filter, MetadataValue


class Labels:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "labels.db"
        # A search takes only the second, which is never held while the disk is written.
        self._writing, self._holding = threading.Lock(), threading.Lock()
        self._revisions: dict[str, int] = {}
        # The versions that have each serialised value of each key, so that a filter reads values and not versions.
        self._holders: dict[str, dict[bytes, set[str]]] = {}
        with self._transaction() as db:
            db.execute("CREATE TABLE IF NOT EXISTS labels (version_id TEXT PRIMARY KEY, labels BLOB)")
            for version_id, stored in db.execute("SELECT * FROM labels"):
                self._hold(version_id, IndexLabels.FromString(stored))

    def put(self, labelled: Mapping[str, IndexLabels]) -> None:
        """A write that read the metadata before it changed may arrive after the change, and must not undo it."""
        with self._writing:
            # A version with no row has no metadata, which spares most writes a second sync to disk.
            newer = {each: labels for each, labels in labelled.items() if labels.revision > self.revision(each)}
            if not newer:
                return
            with self._transaction() as db:
                earlier = {version_id: _delete(db, version_id) for version_id in newer}
                rows = [(version_id, labels.SerializeToString()) for version_id, labels in newer.items()]
                db.executemany("INSERT INTO labels VALUES (?, ?)", rows)
            with self._holding:
                for version_id, labels in newer.items():
                    self._forget(version_id, earlier[version_id])
                    self._hold(version_id, labels)

    def revision(self, version_id: str) -> int:
        return self._revisions.get(version_id, 0)

    def remove(self, version_id: str) -> None:
        with self._writing:
            if version_id in self._revisions:
                with self._transaction() as db:
                    earlier = _delete(db, version_id)
                with self._holding:
                    self._forget(version_id, earlier)
                    del self._revisions[version_id]

    def _hold(self, version_id: str, labels: IndexLabels) -> None:
        self._revisions[version_id] = labels.revision
        for key, value in labels.metadata.items():
            self._holders.setdefault(key, {}).setdefault(value.SerializeToString(), set()).add(version_id)

    def _forget(self, version_id: str, labels: IndexLabels) -> None:
        for key, value in labels.metadata.items():
            by_value, stored = self._holders[key], value.SerializeToString()
            by_value[stored].remove(version_id)
            if not by_value[stored]:
                del by_value[stored]

    def select(self, condition: Filter) -> tuple[bool, set[str]]:
        """Whether a version with no metadata matches, and the versions of which the opposite is true."""
        if not condition.operator:
            return matches(condition, {}), set()
        with self._holding:
            return matches(condition, {}), self._exceptions(condition)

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

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as db, db:
            db.execute("PRAGMA secure_delete=ON")
            yield db


def _delete(db: sqlite3.Connection, version_id: str) -> IndexLabels:
    """Gives the labels that the version had."""
    rows = db.execute("DELETE FROM labels WHERE version_id = ? RETURNING labels", [version_id]).fetchall()
    return IndexLabels.FromString(rows[0][0]) if rows else IndexLabels()
