"""Reading stored runs. A conversation's turns are among them. Each is authorised again when it is read."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, select, update

from citebus.catalog import reading, run_documents
from citebus.catalog.keys import Caller
from citebus.catalog.run_erasure import without_documents
from citebus.catalog.tables import documents, long_runs, run_sources, runs
from citebus.errors import NotFoundError
from citebus.v1 import history_pb2 as pb
from citebus.v1.history_pb2 import RunDetails, StoredRun
from citebus.v1.node_pb2 import Scope

CANCELLED = "It was cancelled."
# Whoever watches a long run must be able to read how it ended, however short the retention time is.
LONG_RUN_KEPT_SECONDS = 60

_SUMMARIES = (
    select(
        *runs.c["id", "conversation_id", "asked", "outcome"], *long_runs.c["state", "progress", "error", "error_code"]
    )
    .outerjoin_from(runs, long_runs)
    .order_by(runs.c.id.desc())
)


def expire(db: Connection, before: float) -> None:
    recent = long_runs.c.ended_at.is_(None) | (long_runs.c.ended_at > min(before, time.time() - LONG_RUN_KEPT_SECONDS))
    old = runs.c.created_at < before, runs.c.id.not_in(select(long_runs.c.run_id).where(recent))
    db.execute(delete(runs).where(*old, ~runs.c.is_turn))
    db.execute(update(runs).where(*old, runs.c.details.is_not(None)).values(details=None))


def newest(db: Connection, caller: Caller, before: str, limit: int, long_kind: str = "") -> list[StoredRun]:
    conditions: list[ColumnElement[bool]] = []
    if before:
        conditions.append(runs.c.id < before)
    if long_kind:
        conditions.append(runs.c.id.in_(select(long_runs.c.run_id).where(long_runs.c.kind == long_kind)))
    return _summaries(db, caller, conditions, limit)


def turns(db: Connection, caller: Caller, conversation_id: str, limit: int | None = None) -> list[StoredRun]:
    """The latest, oldest first."""
    return _summaries(db, caller, [runs.c.conversation_id == conversation_id, runs.c.is_turn], limit)[::-1]


def find(db: Connection, caller: Caller, run_id: str, *, with_documents: bool = True) -> StoredRun:
    """Without `with_documents`, a scan of many lists its documents only once it has ended."""
    run = next(iter(_summaries(db, caller, [runs.c.id == run_id], 1)), None)
    if run is None:
        raise NotFoundError("There is no such run. `citebus runs list` shows yours.")
    if not run.withheld and (details := db.scalar(select(runs.c.details).where(runs.c.id == run_id))):
        drawn_on = select(documents.c.id).join_from(run_sources, documents).where(run_sources.c.run_id == run_id)
        allowed = [*caller.scope.connection_ids, run.info.conversation_id]
        out_of_scope = set(db.scalars(drawn_on.where(documents.c.connection_id.not_in(allowed))))
        run.details.CopyFrom(without_documents(RunDetails.FromString(details), out_of_scope))
        _name_dropped(db, caller, run)
    if run.info.kind == "scan" and run.progress.total and (with_documents or run.state != pb.RUN_STATE_RUNNING):
        run.scanned.extend(run_documents.listed(db, caller.scope, run_id, run.progress.total))
    return run


def _name_dropped(db: Connection, caller: Caller, run: StoredRun) -> None:
    """They are stored as references alone, so that deleting one of their documents need not touch the run."""
    scope = Scope(connection_ids=[*caller.scope.connection_ids, run.info.conversation_id])
    dropped = {reading.key_of(each.ref): each.reason for each in run.details.dropped}
    visible = reading.passages(db, scope, dropped)
    run.details.ClearField("dropped")
    for key, reason in dropped.items():
        if passage := visible.get(key):
            run.details.dropped.add(ref=passage.ref, document=passage.document, section=passage.section, reason=reason)


def sources_of(db: Connection, run_ids: Sequence[str]) -> set[str]:
    """The documents that their answers may repeat."""
    query = select(run_sources.c.document_id).where(run_sources.c.run_id.in_(run_ids), run_sources.c.in_answer)
    return set(db.scalars(query))


def _summaries(db: Connection, caller: Caller, which: list[ColumnElement[bool]], limit: int | None) -> list[StoredRun]:
    query = _SUMMARIES.where(runs.c.principal_id == caller.principal_id, *which).limit(limit)
    drawn_on = select(run_sources, *documents.c["name", "connection_id"]).join_from(run_sources, documents)
    sources = defaultdict(list)
    for source in db.execute(
        drawn_on.where(run_sources.c.run_id.in_(query.with_only_columns(runs.c.id, maintain_column_froms=True)))
    ):
        sources[source.run_id].append(source)
    return [_authorised(row, sources[row.id], caller) for row in db.execute(query)]


def _authorised(row: Row[Any], sources: Sequence[Row[Any]], caller: Caller) -> StoredRun:
    run, allowed = StoredRun.FromString(row.asked), {*caller.scope.connection_ids, row.conversation_id}
    run.documents.extend(sorted(source.name for source in sources if source.connection_id in allowed))
    out_of_scope = any(source.in_answer and source.connection_id not in allowed for source in sources)
    run.withheld = row.outcome is None or out_of_scope
    if not run.withheld:
        run.MergeFromString(row.outcome)
    if row.state is not None:
        run.state, run.error, run.error_code = row.state, row.error, row.error_code
        run.progress.ParseFromString(row.progress)
    elif run.error:
        run.state = pb.RUN_STATE_CANCELLED if run.error == CANCELLED else pb.RUN_STATE_FAILED
    else:
        run.state = pb.RUN_STATE_DONE
    return run
