"""Prints text safely. Results go to stdout; progress, warnings and errors go to stderr."""

import re
import sys
from typing import NoReturn

import click

# File names and a model's words could otherwise drive the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(text: str = "", *, end: str = "\n", bold: bool = False, dim: bool = False) -> None:
    click.echo(click.style(plain(text), bold=bold or None, dim=dim or None) + end, nl=False)


def note(text: str) -> None:
    click.echo(plain(text), err=True)


def fail(text: str) -> NoReturn:
    note(f"Error: {text}")
    sys.exit(1)
