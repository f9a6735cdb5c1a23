"""Stored runs. A conversation's turns are among them. Each is authorised again when it is read."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from citebus.catalog import conversations, reading, tables
from citebus.catalog.keys import Caller
from citebus.catalog.tables import documents, run_sources, runs
from citebus.errors import NotFoundError
from citebus.v1.history_pb2 import StoredRun
from citebus.v1.node_pb2 import Scope

_SUMMARIES = select(*runs.c["id", "conversation_id", "asked", "outcome"]).order_by(runs.c.id.desc())


def store(db: Connection, principal_id: str, run: StoredRun, sources: Collection[str], *, is_turn: bool) -> None:
    """What was deleted while the run went on is dealt with as if the run had been stored first."""
    conversation_id = run.info.conversation_id or None
    owner = tables.conversations if conversation_id else tables.principals
    if not db.scalar(select(owner.c.id).where(owner.c.id == (conversation_id or principal_id))):
        return
    present = db.scalars(select(documents.c.id).where(documents.c.id.in_(sources))).all()
    asked = StoredRun(info=run.info, created_at=run.created_at, question=run.question, trace_id=run.trace_id)
    outcome = StoredRun(answer=run.answer, answered=run.answered, citations=run.citations, warnings=run.warnings)
    outcome.partial, outcome.error = run.partial, run.error
    if run.HasField("focus"):
        outcome.focus.CopyFrom(run.focus)
    if run.HasField("tally"):
        outcome.tally.CopyFrom(run.tally)
    parts = {"asked": asked.SerializeToString()}
    if len(present) == len(sources):
        parts["outcome"] = outcome.SerializeToString()
        parts |= {"details": run.details.SerializeToString()} if run.HasField("details") else {}
    owners = {"principal_id": principal_id, "conversation_id": conversation_id}
    db.execute(insert(runs).values(id=run.info.id, is_turn=is_turn, created_at=time.time(), **owners, **parts))
    if present:
        db.execute(insert(run_sources), [{"run_id": run.info.id, "document_id": each} for each in present])
    if conversation_id and is_turn:
        conversations.name_if_untitled(db, conversation_id, run.question)


def expire(db: Connection, before: float) -> None:
    db.execute(delete(runs).where(runs.c.created_at < before, ~runs.c.is_turn))
    db.execute(update(runs).where(runs.c.created_at < before, runs.c.details.is_not(None)).values(details=None))


def newest(db: Connection, caller: Caller, before: str, limit: int) -> list[StoredRun]:
    return _summaries(db, caller, [runs.c.id < before] if before else [], limit)


def turns(db: Connection, caller: Caller, conversation_id: str, limit: int | None = None) -> list[StoredRun]:
    """The latest, oldest first."""
    return _summaries(db, caller, [runs.c.conversation_id == conversation_id, runs.c.is_turn], limit)[::-1]


def find(db: Connection, caller: Caller, run_id: str) -> StoredRun:
    run = next(iter(_summaries(db, caller, [runs.c.id == run_id], 1)), None)
    if run is None:
        raise NotFoundError("There is no such run. `citebus runs list` shows yours.")
    if not run.withheld and (details := db.scalar(select(runs.c.details).where(runs.c.id == run_id))):
        run.details.ParseFromString(details)
        _name_dropped(db, caller, run)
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
    return set(db.scalars(select(run_sources.c.document_id).where(run_sources.c.run_id.in_(run_ids))))


def _summaries(db: Connection, caller: Caller, which: list[ColumnElement[bool]], limit: int | None) -> list[StoredRun]:
    query = _SUMMARIES.where(runs.c.principal_id == caller.principal_id, *which).limit(limit)
    drawn_on = select(run_sources.c.run_id, documents.c.name, documents.c.connection_id).join_from(
        run_sources, documents
    )
    sources = defaultdict(list)
    for source in db.execute(drawn_on.where(run_sources.c.run_id.in_(query.with_only_columns(runs.c.id)))):
        sources[source.run_id].append(source)
    return [_authorised(row, sources[row.id], caller) for row in db.execute(query)]


def _authorised(row: Row[Any], sources: Sequence[Row[Any, Any, Any]], caller: Caller) -> StoredRun:
    run, allowed = StoredRun.FromString(row.asked), {*caller.scope.connection_ids, row.conversation_id}
    run.documents.extend(sorted(source.name for source in sources if source.connection_id in allowed))
    run.withheld = row.outcome is None or len(run.documents) < len(sources)
    if not run.withheld:
        run.MergeFromString(row.outcome)
    return run
