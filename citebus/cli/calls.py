"""For the commands that make a call or two and print what came back."""

from collections.abc import Callable, Collection, Coroutine, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar

from google.protobuf.message import Message

from citebus.cli.output import fields, say_json, say_table
from citebus.cli.session import connected
from citebus.runtime.process import run
from citebus.runtime.terminal import note

M = TypeVar("M", bound=Message)
Command = Callable[..., Coroutine[Any, Any, bool | None]]


def with_client(services: Collection[str] = ()) -> Callable[[Command], Callable[..., None]]:
    """The command's first argument is a client. `services` are those to start, if nothing is running."""

    def decorate(command: Command) -> Callable[..., None]:
        async def connect(arguments: dict[str, Any]) -> bool | None:
            async with connected(services) as client:
                return await command(client, **arguments)

        return wraps(command)(lambda **arguments: run(connect(arguments)))

    return decorate


def say_list(
    items: Iterable[M], as_json: bool, header: str, row: Callable[[M], Sequence[object]], when_empty: str = ""
) -> None:
    """`header` has the columns' names, with commas between them."""
    if as_json:
        for item in items:
            say_json(fields(item))
    elif rows := [row(item) for item in items]:
        say_table([header.upper().split(", "), *rows])
    else:
        note(when_empty or "There are none.")
