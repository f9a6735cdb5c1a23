"""Follows a job to its end, and says why it waits."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from citebus.bus.endpoints import BULK_QUEUE, UPLOAD_QUEUE
from citebus.bus.transport import BusDownError
from citebus.catalog import Catalog, jobs
from citebus.errors import NotFoundError, UnavailableError
from citebus.monitoring import metrics
from citebus.system.services import INGEST
from citebus.v1.documents_pb2 import STATE_FAILED, STATE_READY, Job
from citebus.v1.node_pb2 import Scope

from ..planning.registry import Registry

POLL_SECONDS = 2
# Long enough for the service to restart.
PATIENCE_SECONDS = 10
NO_INGEST = "The ingest service is not running."


class JobWatch:
    def __init__(self, catalog: Catalog, registry: Registry) -> None:
        self._catalog = catalog
        self._registry = registry
        self._watchers: dict[asyncio.Event, str] = {}

    async def notice(self, body: bytes) -> None:
        job_ids = body.decode().split()
        for changed, watched in self._watchers.items():
            if watched in job_ids:
                changed.set()

    async def measure_queues(self) -> None:
        """Done here, so that the figures go on when no worker is left."""
        while True:
            with suppress(UnavailableError):
                for bulk, depth in (await self._catalog.read(jobs.depths)).items():
                    metrics.QUEUE_DEPTH.labels(BULK_QUEUE if bulk else UPLOAD_QUEUE).set(depth)
            await asyncio.sleep(POLL_SECONDS)

    async def follow(self, job_id: str, scope: Scope, upkeep: bool, send: Callable[[Job], Awaitable[None]]) -> None:
        changed = asyncio.Event()
        self._watchers[changed] = job_id
        sent, worker_seen, silent = None, time.monotonic(), False
        try:
            while job := await self._catalog.read(jobs.describe, job_id, scope, upkeep=upkeep):
                if job.state in (STATE_READY, STATE_FAILED):
                    return await send(job)
                if silent and time.monotonic() > worker_seen + PATIENCE_SECONDS:
                    raise UnavailableError(
                        f"{NO_INGEST} The job is stored, and will run when you start `citebus serve ingest`."
                    )
                if silent:
                    job.detail, job.waiting = f"Waiting: {NO_INGEST}", True
                if job != sent:
                    sent = job
                    await send(job)
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), POLL_SECONDS)
                if not changed.is_set():
                    await self._call_the_roll(worker_seen + PATIENCE_SECONDS)
                heard = time.monotonic() if changed.is_set() else self._registry.last_heard.get(INGEST, 0)
                silent, worker_seen = heard <= worker_seen, max(heard, worker_seen)
                changed.clear()
            raise NotFoundError("There is no such job.")
        finally:
            del self._watchers[changed]

    async def _call_the_roll(self, patient_until: float) -> None:
        """A bus that is being started again is waited for, since the job goes on when it is back."""
        while True:
            try:
                await self._registry.roll_call()
                return
            except BusDownError as error:
                if time.monotonic() > patient_until:
                    raise UnavailableError(f"{error} The job is stored, and will run then.") from None
            await asyncio.sleep(POLL_SECONDS)
