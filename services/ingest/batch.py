"""Ingests many short documents in one go, since each step costs more than one such document does.

It is only a short cut. Whatever it does not finish is handed back, and goes the ordinary way, which finds the cause.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.bus.endpoints import JOB_CHANGES
from citebus.catalog import Catalog, jobs, tickets, versions
from citebus.catalog.jobs import Job
from citebus.errors import CitebusError
from citebus.kit import Host
from citebus.monitoring import metrics
from citebus.profiles.completing import complete_profiles
from citebus.runtime.tasks import background
from citebus.v1.endpoints_pb2 import IndexWrite

from .leases import keep_leases
from .projection import BATCH_CHUNKS, Projection
from .work import ReadVersion, Work

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batches:
    host: Host
    catalog: Catalog
    work: Work

    async def take(self, job_ids: Sequence[str]) -> None:
        # Filled inside the transaction, which goes through even if this is cancelled.
        held: list[Job] = []
        try:
            found = await self.catalog.write(_claim, job_ids, held)
            async with background(keep_leases(self.catalog, held)):
                await self._ingest(found)
        except CitebusError:
            pass
        except Exception:
            log.exception("A batch failed, so its documents go one by one")
        finally:
            left = await self.catalog.write(_hand_back, job_ids, held)
        await tickets.publish(self.host.bus, left)
        for job in held:
            await self.host.bus.broadcast(JOB_CHANGES, job.id.encode())

    async def _ingest(self, found: dict[Job, versions.Version]) -> None:
        read = {}
        for job, version in found.items():
            with suppress(CitebusError):
                read[job] = await self.work.read(job, version)
        indexes = Projection(self.host, self.catalog)
        indexed = await indexes.written_generations()
        writes = await self.catalog.write(_store, read)
        if contracts := [job.subject for job, version in read.items() if version.profile.is_contract]:
            await complete_profiles(self.host, self.catalog, contracts)
        for generation in indexed:
            await indexes.write_many(writes.values(), generation)
        done, sweeps = await self.catalog.write(_finish, writes, indexed)
        metrics.JOBS.labels(jobs.Kind.INGEST, "done").inc(done)
        await tickets.publish(self.host.bus, sweeps)


def _claim(db: Connection, job_ids: Sequence[str], held: list[Job]) -> dict[Job, versions.Version]:
    """A job that was tried before may be the one that killed its worker."""
    held += jobs.claim_untried(db, job_ids)
    return {job: version for job in held if (version := versions.find(db, job.subject)) and not version.chunk_count}


def _store(db: Connection, read: dict[Job, ReadVersion]) -> dict[Job, IndexWrite]:
    writes = {}
    for job, version in read.items():
        version.store(db, job.subject)
        if len(version.chunks) <= BATCH_CHUNKS and (write := versions.index_write(db, job.subject, 0, BATCH_CHUNKS)):
            writes[job] = write
    return writes


def _finish(db: Connection, writes: dict[Job, IndexWrite], indexed: set[int]) -> tuple[int, list[Job]]:
    """How many became current, and the sweeps that follow."""
    done, sweeps = 0, list[Job]()
    for job, sent in writes.items():
        now = versions.index_write(db, job.subject, 0, 0)
        # If its metadata changed meanwhile, the indexes may have the old.
        if now is None or now.labels.revision == sent.labels.revision:
            following = versions.make_current(db, job, indexed)
            done, sweeps = done + (following is not None), sweeps + (following or [])
    return done, sweeps


def _hand_back(db: Connection, job_ids: Sequence[str], held: list[Job]) -> list[Job]:
    for job in (left := jobs.still_open(db, job_ids)):
        if job in held:
            jobs.hand_back(db, job)
    return left
