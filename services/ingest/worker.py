"""Sees that every job ends, ready or failed, whatever happens to workers and queues."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from opentelemetry.trace import SpanKind
from sqlalchemy import Connection

from citebus.bus.endpoints import BULK_QUEUE, JOB_CHANGES, UPLOAD_QUEUE
from citebus.catalog import Catalog, jobs, tickets
from citebus.catalog.jobs import Job, Kind
from citebus.errors import CitebusError, unexpected
from citebus.kit import Host
from citebus.monitoring import metrics, telemetry
from citebus.runtime.tasks import background
from citebus.system.services import INGEST
from citebus.v1.endpoints_pb2 import JobTicket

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
        self._suspects = asyncio.Lock()

    async def take(self, item: bytes) -> float | None:
        """Files that a dying worker held are tried one at a time, so only the one at fault uses up its attempts."""
        ticket = JobTicket.FromString(item)
        async with self._suspects if await self._catalog.read(jobs.was_dropped, ticket.job_id) else nullcontext():
            return await self._take(ticket)

    async def _take(self, ticket: JobTicket) -> float | None:
        """Gives the seconds after which the ticket is to come again, if it is to."""
        held = await self._claim(ticket)
        if isinstance(held, float):
            return held
        if not held:
            return None
        try:
            with self._observed("batch" if ticket.companion_ids else held[0].kind, ticket):
                async with background(keep_leases(self._catalog, held)):
                    await self._attempt(held)
            metrics.JOBS.labels(held[0].kind, "done").inc(len(held))
        except asyncio.CancelledError:
            await self._catalog.write(_hand_back, held)
            raise
        except CitebusError as error:
            if not ticket.companion_ids:
                return await self._postpone_or_give_up(held[0], error)
            # Each gets a ticket of its own, so that only the one at fault fails.
            await self._catalog.write(_hand_back, held)
            await tickets.publish(self._bus, held)
        finally:
            with suppress(CitebusError):
                await self._bus.broadcast(JOB_CHANGES, " ".join(job.id for job in held).encode())
        return None

    async def _postpone_or_give_up(self, job: Job, error: CitebusError) -> float | None:
        if not job.kind.can_fail or (error.retryable and job.attempts < self._attempts):
            pause = float(min(2 ** min(job.attempts - 1, 10), LONGEST_PAUSE_SECONDS))
            await self._catalog.write(jobs.postpone, job, pause, f"Waiting to try again: {error}")
            metrics.JOBS.labels(job.kind, "postponed").inc()
            return pause
        await self._work.give_up(job, str(error))
        metrics.JOBS.labels(job.kind, "failed").inc()
        return None

    @contextmanager
    def _observed(self, kind: str, ticket: JobTicket) -> Iterator[None]:
        attributes = {telemetry.JOB_ID: ticket.job_id, telemetry.MESSAGING_OPERATION: "process"}
        span = telemetry.span(self._bus.tracer, f"process {kind}", attributes, SpanKind.CONSUMER, ticket.trace)
        with span, metrics.measured(INGEST, f"job.{kind}"):
            yield

    async def _claim(self, ticket: JobTicket) -> list[Job] | float:
        claiming = asyncio.create_task(self._catalog.write(_claim, ticket))
        try:
            return await asyncio.shield(claiming)
        except asyncio.CancelledError:
            # The transaction goes through anyway, and would hold the jobs until their lease ran out.
            held = await claiming
            if isinstance(held, list):
                await self._catalog.write(_hand_back, held)
            raise

    async def _attempt(self, held: Sequence[Job]) -> None:
        job = held[0]
        if job.attempts > self._attempts and job.kind.can_fail:
            raise CitebusError(f"The ingest service stopped each of the {self._attempts} times that it tried this.")
        try:
            await self._work.do(held)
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


def _claim(db: Connection, ticket: JobTicket) -> list[Job] | float:
    """Gives the jobs that are to be done now, or the seconds until the ticket's job is free to take."""
    if ticket.companion_ids:
        # One that was tried before may have killed its worker. `republish` gives it a ticket of its own.
        return jobs.claim_untried(db, [ticket.job_id, *ticket.companion_ids])
    claimed = jobs.claim(db, ticket.job_id)
    if isinstance(claimed, float):
        return claimed
    return [claimed] if claimed else []


def _hand_back(db: Connection, held: Sequence[Job]) -> None:
    for job in held:
        jobs.hand_back(db, job)
