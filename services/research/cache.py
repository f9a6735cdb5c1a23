"""Providers' replies and papers' vectors, on disk. It is safe to delete, and the service works without it."""

import asyncio
import hashlib
import logging
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from citebus.runtime.datafiles import private_folder

log = logging.getLogger(__name__)

T = TypeVar("T")


def key_of(*parts: str) -> bytes:
    """No topic is kept in the clear."""
    return hashlib.sha256("\0".join(parts).encode()).digest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._has_warned = False

    async def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        def read(db: sqlite3.Connection) -> dict[bytes, bytes]:
            query = "SELECT key, value FROM entries WHERE key = ? AND expires > ?"
            return dict(row for key in keys for row in db.execute(query, (key, time.time())))

        return await asyncio.to_thread(self._using, read) or {}

    async def put(self, entries: Mapping[bytes, bytes], seconds: float) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM entries WHERE expires <= ?", (time.time(),))
            rows = [(key, value, time.time() + seconds) for key, value in entries.items()]
            db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

        if entries and seconds:
            await asyncio.to_thread(self._using, write)

    def _using(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            with closing(sqlite3.connect(private_folder(self._folder) / "research.db")) as db, db:
                db.execute("PRAGMA synchronous=OFF")
                db.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, expires REAL)")
                db.execute("CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires)")
                return work(db)
        except (OSError, sqlite3.Error) as error:
            if not self._has_warned:
                log.warning("Research goes on without its cache in %s, which may be deleted: %s.", self._folder, error)
            self._has_warned = True
            return None
