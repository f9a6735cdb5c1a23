"""What differs between SQLite and PostgreSQL: connecting, and how a transaction begins."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic_core import from_json
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from citebus.catalog.stamps import Stamp
from citebus.errors import SetupError
from citebus.runtime.datafiles import locked
from citebus.runtime.extras import needing

# Any number will do that nothing else in the database locks.
WRITE_LOCK = 0x43495445
LOG_WAIT_SECONDS = 2
MAPPED_BYTES = 64 * 2**20
# A replica that freezes or loses its network in mid-write must not stop all others for long.
# They are set for each transaction, since a pooler such as PgBouncer keeps nothing of a session.
_TIMEOUTS = "SET LOCAL idle_in_transaction_session_timeout = '120s'; SET LOCAL lock_timeout = '150s'"


@dataclass(frozen=True)
class Database:
    # Holds no password.
    name: str
    engine: Engine
    begin_read: str
    begin_write: str
    begin_append: str
    # Only SQLite has one. It is read inside this process, so a read waits for no network and no lock.
    stamp: Stamp | None = None
    migrating: Callable[[], AbstractContextManager[object]] = nullcontext
    # Takes erased rows out of the write-ahead log, and says whether it could. PostgreSQL sees to its own log.
    empty_log: Callable[[], bool] = lambda: True


def sqlite(path: Path) -> Database:
    url = URL.create("sqlite", database=str(path))
    # A failed statement's parameters are document text, which must not reach a log.
    # The connection that was used last has the most pages in memory.
    engine = create_engine(
        url, connect_args={"timeout": 60}, hide_parameters=True, pool_use_lifo=True, json_deserializer=from_json
    )
    event.listen(engine, "connect", _configure)
    # Two processes that both switch a new file to WAL would not wait for each other.
    migrating = partial(locked, path.with_suffix(".lock"), wait=True)
    return Database(
        str(path),
        engine,
        "BEGIN",
        "BEGIN IMMEDIATE",
        "BEGIN IMMEDIATE",
        Stamp(path),
        migrating,
        partial(_empty_log, path),
    )


def _empty_log(path: Path) -> bool:
    """Writers wait while this waits for readers, so it soon gives up."""
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path, timeout=LOG_WAIT_SECONDS)) as db:
        is_busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy
    return False


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # The driver's own transactions start too late to make a read and the write after it one step.
    connection.isolation_level = None
    for pragma in "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON":
        connection.execute(f"PRAGMA {pragma}")
    # Any write empties each connection's cache of pages, and reading them again would be a call to the system for each.
    connection.execute(f"PRAGMA mmap_size={MAPPED_BYTES}")


def postgres(address: str) -> Database:
    """Writes take turns, as they do in SQLite, so the same code is right on both."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = URL.create("none")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise SetupError("CITEBUS_CATALOG__URL must be like postgresql://USER:PASSWORD@HOST/DATABASE.")
    defaults = {"connect_timeout": "5", "client_encoding": "utf8"}
    url = url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
    with needing("postgres"):
        # Behind a pooler, a statement that was prepared on one connection would be missing on the next.
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args={"prepare_threshold": None})
    return Database(
        f"{url.database} at {url.host or 'this machine'}",
        engine,
        f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; {_TIMEOUTS}",
        f"{_TIMEOUTS}; SELECT pg_advisory_xact_lock({WRITE_LOCK})",
        _TIMEOUTS,
    )
