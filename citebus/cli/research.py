"""`citebus research` and `citebus reports`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import yaml

from citebus.cli.calls import say_list, with_client
from citebus.cli.long_runs import detach_option, require_a_running_gateway, say_stage, say_started
from citebus.cli.output import fields, json_option, limit_option, say_json, warn, when, write_result
from citebus.cli.session import connected
from citebus.errors import InvalidInputError
from citebus.formats.report_formats import DOWNLOADS, EXPORTS, REPORTS, TABLES, format_named_by
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.system.services import INGEST, service_names
from citebus.v1.research_pb2 import ReportInfo, ResearchResult

if TYPE_CHECKING:
    from citebus.client import AsyncClient

FILE = click.Path(dir_okay=False, path_type=Path)
SERVICES_FOR_FILES = "dense", "research"


@click.command()
@click.argument("words", metavar="TOPIC", nargs=-1)
@click.option("--papers", multiple=True, type=FILE, help="A reference export to search instead. Repeatable.")
@click.option("--provider", "providers", multiple=True, help="Ask only this one, and the --papers. Repeatable.")
@click.option("--connection", "connections", multiple=True, help="Narrow the library provider. Repeatable.")
@click.option("--include", multiple=True, metavar="PAPER", help="Put in this paper: a title, DOI or id. Repeatable.")
@click.option("--exclude", multiple=True, metavar="PAPER", help="Leave out this paper. Repeatable.")
@click.option("--based-on", default="", metavar="ID", help="Build this report again, from its topic and files.")
@click.option("--config", type=FILE, help="A YAML file of settings for this run.")
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="Such as ranking.top_k=40. Repeatable.")
@click.option("--pipeline", default="", help="The pipeline to run.  [default: research]")
@click.option("--format", "kind", type=click.Choice(list(REPORTS), False), help="[default: by --output, or markdown]")
@click.option("--output", "-o", type=FILE, help="Write the report to this file, in place of stdout.")
@click.option(
    "--export",
    "exports",
    multiple=True,
    metavar="FORMAT|FILE",
    help=f"Also write the references or a table: {', '.join(EXPORTS)}, or a file such as refs.bib. Repeatable.",
)
@detach_option
@json_option
def research(
    words: Sequence[str],
    config: Path | None,
    changes: Sequence[str],
    kind: str | None,
    output: Path | None,
    exports: Sequence[str],
    detach: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Write a literature report on a topic, with every statement traced to a sentence.

    The topic goes to OpenAlex and Semantic Scholar, unless --papers or --provider says otherwise.
    """
    if not words and not options["based_on"]:
        raise click.UsageError("Give a TOPIC, or --based-on with the id of a report.")
    if detach and (kind or output or exports):
        raise click.UsageError("With --detach nothing is written here. `citebus reports show ID` saves the report.")
    kind = kind or (format_named_by(output.name, REPORTS) if output else "") or "markdown"
    wanted = [_export(name.strip()) for each in exports for name in each.split(",")]
    for target in output, *(path for _, path in wanted):
        check_target(target, options["papers"])

    async def command() -> bool:
        values = _config(config) | dict(map(_change, changes))
        if detach:
            require_a_running_gateway()
            async with connected() as client:
                say_started(await client.start_research(" ".join(words), config=values, **options), as_json)
            return True
        # Only the library provider needs the others.
        may_ask_others = values or options["providers"] or options["pipeline"] or options["based_on"]
        reads_files_only = options["papers"] and not may_ask_others
        services = SERVICES_FOR_FILES if reads_files_only else [name for name in service_names() if name != INGEST]
        async with connected(services) as client:
            result = await client.research(" ".join(words), config=values, on_stage=say_stage, **options)
            warn(result.warnings)
            if as_json:
                say_json(fields(result))
            if output or not as_json:
                await _download(client, result.info.id, kind, output)
            note(f"Stored as report {result.info.id}{', which is partial' * result.partial}.")
            return await _write_exports(client, result, wanted, output)

    run(command())


