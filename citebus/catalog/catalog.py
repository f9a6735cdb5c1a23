"""Opens the catalog, migrates it, and runs transactions off the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from cachetools import LRUCache
from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError, InternalError, OperationalError

from citebus.catalog.databases import postgres, sqlite
from citebus.catalog.originals import Originals
from citebus.errors import SetupError, UnavailableError
from citebus.runtime.datafiles import private_folder
from citebus.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")
Transaction = Callable[[], AbstractContextManager[Connection]]

MOST_REMEMBERED = 1000


@asynccontextmanager
async def open_catalog(settings: Settings, *, restoring: bool = False) -> AsyncIterator["Catalog"]:
    """Only a restore may start a new catalog beside original files."""
    catalog = await asyncio.to_thread(Catalog, settings)
    try:
        await asyncio.to_thread(catalog.migrate, restoring)
        yield catalog
    finally:
        await asyncio.to_thread(catalog.close)


class Catalog:
    """The other modules here hold plain functions of a connection; `read` and `write` run them."""

    def __init__(self, settings: Settings) -> None:
        data_dir, url = private_folder(settings.data_dir), settings.catalog.url
        self.originals = Originals(settings.originals, data_dir / "originals")
        self._database = postgres(url.get_secret_value()) if url else sqlite(data_dir / "catalog.db")
        # Threads of their own, so that a search never waits behind a parser or a queue of writes.
        self._readers = ThreadPoolExecutor(4, "citebus-catalog-read")
        self._writer = ThreadPoolExecutor(1, "citebus-catalog-write")
        self._appender = ThreadPoolExecutor(1, "citebus-catalog-append")
        self.is_embedded = self._database.stamp is not None
        self._remembered: LRUCache[Hashable, Any] = LRUCache(MOST_REMEMBERED)
        self._remembered_at: int | None = None

    def stamp(self) -> int | None:
        """It stays the same until a write, in any process, changes more than what `append` does. None if unknown."""
        return self._database.stamp.read() if self._database.stamp else None

    async def remembered(
        self, name: Hashable, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A glance whose result is kept under that name while the stamp holds. Others share it, so never change it."""
        stamp = self.stamp()
        if stamp is None:
            return await self.glance(query, *args, **kwargs)
        if stamp != self._remembered_at:
            self._remembered.clear()
            self._remembered_at = stamp
        if name not in self._remembered:
            self._remembered[name] = await self.glance(query, *args, **kwargs)
        return cast(T, self._remembered[name])

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Sees one snapshot."""
        return await _run(self._readers, self._reading, lambda db: query(db, *args, **kwargs))

    async def glance(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A read of a few rows by their keys. On SQLite, handing it to a thread would take longer than the read."""
        if self.is_embedded:
            return _transact(self._reading, lambda db: query(db, *args, **kwargs))
        return await self.read(query, *args, **kwargs)

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs alone among all processes, and is durable when it returns."""
        return await _run(self._writer, self.transaction, lambda db: change(db, *args, **kwargs))

    async def append(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A write that, on PostgreSQL, goes on beside the others. It has to lock the rows that it relies on."""
        return await _run(self._appender, self._appending, lambda db: change(db, *args, **kwargs))

    async def erase(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A write that deletes text, which then has to leave the log too."""
        result = await self.write(change, *args, **kwargs)
        await self.empty_log()
        return result

    async def empty_log(self) -> bool:
        return await asyncio.get_running_loop().run_in_executor(self._writer, self._database.empty_log)

    async def ping(self) -> None:
        await self.read(lambda db: db.exec_driver_sql("SELECT 1").all())

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """A write that blocks."""
        stamp = self._database.stamp
        with self._begun(self._database.begin_write) as db, stamp.changed_by(db) if stamp else nullcontext():
            yield db

    def _reading(self) -> AbstractContextManager[Connection]:
        return self._begun(self._database.begin_read)

    def _appending(self) -> AbstractContextManager[Connection]:
        return self._begun(self._database.begin_append)

    @contextmanager
    def _begun(self, statement: str) -> Iterator[Connection]:
        with self._database.engine.begin() as db:
            db.exec_driver_sql(statement)
            yield db

    def migrate(self, restoring: bool = False) -> None:
        config, name = Config(), self._database.name
        config.set_main_option("script_location", "citebus.catalog:migrations")
        try:
            with self._database.migrating(), self.transaction() as db:
                if not restoring and not inspect(db).has_table("documents") and self.originals.holds_files():
                    raise SetupError(
                        f"The catalog {name} is empty or missing, but original files are stored. Restore a backup "
                        "with `citebus restore`. To start anew instead, move the originals and the indexes away."
                    )
                config.attributes["connection"] = db
                command.upgrade(config, "head")
        except CommandError:
            raise SetupError(f"The catalog {name} was written by a newer Citebus. Upgrade this one.") from None
        except DatabaseError as error:
            raise SetupError(f"The catalog {name} cannot be opened: {_cause(error)}.") from None

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        self._appender.shutdown()
        self._database.engine.dispose()
        if self._database.stamp:
            self._database.stamp.close()


async def _run(threads: ThreadPoolExecutor, transaction: Transaction, work: Callable[[Connection], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(threads, _transact, transaction, work)


def _transact(transaction: Transaction, work: Callable[[Connection], T]) -> T:
    try:
        with transaction() as db:
            return work(db)
    except (OperationalError, InternalError) as error:
        raise UnavailableError(f"The catalog cannot be used: {_cause(error)}.") from None


def _cause(error: DatabaseError) -> str:
    """PostgreSQL's further lines may quote a row."""
    return str(error.orig).partition("\n")[0].rstrip(".")
