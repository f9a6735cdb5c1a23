"""`citebus connections`, `principals`, `keys` and `audit`."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from citebus.cli.calls import say_list, with_client
from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import fields, json_option, limit_option, say_json, when
from citebus.errors import InvalidInputError
from citebus.formats.grants import ROLES, SENSITIVITIES, spell_grant
from citebus.runtime.terminal import note, say
from citebus.v1.access_pb2 import Connection, Key, Principal

if TYPE_CHECKING:
    from citebus.client import AsyncClient

role_option = click.option("--role", type=click.Choice(list(ROLES), case_sensitive=False), help="New ones: reader.")
grant_option = click.option(
    "--grant",
    "grants",
    multiple=True,
    metavar="COMPARTMENTS:CEILING",
    help="Such as legal,hr:confidential. Repeatable.",
)


@click.group()
def connections() -> None:
    """List and label the sources of documents."""


@connections.command("list")
@json_option
@with_client()
async def list_connections(client: "AsyncClient", as_json: bool) -> None:
    """List the connections."""
    _say_connections(await client.connections(), as_json)


@connections.command("set")
@click.argument("name")
@click.option("--compartment", help="New ones: the connection's own name.")
@click.option("--sensitivity", type=click.Choice(list(SENSITIVITIES), case_sensitive=False), help="New ones: internal.")
@click.option("--review/--no-review", default=None, help="Keep its documents for scanning, and out of searches.")
@json_option
@with_client()
async def set_connection(
    client: "AsyncClient", name: str, compartment: str | None, sensitivity: str, review: bool | None, as_json: bool
) -> None:
    """Make a connection, or change its labels, which its documents inherit at once."""
    if compartment == "":
        raise InvalidInputError("A connection's compartment cannot be empty. Its own name will do.")
    made = await client.set_connection(
        name, compartment=compartment or "", sensitivity=sensitivity or "", review=review
    )
    _say_connections([made], as_json)


@connections.command("delete")
@click.argument("name")
@with_client()
async def delete_connection(client: "AsyncClient", name: str) -> None:
    """Delete a connection that has no documents."""
    await client.delete_connection(name)
    say(f"Deleted {name}.")


def _say_connections(found: Sequence[Connection], as_json: bool) -> None:
    def row(each: Connection) -> list[str]:
        sensitivity = "unlabelled" if each.unlabelled else fields(each, "sensitivity")["sensitivity"]
        return [each.name, each.compartment, sensitivity, "review" if each.review else "search"]

    say_list(found, as_json, "connection, compartment, sensitivity, for", row)


@click.group()
def principals() -> None:
    """Say who has which role, and may read what."""


@principals.command("list")
@json_option
@with_client()
async def list_principals(client: "AsyncClient", as_json: bool) -> None:
    """List the principals."""
    _say_principals(await client.principals(), as_json)


@principals.command("set")
@click.argument("name")
@role_option
@grant_option
@click.option("--no-grants", is_flag=True, help="Take all of its grants away.")
@json_option
@with_client()
async def set_principal(
    client: "AsyncClient", name: str, role: str | None, grants: Sequence[str], no_grants: bool, as_json: bool
) -> None:
    """Make a principal, or change it. Grants that are given replace those that it has."""
    wanted = grants if grants or no_grants else None
    _say_principals([await client.set_principal(name, role=role or "", grants=wanted)], as_json)


@principals.command("delete")
@click.argument("name")
@with_client(INDEXING_SERVICES)
async def delete_principal(client: "AsyncClient", name: str) -> None:
    """Delete a principal, with its keys, runs, conversations and attachments."""
    await client.delete_principal(name)
    say(f"Deleted {name}.")


@principals.command()
@json_option
@with_client()
async def me(client: "AsyncClient", as_json: bool) -> None:
    """Show whose key is in use."""
    _say_principals([(await client.whoami()).principal], as_json)


def _say_principals(found: Sequence[Principal], as_json: bool) -> None:
    def row(each: Principal) -> list[str]:
        return [each.name, fields(each)["role"], "  ".join(map(spell_grant, each.grants)) or "none: sees no document"]

    say_list(found, as_json, "principal, role, grants", row)


@click.group()
def keys() -> None:
    """Create, list and revoke API keys."""


def _expiry(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        if span := re.fullmatch(r"(\d+)([dhms])", (text or "").lower()):
            unit = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds"}[span[2]]
            return datetime.now().astimezone() + timedelta(**{unit: int(span[1])})
        return datetime.fromisoformat(text).astimezone() if text else None
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not like 90d, 12h or 2027-03-31.") from None


@keys.command()
@click.argument("principal")
@role_option
@grant_option
@click.option("--label", default="", help="What the key is for.")
@click.option("--expires", callback=_expiry, metavar="WHEN", help="Such as 90d, 12h or 2027-03-31.")
@click.option("--rate", type=float, help="Its own limit of requests a second.")
@json_option
@with_client()
async def create(
    client: "AsyncClient",
    principal: str,
    role: str | None,
    grants: Sequence[str],
    label: str,
    expires: datetime | None,
    rate: float | None,
    as_json: bool,
) -> None:
    """Print a new key, once. With --role or --grant, the principal is made too."""
    if role or grants:
        if any(each.name == principal for each in await client.principals()):
            raise InvalidInputError(
                f"{principal!r} exists. Leave out --role and --grant, or use `citebus principals set`."
            )
        await client.set_principal(principal, role=role or "", grants=grants)
    made = await client.create_key(principal, label=label, expires_at=expires, requests_per_second=rate)
    if as_json:
        return say_json({**fields(made.key), "secret": made.secret})
    note(f"The key {made.key.id} of {principal}. It is not shown again.")
    return say(made.secret)


@keys.command("list")
@json_option
@with_client()
async def list_keys(client: "AsyncClient", as_json: bool) -> None:
    """List the keys, without their secrets."""

    def row(key: Key) -> list[str]:
        times = (when(each) for each in (key.created_at, key.expires_at, key.revoked_at))
        return [
            key.id,
            key.principal,
            key.label,
            *times,
            f"{key.requests_per_second:g}/s" * bool(key.requests_per_second),
        ]

    say_list(await client.keys(), as_json, "id, principal, label, created, expires, revoked, rate", row)


@keys.command()
@click.argument("key_id", metavar="ID")
@with_client()
async def revoke(client: "AsyncClient", key_id: str) -> None:
    """Revoke a key. A run that is using it gets no more evidence."""
    say(f"Revoked the key {key_id} of {(await client.revoke_key(key_id)).principal}.")


@click.command()
@limit_option
@json_option
@click.option("--by", "principal", default="", metavar="PRINCIPAL", help="Only what this principal did.")
@click.option("--action", default="", help="Only this action, such as document.delete, or all that start so: document.")
@click.option("--subject", default="", help="Only the entries whose subject holds this text.")
@with_client()
async def audit(client: "AsyncClient", limit: int, principal: str, action: str, subject: str, as_json: bool) -> None:
    """Show who changed or downloaded what, newest first."""
    say_list(
        await client.audit(limit, principal=principal, action=action, subject=subject),
        as_json,
        "at, by, action, subject, detail",
        lambda each: [when(each.at), each.principal or "(gateway)", each.action, each.subject, each.detail],
    )
