"""`citebus compare`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from citebus.cli.calls import with_client
from citebus.cli.findings import wrapped
from citebus.cli.output import counted, fields, json_option, say_json, warn
from citebus.cli.playbooks import SCAN_SERVICES
from citebus.cli.sources import find_sources
from citebus.contracts import FOR_REVIEW
from citebus.errors import InvalidInputError
from citebus.formats.names import spoken
from citebus.runtime.terminal import say
from citebus.v1 import comparison_pb2 as pb
from citebus.v1.scan_pb2 import DocumentToScan

if TYPE_CHECKING:
    from citebus.client import AsyncClient

_version = click.Path(path_type=Path, dir_okay=False, readable=False)


@click.command()
@click.argument("old", type=_version)
@click.argument("new", type=_version)
@click.option("--connection", default="", help=f"Where files are kept [default: {FOR_REVIEW}], or names are looked up.")
@json_option
@with_client(SCAN_SERVICES)
async def compare(client: "AsyncClient", old: Path, new: Path, connection: str, as_json: bool) -> None:
    """Show what changed between two versions, clause by clause. Each is a file, or the name of a stored document."""
    compared = await client.compare(await _stored(client, old, connection), await _stored(client, new, connection))
    warn(compared.warnings)
    if as_json:
        for change in compared.changes:
            say_json(fields(change))
        return
    for change in compared.changes:
        clause = change.new if change.HasField("new") else change.old
        place = filter(None, (f"page {clause.page}" if clause.page else "", clause.section.rpartition(" > ")[2]))
        say(f"{spoken(pb.ChangeKind.Name(change.kind)).upper():<7} {', '.join(place)}".rstrip(), bold=True)
        say(wrapped(" ".join(map(_marked, change.stretches))) + "\n")
    say(f"{counted(len(compared.changes), 'change')}. Unchanged paragraphs: {compared.unchanged:,}.")


async def _stored(client: "AsyncClient", path: Path, connection: str) -> DocumentToScan:
    """A file with the name of another is kept beside it."""
    [source] = find_sources([path])
    if not source.is_file:
        return DocumentToScan(name=path.as_posix(), connection=connection)
    if source.problem:
        raise InvalidInputError(f"{path}: {source.problem}")
    connection = connection or FOR_REVIEW
    stored = await client.ingest(path, connection=connection, origin=source.origin, on_clash="keep_both")
    warn(f"{path}: {warning}" for warning in stored.warnings)
    return DocumentToScan(name=stored.name, connection=connection)


def _marked(stretch: pb.Stretch) -> str:
    removed = f"[-{stretch.removed}-]" if stretch.removed else ""
    added = f"{{+{stretch.added}+}}" if stretch.added else ""
    return stretch.kept or f"{removed}{added}"
