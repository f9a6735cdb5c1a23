"""`citebus contracts`."""

import json
import re
import textwrap
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citebus.cli.calls import with_client
from citebus.cli.findings import wrapped
from citebus.cli.output import counted, fields, json_option, say_json, say_table, write_result
from citebus.contracts.register import COLUMNS, cell, explanation, marks, notice_text, standing
from citebus.runtime.terminal import note, say
from citebus.v1.flags_pb2 import Fact
from citebus.v1.scan_pb2 import Contract, RegisterQuery, ScanSelection

if TYPE_CHECKING:
    from citebus.client import AsyncClient

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_EXPORTS = {"csv": "register", "ics": "calendar"}
PERIODS = "next-quarter, this-month, 90d, 2027, 2027-Q1, 2027-03 or 2027-01-15..2027-06-30"


def period(text: str, today: date) -> tuple[str, str]:
    """Its first and last day. Either may be empty."""
    text = re.sub(r"[\s_/]+", "-", text.strip().lower())
    if ".." in text:
        first, _, last = (part.strip("-") for part in text.partition(".."))
        return first and period(first, today)[0], last and period(last, today)[1]
    if days := re.fullmatch(r"(?:next-)?(\d{1,4})-?d(?:ays)?", text):
        return str(today), str(today + timedelta(int(days[1])))
    if relative := re.fullmatch(r"(last|this|next)-(month|quarter|year)", text):
        length = _MONTHS[relative[2]]
        month = (
            (today.year * 12 + today.month - 1) // length + {"last": -1, "this": 0, "next": 1}[relative[1]]
        ) * length
    elif named := re.fullmatch(
        r"([12]\d{3})(?:-?q([1-4])|-(0?[1-9]|1[0-2]))?", re.sub(r"^(q\d)-(\d+)$", r"\2-\1", text)
    ):
        length = 3 if named[2] else 1 if named[3] else 12
        month = int(named[1]) * 12 + (int(named[2] or named[3] or 1) - 1) * length
    else:
        try:
            return (str(date.fromisoformat(text)),) * 2
        except ValueError:
            raise click.UsageError(f"{text!r} is no period. Write one like {PERIODS}.") from None
    start, after = (date(each // 12, each % 12 + 1, 1) for each in (month, month + length))
    return str(start), str(after - timedelta(1))


def _query(connection: str, sort: str, descending: bool, today: date, **periods: str | None) -> RegisterQuery:
    given = {column: text for column, text in periods.items() if text}
    if len(given) > 1:
        raise click.UsageError("Filter by one date at a time.")
    query = RegisterQuery(selection=ScanSelection(connection=connection), descending=descending, today=str(today))
    query.sort = sort.lower().replace("-", "_")
    for query.date, text in given.items():
        first, query.to = period(text, today)
        setattr(query, "from", first)
    return query


@click.group(invoke_without_command=True)
@click.option("--renews", "next_renewal", metavar="PERIOD", help=f"Those that renew in it, such as {PERIODS}.")
@click.option("--deadline", "notice_deadline", metavar="PERIOD", help="Those whose last day for notice is in it.")
@click.option("--expires", "expiry", metavar="PERIOD", help="Those whose first term ends in it.")
@click.option("--effective", "effective_date", metavar="PERIOD", help="Those that took effect in it.")
@click.option("--sort", default="", metavar="COLUMN", help="Such as notice-deadline, expiry or governing-law.")
@click.option("--descending", is_flag=True)
@click.option("--today", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Count from another day.")
@click.option("--connection", default="", help="Only this connection's.")
@click.option("--quotes", is_flag=True, help="Show the words that each value rests on.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json", "ics"], case_sensitive=False))
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write CSV, JSON or iCalendar (.ics) to this file.",
)
@json_option
def contracts(
    today: date | None, quotes: bool, form: str | None, output: Path | None, as_json: bool, **options: str
) -> None:
    """The register of scanned contracts: parties, dates, renewals, notice deadlines and governing law."""
    if click.get_current_context().invoked_subcommand:
        return
    if as_json or (not form and output and output.suffix.lower() in (".json", ".jsonl")):
        form = "json"
    if not form and output and output.suffix.lower() == ".ics":
        form = "ics"
    if output and form == "table":
        raise click.UsageError("--output takes the format csv, json or ics.")
    day = date(*today.timetuple()[:3]) if today else date.today()
    query = _query(today=day, **options)  # type: ignore[arg-type]
    _show(query=query, form=form or ("csv" if output else "table"), output=output, quotes=quotes)


