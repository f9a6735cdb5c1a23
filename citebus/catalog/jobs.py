"""Jobs. The queue only carries their ids, so losing it, or delivering one twice, does no harm."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, select, update

from citebus.catalog.tables import jobs, new_id, versions
from citebus.v1 import documents_pb2 as pb
from citebus.v1.node_pb2 import Scope

LEASE_SECONDS = 12.0
KEPT_SECONDS = 7 * 24 * 3600


class Kind(StrEnum):
    INGEST = "ingest"
    # Takes a version that is no longer wanted out of the indexes.
    SWEEP = "sweep"
    # Gives the indexes a document's new metadata.
    RELABEL = "relabel"
    # Indexes a version again, under the connection that its document has moved to.
    MOVE = "move"
    REINDEX = "reindex"

    @property
    def can_fail(self) -> bool:
        """The catalog has changed already when the others are queued, so the indexes have to follow."""
        return self in (Kind.INGEST, Kind.REINDEX)


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    READY = "ready"
    FAILED = "failed"


UNFINISHED = jobs.c.state.in_([State.QUEUED, State.RUNNING])
_CHANGE_IF_HELD = update(jobs).where(
    jobs.c.id == bindparam("job"), jobs.c.attempts == bindparam("attempt"), jobs.c.state == State.RUNNING
)


@dataclass(frozen=True)
class Job:
    id: str
    kind: Kind
    subject: str
    bulk: bool
    attempts: int = 0


def _job(row: Row[Any]) -> Job:
    return Job(row.id, Kind(row.kind), row.subject, row.bulk, row.attempts)


def add(db: Connection, kind: Kind, subject: str, *, bulk: bool = False, connection_id: str | None = None) -> Job:
    job = Job(new_id(), kind, subject, bulk)
    values = {"id": job.id, "kind": kind, "subject": subject, "bulk": bulk, "connection_id": connection_id}
    db.execute(insert(jobs), {**values, "state": State.QUEUED, "created_at": time.time()})
    return job


def claim(db: Connection, job_id: str) -> Job | float | None:
    """The job; or the seconds until it is free to take; or None when it is finished."""
    row = db.execute(select(jobs).where(jobs.c.id == job_id, UNFINISHED)).first()
    if row is None:
        return None
    if (wait := row.held_until - time.time()) > 0:
        return float(wait)
    lease = {"state": State.RUNNING, "attempts": row.attempts + 1, "held_until": time.time() + LEASE_SECONDS}
    return _job(db.execute(update(jobs).where(jobs.c.id == job_id).values(lease).returning(jobs)).one())


def claim_untried(db: Connection, job_ids: Sequence[str]) -> list[Job]:
    untried = update(jobs).where(jobs.c.id.in_(job_ids), jobs.c.attempts == 0, _is(State.QUEUED))
    lease = {"state": State.RUNNING, "attempts": 1, "held_until": time.time() + LEASE_SECONDS}
    return [_job(row) for row in db.execute(untried.values(lease).returning(jobs))]


def _is(*states: State) -> ColumnElement[bool]:
    """Written so that SQLite goes by the ids, and not through every job in that state."""
    return jobs.c.state.concat("").in_(states)


def was_dropped(db: Connection, job_id: str) -> bool:
    """Whether a worker died with this file in hand."""
    dropped = jobs.c.kind == Kind.INGEST, jobs.c.state == State.RUNNING
    return db.execute(select(jobs.c.id).where(jobs.c.id == job_id, *dropped)).first() is not None


def _change(db: Connection, job: Job, **values: Any) -> bool:
    """Does nothing when the job has ended, or has passed to another worker."""
    return db.execute(_CHANGE_IF_HELD, {"job": job.id, "attempt": job.attempts, **values}).rowcount > 0


def renew(db: Connection, *held: Job) -> None:
    for job in held:
        _change(db, job, held_until=time.time() + LEASE_SECONDS)


def report(db: Connection, job: Job, detail: str) -> bool:
    """False when the job is no longer this worker's."""
    return _change(db, job, detail=detail)


def warn(db: Connection, job: Job, warnings: Sequence[str]) -> None:
    _change(db, job, warnings=list(warnings))


