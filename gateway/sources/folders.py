"""A folder as a source. No link leads out of it."""

import errno
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from citebus.formats.syncing import is_passed_over

from .interface import PIECE_BYTES, Entry, Listing


@dataclass(frozen=True)
class Folder:
    # With no link in it.
    location: str

    def list(self) -> Listing:
        """A link to a folder is passed over: what it leads to is either listed anyway, or outside."""
        listing, waiting = Listing(), [Path(self.location)]
        while waiting:
            folder = waiting.pop()
            try:
                for child in os.scandir(folder):
                    if is_passed_over(child.name):
                        continue
                    if child.is_dir(follow_symlinks=False):
                        waiting.append(Path(child.path))
                    elif child.is_file() and (not child.is_symlink() or self._holds(Path(child.path))):
                        facts = child.stat()
                        stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
                        listing.entries.append(Entry(self._inside(child.path), facts.st_size, stamp))
            except OSError as error:
                if folder == Path(self.location):
                    raise
                listing.unlisted[self._inside(str(folder))] = f"The folder cannot be listed: {error.strerror}."
        return listing

    def fetch(self, path: str, write: Callable[[bytes], None]) -> None:
        """What was opened is checked, since a link may have taken the file's place after the listing."""
        full = Path(self.location, path)
        with os.fdopen(os.open(full, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            opened, real = os.fstat(file.fileno()), full.resolve()
            if not (stat.S_ISREG(opened.st_mode) and self._holds(real) and os.path.samestat(opened, real.lstat())):
                raise OSError(errno.EACCES, "It is no file inside the source")
            while piece := file.read(PIECE_BYTES):
                write(piece)

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.location)

    def _inside(self, path: str) -> str:
        return Path(path).relative_to(self.location).as_posix()
