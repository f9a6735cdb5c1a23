"""`citebus revisions` and `citebus layout`."""

from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.output import fields, json_option, limit_option, say_file, say_json, warn, when
from citebus.cli.session import is_running
from citebus.errors import UnavailableError
from citebus.runtime.terminal import note, say
from citebus.v1.definitions_pb2 import Pipeline
from citebus.v1.pipelines_pb2 import ApplyResponse, LayoutState, RollbackResponse

if TYPE_CHECKING:
    from citebus.client import AsyncClient

NUMBER = click.IntRange(1, 2**31 - 1)
note_option = click.option("--note", "why", default="", help="Why, for the list of revisions.")


@click.group()
def revisions() -> None:
    """Apply the drafts; list, compare, export and roll back revisions."""


@revisions.command("list")
@limit_option
@json_option
@with_client()
async def list_(client: "AsyncClient", limit: int, as_json: bool) -> None:
    """List the revisions. The first is active."""
    say_list(
        await client.revisions(limit),
        as_json,
        "revision, hash, at, by, note",
        lambda each: [each.number, each.hash[:12], when(each.created_at), each.author or "(gateway)", each.note],
    )


@revisions.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@note_option
@json_option
@with_client()
async def apply(client: "AsyncClient", file: Path | None, why: str, as_json: bool) -> None:
    """Make a revision of the drafts and the live layout, or of a YAML file.

    A file's definitions are added to the active revision's. An export, which says `complete: true`, replaces them.
    """
    _say_applied(await client.apply(file, note=why), as_json)


@revisions.command()
@click.argument("number", type=NUMBER)
@note_option
@json_option
@with_client()
async def rollback(client: "AsyncClient", number: int, why: str, as_json: bool) -> None:
    """Make a new revision with the content and hashes of an earlier one."""
    _say_applied(await client.rollback(number, note=why), as_json)


def _say_applied(done: ApplyResponse | RollbackResponse, as_json: bool) -> None:
    warn(done.warnings)
    if as_json:
        return say_json(fields(done))
    changes = f"Changed: {', '.join(done.changed)}." if done.changed else "Nothing has changed."
    return say(f"Revision {done.revision.number} ({done.revision.hash[:12]}) is active. {changes}")


@revisions.command()
@click.argument("before", type=NUMBER, required=False)
@click.argument("after", type=NUMBER, required=False)
@json_option
@with_client()
async def diff(client: "AsyncClient", before: int | None, after: int | None, as_json: bool) -> None:
    """Compare two revisions. BEFORE defaults to the active one, and AFTER to what Apply would make."""
    found = await client.diff(before or 0, after or 0)
    if as_json:
        return say_json(fields(found))
    say(found.diff, end="")
    return note(f"Changed: {', '.join(found.changed)}." if found.changed else "There is no difference.")


@revisions.command()
@click.argument("number", type=NUMBER, required=False)
@with_client()
async def export(client: "AsyncClient", number: int | None) -> None:
    """Print a revision, the active one by default, as YAML that can be applied."""
    say_file((await client.revision(number or 0)).yaml)


@click.group()
def layout() -> None:
    """Lay an editor's layout file over the default pipeline."""


@layout.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--top-k", type=int, help="Hits to keep.")
@click.option("--top-k-retrieval", type=int, help="Candidates for each leg.")
@click.option("--dense-weight", type=float)
@click.option("--sparse-weight", type=float)
@json_option
@with_client()
async def post(client: "AsyncClient", file: Path, as_json: bool, **overrides: Any) -> None:
    """Put a layout in force for everyone, until it is ended or applied, or the gateway restarts."""
    if not is_running():
        raise UnavailableError("A live layout ends when the gateway stops, so start `citebus up` first.")
    _say_layout(await client.post_layout(file, **overrides), as_json)


@layout.command()
@json_option
@with_client()
async def show(client: "AsyncClient", as_json: bool) -> None:
    """Show the default pipeline's search settings as they are in force."""
    _say_layout(await client.layout(), as_json)


@layout.command()
@json_option
@with_client()
async def end(client: "AsyncClient", as_json: bool) -> None:
    """End the live layout."""
    _say_layout(await client.end_layout(), as_json)


@layout.command(name="export")
@click.argument("pipeline", required=False)
@with_client()
async def export_layout(client: "AsyncClient", pipeline: str | None) -> None:
    """Print the layout file of a pipeline's draft, or of the default pipeline as it runs now."""
    drawn = await client.draw_pipeline(await _draft_of(client, pipeline) if pipeline else None)
    say_file(drawn.file.decode() + "\n")


@layout.command(name="import")
@click.argument("pipeline")
@click.argument("file", type=click.File("rb"))
@with_client()
async def import_layout(client: "AsyncClient", pipeline: str, file: IO[bytes]) -> None:
    """Lay a layout file over a pipeline's draft. Nothing runs differently until the draft is applied."""
    edited = await client.edit_pipeline(await _draft_of(client, pipeline), import_layout=file.read())
    saved = await client.save(edited.pipeline)
    warn([*edited.dropped, *saved.warnings])
    say(f"The draft of the pipeline {pipeline!r} is saved.")


async def _draft_of(client: "AsyncClient", name: str) -> Pipeline:
    return cast("Pipeline", await client.definition("pipeline", name))


def _say_layout(state: LayoutState, as_json: bool) -> None:
    if as_json:
        return say_json(fields(state, "config", "validation", "warnings", "live", "changes"))
    warn(state.warnings)
    changes = ", ".join(state.changes) or "no change"
    say(f"A live layout is in force: {changes}." if state.live else "There is no live layout.")
    return say("\n".join(f"  {name:<16} {value}" for name, value in fields(state.config).items()))
