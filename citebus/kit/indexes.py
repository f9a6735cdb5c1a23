"""What the embedded indexes share: one owner, and a folder for each generation."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Generic, Protocol, Self, TypeVar

from citebus.datafiles import locked, private_folder
from citebus.errors import SetupError
from citebus.kit.labels import Labels
from citebus.v1.endpoints_pb2 import IndexGeneration, IndexRelabel, IndexRemoval

# An index is asked for this many more than are needed, to cover entries that wait to be swept.
SPARE_MATCHES = 10


class Index(Protocol):
    """Its methods block, and may be called from several threads."""

    labels: Labels

    def remove(self, version_id: str) -> None: ...

    def close(self) -> None: ...


Kind = TypeVar("Kind", bound=Index)


class Generations(Generic[Kind]):
    def __init__(self, folder: Path, what: str, open_index: Callable[[Path], Kind]) -> None:
        self._folder = folder
        self._what = what
        self._open_index = open_index
        self._open: dict[int, Kind] = {}
        self._damage: dict[int, Exception] = {}
        self._oldest_kept = 0
        self._changing = asyncio.Lock()

    @asynccontextmanager
    async def owned(self) -> AsyncIterator[Self]:
        with locked(private_folder(self._folder) / "owner.lock", wait=False) as taken:
            if not taken:
                raise SetupError(f"The {self._what} in {self._folder} is in use by another process.")
            try:
                for number in self._stored():
                    try:
                        await self.create(IndexGeneration(generation=number))
                    except Exception as error:
                        # The service must still start, or it could not take part in the reindex.
                        self._damage[number] = error
                yield self
            finally:
                for index in self._open.values():
                    await asyncio.to_thread(index.close)

    def _stored(self) -> list[int]:
        return [int(path.name) for path in self._folder.iterdir() if path.name.isdecimal()]

    def __getitem__(self, number: int) -> Kind:
        # A run that began just before a switch goes on with the new generation.
        if index := self._open.get(max(number, self._oldest_kept)):
            return index
        state = f"is damaged ({str(self._damage[number])[:100]})" if number in self._damage else "is missing"
        raise SetupError(f"The {self._what} {state}. Rebuild it with `citebus reindex`.")

    async def create(self, request: IndexGeneration) -> None:
        async with self._changing:
            if request.generation not in self._open and request.generation >= self._oldest_kept:
                folder = private_folder(self._folder / str(request.generation))
                self._open[request.generation] = await asyncio.to_thread(self._open_index, folder)

    async def remove(self, request: IndexRemoval) -> None:
        async with self._changing:
            for index in self._open.values():
                await asyncio.to_thread(index.remove, request.version_id)
                await asyncio.to_thread(index.labels.remove, request.version_id)

    async def relabel(self, request: IndexRelabel) -> None:
        async with self._changing:
            for index in self._open.values():
                await asyncio.to_thread(index.labels.put, request.version_id, request.labels)

    async def switch(self, request: IndexGeneration) -> None:
        async with self._changing:
            self._oldest_kept = request.generation
            for number in self._stored():
                if number < request.generation:
                    if index := self._open.pop(number, None):
                        await asyncio.to_thread(index.close)
                    await asyncio.to_thread(shutil.rmtree, self._folder / str(number))
