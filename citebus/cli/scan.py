"""`citebus scan`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citebus.cli.clashes import Clashes, clash_options, kept_both
from citebus.cli.findings import json_line, matrix_text, scan_text
from citebus.cli.long_runs import detach_option, require_a_running_gateway, say_started
from citebus.cli.output import json_option, warn, write_result
from citebus.cli.playbooks import PLAYBOOK_ENDINGS, SCAN_SERVICES, checked, read_source
from citebus.cli.progress import Progress
from citebus.cli.session import connected
from citebus.cli.sources import Source, find_sources, in_rounds
from citebus.contracts import FOR_REVIEW, exports
from citebus.errors import AuthenticationError, CitebusError, ForbiddenError, InvalidInputError
from citebus.runtime.process import run
from citebus.runtime.tasks import together
from citebus.runtime.terminal import note, say
from citebus.v1.flags_pb2 import Scan
from citebus.v1.playbooks_pb2 import Severity
from citebus.v1.scan_pb2 import DocumentToScan

if TYPE_CHECKING:
    from citebus.client import AsyncClient

FILES_AT_ONCE = 4
FORMATS = "table", "json", "csv", "html", "matrix", "redline"
_BY_ENDING = {
    ".json": "json",
    ".jsonl": "json",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".txt": "table",
    ".docx": "redline",
}
severity_choice = click.Choice(["high", "medium", "low"], case_sensitive=False)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--playbook", default="commercial", show_default=True, help="A stored one's name, or a file to try.")
@click.option("--party", metavar="NAME", help="Our side: a party's name, or what the contract calls it.")
@click.option("--connection", default="", help=f"Where files are kept [default: {FOR_REVIEW}], or names are looked up.")
@click.option(
    "--format", "form", type=click.Choice(FORMATS, case_sensitive=False), help="By default, --output's ending."
)
@click.option("--output", "-o", type=click.Path(path_type=Path, dir_okay=False), help="Write the result to this file.")
@click.option("--fail-on", type=severity_choice, help="Exit with 1 if a rule this severe is flagged, or not checked.")
@clash_options
@detach_option
@json_option
def scan(
    paths: Sequence[Path],
    playbook: str,
    party: str | None,
    connection: str,
    form: str | None,
    output: Path | None,
    fail_on: str | None,
    replace: bool,
    replace_named: str,
    keep_both: bool,
    detach: bool,
    as_json: bool,
) -> None:
    """Check contracts against a playbook: files, folders, or stored documents by name.

    A file is kept for review, where searches don't see it. Several contracts give a matrix of contracts by rules;
    the format `matrix` is that as CSV, and `csv` has a row for each flag. For a Word file, `--output redline.docx`
    writes it back with the playbook's wording as tracked changes.
    """
    if detach and (form or output or fail_on):
        raise click.UsageError("With --detach nothing is written or judged here. `citebus flags list` shows the flags.")
    if as_json and form not in (None, "json"):
        raise click.UsageError("Give --json or --format, but not both.")
    form = "json" if as_json else form or (_BY_ENDING.get(output.suffix.lower()) if output else "table")
    if form is None:
        raise click.UsageError(f"The ending of --output names no format. Give --format: {', '.join(FORMATS)}.")
    if output and output.exists() and any(path.exists() and path.samefile(output) for path in paths):
        raise click.UsageError("--output would overwrite the contract.")
    if form == "redline" and (not output or len(paths) > 1 or paths[0].is_dir()):
        raise click.UsageError("A redline is made of one contract, and needs --output FILE.docx.")
    clashes = Clashes.chosen(paths, replace, replace_named, keep_both)
    scanning = _Scanning(playbook, party, connection, clashes)
    run(scanning.start(paths, as_json) if detach else scanning.run(paths, form, output, fail_on))


@dataclass
class _Scanning:
    playbook: str
    party: str | None
    connection: str
    clashes: Clashes
    # The text of the playbook, when it is a file.
    source: str = ""
    # The stored document of each source, or why it has none.
    stored: dict[Source, DocumentToScan | str] = field(default_factory=dict)
    warnings: dict[Source, list[str]] = field(default_factory=dict)

    async def run(self, paths: Sequence[Path], form: str, output: Path | None, fail_on: str | None) -> bool:
        sources = self._read_arguments(paths)
        async with connected(SCAN_SERVICES) as client:
            await self._store_all(client, sources, wait=True)
            done = await self._scan_all(client)
            scans = [result for source in sources if isinstance(result := done[source], Scan)]
            if form == "json":
                write_result("".join(json_line(each.name, done[each]) for each in sources).encode(), output)
            elif scans and form != "table":
                write_result(await client.export_review(form, [each.id for each in scans]), output)
                if form == "redline":
                    note(f"{exports.tally(scans[0])} Read the changes before you send them.")
            elif scans:
                text = scan_text(scans[0]) if len(sources) == 1 else matrix_text(scans)
                if output:
                    write_result(f"{text}\n".encode(), output)
                else:
                    say(text)
        return len(scans) == len(sources) and not (fail_on and _fails(scans, fail_on))

    async def start(self, paths: Sequence[Path], as_json: bool) -> bool:
        """Uploads the files, and leaves reading and scanning them to the server."""
        require_a_running_gateway()
        sources = self._read_arguments(paths)
        async with connected() as client:
            await self._store_all(client, sources, wait=False)
            for source, warnings in self.warnings.items():
                warn(f"{source.name}: {warning}" for warning in warnings)
            documents = list(self._to_scan().values())
            if documents:
                run_id = await client.start_scans(
                    documents, playbook=self.playbook, playbook_source=self.source, party=self.party
                )
                say_started(run_id, as_json)
        return len(documents) == len(sources)

    def _read_arguments(self, paths: Sequence[Path]) -> list[Source]:
        sources = find_sources(paths, replacing=self.clashes.replacing)
        if not sources:
            raise InvalidInputError(f"There are no files in {', '.join(map(str, paths))}.")
        if self.playbook.lower().endswith(PLAYBOOK_ENDINGS):
            self.source = read_source(Path(self.playbook))
        return sources

    async def _store_all(self, client: "AsyncClient", sources: Sequence[Source], *, wait: bool) -> None:
        # The playbook is checked before any file is stored.
        if self.source:
            await checked(client, Path(self.playbook), self.source)
        else:
            await client.playbook(self.playbook)
        with Progress(len(sources)) as progress:

            async def store_each(remaining: Iterator[Source]) -> None:
                for source in remaining:
                    try:
                        self.stored[source] = await self._store(client, source, progress, wait)
                    except (AuthenticationError, ForbiddenError):
                        raise
                    except CitebusError as error:
                        self.stored[source] = str(error)
                        with progress.aside():
                            note(f"Error: {source.name}: {error}")
                    progress.advance()

            for remaining in map(iter, in_rounds(sources)):
                await together(store_each(remaining) for _ in range(FILES_AT_ONCE))

    async def _store(self, client: "AsyncClient", source: Source, progress: Progress, wait: bool) -> DocumentToScan:
        """What names no file is taken for the name of a stored document."""
        if source.problem:
            raise InvalidInputError(source.problem)
        if not source.is_file:
            return DocumentToScan(name=source.path.as_posix(), connection=self.connection)
        connection = self.connection or FOR_REVIEW
        stored = await client.ingest(
            source.path,
            name=source.name,
            connection=connection,
            origin=source.origin,
            on_clash=self.clashes.on_clash,
            replaces=self.clashes.replaces,
            on_progress=progress.detail,
            on_wait=progress.waiting,
            wait=wait,
        )
        self.warnings[source] = kept_both(source, stored) + stored.warnings
        return DocumentToScan(name=stored.name, connection=connection)

    def _to_scan(self) -> dict[Source, DocumentToScan]:
        return {source: each for source, each in self.stored.items() if isinstance(each, DocumentToScan)}

    async def _scan_all(self, client: "AsyncClient") -> dict[Source, Scan | str]:
        """Gives each source's scan, or why it has none."""
        done: dict[Source, Scan | str] = {source: each for source, each in self.stored.items() if isinstance(each, str)}
        to_scan = self._to_scan()
        if not to_scan:
            return done
        with Progress(len(to_scan), "contracts") as progress:
            ended = await client.scan_many(
                list(to_scan.values()),
                playbook=self.playbook,
                playbook_source=self.source,
                party=self.party,
                on_change=progress.follow,
            )
        for source, scanned in zip(to_scan, ended.scanned, strict=True):
            if scanned.error:
                is_unknown_name = not scanned.document and not source.is_file
                done[source] = f"There is no such file. {scanned.error}" if is_unknown_name else scanned.error
                note(f"Error: {source.name}: {done[source]}")
            else:
                result = await client.stored_scan(scanned.scan_id)
                result.warnings.extend(self.warnings.get(source, []))
                warn(f"{result.document}: {warning}" for warning in result.warnings)
                if self.party and not result.party and result.party_note:
                    warn([f"{result.document}: {result.party_note}"])
                done[source] = result
        return done


def _fails(scans: Sequence[Scan], severity: str) -> bool:
    least = Severity.Value(f"SEVERITY_{severity.upper()}")
    flags = sum(flag.severity >= least for each in scans for flag in exports.standing(each))
    rules = sum(rule.severity >= least for each in scans for rule in exports.unchecked(each))
    if flags or rules:
        note(f"Of {severity} severity or above: {flags:,} flagged, {rules:,} not checked.")
    return bool(flags or rules)
