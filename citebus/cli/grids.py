"""`citebus grid` and `citebus grids`."""

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.findings import wrapped
from citebus.cli.long_runs import detach_option, require_a_running_gateway, say_started
from citebus.cli.output import fields, json_option, limit_option, say_json, warn, when, write_result
from citebus.cli.progress import Progress
from citebus.cli.results import citation_json
from citebus.cli.session import connected
from citebus.contracts.grid_files import remark, shown
from citebus.contracts.linking import described
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.system.services import INGEST, service_names
from citebus.v1 import grids_pb2 as pb
from citebus.v1.history_pb2 import StoredRun

if TYPE_CHECKING:
    from citebus.client import AsyncClient

LONGEST_VALUE = 300
_FORMATS = {".xlsx": "xlsx", ".csv": "csv", ".json": "json", ".jsonl": "json"}


def _checked_output(_context: click.Context, _option: click.Parameter, output: Path | None) -> Path | None:
    if output and output.suffix.lower() not in _FORMATS:
        raise click.BadParameter("Its ending must be .xlsx, .csv or .json.")
    return output


_output_option = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False),
    callback=_checked_output,
    help="Write the grid with its quotes to this .xlsx, .csv or .json file.",
)


@click.command()
@click.option("--question", "-q", "questions", multiple=True, help="A column of the grid. Repeatable.")
@click.option(
    "--columns",
    type=click.Path(path_type=Path, dir_okay=False),
    help="A text file with a question on each line, or a CSV or XLSX file with a column headed `question`.",
)
@click.option("--connection", "connections", multiple=True, help="Only this connection's documents. Repeatable.")
@click.option("--document", "documents", multiple=True, help="Only this document. Repeatable.")
@click.option("--filter", default="", help='A condition on metadata, such as "year >= 2020".')
@_output_option
@detach_option
@json_option
def grid(
    questions: Sequence[str], columns: Path | None, output: Path | None, detach: bool, as_json: bool, **choice: Any
) -> None:
    """Put the same questions to each of many documents. Each cell is found, absent or unsure, and has its quotes."""
    if not (questions or columns):
        raise click.UsageError("Give --question, or --columns FILE.")
    if output and (detach or (columns and output.exists() and columns.exists() and output.samefile(columns))):
        raise click.UsageError("--output goes neither with --detach, nor over the file of columns.")
    run(_fill(questions, columns, choice, output, detach, as_json))


async def _fill(
    questions: Sequence[str],
    columns: Path | None,
    choice: dict[str, Any],
    output: Path | None,
    detach: bool,
    as_json: bool,
) -> None:
    if columns:
        from citebus.cli.grid_columns import questions_in  # Its package is slow to load.

        questions = [*questions_in(columns), *questions]
    if detach:
        require_a_running_gateway()
        async with connected() as client:
            say_started(await client.start_grid(questions, **choice), as_json)
        return
    async with connected([name for name in service_names() if name != INGEST], to_search=True) as client:
        ended = StoredRun()
        with Progress(None, "documents") as progress:

            def follow(changed: StoredRun) -> None:
                ended.CopyFrom(changed)
                progress.detail(f"{changed.progress.done:,} of {changed.progress.total:,} documents")

            filled = await client.grid(questions, on_change=follow, **choice)
        warn(ended.warnings)
        await _give(client, filled, output, as_json)
        note(f"The grid is kept as {filled.grid.id}.")


async def _give(client: "AsyncClient", filled: pb.GetGridResponse, output: Path | None, as_json: bool) -> None:
    form = _FORMATS[output.suffix.lower()] if output else "json" if as_json else "text"
    if form == "json":
        write_result("".join(json.dumps(_row_json(row)) + "\n" for row in filled.rows).encode(), output)
    elif form == "text":
        _say_rows(filled.rows)
    else:
        write_result(await client.export_grid(filled.grid.id, form), output)
    if filled.grid.withheld:
        warn([f"Rows left out, because their document is deleted or closed to you: {filled.grid.withheld:,}."])


def _row_json(row: pb.GridRow) -> dict[str, Any]:
    return fields(row, "document", "connection", "link") | {"cells": [_cell_json(cell) for cell in row.cells]}


def _cell_json(cell: pb.Cell) -> dict[str, Any]:
    return fields(cell) | {"citations": [citation_json(each) for each in cell.citations]}


def _say_rows(rows: Sequence[pb.GridRow]) -> None:
    for row in rows:
        say(row.document, bold=True)
        if row.HasField("link"):
            say(f"  {described(row.link)}")
        for number, cell in enumerate(row.cells, 1):
            say(f"  {number}. {cell.question}", dim=True)
            say(wrapped(f"{textwrap.shorten(shown(cell), LONGEST_VALUE, placeholder=' …')} {remark(cell)}"))
        say()


@click.group(invoke_without_command=True)
@click.pass_context
def grids(context: click.Context) -> None:
    """List, show, export and correct your grids."""
    if not context.invoked_subcommand:
        context.invoke(list_grids)


@grids.command("list")
@limit_option
@json_option
@with_client()
async def list_grids(client: "AsyncClient", limit: int, as_json: bool) -> None:
    """List them, newest first."""

    def row(each: pb.Grid) -> list[object]:
        first = textwrap.shorten(each.questions[0], 50, placeholder=" …")
        return [each.id, when(each.created_at), f"{each.done:,} of {each.total:,}", len(each.questions), first]

    say_list(await client.grids(limit), as_json, "grid, made, rows done, questions, the first", row)


@grids.command("show")
@click.argument("grid_id", metavar="ID")
@_output_option
@json_option
@with_client()
async def show_grid(client: "AsyncClient", grid_id: str, output: Path | None, as_json: bool) -> None:
    """Print one, or write it to a file."""
    await _give(client, await client.stored_grid(grid_id), output, as_json)


@grids.command("review")
@click.argument("grid_id", metavar="ID")
@click.argument("document")
@click.argument("column", type=click.IntRange(1, 1000))
@click.option("--connection", default="", help="The document's, if several have its name.")
@click.option("--value", default="", help="Correct the cell to this answer.")
@click.option("--state", type=click.Choice(["absent", "unsure"], case_sensitive=False), help="Correct it to this.")
@click.option("--undo", is_flag=True, help="Take an earlier confirmation or correction back.")
@json_option
@with_client()
async def review_cell(
    client: "AsyncClient", grid_id: str, document: str, column: int, state: str | None, as_json: bool, **review: Any
) -> None:
    """Confirm a cell, or correct it with --value or --state. COLUMN is the number of its question."""
    cell = await client.review_cell(grid_id, document, column, state=state or "", **review)
    if as_json:
        say_json(_cell_json(cell))
    else:
        say(f"{cell.question} {shown(cell)} {remark(cell)}".strip())


@grids.command("delete")
@click.argument("grid_id", metavar="ID")
@with_client()
async def delete_grid(client: "AsyncClient", grid_id: str) -> None:
    """Delete one, and stop its run."""
    await client.delete_grid(grid_id)
    say(f"Deleted the grid {grid_id}.")
