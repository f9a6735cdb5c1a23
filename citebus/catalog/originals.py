"""The uploaded files, named by content hash, in a folder or an S3 bucket."""

import hashlib
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import IO

from citebus.errors import SetupError, UnavailableError
from citebus.runtime.datafiles import checksum, private_folder, sync_folder
from citebus.runtime.extras import needing
from citebus.settings import OriginalsSettings

ABANDONED_AFTER_SECONDS = 24 * 3600


class Damage(StrEnum):
    MISSING = "missing"
    CHANGED = "damaged"


class DamagedOriginalError(SetupError):
    def __init__(self, damage: Damage) -> None:
        super().__init__(f"The server's copy of the file is {damage}. Upload the same file again to repair it.")
        self.damage = damage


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
    """Every method blocks. Call `keep` and `remove` inside a catalog write, so that neither undoes the other.

    A file's name is its checksum, and no file is given out whose content does not match its name.
    """

    def __init__(self, settings: OriginalsSettings, usual: Path) -> None:
        self._bucket = settings.location.rstrip("/") if settings.location.startswith("s3://") else ""
        self._folder = private_folder(usual if self._bucket else Path(settings.location or usual).expanduser())
        self._incoming = private_folder(self._folder / "incoming")
        if self._bucket:
            with needing("s3"):
                from s3fs import S3FileSystem
            self._s3 = S3FileSystem(endpoint_url=settings.endpoint_url or None, use_listings_cache=False)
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

    def stage(self, incoming: Incoming) -> None:
        """Does the slow part of `keep` beforehand, so that no other write waits for it."""
        incoming.sync()
        if self._bucket:
            with self._in_bucket(incoming.sha256) as key:
                self._s3.put_file(str(incoming.path), key)

    def keep(self, *files: Incoming) -> None:
        """Call `stage` first. A new file takes the place of a stored copy, which repairs one that is damaged."""
        for incoming in files:
            if not self._bucket:
                incoming.path.replace(self._folder / incoming.sha256)
            elif not self.is_intact(incoming.sha256, incoming.size):
                # A sweep has removed the file since it was staged.
                self.stage(incoming)
        if not self._bucket:
            sync_folder(self._folder)

    def put(self, data: bytes) -> None:
        with self.receive() as incoming:
            incoming.write(data)
            self.stage(incoming)
            self.keep(incoming)

    def holds_files(self) -> bool:
        if not self._bucket:
            return any(self._folder.glob("[0-9a-f]" * 64))
        with suppress(FileNotFoundError, UnavailableError), self._in_bucket("", absent_is_outage=False) as prefix:
            return any(re.search("/[0-9a-f]{64}$", key) for key in self._s3.ls(prefix))
        return False

    def is_intact(self, sha256: str, size: int | None = None) -> bool:
        """Quick enough for each upload: a file in a bucket is not fetched, and is judged by the `size` it must have."""
        if not self._bucket:
            try:
                return checksum(self._folder / sha256) == sha256
            except OSError:
                return False
        try:
            with self._in_bucket(sha256, absent_is_outage=False) as key:
                stored_size: int = self._s3.size(key)
        except FileNotFoundError:
            return False
        return size is None or stored_size == size

    def damage(self, sha256: str) -> Damage | None:
        """Reads the whole file, wherever it is."""
        try:
            with self.on_disk(sha256):
                return None
        except DamagedOriginalError as error:
            return error.damage

    def read(self, sha256: str) -> bytes:
        with self.on_disk(sha256) as path:
            return path.read_bytes()

    @contextmanager
    def on_disk(self, sha256: str) -> Iterator[Path]:
        """Yields a path at which the checked file can be opened. A file in a bucket is fetched for that time."""
        with ExitStack() as stack:
            path = self._folder.absolute() / sha256
            if self._bucket:
                path = stack.enter_context(self.receive()).path
                self._fetch(sha256, path)
            _verify(path, sha256)
            yield path

    def _fetch(self, sha256: str, target: Path) -> None:
        try:
            with self._in_bucket(sha256, absent_is_outage=False) as key:
                self._s3.get_file(key, str(target))
        except FileNotFoundError:
            raise DamagedOriginalError(Damage.MISSING) from None

    def remove(self, sha256: str) -> None:
        if self._bucket:
            with self._in_bucket(sha256) as key:
                self._s3.rm_file(key)
        else:
            (self._folder / sha256).unlink(missing_ok=True)

    @contextmanager
    def _in_bucket(self, sha256: str, absent_is_outage: bool = True) -> Iterator[str]:
        from botocore.exceptions import BotoCoreError

        try:
            yield f"{self._bucket}/{sha256}"
        except (OSError, BotoCoreError) as error:
            if isinstance(error, FileNotFoundError) and not absent_is_outage:
                raise
            raise UnavailableError(f"{self._bucket} cannot be used (CITEBUS_ORIGINALS__LOCATION): {error}") from None


def _verify(path: Path, sha256: str) -> None:
    try:
        found = checksum(path)
    except FileNotFoundError:
        raise DamagedOriginalError(Damage.MISSING) from None
    except OSError as error:
        raise SetupError(f"The server's copy of the file cannot be read: {error.strerror}.") from None
    if found != sha256:
        raise DamagedOriginalError(Damage.CHANGED)
