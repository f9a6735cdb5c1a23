"""`citebus conversations` and `citebus runs`."""

import textwrap
from typing import TYPE_CHECKING

import click

from citebus.cli import results
from citebus.cli.calls import say_list, with_client
from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import fields, json_option, limit_option, say_json, when
from citebus.runtime.terminal import say
from citebus.v1.history_pb2 import RunDetails, StoredRun

if TYPE_CHECKING:
    from citebus.client import AsyncClient

WITHHELD = "Withheld: it drew on a document that has been deleted, or that you may no longer read."


@click.group()
def conversations() -> None:
    """List, show and delete your conversations. `citebus ask --conversation new` starts one."""


@conversations.command("list")
@limit_option
@json_option
@with_client()
async def list_conversations(client: "AsyncClient", limit: int, as_json: bool) -> None:
    """List them, newest first."""
    found = await client.conversations(limit)
    say_list(found, as_json, "conversation, started, title", lambda each: [each.id, when(each.created_at), each.title])


@conversations.command("show")
@click.argument("conversation_id", metavar="ID")
@json_option
@with_client()
async def show_conversation(client: "AsyncClient", conversation_id: str, as_json: bool) -> None:
    """Print its questions and answers."""
    found = await client.conversation(conversation_id)
    if as_json:
        say_json(fields(found))
        return
    if found.attachments:
        say(f"Attached: {', '.join(found.attachments)}\n")
    for turn in found.turns:
        _say_turn(turn)
        say()


@conversations.command()
@click.argument("conversation_id", metavar="ID")
@with_client(INDEXING_SERVICES)
async def delete(client: "AsyncClient", conversation_id: str) -> None:
    """Delete a conversation, with its runs and attachments."""
    await client.delete_conversation(conversation_id)
    say("Deleted the conversation.")


@click.group()
def runs() -> None:
    """Look back at your searches and questions."""


@runs.command("list")
@limit_option
@json_option
@with_client()
async def list_runs(client: "AsyncClient", limit: int, as_json: bool) -> None:
    """List them, newest first."""

    def row(run: StoredRun) -> list[object]:
        state = "withheld" if run.withheld else "failed" if run.error else "partial" if run.partial else "done"
        question = textwrap.shorten(run.question, 60, placeholder="…")
        return [run.info.id, when(run.created_at), run.info.revision, run.info.pipeline, state, question]

    say_list(await client.runs(limit), as_json, "run, at, revision, pipeline, state, question", row)


@runs.command("show")
@click.argument("run_id", metavar="ID")
@json_option
@with_client()
async def show_run(client: "AsyncClient", run_id: str, as_json: bool) -> None:
    """Print a run's answer, ledger, final prompt and stages."""
    run = await client.run(run_id)
    if as_json:
        say_json(fields(run))
        return
    _say_turn(run)
    for warning in run.warnings:
        say(f"Warning: {warning}")
    if run.HasField("details"):
        _say_ledger(run.details)
        results.say_prompt(run.details.final_prompt)
    results.say_waterfall(run.details.events, run.trace_id, run.info)


def _say_turn(run: StoredRun) -> None:
    say(f"> {run.question}", bold=True)
    if said := (WITHHELD if run.withheld else f"Failed: {run.error}" if run.error else run.answer):
        say(said)
    results.say_sources(run)


def _say_ledger(details: RunDetails) -> None:
    say("\nEvidence", bold=True)
    results.say_hits(details.evidence.passages)
    for reason, count in sorted(details.evidence.dropped.items()):
        named = ", ".join(dict.fromkeys(each.document for each in details.dropped if each.reason == reason))
        say(f"Dropped, {reason.replace('_', ' ')}: {count}" + f" ({named})" * bool(named))
