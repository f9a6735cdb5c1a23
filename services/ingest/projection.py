"""Keeps both indexes in step with the catalog."""

from collections.abc import Awaitable, Callable, Iterable

from citebus.bus.endpoints import DENSE_INDEX, SPARSE_INDEX
from citebus.catalog import Catalog, generations, versions
from citebus.kit import Host
from citebus.runtime.tasks import together
from citebus.v1.endpoints_pb2 import (
    PRIORITY_BULK,
    PRIORITY_UPLOAD,
    IndexGeneration,
    IndexRelabel,
    IndexRemoval,
    IndexWrite,
    IndexWrites,
)

INDEXES = DENSE_INDEX, SPARSE_INDEX
BATCH_CHUNKS = 256


class Projection:
    def __init__(self, host: Host, catalog: Catalog) -> None:
        self._host = host
        self._catalog = catalog

    async def written_generations(self) -> set[int]:
        """The first document makes the first generation."""
        if not await self._catalog.read(generations.active):
            await self.create(generations.FIRST)
            await self._catalog.write(generations.start_first)
        return await self._catalog.read(generations.written)

    async def write(
        self, version_id: str, generation: int, bulk: bool, progress: Callable[[int], Awaitable[None]] | None = None
    ) -> bool:
        """False when the version was erased meanwhile."""
        done, revisions = 0, set[int]()
        while request := await self._catalog.read(versions.index_write, version_id, done, BATCH_CHUNKS):
            revisions.add(request.labels.revision)
            if not request.entries:
                # The metadata changed meanwhile, and a batch may have landed after the job that told the indexes.
                if len(revisions) > 1:
                    await self.relabel(request.document_id)
                return True
            if done and progress:
                await progress(done)
            request.generation = generation
            request.priority = PRIORITY_BULK if bulk else PRIORITY_UPLOAD
            await together(self._host.call(index.write, request) for index in INDEXES)
            done += len(request.entries)
        return False

    async def write_many(self, writes: Iterable[IndexWrite], generation: int) -> None:
        request = IndexWrites(writes=[each for each in writes if each.entries])
        for each in request.writes:
            each.generation, each.priority = generation, PRIORITY_BULK
        if request.writes:
            await together(self._host.call(index.write_many, request) for index in INDEXES)

    async def relabel(self, document_id: str) -> None:
        """Until what was sent is still the latest, since a server may apply two workers' changes in either order."""
        sent: list[IndexRelabel] = []
        while (latest := await self._catalog.read(versions.relabels, document_id)) != sent:
            for request in (sent := latest):
                await together(self._host.call(index.relabel, request) for index in INDEXES)
                # Its sweep may have come first.
                if not await self._catalog.read(versions.find, request.version_id):
                    await self.remove(request.version_id)

    async def remove(self, version_id: str) -> None:
        await together(self._host.call(index.remove, IndexRemoval(version_id=version_id)) for index in INDEXES)

    async def create(self, generation: int) -> None:
        await together(self._host.call(index.create, IndexGeneration(generation=generation)) for index in INDEXES)

    async def switch(self, generation: int) -> None:
        await together(self._host.call(index.switch, IndexGeneration(generation=generation)) for index in INDEXES)
