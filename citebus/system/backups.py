"""A backup is a data folder without indexes: a SQLite catalog, the originals, and the admin key."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, func, insert, select, update

from citebus.catalog import Catalog, generations, jobs, open_catalog, tables
from citebus.catalog.damage import catalog_damage, checksums_of_originals, find_damage
from citebus.catalog.originals import DamagedOriginalError
from citebus.errors import InvalidInputError, SetupError
from citebus.runtime.datafiles import checksum, private_folder, write_atomically
from citebus.runtime.running import admin_key_file, find_running
from citebus.settings import CatalogSettings, OriginalsSettings, Settings
from citebus.v1.system_pb2 import CheckResponse

# Written last, so that a backup which was cut short is not taken for a whole one. It holds the catalog's checksum,
# unless the backup was made by a release that wrote none.
COMPLETE = "backup-complete"
CATALOG = "catalog.db"
BATCH_ROWS = 200


async def back_up(settings: Settings, folder: Path) -> tuple[int, list[str]]:
    """Citebus may be running. Gives the number of documents, and warnings."""
    if not (settings.catalog.url or (settings.data_dir / CATALOG).exists()):
        raise InvalidInputError(f"There is no catalog in {settings.data_dir} to back up.")
    if any(await asyncio.to_thread(lambda: [*folder.glob("*")])):
        raise InvalidInputError(f"{folder} is not empty. Name a new folder for the backup.")
    async with open_catalog(settings) as live, open_catalog(_in_folder(settings, folder)) as copy:
        if cause := await live.read(catalog_damage):
            raise SetupError(f"The catalog is damaged ({cause}), so it was not backed up. Restore an earlier backup.")
        result = await _copy(live, copy)
    _copy_admin_key(settings.data_dir, folder)
    write_atomically(folder / COMPLETE, (await asyncio.to_thread(checksum, folder / CATALOG)).encode())
    return result


async def restore(settings: Settings, folder: Path) -> tuple[int, list[str]]:
    """Queues the job that builds the indexes again."""
    if running := find_running(settings.data_dir):
        raise SetupError(f"Stop the gateway at {running.address} first.")
    async with open_backup(settings, folder) as copy, open_catalog(settings, restoring=True) as live:
        if cause := await copy.read(catalog_damage):
            raise _damaged(folder, f"its catalog is damaged ({cause})")
        result = await _copy(copy, live)
    _copy_admin_key(folder, settings.data_dir)
    return result


@asynccontextmanager
async def open_backup(settings: Settings, folder: Path) -> AsyncIterator[Catalog]:
    """Opens a copy of its catalog, since opening migrates a catalog and the backup has to stay as it is."""
    await asyncio.to_thread(_check_catalog_file, folder)
    with TemporaryDirectory(dir=private_folder(settings.data_dir)) as scratch:
        await asyncio.to_thread(shutil.copyfile, folder / CATALOG, Path(scratch) / CATALOG)
        copied = _in_folder(settings, Path(scratch))
        copied.originals = OriginalsSettings(location=str(folder / "originals"))
        async with open_catalog(copied) as catalog:
            yield catalog


async def check_backup(settings: Settings, folder: Path) -> CheckResponse:
    async with open_backup(settings, folder) as catalog:
        return await find_damage(catalog)


async def copy_originals(settings: Settings, folder: Path, wanted: set[str]) -> int:
    """From a backup to the system, which may be running. Gives the number of files that the backup had whole."""
    async with open_backup(settings, folder) as copy, open_catalog(settings) as live:
        return len(await asyncio.to_thread(_copy_files, copy, live, wanted))


def _copy_files(source: Catalog, target: Catalog, wanted: set[str]) -> set[str]:
    copied = set()
    for sha256 in wanted:
        with suppress(DamagedOriginalError):
            target.originals.put(source.originals.read(sha256))
            copied.add(sha256)
    return copied


def _check_catalog_file(folder: Path) -> None:
    if not (folder / COMPLETE).exists():
        raise InvalidInputError(f"{folder} is not a whole backup made by `citebus backup`.")
    catalog, expected = folder / CATALOG, (folder / COMPLETE).read_text(errors="replace")
    if not catalog.is_file() or not catalog.stat().st_size:
        raise _damaged(folder, f"its {CATALOG} is missing or empty")
    if expected and checksum(catalog) != expected:
        raise _damaged(folder, f"its {CATALOG} does not match its checksum")


def _damaged(folder: Path, why: str) -> InvalidInputError:
    return InvalidInputError(f"The backup {folder} cannot be used: {why}.")


def _in_folder(settings: Settings, folder: Path) -> Settings:
    return settings.model_copy(
        update={"data_dir": folder, "catalog": CatalogSettings(), "originals": OriginalsSettings()}
    )


async def _copy(source: Catalog, target: Catalog) -> tuple[int, list[str]]:
    """The files go first, so that a copy that fails leaves the target's catalog as it was."""
    copied: set[str] = set()

    def from_snapshot(old: Connection) -> tuple[int, list[str]]:
        wanted = checksums_of_originals(old)
        copied.update(_copy_files(source, target, wanted - copied))
        with target.transaction() as new:
            _check_unused(new)
            _copy_rows(old, new)
        lost = len(wanted - copied)
        left_out = f"Original files that were missing, damaged or deleted meanwhile were left out: {lost}."
        warnings = [f"{left_out} `citebus check` names them."] if lost else []
        return old.execute(select(func.count()).select_from(tables.documents)).scalar_one(), warnings

    await target.read(_check_unused)
    # Nearly all of them are copied before the snapshot, which PostgreSQL ends if it stands idle for long.
    copied.update(await asyncio.to_thread(_copy_files, source, target, await source.read(checksums_of_originals)))
    return await source.read(from_snapshot)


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
