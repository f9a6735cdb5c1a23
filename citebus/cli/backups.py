"""`citebus backup` and `citebus restore`. They open the catalog themselves, so they run where its settings are."""

from pathlib import Path

import click

from citebus.cli.output import counted, warn
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.settings import load_settings

folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path, resolve_path=True))


@click.command()
@folder_argument
def backup(folder: Path) -> None:
    """Copy the catalog, the originals and the admin key to a new folder. Citebus may be running."""

    async def command() -> None:
        from citebus.system.backups import back_up

        documents, warnings = await back_up(load_settings(), folder)
        warn(warnings)
        say(f"Backed up {counted(documents, 'document')} to {folder}.")

    run(command())


@click.command()
@folder_argument
def restore(folder: Path) -> None:
    """Restore a backup to an empty system, on SQLite or PostgreSQL, while no gateway runs."""

    async def command() -> None:
        from citebus.system import backups

        documents, warnings = await backups.restore(load_settings(), folder)
        warn(warnings)
        say(f"Restored {counted(documents, 'document')}.")
        note("The indexes are built again when Citebus starts. `citebus reindex` waits for that.")

    run(command())
