"""Reads metadata that is given on the command line as KEY=VALUE."""

import re
from collections.abc import Sequence

import click

from citebus.formats.metadata import Value

# "007" and a 20-digit account number stay text, since a number would not keep their digits.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)


def parse_pairs(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE.")
        number = float(text) if _NUMBER.fullmatch(text) else None
        values[key] = number if number is not None else {"true": True, "false": False}.get(text.lower(), text)
    return values
