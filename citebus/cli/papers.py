"""`citebus papers`."""

from collections.abc import Sequence
from pathlib import Path

import click

from citebus.cli.output import counted, fields, json_option, say_file, say_json, warn, write_result
from citebus.cli.research import FILE, SERVICES_FOR_FILES, check_target
from citebus.cli.session import connected
from citebus.formats.report_formats import MERGED_LISTS, format_named_by
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.v1.research_pb2 import DedupePapersResponse


@click.group()
def papers() -> None:
    """Work on reference exports."""


@papers.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option("--output", "-o", type=FILE, help="Write the merged list to this file.")
@click.option("--format", "kind", type=click.Choice(list(MERGED_LISTS), False), help="Of the merged list.")
@json_option
def dedupe(files: Sequence[Path], output: Path | None, kind: str | None, as_json: bool) -> None:
    """Find the records that are the same paper.

    A FILE is BibTeX, RIS, CSL-JSON, JSON Lines, CSV, Excel, or an export of PubMed or Web of Science.
    With --format and no --output, the merged list is printed in place of the groups.
    """
    if output and not (kind := kind or format_named_by(output.name, MERGED_LISTS)):
        raise click.UsageError(f"The ending of {output} names no format. Give --format.")
    check_target(output, files)

    async def command() -> None:
        async with connected(SERVICES_FOR_FILES) as client:
            found = await client.dedupe_papers(files, format=kind or "")
        warn(found.warnings)
        # First, since a reader of stdout may stop early.
        if output:
            write_result(found.merged.encode(), output)
        if as_json:
            say_json(fields(found, "groups", "records", "papers", "warnings", *["merged"] * bool(kind and not output)))
        elif kind and not output:
            say_file(found.merged)
        else:
            _say_groups(found)
        duplicates = counted(found.records - found.papers, "duplicate")
        note(f"{counted(found.records, 'record')}: {counted(found.papers, 'paper')} and {duplicates}.")

    run(command())


def _say_groups(found: DedupePapersResponse) -> None:
    for group in found.groups:
        say(group.title, bold=True)
        for record, place in zip(group.ids, group.places, strict=True):
            say(f"  {record}" + f"  ({place})" * (place != record))
