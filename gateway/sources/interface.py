"""What a kind of source must do. A further kind implements this, and is named in `opening.py`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

PIECE_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Entry:
    # Relative to the location, with slashes.
    path: str
    size: int
    # It changes whenever the file's bytes do.
    stamp: str


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    # Why a part could not be listed, by its path. While there is such a part, nothing is deleted.
    unlisted: dict[str, str] = field(default_factory=dict)


class Store(Protocol):
    """Both methods block, and raise OSError."""

    @property
    def location(self) -> str:
        """In its one spelling, which is the origin of its documents."""

    def list(self) -> Listing:
        """It reads no file."""

    def fetch(self, path: str, write: Callable[[bytes], None]) -> None: ...
