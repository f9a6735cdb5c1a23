"""`citebus sources`."""

from typing import TYPE_CHECKING

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.long_runs import detach_option, require_a_running_gateway, say_started
from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import fields, json_option, say_json, when
from citebus.runtime.terminal import note, say
from citebus.v1.sources_pb2 import Source

if TYPE_CHECKING:
    from citebus.client import AsyncClient

_COUNTS = "added", "replaced", "renamed", "deleted", "unchanged", "skipped"


@click.group()
def sources() -> None:
    """Keep a connection in step with a folder or an S3 prefix."""


@sources.command("set")
@click.argument("connection")
@click.argument("location")
@click.option("--minutes", type=click.IntRange(0), help="Between two syncs, or 0 for no schedule.  [default: 60]")
@with_client()
async def set_source(client: "AsyncClient", connection: str, location: str, minutes: int | None) -> None:
    """Give a connection a source: a folder on the gateway's machine, or s3://BUCKET/PREFIX.

    It must lie under one of CITEBUS_SOURCES__ROOTS.
    """
    source = await client.set_source(connection, location, minutes=minutes)
    schedule = f"every {source.minutes:,} minutes while the gateway runs" if source.minutes else "when you ask"
    say(f"{source.connection} is synced from {source.location} {schedule}.")


@sources.command("list")
@json_option
@with_client()
async def list_sources(client: "AsyncClient", as_json: bool) -> None:
    """List the sources, with how the last sync of each ended."""

    def row(each: Source) -> list[object]:
        last = "running" if each.running else when(each.last_sync.ended_at) if each.HasField("last_sync") else "never"
        return [each.connection, each.location, each.minutes or "", last, each.failure_count or ""]

    found = await client.sources()
    say_list(found, as_json, "connection, location, minutes, last sync, failures", row)
    for source in () if as_json else found:
        _note_problems(source)


@sources.command()
@click.argument("connection")
@click.option("--allow-many-deletions", is_flag=True, help="Delete what has left, even if that is most of the files.")
@detach_option
@json_option
@with_client([*INDEXING_SERVICES, "scan"])
async def sync(client: "AsyncClient", connection: str, allow_many_deletions: bool, detach: bool, as_json: bool) -> bool:
    """Sync a connection now."""
    if detach:
        require_a_running_gateway()
        say_started(await client.start_sync(connection, allow_many_deletions=allow_many_deletions), as_json)
        return True
    source = await client.sync(connection, allow_many_deletions=allow_many_deletions)
    if as_json:
        say_json(fields(source))
    else:
        counts = [f"{count:,} {name}" for name in _COUNTS if (count := getattr(source.last_sync, name))]
        say(f"{', '.join(counts) or 'It has no files'}.")
    _note_problems(source)
    return not (source.failures or source.last_sync.problem)


@sources.command()
@click.argument("connection")
@with_client()
async def delete(client: "AsyncClient", connection: str) -> None:
    """Stop syncing a connection. Its documents stay."""
    await client.delete_source(connection)
    say(f"{connection} is no longer synced.")


def _note_problems(source: Source) -> None:
    if source.last_sync.problem:
        note(f"Error: {source.connection}: {source.last_sync.problem}")
    for failure in source.failures:
        note(f"Error: {source.connection}: {failure.name}: {failure.error}")
