"""A backup is a data folder without indexes: a SQLite catalog, the originals, and the admin key."""

import asyncio
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from citebus.catalog import Catalog, generations, jobs, open_catalog, tables
from citebus.errors import InvalidInputError, SetupError
from citebus.runtime.datafiles import write_atomically
from citebus.runtime.running import admin_key_file, find_running
from citebus.settings import CatalogSettings, OriginalsSettings, Settings

# Written last, so that a backup which was cut short is not taken for a whole one.
COMPLETE = "backup-complete"
BATCH_ROWS = 200


async def back_up(settings: Settings, folder: Path) -> tuple[int, list[str]]:
    """Citebus may be running. Gives the number of documents, and warnings."""
    if not (settings.catalog.url or (settings.data_dir / "catalog.db").exists()):
        raise InvalidInputError(f"There is no catalog in {settings.data_dir} to back up.")
    if any(await asyncio.to_thread(lambda: [*folder.glob("*")])):
        raise InvalidInputError(f"{folder} is not empty. Name a new folder for the backup.")
    async with open_catalog(settings) as live, open_catalog(_in_folder(settings, folder)) as copy:
        result = await _copy(live, copy)
    _copy_admin_key(settings.data_dir, folder)
    write_atomically(folder / COMPLETE, b"")
    return result


async def restore(settings: Settings, folder: Path) -> tuple[int, list[str]]:
    """Queues the job that builds the indexes again."""
    if not await asyncio.to_thread((folder / COMPLETE).exists):
        raise InvalidInputError(f"{folder} is not a whole backup made by `citebus backup`.")
    if running := find_running(settings.data_dir):
        raise SetupError(f"Stop the gateway at {running.address} first.")
    async with open_catalog(_in_folder(settings, folder)) as copy, open_catalog(settings) as live:
        result = await _copy(copy, live)
    _copy_admin_key(folder, settings.data_dir)
    return result


def _in_folder(settings: Settings, folder: Path) -> Settings:
    return settings.model_copy(
        update={"data_dir": folder, "catalog": CatalogSettings(), "originals": OriginalsSettings()}
    )


async def _copy(source: Catalog, target: Catalog) -> tuple[int, list[str]]:
    """The files go first, so that a copy that fails leaves the target's catalog as it was."""
    copied: set[str] = set()

    def copy_files(wanted: set[str]) -> None:
        for sha256 in wanted - copied:
            with suppress(SetupError):
                target.originals.put(source.originals.read(sha256))
                copied.add(sha256)

    def from_snapshot(old: Connection) -> tuple[int, list[str]]:
        copy_files(wanted := _originals(old))
        with target.transaction() as new:
            _check_unused(new)
            _copy_rows(old, new)
        lost = len(wanted - copied)
        warnings = [f"Original files that were missing, or deleted meanwhile, were left out: {lost}."] * bool(lost)
        return old.execute(select(func.count()).select_from(tables.documents)).scalar_one(), warnings

    await target.read(_check_unused)
    # Nearly all of them are copied before the snapshot, which PostgreSQL ends if it stands idle for long.
    await asyncio.to_thread(copy_files, await source.read(_originals))
    return await source.read(from_snapshot)


def _originals(db: Connection) -> set[str]:
    return set(db.scalars(select(tables.versions.c.sha256)))


def _check_unused(db: Connection) -> None:
    """A system that has only been started is as good as empty."""
    used = (
        select(tables.documents.c.id),
        select(tables.conversations.c.id),
        select(tables.audit).where(tables.audit.c.principal != ""),
    )
    if any(db.execute(query.limit(1)).first() for query in used):
        raise InvalidInputError("This catalog is in use. Restore to a new data folder, or to a new database.")


def _copy_rows(old: Connection, new: Connection) -> None:
    for table in reversed(tables.schema.sorted_tables):
        new.execute(delete(table))
    for table in tables.schema.sorted_tables:
        for rows in old.execute(select(table).execution_options(yield_per=BATCH_ROWS)).mappings().partitions():
            new.execute(insert(table), [dict(row) for row in rows])
    if new.dialect.name == "postgresql":
        new.exec_driver_sql("SELECT setval(pg_get_serial_sequence('audit', 'number'), max(number)) FROM audit")
    # The copy has no indexes.
    new.execute(update(tables.generations).values(state=generations.RETIRED))
    if building := jobs.unfinished(new, jobs.Kind.REINDEX):
        jobs.abandon(new, building.id, "The catalog was copied.")
    generations.plan_next(new)


def _copy_admin_key(source: Path, target: Path) -> None:
    if admin_key_file(source).exists():
        write_atomically(admin_key_file(target), admin_key_file(source).read_bytes())
