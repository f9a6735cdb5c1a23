"""Long runs: which gateway replica holds each, and how it ended. `run_records` stores what they found."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, update

from citebus.catalog import run_records
from citebus.catalog.run_records import Record
from citebus.catalog.runs import CANCELLED
from citebus.catalog.tables import long_runs
from citebus.errors import CitebusError, ClientGoneError
from citebus.v1.history_pb2 import RUN_STATE_CANCELLED, RUN_STATE_DONE, RUN_STATE_FAILED, RUN_STATE_RUNNING, RunProgress

LEASE_SECONDS = 10.0

_RUNNING = long_runs.c.state == RUN_STATE_RUNNING


@dataclass(frozen=True)
class Lease:
    """One replica's right to carry out a run. It lapses unless the run is saved in time."""

    run_id: str
    attempt: int


@dataclass(frozen=True)
class Abandoned:
    """A run that no replica holds."""

    run_id: str
    kind: str
    key_id: str
    crashes: int


def add(db: Connection, record: Record, kind: str, key_id: str, request: bytes, progress: RunProgress) -> Lease:
    run_records.store(db, record)
    db.execute(
        insert(long_runs).values(
            run_id=record.run.info.id,
            kind=kind,
            key_id=key_id,
            request=request,
            state=RUN_STATE_RUNNING,
            attempt=1,
            crashes=0,
            held_until=time.time() + LEASE_SECONDS,
            progress=progress.SerializeToString(),
            error="",
            error_code=0,
        )
    )
    return Lease(record.run.info.id, attempt=1)


def save(db: Connection, lease: Lease, record: Record, progress: RunProgress) -> bool:
    """Also renews the lease. False when the run has been cancelled, deleted or taken over."""
    is_held = _change(db, lease, held_until=time.time() + LEASE_SECONDS, progress=progress.SerializeToString())
    if is_held:
        run_records.store(db, record)
    return is_held


def end(db: Connection, lease: Lease, error: CitebusError | None) -> None:
    if error:
        _change(db, lease, **_ended(RUN_STATE_FAILED), error=str(error), error_code=error.code)
    else:
        _change(db, lease, **_ended(RUN_STATE_DONE))


def hand_back(db: Connection, lease: Lease) -> None:
    """For a replica that is stopping, so that another can take the run over at once."""
    _change(db, lease, held_until=0)


def cancel(db: Connection, run_id: str) -> tuple[str, bytes] | None:
    """Gives the kind and the request of the run, unless it had ended already."""
    which = long_runs.c.run_id == run_id, _RUNNING
    row = db.execute(select(long_runs.c.kind, long_runs.c.request).where(*which)).first()
    if row is None:
        return None
    cancelled = {"error": CANCELLED, "error_code": ClientGoneError.code}
    db.execute(update(long_runs).where(*which).values(**_ended(RUN_STATE_CANCELLED), **cancelled))
    return row.kind, row.request


def abandoned(db: Connection) -> list[Abandoned]:
    """Oldest first."""
    query = select(*long_runs.c["run_id", "kind", "key_id", "crashes"]).order_by(long_runs.c.run_id)
    return [Abandoned(*row) for row in db.execute(query.where(_RUNNING, long_runs.c.held_until < time.time()))]


def report_waiting(db: Connection, run_id: str, why: str) -> None:
    """For an abandoned run that cannot be taken over yet."""
    which = long_runs.c.run_id == run_id, _RUNNING, long_runs.c.held_until < time.time()
    for stored in db.scalars(select(long_runs.c.progress).where(*which)).all():
        progress = RunProgress.FromString(stored)
        progress.detail, progress.waiting = why, True
        db.execute(update(long_runs).where(*which).values(progress=progress.SerializeToString()))


def take_over(db: Connection, run_id: str) -> tuple[Lease, bytes] | None:
    """Gives the lease and the run's request, unless another replica was first."""
    which = long_runs.c.run_id == run_id, _RUNNING, long_runs.c.held_until < time.time()
    row = db.execute(select(long_runs).where(*which)).first()
    if row is None:
        return None
    crashes = row.crashes + 1 if row.held_until else row.crashes
    taken = {"attempt": row.attempt + 1, "crashes": crashes, "held_until": time.time() + LEASE_SECONDS}
    db.execute(update(long_runs).where(*which).values(taken))
    return Lease(run_id, row.attempt + 1), row.request


def _ended(state: int) -> dict[str, Any]:
    return {"state": state, "request": b"", "ended_at": time.time()}


def _change(db: Connection, lease: Lease, **values: Any) -> bool:
    own = long_runs.c.run_id == lease.run_id, long_runs.c.attempt == lease.attempt
    return db.execute(update(long_runs).where(*own, _RUNNING).values(values)).rowcount > 0
