"""The files that the paths on a command line stand for, and their names as documents."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from citebus.formats.names import canonical

# What operating systems and office programs leave in folders.
_LITTER_STARTS = ".", "~$", "__MACOSX"
_LITTER = {"thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    # The folder that was given; empty for a file that was given alone.
    origin: str = ""
    problem: str = ""


def origin_of(folder: Path) -> str:
    return os.fsencode(folder.resolve()).decode(errors="replace")


def find_sources(paths: Sequence[Path]) -> list[Source]:
    first: dict[str, Source] = {}
    sources = []
    for source in (source for path in paths for source in _expand(path)):
        taken = first.setdefault(source.name, source)
        if taken is source:
            sources.append(source)
        elif taken.path.resolve() != source.path.resolve():
            problem = f"{source.path} would have the same name as {taken.path}. Give their common folder instead."
            sources.append(replace(source, problem=problem))
    return sources


def _expand(path: Path) -> Iterator[Source]:
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where it may not look.
        yield Source(canonical(path.name), path)
        return
    unreadable: list[OSError] = []
    origin, visited = origin_of(path), set()
    for folder, folders, files in os.walk(path, onerror=unreadable.append, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_wanted, folders))
        for file in sorted(filter(_is_wanted, files)):
            yield Source(canonical(Path(folder, file).relative_to(path).as_posix()), Path(folder, file), origin)
    for error in unreadable:
        yield Source(error.filename, Path(error.filename), origin, f"The folder cannot be read: {error.strerror}.")


def _is_wanted(name: str) -> bool:
    return not name.startswith(_LITTER_STARTS) and name.lower() not in _LITTER
