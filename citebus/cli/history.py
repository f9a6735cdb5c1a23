"""`citebus conversations` and `citebus runs`."""

import textwrap
from typing import TYPE_CHECKING

import click

from citebus.cli import results
from citebus.cli.calls import say_list, with_client
from citebus.cli.long_runs import say_stage
from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import fields, json_option, limit_option, say_json, warn, when
from citebus.cli.progress import Progress
from citebus.cli.session import connected
from citebus.formats.names import spoken
from citebus.runtime import process
from citebus.runtime.terminal import note, say
from citebus.v1.history_pb2 import (
    RUN_STATE_CANCELLED,
    RUN_STATE_DONE,
    RUN_STATE_RUNNING,
    RunDetails,
    RunState,
    StoredRun,
)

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
    """Look back at your questions, scans and research, and follow or stop those that are under way."""


@runs.command("list")
@limit_option
@json_option
@with_client()
async def list_runs(client: "AsyncClient", limit: int, as_json: bool) -> None:
    """List them, newest first."""

    def row(run: StoredRun) -> list[object]:
        question, info = textwrap.shorten(run.question, 60, placeholder="…"), run.info
        return [info.id, when(run.created_at), info.revision or "", info.pipeline, _state_of(run), question]

    say_list(await client.runs(limit), as_json, "run, at, revision, pipeline, state, question", row)


def _state_of(run: StoredRun) -> str:
    if run.withheld:
        return "withheld"
    if run.state == RUN_STATE_RUNNING and run.progress.total:
        return f"running, {run.progress.done:,} of {run.progress.total:,}"
    if run.state == RUN_STATE_DONE and run.partial:
        return "partial"
    return spoken(RunState.Name(run.state))


@runs.command()
@click.argument("run_id", metavar="ID")
@json_option
def watch(run_id: str, as_json: bool) -> None:
    """Follow a run to its end. Exits with 1 if it failed, was cancelled, or could not scan a document.

    Ctrl-C leaves the run going.
    """
    process.run(_watch(run_id, as_json))


async def _watch(run_id: str, as_json: bool) -> bool:
    async with connected(()) as client:
        run = await client.run(run_id)
    if run.state == RUN_STATE_RUNNING:
        # With no gateway running, the command goes on with the run itself, and needs every service.
        async with connected() as client:
            with Progress(run.progress.total, "documents") as progress:
                run = await client.watch_run(run_id, on_stage=say_stage, on_change=progress.follow)
    run.ClearField("details")
    if as_json:
        say_json(fields(run))
    elif run.answer:
        say(run.answer)
    warn(run.warnings)
    failed = [each for each in run.scanned if each.error]
    for each in failed:
        note(f"Error: {each.document}: {each.error}" if each.document else f"Error: {each.error}")
    if run.error:
        note(f"Error: {run.error}")
    return not (run.error or failed)


@runs.command()
@click.argument("run_id", metavar="ID")
@json_option
@with_client()
async def cancel(client: "AsyncClient", run_id: str, as_json: bool) -> None:
    """Stop a research run, a scan of many contracts, or a reindex. The scans that it finished stay."""
    run = await client.cancel_run(run_id)
    if as_json:
        say_json(fields(run))
    elif run.state == RUN_STATE_CANCELLED:
        say("The run is cancelled.")
    else:
        say(f"The run had ended already: {_state_of(run)}.")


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
        line = f"Dropped, {reason.replace('_', ' ')}: {count}"
        say(f"{line} ({named})" if named else line)
