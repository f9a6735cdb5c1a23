"""Each evaluation corpus is a data folder of its own, so nothing of it reaches the user's catalog or indexes."""

import hashlib
import os
import shutil
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

from citebus.client import AsyncClient
from citebus.errors import CitebusError, ConflictError, InvalidInputError
from citebus.evaluation.tables import reading
from citebus.formats.records import listed
from citebus.runtime.datafiles import locked, private_folder, write_atomically
from citebus.runtime.tasks import together
from citebus.settings import RunSettings, Settings

FILES_AT_ONCE = 8
# Where the corpus was last read from, and what could not be stored of it. The second is written when it is whole.
SOURCE, COMPLETE = "source", "complete"
# What would lead to the user's own system or stores.
_SHARED = "address", "api_key", "admin_key", "nats", "catalog", "originals", "weaviate", "opensearch"


def uncached(settings: Settings) -> Settings:
    """A cache of the models' results would let one pipeline use another's work."""
    return settings.model_copy(update={"models": settings.models.model_copy(update={"cache_entries": 0})})


class Corpus:
    """`files` has the path of each document by its name. `source` is the folder that they came from."""

    def __init__(self, source: Path, files: Mapping[str, Path], settings: Settings) -> None:
        self.files = files
        self.folder = _home(settings) / _key(files, settings)
        self._source = source
        own = {name: Settings.model_fields[name].default for name in _SHARED}
        # Runs are stored, since a user's search pays for that too, but not for long.
        runs = RunSettings(retention_days=min(settings.runs.retention_days, 1 / 24))
        self.settings = uncached(settings).model_copy(update={**own, "data_dir": self.folder, "runs": runs})

    @property
    def is_stored(self) -> bool:
        return (self.folder / COMPLETE).exists()

    def claim(self) -> None:
        """Makes its folder, where `remove` finds it."""
        private_folder(self.folder.parent.parent)
        write_atomically(private_folder(self.folder) / SOURCE, os.fsencode(self._source.resolve()))

    async def store(self, client: AsyncClient, on_progress: Callable[[str], None]) -> list[str]:
        """Goes on where an earlier call stopped. Says, each time, what could not be stored."""
        if not self.is_stored:
            problems, remaining = list[str](), enumerate(self.files.items(), 1)

            async def work() -> None:
                for number, (name, path) in remaining:
                    try:
                        if bad := (await client.ingest(path, name=name, bulk=True, on_progress=on_progress)).bad_lines:
                            problems.append(f"{name}: {listed(bad)}")
                    except CitebusError as error:
                        if type(error) not in (InvalidInputError, CitebusError):
                            raise
                        problems.append(f"{name}: {error}")
                    on_progress(f"Stored {number:,} of {len(self.files):,} files.")

            await together(work() for _ in range(FILES_AT_ONCE))
            if not (await client.status()).chunks:
                raise InvalidInputError(f"Nothing in {self._source} could be stored. {min(problems, default='')}")
            write_atomically(self.folder / COMPLETE, "\n".join(sorted(problems)).encode(errors="replace"))
        return (self.folder / COMPLETE).read_bytes().decode().splitlines()


def remove(settings: Settings, source: Path | None = None) -> list[str]:
    """Deletes the copies of that corpus, or of all. Gives the source of each."""
    removed = []
    for marker in sorted(_home(settings).glob(f"*/{SOURCE}")):
        origin = os.fsdecode(marker.read_bytes())
        if source is None or Path(origin) == source.resolve():
            with locked(marker.with_name("system.lock"), wait=False) as taken:
                if not taken:
                    raise ConflictError(f"An evaluation is using the copy of {origin}. Try again when it has ended.")
                shutil.rmtree(marker.parent)
            removed.append(origin)
    return removed


def _home(settings: Settings) -> Path:
    return settings.data_dir / "evaluations"


def _key(files: Mapping[str, Path], settings: Settings) -> str:
    """Of all that decides the chunks and their vectors."""
    models, ingest = settings.models, settings.ingest
    parts: list[object] = [version("citebus"), models.embedding, models.backend, models.passage_prompt]
    parts += [ingest.chunk_tokens, ingest.legacy_encoding, ingest.ocr_languages]
    for name, path in sorted(files.items()):
        with reading(path), path.open("rb") as file:
            parts += [name, hashlib.file_digest(file, "sha256").hexdigest()]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
