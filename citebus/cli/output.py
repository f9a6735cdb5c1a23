"""Results go to stdout; progress, warnings and errors to stderr."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import click
from google.protobuf.message import Message

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")

# File names and a model's words could otherwise drive the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(text: str = "", *, end: str = "\n", bold: bool = False, dim: bool = False) -> None:
    click.echo(click.style(plain(text), bold=bold or None, dim=dim or None) + end, nl=False)


def note(text: str) -> None:
    click.echo(plain(text), err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


def fail(text: str) -> NoReturn:
    note(f"Error: {text}")
    sys.exit(1)


def say_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value))


def fields(message: Message, *names: str) -> dict[str, Any]:
    """Empty and false values are there too, and an optional field that is absent is null."""
    values = {}
    for name in names:
        field, value = message.DESCRIPTOR.fields_by_name[name], getattr(message, name)
        if field.enum_type:
            value = field.enum_type.values_by_number[value].name.rpartition("_")[2].lower()
        elif field.is_repeated:
            value = dict(sorted(value.items())) if field.message_type else list(value)
        elif field.has_presence and not message.HasField(name):
            value = None
        values[name] = value
    return values


def say_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for index, row in enumerate(rows):
        say("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), bold=not index)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
