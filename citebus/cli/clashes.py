"""The options that say what to do when a stored document from another folder has a file's name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from citebus.cli.sources import Source

if TYPE_CHECKING:
    from citebus.client.ingested import Ingested, OnClash

Command = TypeVar("Command", bound=Callable[..., None])

_OPTIONS = [
    click.option("--replace", is_flag=True, help="Replace documents of these names that came from another folder."),
    click.option("--replace-named", metavar="NAME", default="", help="Store one file as a new version of NAME."),
    click.option("--keep-both", is_flag=True, help="Also keep a document of the same name whose folder is not known."),
]


def clash_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class Clashes:
    """The arguments of the same names that the client's `ingest` takes."""

    on_clash: "OnClash"
    replaces: str

    @classmethod
    def chosen(cls, paths: Sequence[Path], replace: bool, replace_named: str, keep_both: bool) -> "Clashes":
        if keep_both and (replace or replace_named):
            raise click.UsageError("Either replace a document or give --keep-both.")
        if replace_named and (len(paths) > 1 or paths[0].is_dir()):
            raise click.UsageError("--replace-named takes one file.")
        if keep_both:
            return cls("keep_both", "")
        return cls("replace" if replace else "", replace_named)

    @property
    def replacing(self) -> bool:
        return self.on_clash == "replace"


def kept_both(source: Source, stored: "Ingested") -> list[str]:
    """The warning for a new document that could not have its file's name."""
    if stored.change != "added" or stored.name == source.name:
        return []
    return [
        f"Another {source.name} is stored already, so both are kept. If this is a new version of that one, "
        f"delete {stored.name} and give --replace."
    ]
