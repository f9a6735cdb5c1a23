"""Results as JSON, tables and files."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from citebus.formats import definitions, metadata
from citebus.formats.names import spoken
from citebus.runtime.terminal import note, say
from citebus.v1.filter_pb2 import MetadataValue

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
limit_option = click.option("--limit", type=click.IntRange(min=1), default=50, show_default=True, help="How many.")


def say_file(text: str) -> None:
    """For what is meant to be saved: UTF-8, whatever the terminal lacks."""
    click.echo(text.encode(), nl=False)


def write_result(data: bytes, file: Path | None) -> None:
    """To stdout, when no file is named."""
    if file:
        file.write_bytes(data)
        note(f"Wrote {file}.")
    else:
        click.echo(data, nl=False)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


def say_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value))


def fields(message: Message, *names: str) -> dict[str, Any]:
    """All of them, if none is named. Empty and false values are there too, and an absent optional field is null."""
    values: dict[str, Any] = {}
    declared = message.DESCRIPTOR.fields_by_name
    for name in names or [name for name, field in declared.items() if field.type != field.TYPE_BYTES]:
        field, value = declared[name], getattr(message, name)
        if isinstance(value, Mapping) and field.is_repeated:
            values[name] = {key: _value(None, value[key]) for key in sorted(value)}
        elif field.is_repeated:
            values[name] = [_value(field.enum_type, each) for each in value]
        else:
            absent = field.has_presence and not field.has_default_value and not message.HasField(name)
            values[name] = None if absent else _value(field.enum_type, value)
    return values


def _value(enum: Any, value: Any) -> Any:
    if isinstance(value, MetadataValue):
        return metadata.unpack({"": value})[""]
    if isinstance(value, Message):
        return definitions.plain(value) if value.DESCRIPTOR.full_name.startswith("google.protobuf.") else fields(value)
    return spoken(enum.values_by_number[value].name) if enum else value


def when(time: Timestamp) -> str:
    return f"{datetime.fromtimestamp(time.seconds):%Y-%m-%d %H:%M}" if time.seconds else ""


def say_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for index, row in enumerate(rows):
        say("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), bold=not index)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
