"""The uploaded files, named by content hash."""

import hashlib
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from citebus.datafiles import move_durably, private_folder
from citebus.errors import SetupError

ABANDONED_AFTER_SECONDS = 24 * 3600


class Incoming:
    """A file that is still arriving."""

    def __init__(self, file: IO[bytes]) -> None:
        self.size = 0
        self.path = Path(file.name)
        self._file = file
        self._hash = hashlib.sha256()

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._hash.update(data)
        self.size += len(data)

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())


class Originals:
    """Call `keep` and `remove` inside a catalog write, so that neither undoes the other."""

    def __init__(self, folder: Path) -> None:
        self._folder = private_folder(folder)
        self._incoming = private_folder(folder / "incoming")
        for path in self._incoming.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                    path.unlink()

    @contextmanager
    def receive(self) -> Iterator[Incoming]:
        with tempfile.NamedTemporaryFile(dir=self._incoming, delete=False) as file:
            try:
                yield Incoming(file)
            finally:
                Path(file.name).unlink(missing_ok=True)

    def keep(self, incoming: Incoming) -> None:
        move_durably(incoming.path, self._folder / incoming.sha256)

    def read(self, sha256: str) -> bytes:
        try:
            return (self._folder / sha256).read_bytes()
        except FileNotFoundError:
            raise SetupError(f"The uploaded file is not in {self._folder}. Ingest it again.") from None

    def remove(self, sha256: str) -> None:
        (self._folder / sha256).unlink(missing_ok=True)
