"""A reindex as a long run. The ingest service does the work as a job, and the run follows that job."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import Catalog, generations, jobs
from citebus.catalog.keys import Caller, require
from citebus.catalog.runs import CANCELLED
from citebus.errors import CitebusError, NotFoundError
from citebus.v1.documents_pb2 import STATE_FAILED, STATE_READY
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.query_pb2 import RunInfo

from .attempts import Attempt
from .run import RunStart

KIND = "reindex"
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Reindex:
    catalog: Catalog
    start: RunStart
    job_id: str
    total = 0

    async def perform(self, attempt: Attempt) -> None:
        while job := await self.catalog.read(jobs.describe, self.job_id, self.start.scope, upkeep=True):
            if job.state == STATE_FAILED:
                raise CitebusError(job.error)
            if job.state == STATE_READY:
                attempt.run.outcome.answer = "The indexes are rebuilt."
                return
            if job.detail != attempt.progress.detail:
                attempt.report(detail=job.detail, waiting=job.waiting)
            await asyncio.sleep(POLL_SECONDS)
        raise NotFoundError("The job of this reindex is no longer stored.")


@dataclass(frozen=True)
class ReindexKind:
    """The run's request is the id of its job."""

    catalog: Catalog
    name = KIND
    services = ()

    async def prepare(self, request: bytes, caller: Caller) -> Reindex:
        require(caller, ROLE_ADMIN, "reindex")
        start = RunStart(caller, "Rebuild the indexes", RunInfo(kind=KIND, steps=1), caller.scope)
        return Reindex(self.catalog, start, request.decode())

    def on_cancel(self, db: Connection, request: bytes) -> None:
        job = jobs.unfinished(db, jobs.Kind.REINDEX)
        if job and job.id == request.decode():
            jobs.abandon(db, job.id, CANCELLED)
            generations.give_up(db, int(job.subject))
