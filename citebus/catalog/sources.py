"""The sources of connections, and what is known of each one's files."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from citebus.catalog import audit
from citebus.catalog.jobs import UNFINISHED, State
from citebus.catalog.tables import connections, documents, jobs, long_runs, source_files, sources, versions
from citebus.errors import ConflictError, NotFoundError
from citebus.v1 import sources_pb2 as pb
from citebus.v1.history_pb2 import RUN_STATE_RUNNING

MOST_FAILURES = 200

_RUNNING = (long_runs.c.run_id == sources.c.run_id) & (long_runs.c.state == RUN_STATE_RUNNING)
_SOURCES = (
    select(sources, connections.c.name, long_runs.c.run_id.label("running"))
    .join_from(sources, connections)
    .outerjoin(long_runs, _RUNNING)
    .order_by(connections.c.name)
)
_LATEST = documents.join(versions, versions.c.id == documents.c.latest_version_id)


@dataclass(frozen=True)
class Synced:
    """A document that came from a source."""

    id: str
    sha256: str
    size: int


@dataclass(frozen=True)
class Known:
    """All by the files' names."""

    documents: dict[str, Synced]
    stamps: dict[str, str]
    # The files that cannot be stored as they are.
    refused: frozenset[str]


def _row(db: Connection, connection_id: str) -> Row[Any] | None:
    return db.execute(_SOURCES.where(sources.c.connection_id == connection_id)).first()


def put(db: Connection, who: audit.Actor, connection_id: str, location: str, minutes: int) -> None:
    """The documents of an earlier location are from now on those of the new one, as when a share has moved."""
    stored = _row(db, connection_id)
    values = {"location": location, "minutes": minutes, "due_at": time.time()}
    if stored is None:
        db.execute(insert(sources).values(connection_id=connection_id, run_id="", last_sync=b"", **values))
    else:
        db.execute(update(sources).where(sources.c.connection_id == connection_id).values(values))
    if stored and stored.location != location:
        own = documents.c.connection_id == connection_id
        taken = select(documents.c.given_name).where(own, documents.c.origin == location).correlate(None)
        earlier = own, documents.c.origin == stored.location, documents.c.given_name.not_in(taken)
        db.execute(update(documents).where(*earlier).values(origin=location))
        db.execute(delete(source_files).where(source_files.c.connection_id == connection_id))
    name = db.scalars(select(connections.c.name).where(connections.c.id == connection_id)).one()
    audit.record(db, who, "source.set", name, f"{location}, every {minutes} minutes" if minutes else location)


def remove(db: Connection, who: audit.Actor, connection_id: str) -> None:
    source = find(db, connection_id)
    for table in source_files, sources:
        db.execute(delete(table).where(table.c.connection_id == connection_id))
    audit.record(db, who, "source.delete", source.connection)


def find(db: Connection, connection_id: str) -> pb.Source:
    for source in of_connections(db, [connection_id]):
        return source
    raise NotFoundError("The connection has no source. `citebus sources set` gives it one.")


def of_connections(db: Connection, connection_ids: Iterable[str]) -> list[pb.Source]:
    found = []
    for row in db.execute(_SOURCES.where(sources.c.connection_id.in_(list(connection_ids)))).all():
        failures = _failures(db, row.connection_id, row.location)
        found.append(
            pb.Source(
                connection=row.name,
                location=row.location,
                minutes=row.minutes,
                running=row.running,
                last_sync=pb.SyncOutcome.FromString(row.last_sync) if row.last_sync else None,
                failures=[pb.SyncFailure(name=name, error=error) for name, error in failures[:MOST_FAILURES]],
                failure_count=len(failures),
            )
        )
    return found


def _failures(db: Connection, connection_id: str, location: str) -> list[tuple[str, str]]:
    unread = select(documents.c.given_name, jobs.c.detail).select_from(
        _LATEST.join(jobs, jobs.c.id == versions.c.job_id)
    )
    own = documents.c.connection_id == connection_id, documents.c.origin == location
    unstored = select(*source_files.c["name", "error"]).where(source_files.c.connection_id == connection_id)
    rows = (
        *db.execute(unread.where(*own, jobs.c.state == State.FAILED)),
        *db.execute(unstored.where(source_files.c.error != "")),
    )
    return sorted({name: error for name, error in rows}.items())  # noqa: C416 - A row is no pair to the type checker.


def due(db: Connection) -> list[str]:
    """The names of their connections."""
    waiting = sources.c.minutes > 0, sources.c.due_at <= time.time(), long_runs.c.run_id.is_(None)
    return [row.name for row in db.execute(_SOURCES.where(*waiting))]


def begin_sync(db: Connection, connection_id: str, run_id: str, *, only_if_due: bool) -> None:
    """Two gateways may find one source due."""
    row = _row(db, connection_id)
    if row is None or row.running or (only_if_due and row.due_at > time.time()):
        raise ConflictError("The connection is being synced. Try again when that has ended.")
    begun = {"run_id": run_id, "due_at": time.time() + row.minutes * 60}
    db.execute(update(sources).where(sources.c.connection_id == connection_id).values(begun))


def require_in_hand(db: Connection, connection_id: str, location: str, run_id: str) -> None:
    row = _row(db, connection_id)
    if row is None or (row.location, row.running) != (location, run_id):
        raise ConflictError("The sync was stopped, because its source was changed or its run was cancelled.")


def end_sync(db: Connection, connection_id: str, run_id: str, outcome: pb.SyncOutcome) -> None:
    outcome.ended_at.GetCurrentTime()
    own = sources.c.connection_id == connection_id, sources.c.run_id == run_id
    db.execute(update(sources).where(*own).values(last_sync=outcome.SerializeToString()))


def known(db: Connection, connection_id: str, location: str) -> Known:
    own = documents.c.connection_id == connection_id, documents.c.origin == location, documents.c.record_file.is_(None)
    stored = db.execute(
        select(documents.c.given_name, documents.c.id, versions.c.sha256, versions.c.size)
        .select_from(_LATEST)
        .where(*own)
    )
    synced = {row.given_name: Synced(row.id, row.sha256, row.size) for row in stored}
    files = db.execute(select(source_files).where(source_files.c.connection_id == connection_id)).all()
    return Known(synced, {row.name: row.stamp for row in files}, frozenset(row.name for row in files if row.error))


def note_file(db: Connection, connection_id: str, name: str, stamp: str, error: str = "") -> None:
    forget_files(db, connection_id, [name])
    db.execute(insert(source_files).values(connection_id=connection_id, name=name, stamp=stamp, error=error))


def forget_files(db: Connection, connection_id: str, names: Iterable[str]) -> None:
    for name in names:
        db.execute(
            delete(source_files).where(source_files.c.connection_id == connection_id, source_files.c.name == name)
        )


def is_still_from(db: Connection, document_id: str, connection_id: str, location: str) -> bool:
    """Someone may have moved or deleted it since the sync began."""
    own = documents.c.id == document_id, documents.c.connection_id == connection_id, documents.c.origin == location
    return db.scalar(select(documents.c.id).where(*own)) is not None


def is_synced(db: Connection, connection_id: str, origin: str) -> bool:
    own = sources.c.connection_id == connection_id, sources.c.location == origin
    return db.scalar(select(sources.c.connection_id).where(*own)) is not None


def count_being_read(db: Connection, connection_id: str) -> int:
    return db.scalars(
        select(func.count()).select_from(jobs).where(UNFINISHED, jobs.c.connection_id == connection_id)
    ).one()
