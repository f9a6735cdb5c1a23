"""Opens the catalog, migrates it, and runs transactions off the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError, InternalError, OperationalError

from citebus.catalog.databases import postgres, sqlite
from citebus.catalog.originals import Originals
from citebus.errors import SetupError, UnavailableError
from citebus.runtime.datafiles import private_folder
from citebus.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")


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

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Sees one snapshot."""
        return await self._run(self._readers, self._database.begin_read, lambda db: query(db, *args, **kwargs))

    async def glance(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A read of a few rows by their keys. On SQLite, handing it to a thread would take longer than the read."""
        if self._database.is_embedded:
            return self._transact(self._database.begin_read, lambda db: query(db, *args, **kwargs))
        return await self.read(query, *args, **kwargs)

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs alone among all processes, and is durable when it returns."""
        return await self._run(self._writer, self._database.begin_write, lambda db: change(db, *args, **kwargs))

    async def append(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A write that, on PostgreSQL, goes on beside the others. It has to lock the rows that it relies on."""
        return await self._run(self._appender, self._database.begin_append, lambda db: change(db, *args, **kwargs))

    async def erase(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A write that deletes text, which then has to leave the log too."""
        result = await self.write(change, *args, **kwargs)
        await self.empty_log()
        return result

    async def empty_log(self) -> bool:
        return await asyncio.get_running_loop().run_in_executor(self._writer, self._database.empty_log)

    async def ping(self) -> None:
        await self.read(lambda db: db.exec_driver_sql("SELECT 1").all())

    async def _run(self, threads: ThreadPoolExecutor, begin: str, work: Callable[[Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(threads, self._transact, begin, work)

    def _transact(self, begin: str, work: Callable[[Connection], T]) -> T:
        try:
            with self.transaction(begin) as db:
                return work(db)
        except (OperationalError, InternalError) as error:
            raise UnavailableError(f"The catalog cannot be used: {_cause(error)}.") from None

    @contextmanager
    def transaction(self, begin: str = "") -> Iterator[Connection]:
        """Blocks. By default it is a write."""
        with self._database.engine.begin() as db:
            db.exec_driver_sql(begin or self._database.begin_write)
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


def _cause(error: DatabaseError) -> str:
    """PostgreSQL's further lines may quote a row."""
    return str(error.orig).partition("\n")[0].rstrip(".")
