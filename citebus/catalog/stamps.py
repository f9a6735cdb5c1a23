"""SQLite's stamp: a number in the file's header that every write changes, and that takes microseconds to read."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from sqlalchemy import Connection


class Stamp:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None

    def read(self) -> int | None:
        """None when it cannot be read at once."""
        try:
            if self._db is None:
                self._db = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
            [(stamp,)] = self._db.execute("PRAGMA user_version").fetchall()
        except sqlite3.Error:
            return None
        return int(stamp)

    @contextmanager
    def changed_by(self, db: Connection) -> Iterator[None]:
        """Gives it a new value in the same transaction, if that changes a row."""
        driver = cast(sqlite3.Connection, db.connection.driver_connection)
        before = driver.total_changes
        yield
        if driver.total_changes != before:
            db.exec_driver_sql(f"PRAGMA user_version = {secrets.randbits(31)}")

    def close(self) -> None:
        if self._db:
            self._db.close()
