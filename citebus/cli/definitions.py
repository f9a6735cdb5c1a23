"""`citebus pipelines`, `tools`, `prompts` and `modes`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.output import fields, json_option, say_file, say_json, say_table, warn
from citebus.errors import InvalidInputError, NotFoundError
from citebus.formats.definitions import dump, plain
from citebus.runtime.terminal import note, say
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.pipelines_pb2 import NodeTypeInfo, SettingInfo

if TYPE_CHECKING:
    from citebus.client import AsyncClient

APPLY_HINT = "No run sees it until `citebus revisions apply`."


def _group(kind: str, about: str) -> click.Group:
    group = click.Group(f"{kind}s", help=about)

    @group.command("list", help=f"List the {kind}s, with the state of their drafts and what uses them.")
    @json_option
    @with_client()
    async def list_(client: "AsyncClient", as_json: bool) -> None:
        found = [draft for draft in (await client.drafts()).drafts if draft.kind == kind]
        say_list(
            found, as_json, f"{kind}, draft, used by", lambda each: [each.name, each.state, ", ".join(each.bound_to)]
        )

    @group.command(help=f"Print a {kind}'s draft as YAML, to be edited and saved.")
    @click.argument("name")
    @json_option
    @with_client()
    async def show(client: "AsyncClient", name: str, as_json: bool) -> None:
        definition = await client.definition(kind, name)
        if users := await client.bindings(kind, name):
            note(f"Used by: {', '.join(users)}.")
        return say_json(plain(definition)) if as_json else say_file(dump(definition))

    @group.command(help="Check a YAML file, and save what it defines as drafts.")
    @click.argument("file", type=click.Path(path_type=Path))
    @click.option("--force", is_flag=True, help="Overwrite what someone else has saved since the file was printed.")
    @json_option
    @with_client()
    async def save(client: "AsyncClient", file: Path, force: bool, as_json: bool) -> None:
        saved = await client.save(file, force=force)
        warn(saved.warnings)
        if as_json:
            return say_json(fields(saved))
        for draft in saved.drafts:
            users = f" It is used by: {', '.join(draft.bound_to)}." if draft.bound_to else ""
            state = "is as in the active revision" if draft.state == "applied" else "is saved as a draft"
            say(f"The {draft.kind} {draft.name!r} {state}.{users}")
        return note(APPLY_HINT) if any(draft.state != "applied" for draft in saved.drafts) else None

    @group.command(help=f"Delete a {kind} at the next Apply. A built-in one goes back to how it is shipped.")
    @click.argument("name")
    @with_client()
    async def delete(client: "AsyncClient", name: str) -> None:
        await client.delete_definition(kind, name)
        say(f"The {kind} {name!r} is deleted from the drafts.")
        note(APPLY_HINT)

    @group.command(help=f"Forget the changes to a {kind} that have not been applied.")
    @click.argument("name")
    @with_client()
    async def discard(client: "AsyncClient", name: str) -> None:
        await client.discard(kind, name)
        say(f"The draft of the {kind} {name!r} is discarded.")

    return group


pipelines = _group("pipeline", "List, edit and save pipelines.")
tools = _group("tool", "Edit the tools that pipelines share. `search` is the global search settings.")
prompts = _group("prompt", "Edit the prompt fragments that pipelines and modes share.")
modes = _group("mode", "Edit the orchestrator's modes.")


@pipelines.command("list")
@json_option
@with_client()
async def list_pipelines(client: "AsyncClient", as_json: bool) -> None:
    """List the pipelines, with their stages and extra LLM calls. An admin sees drafts too."""
    active = await client.pipelines()
    found, states = {each.name: each for each in active.pipelines}, {}
    if (await client.whoami()).principal.role == ROLE_ADMIN:
        states = {draft.name: draft.state for draft in (await client.drafts()).drafts if draft.kind == "pipeline"}
        if "new" in states.values():
            try:
                found = {each.name: each for each in (await client.pipelines(drafts=True)).pipelines} | found
            except InvalidInputError as error:
                warn([f"New pipelines are not listed, since the drafts could not be applied. {error}"])
    described = [fields(each) | {"draft": states.get(name, "applied")} for name, each in sorted(found.items())]
    if as_json:
        for each in described:
            say_json(each)
        return
    rows = [
        [each["name"], each["stage_count"], f"+{each['extra_llm_calls']}", each["draft"], each["purpose"]]
        for each in described
    ]
    say_table([["PIPELINE", "STAGES", "LLM CALLS", "DRAFT", "PURPOSE"], *rows])
    layout = ", under a live layout" if active.live_layout else ""
    note(f"Revision {active.revision} is active{layout}. Its modes: {', '.join(mode.name for mode in active.modes)}.")


@pipelines.command()
@click.argument("name", required=False)
@json_option
@with_client()
async def types(client: "AsyncClient", name: str | None, as_json: bool) -> None:
    """List the node types, or show the settings of one."""
    found = [each for each in (await client.node_types()).node_types if name in (None, each.type.name)]
    if not found:
        raise NotFoundError(f"No service has announced {name!r}. `citebus pipelines types` lists what there is.")
    found.sort(key=lambda each: each.type.stage)
    if name and not as_json:
        say(found[0].type.description + "\n")
        say_list(found[0].settings, False, "setting, takes, default, help", _setting_row, "It has no settings.")
    else:
        say_list(found, as_json, "type, stage, cost, does", _type_row)


def _type_row(info: NodeTypeInfo) -> list[str]:
    kind = info.type
    absent = " (not running)" if kind.code_digest and not info.running else ""
    return [kind.name + absent, fields(kind, "stage")["stage"], "LLM" if kind.uses_llm else "LOCAL", kind.description]


def _setting_row(info: SettingInfo) -> list[str]:
    default = json.dumps(fields(info)["default_value"], ensure_ascii=False)
    return [info.name, takes(info), default if len(default) < 30 else f"{default[:26]}…", info.setting.help]


def takes(info: SettingInfo) -> str:
    rules = info.setting
    bounds = f" from {rules.min:g}" * rules.HasField("min") + f" to {rules.max:g}" * rules.HasField("max")
    needing = " with " + ", ".join(f"{{{name}}}" for name in rules.placeholders) if rules.placeholders else ""
    return " or ".join(rules.choices) or info.kind + bounds + needing