def postpone(db: Connection, job: Job, seconds: float, why: str) -> None:
    _change(db, job, state=State.QUEUED, held_until=time.time() + seconds, detail=why)


def hand_back(db: Connection, job: Job) -> None:
    """For a worker that is stopping, which is no fault of the job's."""
    _change(db, job, state=State.QUEUED, held_until=0, attempts=job.attempts - 1, detail="")


def finish(db: Connection, job: Job, error: str = "") -> bool:
    return _change(db, job, state=State.FAILED if error else State.READY, detail=error)


def abandon(db: Connection, job_id: str, why: str) -> None:
    db.execute(update(jobs).where(jobs.c.id == job_id, UNFINISHED).values(state=State.FAILED, detail=why))


def free(db: Connection) -> list[Job]:
    """Unfinished jobs that no worker holds, oldest first."""
    query = select(jobs).where(UNFINISHED, jobs.c.held_until <= time.time()).order_by(jobs.c.created_at)
    return [_job(row) for row in db.execute(query)]


def unfinished(db: Connection, kind: Kind) -> Job | None:
    row = db.execute(select(jobs).where(UNFINISHED, jobs.c.kind == kind)).first()
    return _job(row) if row else None


def is_at_work_on(db: Connection, document_id: str) -> bool:
    """Whether an unfinished job may write a document's chunks to the indexes."""
    its_versions = select(versions.c.id).where(versions.c.document_id == document_id)
    writes_it = jobs.c.kind.in_([Kind.INGEST, Kind.MOVE]) & jobs.c.subject.in_(its_versions)
    return (
        db.execute(select(jobs.c.id).where(UNFINISHED, writes_it | (jobs.c.kind == Kind.REINDEX))).first() is not None
    )


def _visible(scope: Scope, upkeep: bool) -> ColumnElement[bool]:
    """Upkeep is the jobs that belong to no connection, such as a reindex."""
    in_scope = jobs.c.connection_id.in_(scope.connection_ids)
    return in_scope | jobs.c.connection_id.is_(None) if upkeep else in_scope


def count_unfinished(db: Connection, scope: Scope, *, upkeep: bool) -> int:
    return db.execute(select(func.count()).where(UNFINISHED, _visible(scope, upkeep))).scalar_one()


def waiting(db: Connection, scope: Scope, *, upkeep: bool) -> dict[str, int]:
    """How many jobs wait for each reason. The reason is empty for those that no worker has tried yet."""
    query = select(jobs.c.detail, func.count()).where(jobs.c.state == State.QUEUED, _visible(scope, upkeep))
    return dict(db.execute(query.group_by(jobs.c.detail)).all())


def depths(db: Connection) -> dict[bool, int]:
    """The unfinished jobs, by whether they are bulk."""
    return {False: 0, True: 0} | dict(
        db.execute(select(jobs.c.bulk, func.count()).where(UNFINISHED).group_by(jobs.c.bulk)).all()
    )


def describe(db: Connection, job_id: str, scope: Scope, *, upkeep: bool) -> pb.Job | None:
    row = db.execute(select(jobs).where(jobs.c.id == job_id, _visible(scope, upkeep))).first()
    return _described(row) if row else None


def ended_among(db: Connection, job_ids: Sequence[str], scope: Scope) -> list[pb.Job]:
    ended = select(jobs).where(jobs.c.id.in_(job_ids), _is(State.READY, State.FAILED), _visible(scope, upkeep=False))
    return [_described(row) for row in db.execute(ended)]


def _described(row: Row[Any]) -> pb.Job:
    failed = row.state == State.FAILED
    detail, error = ("", row.detail) if failed else (row.detail, "")
    is_waiting = row.state == State.QUEUED and bool(detail)
    state = public_state(row.state)
    return pb.Job(id=row.id, state=state, detail=detail, error=error, warnings=row.warnings, waiting=is_waiting)


def public_state(state: str) -> "pb.State.ValueType":
    return pb.State.Value(f"STATE_{state.upper()}")


def forget_old(db: Connection) -> None:
    """A version's own job stays for as long as the version, whose state it holds."""
    old = ~UNFINISHED, jobs.c.created_at < time.time() - KEPT_SECONDS
    db.execute(delete(jobs).where(*old, jobs.c.id.not_in(select(versions.c.job_id))))
