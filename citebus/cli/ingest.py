"""`citebus ingest`."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citebus.cli.clashes import Clashes, clash_options, kept_both
from citebus.cli.labels import parse_pairs
from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import json_option, say_json, warn
from citebus.cli.progress import Progress
from citebus.cli.session import connected
from citebus.cli.sources import Source, find_sources, in_rounds
from citebus.cli.syncing import have_left, renamed
from citebus.errors import (
    AuthenticationError,
    CitebusError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    UnavailableError,
)
from citebus.formats.metadata import Value
from citebus.formats.names import holds_records
from citebus.formats.records import listed
from citebus.runtime.process import run
from citebus.runtime.tasks import together
from citebus.runtime.terminal import note, say
from citebus.v1.documents_pb2 import Document

if TYPE_CHECKING:
    from citebus.client import AsyncClient

FILES_AT_ONCE = 8
# More files than this are a bulk load, which other people's uploads may overtake.
LARGEST_UPLOAD = 3
_VERBS = {"added": "added", "replaced": "replaced", "metadata": "relabelled", "none": "unchanged"}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--connection", default="default", show_default=True, help="The collection to store them in.")
@click.option("--meta", metavar="KEY=VALUE", multiple=True, callback=parse_pairs, help="Metadata for every file.")
@click.option(
    "--sync", is_flag=True, help="Also delete the documents that have left these folders or JSON Lines files."
)
@click.option("--allow-many-deletions", is_flag=True, help="With --sync, delete even if most of the files have left.")
@click.option("--reread", is_flag=True, help="Read unchanged files again, as after installing OCR.")
@clash_options
@json_option
def ingest(
    paths: Sequence[Path],
    connection: str,
    meta: dict[str, Value],
    sync: bool,
    allow_many_deletions: bool,
    reread: bool,
    replace: bool,
    replace_named: str,
    keep_both: bool,
    as_json: bool,
) -> None:
    """Add files and folders.

    It reads PDF, Word, ODT, RTF, PowerPoint, Excel, CSV, EML, MSG, HTML, Markdown, text, JSON Lines,
    and scans as PNG, JPEG or TIFF.

    A document is named by its path inside the folder given. An unchanged file is skipped, and a
    changed one replaces the document that came from it. A file of the same name from another folder
    is kept as well, as FOLDER/NAME. Each record of a JSON Lines file is a document, named FILE#ID.
    """
    if sync and not any(path.is_dir() or holds_records(path.name) for path in paths):
        raise click.UsageError("--sync needs a folder that exists, or a JSON Lines file.")
    clashes = Clashes.chosen(paths, replace, replace_named, keep_both)
    run(_Ingestion(connection, meta, reread, clashes, as_json).run(paths, sync, allow_many_deletions))


@dataclass
class _Ingestion:
    connection: str
    meta: dict[str, Value]
    reread: bool
    clashes: Clashes
    as_json: bool
    totals: Counter[str] = field(default_factory=Counter)
    outage: CitebusError | None = None
    # The names of the records of each JSON Lines file that had no bad line.
    records: dict[Source, Collection[str]] = field(default_factory=dict)

    async def run(self, paths: Sequence[Path], sync: bool, allow_many_deletions: bool) -> bool:
        sources = find_sources(paths, replacing=self.clashes.replacing)
        if not sources:
            refusal = " Nothing was deleted: --sync does not empty a connection." if sync else ""
            raise InvalidInputError(f"There are no files in {', '.join(map(str, paths))}.{refusal}")
        async with connected([*INDEXING_SERVICES, "scan"]) as client:
            if sync:
                await self._rename(client, paths, sources)
            with Progress(len(sources)) as progress:
                bulk = len(sources) > LARGEST_UPLOAD

                async def work(remaining: Iterator[Source]) -> None:
                    for source in remaining:
                        await self._ingest(client, source, bulk, progress)

                for remaining in map(iter, in_rounds(sources)):
                    await together(work(remaining) for _ in range(FILES_AT_ONCE))
            if sync and not self.outage:
                await self._delete(client, paths, sources, allow_many_deletions)
        if self.totals.total() > 1:
            note(", ".join(f"{count:,} {verb}" for verb, count in self.totals.items()) + ".")
        return not self.totals["failed"]

    async def _ingest(self, client: "AsyncClient", source: Source, bulk: bool, progress: Progress) -> None:
        name, change, error, warnings = source.name, "none", source.problem, []
        records: Counter[str] = Counter()
        if self.outage:
            error = f"It was not sent, because of an earlier failure: {self.outage}"
        try:
            if not error:
                done = await client.ingest(
                    source.path,
                    name=source.name,
                    connection=self.connection,
                    metadata=self.meta,
                    origin=source.origin,
                    bulk=bulk,
                    on_progress=progress.detail,
                    on_wait=progress.waiting,
                    reread=self.reread,
                    on_clash=self.clashes.on_clash,
                    replaces=self.clashes.replaces,
                )
                name, change, warnings = done.name, done.change, kept_both(source, done) + done.warnings
                records = Counter([*map(_VERBS.__getitem__, done.records.values()), *["failed"] * len(done.bad_lines)])
                if done.bad_lines:
                    error = f"{listed(done.bad_lines)} The other records were stored."
                elif done.records:
                    self.records[source] = done.records.keys()
        except (AuthenticationError, ForbiddenError, NotFoundError):
            raise
        except CitebusError as problem:
            error = str(problem)
            if isinstance(problem, UnavailableError):
                self.outage = problem
        self.totals.update(records or ["failed" if error else _VERBS[change]])
        with progress.aside():
            warn(f"{name}: {warning}" for warning in warnings)
            if error:
                note(f"Error: {source.name}: {error}")
            if self.as_json:
                status = "failed" if error else "unchanged" if change == "none" else "ready"
                facts = {"status": status, "error": error, "change": change, "warnings": warnings}
                say_json({"document": name, **facts, **({"records": records} if records else {})})
            elif not error:
                say(f"{_VERBS[change]:<10} {name}" + (f" ({records.total():,} records)" if records else ""))
        progress.advance()

    async def _stored(self, client: "AsyncClient") -> list[Document]:
        try:
            return await client.documents(self.connection)
        except NotFoundError:
            return []

    async def _rename(self, client: "AsyncClient", paths: Sequence[Path], sources: list[Source]) -> None:
        for name, new_name in renamed(await self._stored(client), paths, sources):
            await client.rename(name, new_name, self.connection)
            (note if self.as_json else say)(f"{'renamed':<10} {name} to {new_name}")

    async def _delete(
        self, client: "AsyncClient", paths: Sequence[Path], sources: list[Source], allow_many: bool
    ) -> None:
        for name in have_left(await self._stored(client), paths, sources, self.records, allow_many):
            await client.delete(name, self.connection)
            self.totals["deleted"] += 1
            # With --json, stdout has a line for each file, and this file is no more.
            (note if self.as_json else say)(f"{'deleted':<10} {name}")
