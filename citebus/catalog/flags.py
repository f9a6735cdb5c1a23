"""Flags, and what people have decided about them. Every read takes a scope."""

import hashlib
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select

from citebus.catalog import audit, reading, scopes
from citebus.catalog.tables import chunks, connections, decisions, documents, flags, scans
from citebus.errors import NotFoundError
from citebus.formats.names import spoken
from citebus.runtime.times import timestamp
from citebus.v1.flags_pb2 import FLAG_STATUS_OPEN, Flag, FlagStatus, Scan
from citebus.v1.node_pb2 import Scope

_STATUS = func.coalesce(decisions.c.status, FLAG_STATUS_OPEN)
_FLAGS = (
    select(flags, _STATUS.label("status"), *decisions.c["decided_by", "decided_at", "note"], scans.c.playbook)
    .add_columns(scans.c.document_id, documents.c.name, connections.c.name.label("connection"))
    .join_from(flags, scans)
    .join(documents, documents.c.id == scans.c.document_id)
    .join(connections)
    .outerjoin(decisions, decisions.c.flag_id == flags.c.id)
    .order_by(flags.c.severity.desc(), connections.c.name, documents.c.name, scans.c.playbook, flags.c.position)
)
# A clause's own number, which changes when another is put in before it.
_NUMBERING = re.compile(r"(?i)^\W*(?:(?:section|article|clause)\s+)?(?:\d[\d.]*|[a-z]{1,4}(?=\)))")


def lasting_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def replace(db: Connection, scan: Scan) -> None:
    """Decisions are kept by the flag's id, which only another rule or other words change."""
    db.execute(delete(flags).where(flags.c.scan_id == scan.id))
    repeats = Counter[tuple[str, str]]()
    for position, flag in enumerate(scan.flags):
        words = unicodedata.normalize("NFKC", _NUMBERING.sub("", flag.clause_text)).casefold()
        key = flag.rule_id, re.sub(r"[^\w$€£%]+", "", words)
        repeats[key] += 1
        place = {"scan_id": scan.id, "version_id": scan.version_id, "severity": flag.severity, "position": position}
        flag_id = lasting_id(scan.id, *key, str(repeats[key]))
        db.execute(insert(flags).values(id=flag_id, body=flag.SerializeToString(), **place))


def listed(
    db: Connection, scope: Scope, playbook: str, status: int, severity: int, skip: int, limit: int
) -> list[Flag]:
    query = _FLAGS.where(scopes.within(scope), flags.c.severity >= severity, of_playbook(playbook))
    query = query.where(_STATUS.in_([status])) if status else query
    return [_flag(row) for row in db.execute(query.offset(skip).limit(limit))]


def of_playbook(name: str) -> ColumnElement[bool]:
    return func.lower(scans.c.playbook) == func.lower(name) if name else scans.c.playbook.is_not(None)


def of_scans(db: Connection, scope: Scope, scan_ids: Sequence[str]) -> list[Flag]:
    return [
        _flag(row)
        for row in db.execute(_FLAGS.where(scopes.within(scope, only_check=True), flags.c.scan_id.in_(scan_ids)))
    ]


def of_document(
    db: Connection, scope: Scope, name: str, limit: int
) -> tuple[dict[str, list[Flag]], list[reading.ChunkKey]]:
    """By document id, with the chunks where their clauses start."""
    readable = {version_id for (version_id, _), _, _ in reading.outline(db, scope, name)}
    found: dict[str, list[Flag]] = {}
    keys = []
    for row in db.execute(_FLAGS.where(flags.c.version_id.in_(readable)).limit(limit)).all():
        found.setdefault(row.document_id, []).append(flag := _flag(row))
        keys += [chunk_at(db, row.version_id, flag.start)] if flag.clause_text else []
    return found, list(dict.fromkeys(keys))


def chunk_at(db: Connection, version_id: str, offset: int) -> reading.ChunkKey:
    """The chunk that holds the offset, or the one after the heading that does."""
    ends_later = chunks.c.version_id == version_id, chunks.c.start + func.length(chunks.c.text) > offset
    return version_id, db.scalar(select(func.min(chunks.c.ordinal)).where(*ends_later)) or 0


def find(db: Connection, scope: Scope, flag_id: str) -> Flag:
    if (row := db.execute(_FLAGS.where(scopes.within(scope), flags.c.id == flag_id)).first()) is None:
        raise NotFoundError("There is no such flag. `citebus flags list` shows their ids.")
    return _flag(row)


def decide(db: Connection, who: audit.Actor, flag: Flag, status: "FlagStatus.ValueType", note: str) -> None:
    db.execute(delete(decisions).where(decisions.c.flag_id == flag.id))
    decision = {"status": status, "decided_by": who.principal, "decided_at": time.time(), "note": note}
    db.execute(insert(decisions).values(flag_id=flag.id, scan_id=flag.scan_id, **decision))
    audit.record(db, who, "flag.decide", flag.id, f"{flag.rule_id}: {spoken(FlagStatus.Name(status))}")


def _flag(row: Row[Any]) -> Flag:
    flag = Flag.FromString(row.body)
    about = {"document": row.name, "connection": row.connection, "playbook": row.playbook, "scan_id": row.scan_id}
    decided = {"decided_by": row.decided_by, "decided_at": timestamp(row.decided_at), "note": row.note}
    flag.MergeFrom(Flag(id=row.id, status=row.status, **about, **decided))
    return flag
