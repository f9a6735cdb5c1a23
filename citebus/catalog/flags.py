"""Reads flags, with their decisions. Every read takes a scope."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select, tuple_

from citebus.catalog import decisions, reading, scopes, tables
from citebus.catalog.tables import chunks, connections, documents, flag_quotes, flags, scan_results, scans
from citebus.errors import NotFoundError
from citebus.v1.flags_pb2 import FLAG_STATUS_ESCALATED, FLAG_STATUS_OPEN, Flag
from citebus.v1.node_pb2 import Scope

EARLIER_DRAFT = "It was raised on an earlier draft, whose words are no longer stored."


class Key(NamedTuple):
    """Where a flag stands in a list."""

    negated_severity: int
    connection: str
    document: str
    playbook: str
    position: int
    id: str


_KEY = -flags.c.severity, connections.c.name, documents.c.name, scans.c.playbook, flags.c.position, flags.c.id
_NEWEST_STATUS = (
    select(tables.decisions.c.status)
    .where(tables.decisions.c.flag_id == flags.c.id)
    .order_by(tables.decisions.c.number.desc())
    .limit(1)
)
_STATUS = func.coalesce(_NEWEST_STATUS.scalar_subquery(), FLAG_STATUS_OPEN)
# A scan loses its result when its document is replaced.
_OUTDATED = scan_results.c.scan_id.is_(None)
_FLAGS = (
    select(flags, *flag_quotes.c["version_id", "quote"], *scans.c["playbook", "document_id"], documents.c.name)
    .add_columns(connections.c.name.label("connection"), _OUTDATED.label("outdated"))
    .join_from(flags, scans)
    .join(documents, documents.c.id == scans.c.document_id)
    .join(connections)
    .outerjoin(flag_quotes, flag_quotes.c.flag_id == flags.c.id)
    .outerjoin(scan_results, scan_results.c.scan_id == scans.c.id)
    .order_by(*_KEY)
)


def listed(
    db: Connection, scope: Scope, playbook: str, status: int, severity: int, after: Key | None, limit: int
) -> list[tuple[Key, Flag]]:
    """An escalated flag waits for someone, so it is also listed while its scan is outdated."""
    query = _FLAGS.where(scopes.within(scope), flags.c.severity >= severity, of_playbook(playbook))
    query = query.where(~flags.c.former, ~_OUTDATED | _STATUS.in_([FLAG_STATUS_ESCALATED]))
    if status:
        query = query.where(_STATUS.in_([status]))
    if after:
        query = query.where(tuple_(*_KEY) > tuple(after))
    rows = db.execute(query.limit(limit)).all()
    keys = [Key(-row.severity, row.connection, row.name, row.playbook, row.position, row.id) for row in rows]
    return list(zip(keys, _flags(db, rows), strict=True))


def of_playbook(name: str) -> ColumnElement[bool]:
    return func.lower(scans.c.playbook) == func.lower(name) if name else scans.c.playbook.is_not(None)


def of_scans(db: Connection, scope: Scope, scan_ids: Sequence[str]) -> list[Flag]:
    """Former flags too."""
    query = _FLAGS.where(scopes.within(scope, only_check=True), flags.c.scan_id.in_(scan_ids))
    return _flags(db, db.execute(query).all())


def of_document(
    db: Connection, scope: Scope, name: str, limit: int
) -> tuple[dict[str, list[Flag]], list[reading.ChunkKey]]:
    """By document id, with the chunks where their clauses start."""
    readable = {version_id for (version_id, _), _, _ in reading.outline(db, scope, name)}
    rows = db.execute(_FLAGS.where(scan_results.c.version_id.in_(readable), ~flags.c.former).limit(limit)).all()
    found: dict[str, list[Flag]] = {}
    keys = []
    for row, flag in zip(rows, _flags(db, rows), strict=True):
        found.setdefault(row.document_id, []).append(flag)
        if flag.clause_text:
            keys.append(chunk_at(db, row.version_id, flag.start))
    return found, list(dict.fromkeys(keys))


def chunk_at(db: Connection, version_id: str, offset: int) -> reading.ChunkKey:
    """The chunk that holds the offset, or the one after the heading that does."""
    ends_later = chunks.c.version_id == version_id, chunks.c.start + func.length(chunks.c.text) > offset
    return version_id, db.scalar(select(func.min(chunks.c.ordinal)).where(*ends_later)) or 0


def find(db: Connection, scope: Scope, flag_id: str) -> Flag:
    rows = db.execute(_FLAGS.where(scopes.within(scope), flags.c.id == flag_id)).all()
    if not rows:
        raise NotFoundError("There is no such flag. `citebus flags list` shows their ids.")
    return _flags(db, rows)[0]


def _flags(db: Connection, rows: Sequence[Row[Any]]) -> list[Flag]:
    found = [_flag(row) for row in rows]
    decisions.fill_in(db, found)
    return found


def _flag(row: Row[Any]) -> Flag:
    flag = Flag(
        id=row.id,
        document=row.name,
        connection=row.connection,
        playbook=row.playbook,
        scan_id=row.scan_id,
        former=row.former,
        unconfirmed=not row.former and (row.unconfirmed or row.outdated),
    )
    flag.MergeFromString(row.body)
    if row.quote is None:
        flag.earlier_draft, flag.reason = True, EARLIER_DRAFT
    else:
        flag.MergeFromString(row.quote)
    return flag