def _export(name: str) -> tuple[str, Path | None]:
    if name.lower() in EXPORTS:
        return name.lower(), None
    if kind := format_named_by(name, EXPORTS):
        return kind, Path(name)
    raise click.UsageError(f"--export takes one of {', '.join(EXPORTS)}, or a file such as refs.bib, not {name!r}.")


async def _write_exports(
    client: "AsyncClient", result: ResearchResult, wanted: Sequence[tuple[str, Path | None]], output: Path | None
) -> bool:
    """One that has no file of its own goes beside the report."""
    for kind, path in wanted:
        if kind not in result.info.formats:
            what, stage = ("table was", "synthesis") if kind in TABLES else ("references were", "citation_export")
            note(f"Error: The {what} not exported, since the {stage} stage did not run.")
            return False
        file = await client.download_report(result.info.id, kind)
        beside = output.with_name(output.stem + EXPORTS[kind].ending) if output else _unused(Path(file.file_name))
        write_result(file.data or file.text.encode(), path or beside)
    return True


def _unused(path: Path) -> Path:
    """A name that the user did not choose must overwrite nothing."""
    stem, _, ending = path.name.partition(".")
    number = 1
    while path.exists():
        path = path.with_name(f"{stem}-{(number := number + 1)}.{ending}")
    return path


def check_target(target: Path | None, inputs: Sequence[Path]) -> None:
    """Before the work is done."""
    if target and not target.absolute().parent.is_dir():
        raise click.UsageError(f"{target} cannot be written: its folder does not exist.")
    if target and target.resolve() in {each.resolve() for each in inputs}:
        raise click.UsageError(f"{target} is one of the files to read. Write to another.")


def _config(path: Path | None) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes()) if path else None
    except yaml.YAMLError as error:
        raise InvalidInputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values or {}, dict):
        raise InvalidInputError(f"{path} must hold 'name: value' pairs, such as 'ranking: {{top_k: 40}}'.")
    return values or {}


def _change(given: str) -> tuple[str, Any]:
    name, equals, value = given.partition("=")
    try:
        if equals:
            return name.strip(), yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise InvalidInputError(f"--set takes NAME=VALUE, such as ranking.top_k=40, not {given!r}.")


async def _download(client: "AsyncClient", report_id: str, kind: str, output: Path | None) -> None:
    file = await client.download_report(report_id, kind)
    if file.data and not output:
        raise InvalidInputError("A workbook cannot be printed. Give --output FILE.xlsx.")
    write_result(file.data or file.text.encode(), output)


@click.group()
def reports() -> None:
    """List, download and delete your literature reports."""


@reports.command("list")
@limit_option
@json_option
@with_client()
async def list_reports(client: "AsyncClient", limit: int, as_json: bool) -> None:
    """List them, newest first."""

    def row(info: ReportInfo) -> list[object]:
        state = "withheld" if info.withheld else "partial" if info.partial else "done"
        return [info.id, when(info.created_at), state, info.paper_count, textwrap.shorten(info.topic, 60)]

    say_list(await client.reports(limit), as_json, "report, at, state, papers, topic", row)


@reports.command()
@click.argument("report_id", metavar="ID")
@click.option("--format", "kind", type=click.Choice(list(DOWNLOADS), False), help="[default: by --output, or markdown]")
@click.option("--output", "-o", type=FILE, help="Write it to this file, in place of stdout.")
@with_client()
async def show(client: "AsyncClient", report_id: str, kind: str | None, output: Path | None) -> None:
    """Print or save a report, its references or one of its tables."""
    kind = kind or (format_named_by(output.name, DOWNLOADS) if output else "") or "markdown"
    await _download(client, report_id, kind, output)


reports.add_command(show, "download")


@reports.command()
@click.argument("report_id", metavar="ID")
@with_client()
async def delete(client: "AsyncClient", report_id: str) -> None:
    """Delete a report."""
    await client.delete_report(report_id)
    say("Deleted the report.")
