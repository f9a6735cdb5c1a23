"""Writes the records of runs. What was deleted while a run went on is erased, as if the run had been stored first."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update

from citebus.catalog import conversations, tables
from citebus.catalog.run_erasure import without_documents
from citebus.catalog.tables import Text, documents, principals, run_sources, runs
from citebus.v1.history_pb2 import StoredRun

# The lock keeps a row from being deleted. Waiting for it could end in a deadlock with the write that deletes.
_STILL_THERE = {
    table: select(table.c.id)
    .where(table.c.id.in_(bindparam("ids")))
    .with_for_update(read=True, key_share=True, nowait=True)
    for table in (documents, principals, tables.conversations)
}
# The driver waits for Python's global lock after each row that it reads or writes, so these two handle no single rows.
_COUNT_STILL_THERE = {table: select(func.count()).select_from(rows.subquery()) for table, rows in _STILL_THERE.items()}
_ADD_SOURCES = insert(run_sources).from_select(
    ["run_id", "document_id", "in_answer"],
    select(bindparam("run", type_=Text), documents.c.id, documents.c.id.in_(bindparam("in_answer_ids"))).where(
        documents.c.id.in_(bindparam("ids"))
    ),
)


@dataclass(frozen=True)
class Record:
    """A run, with the ids of the documents that it drew on."""

    principal_id: str
    run: StoredRun
    # The answer cites or names these, or was written by something that read them.
    in_answer: frozenset[str]
    # The run's details hold passages of these.
    found: frozenset[str]
    is_turn: bool = False

    @property
    def sources(self) -> frozenset[str]:
        return self.in_answer | self.found


def add(db: Connection, records: Sequence[Record]) -> None:
    """For runs that have no record yet. It may be appended, and fails if another write is deleting what it needs."""
    owners = _present(db, principals, {each.principal_id for each in records})
    owners |= _present(db, tables.conversations, {each.run.info.conversation_id for each in records} - {""})
    records = [each for each in records if (each.run.info.conversation_id or each.principal_id) in owners]
    if not records:
        return
    present = _present(db, documents, {source for each in records for source in each.sources})
    db.execute(insert(runs), [_owners(each) | _parts(each, present) for each in records])
    _add_sources(db, records, present)
    for each in records:
        if each.run.info.conversation_id and each.is_turn:
            conversations.name_if_untitled(db, each.run.info.conversation_id, each.run.question)


def store(db: Connection, *records: Record) -> None:
    """Stores each run, or its latest state."""
    for record in records:
        present, run_id = _present(db, documents, record.sources), record.run.info.id
        if db.execute(update(runs).where(runs.c.id == run_id).values(_parts(record, present))).rowcount:
            db.execute(delete(run_sources).where(run_sources.c.run_id == run_id))
            _add_sources(db, [record], present)
        else:
            add(db, [record])


def _present(db: Connection, table: Table, ids: Collection[str]) -> set[str]:
    if not ids or db.scalar(_COUNT_STILL_THERE[table], {"ids": list(ids)}) == len(ids):
        return set(ids)
    return set(db.scalars(_STILL_THERE[table], {"ids": list(ids)}))


def _add_sources(db: Connection, records: Sequence[Record], present: set[str]) -> None:
    for record in records:
        if ids := list(record.sources & present):
            db.execute(_ADD_SOURCES, {"run": record.run.info.id, "ids": ids, "in_answer_ids": list(record.in_answer)})


def _owners(record: Record) -> dict[str, Any]:
    return {
        "id": record.run.info.id,
        "principal_id": record.principal_id,
        "conversation_id": record.run.info.conversation_id or None,
        "is_turn": record.is_turn,
        "created_at": time.time(),
    }


def _parts(record: Record, present: set[str]) -> dict[str, bytes | None]:
    run = record.run
    asked = StoredRun(info=run.info, created_at=run.created_at, question=run.question, trace_id=run.trace_id)
    parts: dict[str, bytes | None] = {"asked": asked.SerializeToString(), "outcome": None, "details": None}
    if record.in_answer <= present:
        parts["outcome"] = _outcome(run).SerializeToString()
        if run.HasField("details"):
            parts["details"] = without_documents(run.details, record.sources - present).SerializeToString()
    return parts


def _outcome(run: StoredRun) -> StoredRun:
    return StoredRun(
        answer=run.answer,
        answered=run.answered,
        citations=run.citations,
        warnings=run.warnings,
        partial=run.partial,
        error=run.error,
        focus=run.focus if run.HasField("focus") else None,
        tally=run.tally if run.HasField("tally") else None,
    )
