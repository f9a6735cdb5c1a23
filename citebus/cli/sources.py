"""The files that the paths on a command line stand for, and their names as documents."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from citebus.formats.names import canonical
from citebus.formats.syncing import is_passed_over


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    # The folder that was given, or the folder of a file that was given alone.
    origin: str
    problem: str = ""

    @property
    def is_file(self) -> bool:
        """Otherwise it may be the name of a stored document."""
        return os.path.lexists(self.path)


def origin_of(folder: Path) -> str:
    return os.fsencode(os.path.realpath(folder)).decode(errors="replace")


def find_sources(paths: Sequence[Path], *, replacing: bool = False) -> list[Source]:
    """Two files of one name may come from different folders, unless both would replace the document of that name."""
    first: dict[tuple[str, str], Source] = {}
    listed: set[tuple[str, str]] = set()
    sources = []
    for source in (source for path in paths for source in _expand(path)):
        file = source.name, os.path.realpath(source.path)
        taken = first.setdefault(("" if replacing else source.origin, source.name), source)
        if file in listed:
            continue
        listed.add(file)
        if taken is source:
            sources.append(source)
        else:
            sources.append(replace(source, problem=f"{source.path} would take the place of {taken.path}."))
    return sources


def in_rounds(sources: Sequence[Source]) -> list[list[Source]]:
    """No round has a name twice. Stored one round after another, the first file that was given keeps the plain name."""
    rounds: defaultdict[int, list[Source]] = defaultdict(list)
    seen = Counter[str]()
    for source in sources:
        rounds[seen[source.name]].append(source)
        seen[source.name] += 1
    return list(rounds.values())


def _expand(path: Path) -> Iterator[Source]:
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where it may not look.
        yield Source(canonical(path.name), path, origin_of(path.parent))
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
    return not is_passed_over(name)
