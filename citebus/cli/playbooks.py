"""`citebus playbooks`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.long_runs import detach_option, require_a_running_gateway, say_started
from citebus.cli.output import counted, fields, json_option, say_file, say_json, warn, when
from citebus.cli.progress import Progress
from citebus.errors import InvalidInputError, past_limit
from citebus.runtime.terminal import say
from citebus.settings import load_settings
from citebus.v1.playbooks_pb2 import ClauseType, Playbook, PlaybookVersion

if TYPE_CHECKING:
    from citebus.client import AsyncClient

SCAN_SERVICES = "dense", "sparse", "ingest", "scan"
PLAYBOOK_ENDINGS = ".yaml", ".yml", ".json"
file_argument = click.argument("file", type=click.Path(path_type=Path))


def read_source(file: Path) -> str:
    from citebus.text.decoding import decode

    settings = load_settings()
    with file.open("rb") as opened:
        data = opened.read(settings.limits.definition_bytes + 1)
    if len(data) > settings.limits.definition_bytes:
        raise past_limit("The playbook", settings.limits.definition_bytes, "bytes", "definition_bytes")
    return decode(data, settings.ingest.legacy_encoding) or "\n"


async def checked(client: "AsyncClient", file: Path, source: str) -> Playbook:
    reply = await client.check_playbook(source)
    if reply.problems:
        lines = (f"{file}:{each.line}: {each.message}" for each in reply.problems)
        raise InvalidInputError("\n".join(["The playbook is refused.", *lines]))
    warn(f"{file}:{each.line}: {each.message}" for each in reply.warnings)
    return reply.playbook


@click.group(invoke_without_command=True)
@click.pass_context
def playbooks(context: click.Context) -> None:
    """The rules that contracts are scanned against. Start your own from `citebus playbooks show commercial`."""
    if not context.invoked_subcommand:
        context.invoke(list_playbooks)


@playbooks.command("list")
@json_option
@with_client()
async def list_playbooks(client: "AsyncClient", as_json: bool) -> None:
    """List them."""

    def row(each: PlaybookVersion) -> list[object]:
        return [each.playbook.name, each.playbook.version, len(each.playbook.rules), each.playbook.description]

    say_list(await client.playbooks(), as_json, "playbook, version, rules, description", row)


@playbooks.command("show")
@click.argument("name")
@click.option("--version", type=click.IntRange(1, 2**31), help="By default the newest.")
@json_option
@with_client()
async def show_playbook(client: "AsyncClient", name: str, version: int | None, as_json: bool) -> None:
    """Print one as it was written."""
    found = (await client.playbook(name, version or 0)).playbook
    say_json(fields(found)) if as_json else say_file(found.source)


@playbooks.command("versions")
@click.argument("name")
@json_option
@with_client()
async def list_versions(client: "AsyncClient", name: str, as_json: bool) -> None:
    """List one's versions, newest first."""

    def row(each: PlaybookVersion) -> list[object]:
        return [each.playbook.version, when(each.saved_at), "built in" if each.built_in else each.saved_by]

    say_list((await client.playbook(name)).versions, as_json, "version, saved, by", row)


@playbooks.command("check")
@file_argument
@with_client()
async def check_playbook(client: "AsyncClient", file: Path) -> None:
    """Say what is wrong with a YAML or JSON file, line by line."""
    playbook = await checked(client, file, read_source(file))
    say(f"The playbook {playbook.name} is sound: {counted(len(playbook.rules), 'rule')}.")


@playbooks.command("save")
@file_argument
@json_option
@with_client()
async def save_playbook(client: "AsyncClient", file: Path, as_json: bool) -> None:
    """Store a file as the next version of the playbook that it names."""
    await checked(client, file, source := read_source(file))
    saved = await client.save_playbook(source)
    playbook, verb = saved.playbook.playbook, "Saved" if saved.changed else "Unchanged:"
    say_json(fields(saved)) if as_json else say(f"{verb} {playbook.name}, version {playbook.version}.")


@playbooks.command("restore")
@click.argument("name")
@click.argument("version", type=click.IntRange(1, 2**31))
@with_client()
async def restore_playbook(client: "AsyncClient", name: str, version: int) -> None:
    """Store an earlier version again, as the next one."""
    saved = await client.save_playbook((await client.playbook(name, version)).playbook.source)
    playbook = saved.playbook.playbook
    say(f"Version {playbook.version} of {playbook.name} has the text of version {version}.")


@playbooks.command("rescan")
@click.argument("name")
@detach_option
@with_client(SCAN_SERVICES)
async def rescan(client: "AsyncClient", name: str, detach: bool) -> None:
    """Repeat every scan that used it, with its newest version. Decisions on unchanged flags stay."""
    if detach:
        require_a_running_gateway()
        say_started(await client.start_rescan(name), as_json=False)
        return
    with Progress(None) as progress:
        ended = await client.rescan(name, on_change=progress.follow)
    warn(f"{each.document}: {each.error}" for each in ended.scanned if each.error)
    say(ended.answer)


@playbooks.command("delete")
@click.argument("name")
@with_client()
async def delete_playbook(client: "AsyncClient", name: str) -> None:
    """Delete all its stored versions. A built-in one goes back to how it is shipped."""
    await client.delete_playbook(name)
    say(f"Deleted the stored versions of {name}.")


@playbooks.command("types")
@json_option
@with_client()
async def list_types(client: "AsyncClient", as_json: bool) -> None:
    """List the clause types that every playbook can name."""

    def row(each: ClauseType) -> list[str]:
        return [each.name, each.value, each.who, each.description]

    say_list(await client.clause_types(), as_json, "type, value, who, description", row)
