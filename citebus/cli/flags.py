"""`citebus flags`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.findings import decision_line, flag_text
from citebus.cli.output import fields, json_option, say_json
from citebus.cli.scan import severity_choice
from citebus.contracts import exports
from citebus.runtime.terminal import say
from citebus.v1.flags_pb2 import Flag

if TYPE_CHECKING:
    from citebus.client import AsyncClient

_DECISIONS = {"resolve": "resolved", "dismiss": "dismissed", "escalate": "escalated", "reopen": "open"}


@click.group(invoke_without_command=True)
@click.pass_context
def flags(context: click.Context) -> None:
    """List what scans have flagged, and decide on it. A decision outlasts a rescan, unless the clause changes."""
    if not context.invoked_subcommand:
        context.invoke(list_flags)


@flags.command("list")
@click.option("--document", default="", help="Only this document's.")
@click.option("--connection", default="", help="Only this connection's.")
@click.option("--playbook", default="", help="Only this playbook's.")
@click.option("--status", type=click.Choice(list(_DECISIONS.values()), case_sensitive=False))
@click.option("--severity", type=severity_choice, help="This or higher.")
@json_option
@with_client()
async def list_flags(
    client: "AsyncClient", status: str | None, severity: str | None, as_json: bool, **selection: Any
) -> None:
    """List them, the most severe first."""

    def row(flag: Flag) -> list[str]:
        return [flag.id, exports.severity_of(flag), exports.status_of(flag), flag.rule_id, flag.document, _place(flag)]

    found = await client.flags(status=status or "", severity=severity or "", **selection)
    say_list(found, as_json, "flag, severity, status, rule, document, place", row)


def _place(flag: Flag) -> str:
    if flag.earlier_draft:
        return "an earlier draft"
    return exports.place_of(flag).rpartition(" > ")[2] if flag.clause_text else "missing"


@flags.command("show")
@click.argument("flag_id", metavar="ID")
@json_option
@with_client()
async def show_flag(client: "AsyncClient", flag_id: str, as_json: bool) -> None:
    """Print one with its whole clause, the wording to propose, and every decision on it."""
    flag = await client.flag(flag_id)
    if as_json:
        say_json(fields(flag))
    else:
        say(f"{flag.document}\n{flag_text(flag, whole=True)}")


def _add_decision(verb: str, status: str) -> None:
    @flags.command(verb, help=f"Mark flags as {status}, with who did and when.")
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @click.option("--note", default="", help="Why.")
    @click.option(
        "--based-on",
        type=click.IntRange(0, 1_000_000),
        metavar="N",
        help="Refuse unless the flag has had just N decisions, as `flags show` numbers them.",
    )
    @json_option
    @with_client()
    async def decide(client: "AsyncClient", ids: Sequence[str], note: str, based_on: int | None, as_json: bool) -> None:
        for flag_id in ids:
            flag = await client.decide(flag_id, status, note, based_on=based_on)
            if as_json:
                say_json(fields(flag))
                continue
            say(f"{flag.id} ({flag.rule_id} in {flag.document}) is {status}.")
            if len(flag.decisions) > 1:
                say(f"  Before that: {decision_line(flag.decisions[-2])}")


for _verb, _status in _DECISIONS.items():
    _add_decision(_verb, _status)