@with_client()
async def _show(client: "AsyncClient", query: RegisterQuery, form: str, output: Path | None, quotes: bool) -> None:
    if form in _EXPORTS:
        return write_result(await client.export_review(_EXPORTS[form], query=query), output)
    rows = await client.contracts(query)
    if form == "json":
        return write_result("".join(json.dumps(fields(row)) + "\n" for row in rows).encode(), output)
    matching, undetermined = [row for row in rows if not row.undetermined], [row for row in rows if row.undetermined]
    if query.date:
        span = f"from {getattr(query, 'from') or 'any day'} to {query.to or 'any day'}"
        say(f"{counted(len(matching), 'contract')} with the {query.date.replace('_', ' ')} {span}.\n")
    elif not rows:
        note("No contract has been scanned. Scan some with `citebus scan PATH`.")
    if matching:
        (_say_with_quotes if quotes else _say_rows)(matching)
    if undetermined:
        say(f"\nNot determined, so these may belong here too ({len(undetermined):,}):", bold=True)
        for row in undetermined:
            say(f"  {row.document}: {cell(row, query.date).note}")
    return None


@contracts.command()
@click.argument("name")
@click.argument("column")
@click.argument("value", default="")
@click.option("--connection", default="", help="The document's, if several have its name.")
@click.option("--note", default="", help="Why.")
@click.option("--by-agreement", is_flag=True, help="For a renewal term: it does not renew by itself.")
@click.option("--undo", is_flag=True, help="Take the correction back.")
@json_option
@with_client()
async def correct(client: "AsyncClient", column: str, value: str, undo: bool, as_json: bool, **entry: Any) -> None:
    """Correct a cell, as in: correct lease.pdf expiry 2028-03-31. A rescan keeps the correction."""
    if bool(value.strip()) == undo:
        raise click.UsageError("Give a VALUE, or --undo.")
    _say_changed(await client.correct_contract(column=column.lower().replace("-", "_"), value=value, **entry), as_json)


@contracts.command()
@click.argument("name")
@click.option("--on", "given_on", metavar="DATE", default="", help="When it was given.  [default: today]")
@click.option("--connection", default="", help="The document's, if several have its name.")
@click.option("--note", default="", help="Such as who gave it, and how.")
@click.option("--undo", is_flag=True, help="Take the record back.")
@json_option
@with_client()
async def notice(client: "AsyncClient", given_on: str, undo: bool, as_json: bool, **entry: Any) -> None:
    """Record that notice was given against a contract's renewal."""
    _say_changed(await client.record_notice(given_on="" if undo else given_on or str(date.today()), **entry), as_json)


def _say_changed(row: Contract, as_json: bool) -> None:
    if as_json:
        say_json(fields(row))
    else:
        _say_with_quotes([row])


def _named(row: Contract, name: str) -> str:
    return f"{name} ({standing(row)})" if standing(row) else name


def _say_rows(rows: list[Contract]) -> None:
    def short(text: str) -> str:
        return text if len(text) <= 36 else f"{text[:35]}…"

    def marked(fact: Fact) -> str:
        value = short(fact.value or "?")
        return f"{value} ({', '.join(marks(fact))})" if marks(fact) else value

    header = "DOCUMENT", "PARTIES", "EFFECTIVE", "EXPIRY", "RENEWS FOR", "NOTICE", "NEXT RENEWAL", "DEADLINE", "LAW"
    say_table(
        [header, *([_named(row, short(row.document)), *(marked(cell(row, each)) for each in COLUMNS)] for row in rows)]
    )
    say("? could not be determined. --quotes says why, and shows what each value rests on.", dim=True)


def _say_with_quotes(rows: list[Contract]) -> None:
    for row in rows:
        say(_named(row, row.document), bold=True)
        for column, fact in ((column, cell(row, column)) for column in COLUMNS):
            label = column.replace("_", " ").capitalize()
            say(f"  {label}: {fact.value or 'not determined'}  {explanation(fact)}".rstrip())
            if fact.quote and column not in ("next_renewal", "notice_deadline"):
                page = f" (page {fact.page})" if fact.page else ""
                say(wrapped(f"“{textwrap.shorten(fact.quote, 600, placeholder=' …')}”{page}"), dim=True)
        if row.HasField("notice"):
            say(f"  {notice_text(row.notice)}")
        say()
