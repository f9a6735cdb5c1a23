"""The generations of one index, wherever each of them is kept."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Generic, Protocol, Self, TypeVar

from citebus.bus.endpoints import INDEX_OPENED
from citebus.errors import SetupError
from citebus.kit.host import Host
from citebus.v1.endpoints_pb2 import IndexCensus, IndexCount, IndexGeneration, IndexRelabel, IndexRemoval

# An index is asked for this many more than are needed, to cover entries that wait to be swept.
SPARE_MATCHES = 10


class Index(Protocol):
    """One generation. A change can be searched when it returns, and can be made twice."""

    async def relabel(self, request: IndexRelabel) -> None: ...

    async def remove(self, version_id: str) -> None: ...

    async def count(self, version_ids: Sequence[str], revision: int) -> int:
        """How many chunks of these versions it holds, with labels of that revision or a later one."""


Kind = TypeVar("Kind", bound=Index)
Kind_co = TypeVar("Kind_co", bound=Index, covariant=True)


class Store(Protocol[Kind_co]):
    """A back end: a folder, or a server."""

    async def numbers(self) -> set[int]: ...

    async def create(self, number: int) -> None: ...

    async def open(self, number: int) -> Kind_co: ...

    async def drop(self, number: int) -> None: ...


class LostIndexError(SetupError):
    """A generation is missing or damaged. The gateway notices, and has the indexes rebuilt."""


def missing(what: str) -> LostIndexError:
    return LostIndexError(f"The {what} is missing, and has to be rebuilt.")


class Generations(Generic[Kind]):
    """New ones are made in the first store. The others are searched until a reindex has emptied them."""

    def __init__(self, host: Host, what: str, stores: Sequence[Store[Kind]]) -> None:
        self._host = host
        self._what = what
        self._stores = stores
        self._switches = f"switches-{what.replace(' ', '-')}"
        self._open: dict[int, Kind] = {}
        self._oldest_kept = 0
        self._changing = asyncio.Lock()

    async def start(self) -> Self:
        await self._host.bus.listen(self._switches, self._hear_of_switch)
        self._host.readiness.append(self._stores[0].numbers)
        await self._host.bus.broadcast(INDEX_OPENED, b"")
        return self

    async def get(self, number: int) -> Kind:
        # A run that began just before a switch goes on with the new generation.
        number = max(number, self._oldest_kept)
        if number not in self._open:
            if (store := (await self._places()).get(number)) is None:
                raise missing(self._what)
            self._open[number] = await store.open(number)
        return self._open[number]

    async def _places(self) -> dict[int, Store[Kind]]:
        """Asked afresh, since another replica may have made or dropped one."""
        return {number: store for store in reversed(self._stores) for number in await store.numbers()}

    async def _all(self) -> list[Kind]:
        found = []
        for number in await self._places():
            # One that is damaged is about to be rebuilt.
            with suppress(SetupError):
                found += [await self.get(number)] if number >= self._oldest_kept else []
        return found

    async def create(self, request: IndexGeneration) -> None:
        async with self._changing:
            if request.generation >= self._oldest_kept and request.generation not in await self._places():
                await self._stores[0].create(request.generation)

    async def remove(self, request: IndexRemoval) -> None:
        for index in await self._all():
            await index.remove(request.version_id)

    async def relabel(self, request: IndexRelabel) -> None:
        for index in await self._all():
            await index.relabel(request)

    async def count(self, request: IndexCensus) -> IndexCount:
        by_revision: dict[int, list[str]] = {}
        for version_id, revision in request.revisions.items():
            by_revision.setdefault(revision, []).append(version_id)
        try:
            index = await self.get(request.generation)
            counts = [await index.count(version_ids, revision) for revision, version_ids in by_revision.items()]
        except LostIndexError:
            return IndexCount()
        return IndexCount(chunks=sum(counts))

    async def switch(self, request: IndexGeneration) -> None:
        await self._hear_of_switch(body := request.SerializeToString())
        await self._host.bus.broadcast(self._switches, body)
        async with self._changing:
            for store in self._stores:
                for number in await store.numbers():
                    if number < request.generation:
                        await store.drop(number)

    async def _hear_of_switch(self, body: bytes) -> None:
        self._oldest_kept = max(self._oldest_kept, IndexGeneration.FromString(body).generation)
        self._open = {number: index for number, index in self._open.items() if number >= self._oldest_kept}
