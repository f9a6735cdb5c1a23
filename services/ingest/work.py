"""What each kind of job does. Every step can be done twice, since a worker may die at any point."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from citebus.bus.endpoints import JOB_CHANGES
from citebus.catalog import Catalog, generations, jobs, tickets, versions
from citebus.catalog.jobs import Job, Kind
from citebus.errors import ClientGoneError, InvalidInputError, UnavailableError
from citebus.formats.names import format_of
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
    format: str


class Work:
    def __init__(self, host: Host, catalog: Catalog, chunker: Chunker, parsers: Parsers, threads: Executor) -> None:
        self._host = host
        self._catalog = catalog
        self._chunker = chunker
        self._parsers = parsers
        self._threads = threads
        self._indexes = Projection(host, catalog)

    async def do(self, held: Sequence[Job]) -> None:
        """Only documents to ingest come several at a time."""
        job = held[0]
        if job.kind is Kind.INGEST:
            await self._ingest(held)
        elif job.kind is Kind.SWEEP:
            await self._sweep(job)
        elif job.kind is Kind.RELABEL:
            await self._relabel(job)
        elif job.kind is Kind.MOVE:
            await self._move(job)
        else:
            await self._reindex(job)

    async def give_up(self, job: Job, cause: str) -> None:
        def fail(db: Connection) -> list[Job]:
            """In one transaction, so that no job fails without being cleared up after."""
            if not jobs.finish(db, job, cause):
                return []
            if job.kind is Kind.REINDEX:
                generations.give_up(db, int(job.subject))
            return [jobs.add(db, Kind.SWEEP, job.subject)] if job.kind is Kind.INGEST else []

        await tickets.publish(self._host.bus, await self._catalog.write(fail))

    async def _ingest(self, held: Sequence[Job]) -> None:
        """Each step takes all the documents at once, since it costs more than a short document does."""
        by_version = {job.subject: job for job in held}
        chunk_counts = await self._read_and_store(held)

        async def progress(version_id: str, done: int) -> None:
            await self._report(by_version[version_id], f"Indexed {done:,} of {chunk_counts[version_id]:,} chunks.")

        await complete_profiles(self._host, self._catalog, list(by_version))
        indexed: set[int] = set()
        unfinished = list(held)
        while unfinished:
            for generation in await self._indexes.written_generations() - indexed:
                await self._indexes.write([job.subject for job in unfinished], generation, held[0].bulk, progress)
                indexed.add(generation)
            unfinished, sweeps = await self._catalog.write(_make_current, unfinished, indexed)
            await tickets.publish(self._host.bus, sweeps)

    async def _read_and_store(self, held: Sequence[Job]) -> dict[str, int]:
        """Gives the number of chunks of each version. What an earlier attempt stored is not read again."""
        chunk_counts: dict[str, int] = {}
        read: dict[str, ReadVersion] = {}
        for job, version in (await self._catalog.read(_versions_of, held)).items():
            chunk_counts[version.id] = version.chunk_count
            if not version.chunk_count:
                read[version.id] = await self._read(job, version)
                chunk_counts[version.id] = len(read[version.id].chunks)
        await self._catalog.write(_store, read)
        return chunk_counts

    async def _read(self, job: Job, version: versions.Version) -> ReadVersion:
        name, in_thread = version.document_name, asyncio.get_running_loop().run_in_executor
        with ExitStack() as held:
            path = await in_thread(self._threads, held.enter_context, self._catalog.originals.on_disk(version.sha256))
            extracted = await self._parsers.parse(name, path, partial(self._report, job))
        read = await in_thread(self._threads, self._chunk_and_name, name, extracted)
        if extracted.warnings:
            await self._catalog.write(jobs.warn, job, extracted.warnings)
        return read

    def _chunk_and_name(self, name: str, extracted: Extracted) -> ReadVersion:
        title, chunks = self._chunker.chunk(name, extracted)
        if not chunks:
            raise InvalidInputError("The file holds no text.")
        return ReadVersion(extracted, title, chunks, named_profile(name, title, extracted.text), format_of(name))

    async def _sweep(self, job: Job) -> None:
        version_id, _, sha256 = job.subject.partition(":")
        if sha256:
            await self._catalog.write(versions.remove_unused_original, self._catalog.originals, sha256)
        await self._indexes.remove(version_id)
        if not await self._catalog.empty_log():
            raise UnavailableError("A long read, such as a backup, keeps erased text in the catalog's log.")
        await self._catalog.write(jobs.finish, job)

    async def _relabel(self, job: Job) -> None:
        await self._indexes.relabel(job.subject)
        await self._catalog.write(jobs.finish, job)

    async def _move(self, job: Job) -> None:
        """A reindex that began meanwhile may have written the version before this removes it, so it is asked after."""
        await self._indexes.remove(job.subject)
        for generation in await self._indexes.written_generations():
            for erased in await self._indexes.write([job.subject], generation, job.bulk):
                await self._indexes.remove(erased)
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
                detail = f"Indexing document {started + 1:,} of {len(current):,}."
                if not await self._catalog.write(jobs.report, job, detail):
                    raise ClientGoneError("The reindex was cancelled, or has passed to another worker.")
                await self._host.bus.broadcast(JOB_CHANGES, job.id.encode())
                for erased in await self._indexes.write([version_id], generation, bulk=True):
                    await self._indexes.remove(erased)

        await together(copy() for _ in range(self._host.settings.ingest.workers))
        if await self._catalog.write(generations.activate, generation):
            await self._indexes.switch(generation)
        await self._catalog.write(jobs.finish, job)

    async def _report(self, job: Job, detail: str) -> None:
        await self._catalog.write(jobs.report, job, detail)
        await self._host.bus.broadcast(JOB_CHANGES, job.id.encode())


def _versions_of(db: Connection, held: Sequence[Job]) -> dict[Job, versions.Version]:
    """Without those that have been erased."""
    found = {job: versions.find(db, job.subject) for job in held}
    return {job: version for job, version in found.items() if version}


def _store(db: Connection, read: Mapping[str, ReadVersion]) -> None:
    for version_id, each in read.items():
        versions.store(db, version_id, each.title, each.extracted.text, each.extracted.pages, each.chunks, each.profile)
        versions.record_reader(db, version_id, each.format)


def _make_current(db: Connection, held: Sequence[Job], indexed: set[int]) -> tuple[list[Job], list[Job]]:
    """Gives the jobs whose version a reindex that began meanwhile needs too, and the sweeps that follow."""
    unfinished, sweeps = [], []
    for job in held:
        following = versions.make_current(db, job, indexed)
        if following is None:
            unfinished.append(job)
        else:
            sweeps.extend(following)
    return unfinished, sweeps
