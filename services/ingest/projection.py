"""Keeps both indexes in step with the catalog."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from sqlalchemy import Connection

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
# Is told how many of a version's chunks have been indexed.
Progress = Callable[[str, int], Awaitable[None]]


class Projection:
    def __init__(self, host: Host, catalog: Catalog) -> None:
        self._host = host
        self._catalog = catalog

    async def written_generations(self) -> set[int]:
        """The first document makes the first generation. One that has been lost is made again, empty."""
        active = await self._catalog.read(generations.active)
        await self.create(active or generations.FIRST)
        if not active:
            await self._catalog.write(generations.start_first)
        return await self._catalog.read(generations.written)

    async def write(
        self, version_ids: Sequence[str], generation: int, bulk: bool, progress: Progress | None = None
    ) -> list[str]:
        """Sends the chunks in batches, which short versions share. Gives those that were erased meanwhile."""
        sent = dict.fromkeys(version_ids, 0)
        first_labels: dict[str, int] = {}
        erased = []
        while sent:
            batch = IndexWrites()
            for version_id, write in (await self._catalog.read(_next_writes, sent)).items():
                if write is None:
                    erased.append(version_id)
                    del sent[version_id]
                elif write.entries:
                    first_labels.setdefault(version_id, write.labels.revision)
                    if sent[version_id] and progress:
                        await progress(version_id, sent[version_id])
                    write.generation, write.priority = generation, PRIORITY_BULK if bulk else PRIORITY_UPLOAD
                    batch.writes.append(write)
                    sent[version_id] += len(write.entries)
                else:
                    # If the metadata changed meanwhile, a batch may have landed after the job that told the indexes.
                    if first_labels.get(version_id, write.labels.revision) != write.labels.revision:
                        await self.relabel(write.document_id)
                    del sent[version_id]
            if batch.writes:
                await together(self._host.call(index.write, batch) for index in INDEXES)
        return erased

    async def relabel(self, document_id: str) -> None:
        """Until what was sent is still the latest, since a server may apply two workers' changes in either order."""
        sent: list[IndexRelabel] = []
        while (latest := await self._catalog.read(versions.relabels, document_id)) != sent:
            sent = latest
            for request in sent:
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


def _next_writes(db: Connection, sent: Mapping[str, int]) -> dict[str, IndexWrite | None]:
    """`sent` has the number of chunks that each version has had sent. One that has had all gets no entries."""
    writes, room = {}, BATCH_CHUNKS
    for version_id, start in sent.items():
        if not room:
            break
        write = versions.index_write(db, version_id, start, room)
        writes[version_id] = write
        room -= len(write.entries) if write else 0
    return writes
