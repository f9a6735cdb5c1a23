"""What each kind of job does. Every step can be done twice, since a worker may die at any point."""

import asyncio
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from citebus.bus.endpoints import JOB_CHANGES
from citebus.catalog import Catalog, generations, jobs, tickets, versions
from citebus.catalog.jobs import Job, Kind
from citebus.errors import InvalidInputError
from citebus.kit import Host
from citebus.profiles.completing import complete_profiles
from citebus.profiles.naming import named_profile
from citebus.runtime.tasks import together
from citebus.v1.artifacts_pb2 import Passage
from citebus.v1.profiles_pb2 import Profile

from .chunker import Chunker
from .extracted import Extracted
from .parsers import Parsers
from .projection import Projection


@dataclass(frozen=True)
class ReadVersion:
    extracted: Extracted
    title: str
    chunks: list[Passage]
    profile: Profile

    def store(self, db: Connection, version_id: str) -> None:
        versions.store(db, version_id, self.title, self.extracted.text, self.extracted.pages, self.chunks, self.profile)


class Work:
    def __init__(self, host: Host, catalog: Catalog, chunker: Chunker, parsers: Parsers, threads: Executor) -> None:
        self._host = host
        self._catalog = catalog
        self._chunker = chunker
        self._parsers = parsers
        self._threads = threads
        self._indexes = Projection(host, catalog)

    async def do(self, job: Job) -> None:
        await {
            Kind.INGEST: self._ingest,
            Kind.SWEEP: self._sweep,
            Kind.RELABEL: self._relabel,
            Kind.REINDEX: self._reindex,
        }[job.kind](job)

    async def give_up(self, job: Job, cause: str) -> None:
        def fail(db: Connection) -> list[Job]:
            """In one transaction, so that no job fails without being cleared up after."""
            if not jobs.finish(db, job, cause):
                return []
            if job.kind is Kind.REINDEX:
                generations.give_up(db, int(job.subject))
            return [jobs.add(db, Kind.SWEEP, job.subject)] if job.kind is Kind.INGEST else []

        await tickets.publish(self._host.bus, await self._catalog.write(fail))

    async def _ingest(self, job: Job) -> None:
        version = await self._catalog.read(versions.find, job.subject)
        total = 0 if version is None else version.chunk_count or await self._extract(job, version)

        async def progress(done: int) -> None:
            await self._report(job, f"Indexed {done:,} of {total:,} chunks.")

        await complete_profiles(self._host, self._catalog, [job.subject])
        indexed: set[int] = set()
        sweeps = None
        while sweeps is None:
            for generation in await self._indexes.written_generations() - indexed:
                await self._indexes.write(job.subject, generation, job.bulk, progress)
                indexed.add(generation)
            sweeps = await self._catalog.write(versions.make_current, job, indexed)
        await tickets.publish(self._host.bus, sweeps)

    async def _extract(self, job: Job, version: versions.Version) -> int:
        read = await self.read(job, version)
        await self._catalog.write(read.store, version.id)
        return len(read.chunks)

    async def read(self, job: Job, version: versions.Version) -> ReadVersion:
        name, in_thread = version.document_name, asyncio.get_running_loop().run_in_executor
        with ExitStack() as held:
            path = await in_thread(self._threads, held.enter_context, self._catalog.originals.on_disk(version.sha256))
            extracted = await self._parsers.parse(name, path, partial(self._report, job))
        title, chunks = await in_thread(self._threads, self._chunker.chunk, name, extracted)
        if not chunks:
            raise InvalidInputError("The file holds no text.")
        if extracted.warnings:
            await self._catalog.write(jobs.warn, job, extracted.warnings)
        profile = await in_thread(self._threads, named_profile, name, title, extracted.text)
        return ReadVersion(extracted, title, chunks, profile)

    async def _sweep(self, job: Job) -> None:
        version_id, _, sha256 = job.subject.partition(":")
        if sha256:
            await self._catalog.write(versions.remove_unused_original, self._catalog.originals, sha256)
        await self._indexes.remove(version_id)
        await self._catalog.write(jobs.finish, job)

    async def _relabel(self, job: Job) -> None:
        await self._indexes.relabel(job.subject)
        await self._catalog.write(jobs.finish, job)

    async def _reindex(self, job: Job) -> None:
        generation = int(job.subject)
        await self._indexes.create(generation)
        # From here on, a version becomes current only once it is in this generation too.
        await self._catalog.write(generations.start_building, generation)
        current = await self._catalog.read(versions.current)
        remaining = enumerate(current)

        async def copy() -> None:
            for started, version_id in remaining:
                await self._report(job, f"Indexing document {started + 1:,} of {len(current):,}.")
                if not await self._indexes.write(version_id, generation, bulk=True):
                    await self._indexes.remove(version_id)

        await together(copy() for _ in range(self._host.settings.ingest.workers))
        await self._catalog.write(generations.activate, generation)
        await self._indexes.switch(generation)
        await self._catalog.write(jobs.finish, job)

    async def _report(self, job: Job, detail: str) -> None:
        await self._catalog.write(jobs.report, job, detail)
        await self._host.bus.broadcast(JOB_CHANGES, job.id.encode())
