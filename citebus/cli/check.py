"""`citebus check`."""

from collections.abc import Sequence
from pathlib import Path

import click

from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import counted, fields, json_option, say_json
from citebus.cli.progress import Progress
from citebus.cli.session import connected
from citebus.errors import InvalidInputError
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.settings import load_settings
from citebus.v1.system_pb2 import CheckResponse, Fault

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path, resolve_path=True)


@click.command()
@click.argument("backup", type=FOLDER, required=False)
@click.option("--repair", is_flag=True, help="Rebuild indexes that are behind, and wait for that.")
@click.option("--from", "source", type=FOLDER, help="With --repair: a backup to take damaged originals from.")
@json_option
def check(backup: Path | None, repair: bool, source: Path | None, as_json: bool) -> None:
    """Look for damage in the system, or in the folder BACKUP. Exits with 1 when there is some.

    Every original file is read and compared with its checksum.
    """

    async def command() -> bool:
        if backup and repair:
            raise InvalidInputError("A backup is never changed. Make a new one from a system that is whole.")
        if source and not repair:
            raise InvalidInputError("--from needs --repair.")
        found = await (_check_backup(backup) if backup else _check_system(repair, source))
        if as_json:
            say_json(fields(found, "originals", "faults"))
        else:
            _report(found, is_backup=bool(backup))
        return not found.faults

    run(command())


async def _check_backup(folder: Path) -> CheckResponse:
    from citebus.system.backups import check_backup

    return await check_backup(load_settings(), folder)


async def _check_system(repair: bool, source: Path | None) -> CheckResponse:
    async with connected(INDEXING_SERVICES if repair else ("dense", "sparse")) as client:
        with Progress(None) as progress:
            found = await client.check(repair=repair, on_progress=progress.detail)
        if not (source and await _copy_originals(source, found.faults)):
            return found
        return await client.check()


async def _copy_originals(source: Path, faults: Sequence[Fault]) -> bool:
    """Says whether the backup had any of the files that are needed."""
    from citebus.system.backups import copy_originals

    copied = await copy_originals(load_settings(), source, {fault.sha256 for fault in faults if fault.sha256})
    note(f"Took {counted(copied, 'original file')} from {source}.")
    return copied > 0


def _report(found: CheckResponse, *, is_backup: bool) -> None:
    for fault in found.faults:
        say(fault.message)
    outcome = counted(len(found.faults), "fault") if found.faults else "no damage"
    checked = "the catalog" if is_backup else "the catalog, the indexes"
    say(f"Checked {checked} and {counted(found.originals, 'original file')}: {outcome}.")
    parts = {fault.part for fault in found.faults}
    if "index" in parts:
        note("`citebus check --repair` rebuilds the indexes.")
    if "original" in parts and not is_backup:
        note("To repair an original, ingest the same file again, or run `citebus check --repair --from BACKUP`.")
