"""`citebus search` and `citebus ask`."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

import click

from citebus.cli import results
from citebus.cli.output import json_option, say_json, warn
from citebus.cli.session import connected
from citebus.errors import AuthenticationError, CitebusError, ForbiddenError, InvalidInputError, NotFoundError
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.settings import load_settings
from citebus.system.services import INGEST, service_names
from citebus.v1.query_pb2 import AskResult, SearchResponse

if TYPE_CHECKING:
    from citebus.client import AsyncClient
    from citebus.client.asynchronous import Options


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--top-k", type=click.IntRange(min=1), help="How many passages to keep.  [default: 5]"),
        click.option("--filter", default="", help='A condition on metadata, such as "year >= 2020".'),
        click.option("--pipeline", default="", help="The pipeline to run.  [default: balanced]"),
        click.option("--mode", default="", help="answer, retrieve, deep, or one of your own.  [default: answer]"),
        click.option("--dense-threshold", type=float, help="Drop the dense leg's matches below this cosine."),
        click.option("--rerank-threshold", type=float, help="Drop the passages below this reranker's score."),
        click.option(
            "--conversation", "conversation_id", metavar="ID", default="", help="Go on with this one, or `new`."
        ),
        click.option(
            "--attach", multiple=True, type=click.Path(path_type=Path), help="Scan this file, and ask about it alone."
        ),
        click.option("--new-subject", is_flag=True, help="In a conversation: keep no document from earlier turns."),
        click.option("--playbook", default="", help="For what is attached or scanned.  [default: commercial]"),
        click.option("--party", metavar="NAME", help="Our side, for what is attached or scanned."),
        click.option("--draft", is_flag=True, help="For admins: a test run on the drafts."),
        click.option("--connection", "connections", multiple=True, help="Search only this connection. Repeatable."),
        click.option("--document", "documents", multiple=True, help="Search only this document. Repeatable."),
        click.option("--batch", type=click.File("rb"), help="A file with one on each line, or - for stdin."),
        click.option("--trace", is_flag=True, help="Show how long each stage took."),
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--global-settings", is_flag=True, help="Use the global search settings, and no pipeline.")
@_shared_options
def search(words: Sequence[str], batch: IO[bytes] | None, trace: bool, as_json: bool, **options: Any) -> None:
    """Find the passages that best match a query."""
    asker = _Asker(trace, as_json, options.pop("attach"), cast("Options", options))
    run(asker.each(_texts(words, batch), batch, asker.search, results.search_json(SearchResponse(), trace)))


@click.command()
@click.argument("words", metavar="QUESTION", nargs=-1)
@click.option("--test", is_flag=True, help="A test run, which also prints the final prompt.")
@click.option("--list-offset", type=click.IntRange(min=0), default=0, help="For a long list: how many to skip.")
@_shared_options
def ask(words: Sequence[str], batch: IO[bytes] | None, trace: bool, as_json: bool, **options: Any) -> None:
    """Answer a question from the documents, and show the sources."""
    asker = _Asker(trace, as_json, options.pop("attach"), cast("Options", options))
    run(asker.each(_texts(words, batch), batch, asker.ask, results.answer_json(AskResult(), trace)))


def _texts(words: Sequence[str], batch: IO[bytes] | None) -> list[str]:
    if bool(words) == bool(batch):
        raise click.UsageError("Give a question, or --batch FILE, but not both.")
    return [" ".join(words)] if words else []


@dataclass
class _Asker:
    trace: bool
    as_json: bool
    attach: Sequence[Path]
    options: "Options"

    async def each(
        self,
        texts: list[str],
        batch: IO[bytes] | None,
        handle: Callable[["AsyncClient", str], Awaitable[None]],
        empty_json: dict[str, Any],
    ) -> bool:
        """In a batch, a question that fails does so alone, and still gets its line of JSON."""
        texts = _read_batch(batch) if batch else texts
        succeeded = True
        services = [name for name in service_names() if name != INGEST or self.attach]
        async with connected(services, to_search=True) as client:
            await self._join_conversation(client)
            for number, text in enumerate(texts, 1):
                if batch and not self.as_json:
                    say(("\n" if number > 1 else "") + f"> {text}", bold=True)
                try:
                    await handle(client, text)
                except CitebusError as error:
                    if not batch or isinstance(error, AuthenticationError | ForbiddenError | NotFoundError):
                        raise
                    succeeded = False
                    note(f"Error: question {number}: {error}")
                    if self.as_json:
                        say_json(empty_json | {"error": str(error)})
        return succeeded

    async def _join_conversation(self, client: "AsyncClient") -> None:
        conversation = self.options.get("conversation_id", "")
        is_new = conversation == "new" or (bool(self.attach) and not conversation)
        if len({path.name for path in self.attach}) < len(self.attach):
            raise InvalidInputError("Two attachments have the same file name.")
        if is_new:
            conversation = self.options["conversation_id"] = (await client.new_conversation()).id
        for path in self.attach:
            try:
                attached = await client.ingest(path, conversation_id=conversation)
            except CitebusError as error:
                if is_new:
                    await client.delete_conversation(conversation)
                raise type(error)(f"{path}: {error}") from None
            warn(f"{path.name}: {warning}" for warning in attached.warnings)
        self.options["attachments"] = [path.name for path in self.attach]
        if is_new:
            note(f"To go on with this conversation, give --conversation {conversation}")

    async def search(self, client: "AsyncClient", query: str) -> None:
        response = await client.search(query, **self.options)
        warn(response.warnings)
        if self.as_json:
            return say_json(results.search_json(response, self.trace))
        if not response.hits and not response.warnings:
            note("Nothing was found.")
        results.say_hits(response.hits)
        results.say_focus(response.focus)
        if self.trace:
            results.say_waterfall(response.stages, response.trace_id, response.run)
        return None

    async def ask(self, client: "AsyncClient", question: str) -> None:
        streamed = False
        try:
            async with aclosing(client.stream(question, **self.options)) as events:
                async for event in events:
                    if event.token and not self.as_json:
                        say(event.token, end="")
                        streamed = True
        finally:
            if streamed:
                say()
        result = event.result
        if self.as_json:
            say_json(results.answer_json(result, self.trace))
        else:
            if result.answer and not streamed:
                say(result.answer)
            results.say_sources(result)
            results.say_focus(result.focus)
            results.say_hits(result.hits)
            results.say_prompt(result.final_prompt)
            if self.trace:
                results.say_waterfall(result.stages, result.trace_id, result.run)
        warn(result.warnings)


def _read_batch(batch: IO[bytes]) -> list[str]:
    from citebus.text.decoding import decode

    text = decode(batch.read(), load_settings().ingest.legacy_encoding)
    lines = [line.strip() for line in text.replace("\r", "\n").split("\n")]
    if not any(lines):
        raise InvalidInputError(f"There are no questions in {batch.name}.")
    return list(filter(None, lines))
