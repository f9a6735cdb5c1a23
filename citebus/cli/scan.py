"""`citebus scan`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citebus.cli.clashes import Clashes, clash_options, kept_both
from citebus.cli.findings import json_line, matrix_text, scan_text
from citebus.cli.output import json_option, warn, write_result
from citebus.cli.playbooks import PLAYBOOK_ENDINGS, checked, read_source
from citebus.cli.progress import Progress
from citebus.cli.session import connected
from citebus.cli.sources import Source, find_sources, in_rounds
from citebus.contracts import FOR_REVIEW, exports
from citebus.errors import AuthenticationError, CitebusError, ForbiddenError, InvalidInputError, NotFoundError
from citebus.runtime.process import run
from citebus.runtime.tasks import together
from citebus.runtime.terminal import note, say
from citebus.v1.flags_pb2 import Scan
from citebus.v1.playbooks_pb2 import Severity

if TYPE_CHECKING:
    from citebus.client import AsyncClient

SERVICES = "dense", "sparse", "ingest", "scan"
FILES_AT_ONCE = 4
FORMATS = "table", "json", "csv", "html", "matrix"
_BY_ENDING = {".json": "json", ".jsonl": "json", ".csv": "csv", ".html": "html", ".htm": "html", ".txt": "table"}
severity_choice = click.Choice(["high", "medium", "low"], case_sensitive=False)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--playbook", default="commercial", show_default=True, help="A stored one's name, or a file to try.")
@click.option("--connection", default="", help=f"Where files are kept [default: {FOR_REVIEW}], or names are looked up.")
@click.option(
    "--format", "form", type=click.Choice(FORMATS, case_sensitive=False), help="By default, --output's ending."
)
@click.option("--output", "-o", type=click.Path(path_type=Path, dir_okay=False), help="Write the result to this file.")
@click.option("--fail-on", type=severity_choice, help="Exit with 1 if a rule this severe is flagged, or not checked.")
@clash_options
@json_option
def scan(
    paths: Sequence[Path],
    playbook: str,
    connection: str,
    form: str | None,
    output: Path | None,
    fail_on: str | None,
    replace: bool,
    replace_named: str,
    keep_both: bool,
    as_json: bool,
) -> None:
    """Check contracts against a playbook: files, folders, or stored documents by name.

    A file is kept for review, where searches don't see it. Several contracts give a matrix of contracts by rules;
    the format `matrix` is that as CSV, and `csv` has a row for each flag.
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError("Give --json or --format, but not both.")
    form = "json" if as_json else form or (_BY_ENDING.get(output.suffix.lower()) if output else "table")
    if form is None:
        raise click.UsageError(f"The ending of --output names no format. Give --format: {', '.join(FORMATS)}.")
    if output and output.exists() and any(path.exists() and path.samefile(output) for path in paths):
        raise click.UsageError("--output would overwrite the contract.")
    clashes = Clashes.chosen(paths, replace, replace_named, keep_both)
    run(_Scanning(playbook, connection, clashes).run(paths, form, output, fail_on))


@dataclass
class _Scanning:
    playbook: str
    connection: str
    clashes: Clashes
    source: str = ""

    async def run(self, paths: Sequence[Path], form: str, output: Path | None, fail_on: str | None) -> bool:
        if not (sources := find_sources(paths, replacing=self.clashes.replacing)):
            raise InvalidInputError(f"There are no files in {', '.join(map(str, paths))}.")
        if self.playbook.lower().endswith(PLAYBOOK_ENDINGS):
            self.source = read_source(Path(self.playbook))
        async with connected(SERVICES) as client:
            await self._check_playbook(client)
            done: dict[Source, Scan | str] = {}
            with Progress(len(sources)) as progress:

                async def work(remaining: Iterator[Source]) -> None:
                    for source in remaining:
                        done[source] = await self._scan(client, source, progress)
                        progress.advance()

                for remaining in map(iter, in_rounds(sources)):
                    await together(work(remaining) for _ in range(FILES_AT_ONCE))
            scans = [result for source in sources if isinstance(result := done[source], Scan)]
            if form == "json":
                write_result("".join(json_line(each.name, done[each]) for each in sources).encode(), output)
            elif scans and form != "table":
                write_result(await client.export_review(form, [each.id for each in scans]), output)
            elif scans:
                text = scan_text(scans[0]) if len(sources) == 1 else matrix_text(scans)
                write_result(f"{text}\n".encode(), output) if output else say(text)
        return len(scans) == len(sources) and not (fail_on and _fails(scans, fail_on))

    async def _check_playbook(self, client: "AsyncClient") -> None:
        """Before any file is stored."""
        if not self.source:
            await client.playbook(self.playbook)
        else:
            await checked(client, Path(self.playbook), self.source)

    async def _scan(self, client: "AsyncClient", source: Source, progress: Progress) -> Scan | str:
        """Or why there is none."""
        try:
            if source.problem:
                raise InvalidInputError(source.problem)
            is_file = os.path.lexists(source.path)  # noqa: ASYNC240 - One call to stat.
            result = await (self._scan_file if is_file else self._scan_stored)(client, source, progress)
        except (AuthenticationError, ForbiddenError):
            raise
        except CitebusError as error:
            with progress.aside():
                note(f"Error: {source.name}: {error}")
            return str(error)
        with progress.aside():
            warn(f"{result.document}: {warning}" for warning in result.warnings)
        return result

    async def _scan_file(self, client: "AsyncClient", source: Source, progress: Progress) -> Scan:
        connection = self.connection or FOR_REVIEW
        stored = await client.ingest(
            source.path,
            name=source.name,
            connection=connection,
            origin=source.origin,
            on_clash=self.clashes.on_clash,
            replaces=self.clashes.replaces,
            on_progress=progress.detail,
        )
        scan = await client.scan(
            stored.name, connection, playbook=self.playbook, playbook_source=self.source, on_progress=progress.detail
        )
        scan.warnings.extend(kept_both(source, stored) + stored.warnings)
        return scan

    async def _scan_stored(self, client: "AsyncClient", source: Source, progress: Progress) -> Scan:
        name = source.path.as_posix()
        try:
            return await client.scan(
                name, self.connection, playbook=self.playbook, playbook_source=self.source, on_progress=progress.detail
            )
        except NotFoundError as error:
            raise NotFoundError(f"There is no such file. {error}") from None


def _fails(scans: Sequence[Scan], severity: str) -> bool:
    least = Severity.Value(f"SEVERITY_{severity.upper()}")
    flags = sum(flag.severity >= least for each in scans for flag in exports.standing(each))
    rules = sum(rule.severity >= least for each in scans for rule in exports.unchecked(each))
    if flags or rules:
        note(f"Of {severity} severity or above: {flags:,} flagged, {rules:,} not checked.")
    return bool(flags or rules)
