"""Puts a job of the catalog on its work queue."""

import logging
from collections.abc import Iterable, Sequence

from citebus.bus import Bus
from citebus.bus.endpoints import BULK_QUEUE, UPLOAD_QUEUE
from citebus.catalog.jobs import Job
from citebus.errors import UnavailableError
from citebus.monitoring import telemetry
from citebus.v1.endpoints_pb2 import JobTicket

log = logging.getLogger(__name__)


def queue_of(job: Job) -> str:
    return BULK_QUEUE if job.bulk else UPLOAD_QUEUE


async def publish(bus: Bus, jobs: Iterable[Job], together: Sequence[Job] = ()) -> None:
    """Failing is harmless: the ingest service publishes again what the queues lack."""
    try:
        for job, *companions in filter(None, [together, *([job] for job in jobs)]):
            ticket = JobTicket(job_id=job.id, trace=telemetry.carrier(), companion_ids=[each.id for each in companions])
            await bus.enqueue(queue_of(job), ticket.SerializeToString())
    except UnavailableError as error:
        log.warning("A job could not be queued, and will be later: %s", error)
