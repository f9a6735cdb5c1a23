"""`citebus documents`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from citebus.cli.calls import with_client
from citebus.cli.labels import parse_pairs
from citebus.cli.operating import INDEXING_SERVICES
from citebus.cli.output import counted, fields, json_option, say_json, say_table
from citebus.cli.session import connected
from citebus.contracts.linking import RELATIONS, described
from citebus.errors import InvalidInputError
from citebus.formats import metadata
from citebus.formats.names import canonical, holds_records, record_of
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.v1.documents_pb2 import Document
from citebus.v1.links_pb2 import Link

if TYPE_CHECKING:
    from citebus.client import AsyncClient

connection_option = click.option("--connection", default="", help="Look only in this connection.")


@click.group()
def documents() -> None:
    """List, show, label, move and delete stored documents."""


@documents.command("list")
@connection_option
@json_option
def list_(connection: str, as_json: bool) -> None:
    """List the documents, with the cause of any that failed."""

    async def command() -> None:
        async with connected(()) as client:
            found = [_described(document) for document in await client.documents(connection)]
        if as_json:
            for document in found:
                say_json(document)
        elif found:
            columns = "document", "connection", "status", "page_count", "chunk_count", "error"
            found = [document | {"error": document["error"] or document["detail"]} for document in found]
            rows = [[document[column] or "" for column in columns] for document in found]
            errors = "DETAIL" if any(document["error"] for document in found) else ""
            say_table([["DOCUMENT", "CONNECTION", "STATUS", "PAGES", "CHUNKS", errors], *rows])
        else:
            note("There are no documents yet. Add some with `citebus ingest PATH`.")

    run(command())


@documents.command()
@click.argument("name")
@connection_option
@json_option
def show(name: str, connection: str, as_json: bool) -> None:
    """Print a document's extracted text, which citations' offsets refer to."""

    async def command() -> None:
        async with connected(()) as client:
            found = await client.read(name, connection)
        if as_json:
            pages = [fields(page, "number", "start", "end", "unreadable") for page in found.pages]
            say_json({**_described(found.document), "text": found.text, "pages": pages})
        else:
            say(found.text, end="" if found.text.endswith("\n") else "\n")

    run(command())


@documents.command()
@click.argument("name")
@connection_option
@json_option
def delete(name: str, connection: str, as_json: bool) -> None:
    """Delete a document: its text, its index entries and the stored copy of its file.

    The name of a JSON Lines file stands for all of its records.
    """

    async def command() -> None:
        async with connected(INDEXING_SERVICES) as client:
            stored = await client.documents(connection) if holds_records(name) else []
            records = [each for each in stored if record_of(each.name) == canonical(name)]
            if len(choices := sorted({each.connection for each in records})) > 1:
                raise InvalidInputError(f"Several connections have {name!r}. Name one of them: {', '.join(choices)}.")
            for each in [record.name for record in records] or [name]:
                erased = await client.answers_erased_with(each, connection)
                deleted = await client.delete(each, connection)
                if erased:
                    note(f"Erased {counted(erased, 'stored answer')} that could repeat {deleted.name}.")
                if as_json:
                    say_json({"document": deleted.name, "connection": deleted.connection, "status": "deleted"})
                else:
                    say(f"Deleted {deleted.name}.")

    run(command())


@documents.command()
@click.argument("name")
@click.argument("to", metavar="CONNECTION")
@connection_option
@with_client(INDEXING_SERVICES)
async def move(client: "AsyncClient", name: str, to: str, connection: str) -> None:
    """Move a document to another connection, with its flags and their decisions."""
    moved = await client.move(name, to, connection)
    say(f"Moved {moved.name} to {moved.connection}.")


@documents.command()
@click.argument("name")
@click.option("--set", "added", multiple=True, metavar="KEY=VALUE", callback=parse_pairs, help="Add or change a label.")
@click.option("--remove", multiple=True, metavar="KEY", help="Take a label away. Repeatable.")
@connection_option
@with_client(INDEXING_SERVICES)
async def label(
    client: "AsyncClient", name: str, added: dict[str, metadata.Value], remove: Sequence[str], connection: str
) -> None:
    """Change a document's labels, which are the metadata that filters go by, and print them."""
    changed = await client.label(name, connection, add=added, remove=remove)
    say_json(metadata.unpack(changed.metadata))


@documents.command()
@click.argument("name", default="")
@connection_option
@json_option
@with_client()
async def links(client: "AsyncClient", name: str, connection: str, as_json: bool) -> None:
    """List the amendments, drafts and editions, with the words that each link rests on."""
    _say_links(await client.links(name, connection), as_json)


@documents.command()
@click.argument("name")
@click.argument("relation", type=click.Choice(list(RELATIONS), case_sensitive=False))
@click.argument("other", default="")
@connection_option
@click.option("--other-connection", default="", help="Look for the other document only in this connection.")
@json_option
@with_client()
async def link(client: "AsyncClient", name: str, relation: str, other: str, as_json: bool, **where: str) -> None:
    """Correct what a document is to another, as in: link "Side letter.pdf" amends "Lease.pdf"."""
    _say_links(await client.set_link(name, relation, other, **where), as_json)


def _say_links(found: Sequence[Link], as_json: bool) -> None:
    for each in found:
        if as_json:
            say_json(fields(each))
            continue
        say(described(each))
        if each.corrected_by:
            say(f"  Set by {each.corrected_by} on {each.corrected_at.ToDatetime().date()}.", dim=True)
        elif each.words.quote:
            say(f"  “{' '.join(each.words.quote.split())}”", dim=True)
    if not found:
        note("There are no links.")


def _described(document: Document) -> dict[str, Any]:
    return {
        "document": document.name,
        "status": fields(document, "state")["state"],
        **fields(document, "connection", "error", "detail", "id", "version_id", "title", "sha256", "size"),
        **fields(document, "page_count", "chunk_count", "origin", "given_name"),
        "profile": fields(document.profile, "state", "title", "kind", "is_contract", "parties", "date", "gap"),
        "metadata": metadata.unpack(document.metadata),
        "updated_at": document.updated_at.ToJsonString(),
    }
