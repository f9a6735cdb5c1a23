"""The rules by which a connection follows a folder, for `citebus ingest --sync` and for sources alike."""

from collections.abc import Mapping
from pathlib import PurePosixPath

# What operating systems and office programs leave in folders.
_LITTER_STARTS = ".", "~$", "__MACOSX"
_LITTER = {"thumbs.db", "desktop.ini"}


def is_passed_over(name: str) -> bool:
    """Whether a file or a folder of this name is left out when the folder around it is listed."""
    return any(part.startswith(_LITTER_STARTS) or part.lower() in _LITTER for part in name.split("/"))


class Departed:
    """The documents whose files have left, each by its file's name and with its checksum."""

    def __init__(self, checksums: Mapping[str, str]) -> None:
        self._by_checksum: dict[str, list[str]] = {}
        for name, checksum in sorted(checksums.items()):
            self._by_checksum.setdefault(checksum, []).append(name)

    @property
    def names(self) -> list[str]:
        return sorted(name for names in self._by_checksum.values() for name in names)

    def take_renamed(self, name: str, checksum: str) -> str | None:
        """The former name of a new file, if one with its bytes has left. That one then counts as departed no more."""
        new, twins = PurePosixPath(name), self._by_checksum.get(checksum, [])
        alike = [each for each in twins if PurePosixPath(each).suffix.lower() == new.suffix.lower()]
        # Of several copies, one that only moved to another folder is the likeliest.
        former = next((each for each in alike if PurePosixPath(each).name == new.name), alike[0] if alike else None)
        if former:
            twins.remove(former)
        return former


def why_not_delete(departed: int, stored: int) -> str:
    """A share that is not mounted, or is being restored, looks like one whose files were deleted."""
    if 2 * departed > stored:
        return f"Nothing was deleted, because {departed:,} of the {stored:,} files are gone, which is most of them."
    return ""
