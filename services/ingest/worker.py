"""Sees that every job ends, ready or failed, whatever happens to workers and queues."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from opentelemetry.trace import SpanKind

from citebus.bus.endpoints import BULK_QUEUE, JOB_CHANGES, UPLOAD_QUEUE
from citebus.catalog import Catalog, jobs, tickets
from citebus.catalog.jobs import Job, Kind
from citebus.errors import CitebusError, unexpected
from citebus.kit import Host
from citebus.monitoring import metrics, telemetry
from citebus.runtime.tasks import background
from citebus.system.services import INGEST
from citebus.v1.endpoints_pb2 import JobTicket

from .batch import Batches
from .leases import keep_leases
from .work import Work

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 30
REPUBLISH_SECONDS = 3
LAST_SWEEPS_SECONDS = 5


class Worker:
    def __init__(self, host: Host, catalog: Catalog, work: Work) -> None:
        self._bus = host.bus
        self._attempts = host.settings.ingest.attempts
        self._catalog = catalog
        self._work = work
        self._batches = Batches(host, catalog, work)
        self._suspects = asyncio.Lock()

    async def take(self, item: bytes) -> float | None:
        """Files that a dying worker held are tried one at a time, so only the one at fault uses up its attempts."""
        ticket = JobTicket.FromString(item)
        if ticket.companion_ids:
            with self._observed("batch", ticket):
                await self._batches.take([ticket.job_id, *ticket.companion_ids])
            return None
        async with self._suspects if await self._catalog.read(jobs.was_dropped, ticket.job_id) else nullcontext():
            return await self._take(ticket)

    async def _take(self, ticket: JobTicket) -> float | None:
        job = await self._claim(ticket.job_id)
        if not isinstance(job, Job):
            return job
        try:
            with self._observed(job.kind, ticket):
                async with background(keep_leases(self._catalog, [job])):
                    await self._attempt(job)
            metrics.JOBS.labels(job.kind, "done").inc()
        except asyncio.CancelledError:
            await self._catalog.write(jobs.hand_back, job)
            raise
        except CitebusError as error:
            if not job.kind.can_fail or (error.retryable and job.attempts < self._attempts):
                pause = float(min(2 ** min(job.attempts - 1, 10), LONGEST_PAUSE_SECONDS))
                await self._catalog.write(jobs.postpone, job, pause, f"Waiting to try again: {error}")
                metrics.JOBS.labels(job.kind, "postponed").inc()
                return pause
            await self._work.give_up(job, str(error))
            metrics.JOBS.labels(job.kind, "failed").inc()
        finally:
            with suppress(CitebusError):
                await self._bus.broadcast(JOB_CHANGES, job.id.encode())
        return None

    @contextmanager
    def _observed(self, kind: str, ticket: JobTicket) -> Iterator[None]:
        attributes = {telemetry.JOB_ID: ticket.job_id, telemetry.MESSAGING_OPERATION: "process"}
        span = telemetry.span(self._bus.tracer, f"process {kind}", attributes, SpanKind.CONSUMER, ticket.trace)
        with span, metrics.measured(INGEST, f"job.{kind}"):
            yield

    async def _claim(self, job_id: str) -> Job | float | None:
        claiming = asyncio.create_task(self._catalog.write(jobs.claim, job_id))
        try:
            return await asyncio.shield(claiming)
        except asyncio.CancelledError:
            # The transaction goes through anyway, and would hold the job until its lease ran out.
            if isinstance(job := await claiming, Job):
                await self._catalog.write(jobs.hand_back, job)
            raise

    async def _attempt(self, job: Job) -> None:
        if job.attempts > self._attempts and job.kind.can_fail:
            raise CitebusError(f"The ingest service stopped each of the {self._attempts} times that it tried this.")
        try:
            await self._work.do(job)
        except CitebusError:
            raise
        except Exception as error:
            log.exception("The job %s failed", job.id)
            raise unexpected("ingest service", error) from None

    async def republish(self) -> None:
        """A job that nobody holds while its queue is empty has lost its ticket."""
        while True:
            with suppress(CitebusError):
                if free := await self._catalog.read(jobs.free):
                    empty = [queue for queue in (UPLOAD_QUEUE, BULK_QUEUE) if not await self._bus.backlog(queue)]
                    await tickets.publish(self._bus, [job for job in free if tickets.queue_of(job) in empty])
            await asyncio.sleep(REPUBLISH_SECONDS)

    async def sweep_before_stopping(self) -> None:
        """So that a command which ran the system only to delete a document leaves none of it behind."""
        with suppress(TimeoutError, CitebusError):
            async with asyncio.timeout(LAST_SWEEPS_SECONDS):
                for job in await self._catalog.read(jobs.free):
                    if job.kind is Kind.SWEEP:
                        await self._take(JobTicket(job_id=job.id))
