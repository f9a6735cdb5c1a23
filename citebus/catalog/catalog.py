"""Opens the catalog, migrates it, and runs transactions off the event loop."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError, OperationalError

from citebus.catalog.originals import Originals
from citebus.datafiles import locked, private_folder
from citebus.errors import SetupError, UnavailableError

P = ParamSpec("P")
T = TypeVar("T")


@asynccontextmanager
async def open_catalog(data_dir: Path) -> AsyncIterator["Catalog"]:
    catalog = Catalog(private_folder(data_dir))
    try:
        await asyncio.to_thread(catalog.migrate)
        yield catalog
    finally:
        await asyncio.to_thread(catalog.close)


class Catalog:
    """The other modules here hold plain functions of a connection; `read` and `write` run them."""

    def __init__(self, data_dir: Path) -> None:
        self.originals = Originals(data_dir / "originals")
        self._path = data_dir / "catalog.db"
        # A failed statement's parameters are document text, which must not reach a log.
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)), connect_args={"timeout": 60}, hide_parameters=True
        )
        event.listen(self._engine, "connect", _configure)
        # Threads of their own, so that a search never waits behind a parser or a queue of writes.
        self._readers = ThreadPoolExecutor(4, "citebus-catalog-read")
        self._writer = ThreadPoolExecutor(1, "citebus-catalog-write")

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Sees one snapshot."""
        return await self._run(self._readers, "BEGIN", lambda db: query(db, *args, **kwargs))

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs alone among all processes, and is durable when it returns."""
        return await self._run(self._writer, "BEGIN IMMEDIATE", lambda db: change(db, *args, **kwargs))

    async def _run(self, threads: ThreadPoolExecutor, begin: str, work: Callable[[Connection], T]) -> T:
        def transact() -> T:
            try:
                with self._transaction(begin) as db:
                    return work(db)
            except OperationalError as error:
                raise UnavailableError(f"The catalog cannot be used: {error.orig}.") from None

        return await asyncio.get_running_loop().run_in_executor(threads, transact)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._engine.begin() as db:
            db.exec_driver_sql(begin)
            yield db

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "citebus.catalog:migrations")
        try:
            # Two processes that both switch a new file to WAL would not wait for each other.
            with locked(self._path.with_suffix(".lock"), wait=True), self._transaction("BEGIN IMMEDIATE") as db:
                config.attributes["connection"] = db
                command.upgrade(config, "head")
        except CommandError:
            raise SetupError(f"The catalog {self._path} was written by a newer Citebus. Upgrade this one.") from None
        except DatabaseError as error:
            raise SetupError(f"The catalog {self._path} cannot be opened: {error.orig}.") from None

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # The driver's own transactions start too late to make a read and the write after it one step.
    connection.isolation_level = None
    for pragma in "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON":
        connection.execute(f"PRAGMA {pragma}")
