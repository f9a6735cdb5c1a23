"""What the embedded indexes share: one owner, a folder for each generation, and work off the event loop."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, Self, TypeVar, TypeVarTuple

from citebus.errors import SetupError
from citebus.indexes.generations import LostIndexError
from citebus.indexes.labels import Labels
from citebus.runtime.datafiles import locked, private_folder
from citebus.v1.endpoints_pb2 import IndexRelabel

# A search of this many chunks takes a few milliseconds. On a thread, it would lose more in waits for Python's lock.
QUICK_CHUNKS = 40_000


class Files(Protocol):
    """Its methods block, and may be called from several threads."""

    labels: Labels

    @property
    def size(self) -> int:
        """How many chunks it holds."""

    def remove(self, version_id: str) -> None: ...

    def count(self, version_ids: Sequence[str]) -> int: ...

    def close(self) -> None: ...


T = TypeVar("T")
F = TypeVar("F", bound=Files)
Arguments = TypeVarTuple("Arguments")


@dataclass(frozen=True)
class EmbeddedIndex(Generic[F]):
    files: F
    # Writes that wait for each other must not take up the threads that searches run on.
    _writer: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "citebus-index-write"))

    async def change(self, write: Callable[[*Arguments], None], *arguments: *Arguments) -> None:
        await asyncio.get_running_loop().run_in_executor(self._writer, write, *arguments)

    async def look_up(self, queries: int, search: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        if queries * self.files.size <= QUICK_CHUNKS:
            return search(*arguments)
        return await asyncio.to_thread(search, *arguments)

    async def relabel(self, request: IndexRelabel) -> None:
        await self.change(self.files.labels.put, {request.version_id: request.labels})

    async def remove(self, version_id: str) -> None:
        await self.change(self.files.remove, version_id)
        await self.change(self.files.labels.remove, version_id)

    async def count(self, version_ids: Sequence[str], revision: int) -> int:
        up_to_date = [each for each in version_ids if self.files.labels.revision(each) >= revision]
        return await asyncio.to_thread(self.files.count, up_to_date)

    def close(self) -> None:
        self.files.close()


class Closable(Protocol):
    def close(self) -> None: ...


Kind = TypeVar("Kind", bound=Closable)


class Folder(Generic[Kind]):
    def __init__(self, path: Path, what: str, open_index: Callable[[Path], Kind]) -> None:
        self._path = path
        self._what = what
        self._open_index = open_index
        self._open: dict[int, Kind] = {}
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def owned(self, server: str) -> AsyncIterator[Self]:
        with locked(private_folder(self._path) / "owner.lock", wait=False) as taken:
            if not taken:
                raise SetupError(
                    f"The {self._what} in {self._path} is in use by another process. "
                    f"An embedded index has one owner; for more replicas, move it to {server}."
                )
            try:
                for number in await self.numbers():
                    # The service must still start, or it could not take part in the reindex.
                    with suppress(SetupError):
                        await self.open(number)
                yield self
            finally:
                for index in self._open.values():
                    await asyncio.to_thread(index.close)

    async def numbers(self) -> set[int]:
        return {int(path.name) for path in self._path.glob("*") if path.name.isdecimal()}

    async def create(self, number: int) -> None:
        private_folder(self._path / str(number))
        await self.open(number)

    async def open(self, number: int) -> Kind:
        async with self._opening:
            if number not in self._open:
                try:
                    self._open[number] = await asyncio.to_thread(self._open_index, self._path / str(number))
                except Exception as error:
                    cause = str(error)[:100]
                    raise LostIndexError(f"The {self._what} is damaged ({cause}), and has to be rebuilt.") from None
            return self._open[number]

    async def drop(self, number: int) -> None:
        async with self._opening:
            if index := self._open.pop(number, None):
                await asyncio.to_thread(index.close)
            await asyncio.to_thread(shutil.rmtree, self._path / str(number))
