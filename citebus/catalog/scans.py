"""The newest scan of each document with each playbook. Every read takes a scope."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, insert, select, tuple_, update

from citebus.catalog import flag_updates, flags, register_index, scopes
from citebus.catalog.tables import connections, documents, scan_results, scans
from citebus.errors import NotFoundError
from citebus.runtime.times import timestamp
from citebus.v1.flags_pb2 import Scan
from citebus.v1.node_pb2 import Scope

# A statement takes only so many values.
IDS_AT_ONCE = 5000

_SCANS = (
    select(scans, *scan_results.c["version_id", "summary"], documents.c.name, connections.c.name.label("connection"))
    .join_from(scans, documents)
    .join(connections)
    .outerjoin(scan_results, scan_results.c.scan_id == scans.c.id)
)
_IN_ORDER = connections.c.name, documents.c.name


class Key(NamedTuple):
    """Where a scan stands in a list."""

    connection: str
    document: str
    playbook: str


def store(db: Connection, scan: Scan) -> None:
    """Gives the scan its id."""
    scan.id = flag_updates.lasting_id(scan.document_id, scan.playbook)
    facts = {"playbook_version": scan.playbook_version, "scanned_at": time.time()}
    if not db.execute(update(scans).where(scans.c.id == scan.id).values(facts)).rowcount:
        db.execute(insert(scans).values(id=scan.id, document_id=scan.document_id, playbook=scan.playbook, **facts))
    db.execute(delete(scan_results).where(scan_results.c.scan_id == scan.id))
    summary = Scan(rules=scan.rules, terms=scan.terms, warnings=scan.warnings)
    summary.party, summary.party_note = scan.party, scan.party_note
    parts = {
        "summary": summary.SerializeToString(),
        "clauses": Scan(clauses=scan.clauses).SerializeToString(),
    }
    db.execute(insert(scan_results).values(scan_id=scan.id, version_id=scan.version_id, **parts))
    flag_updates.store(db, scan)
    register_index.add(db, scan.document_id)


def find(db: Connection, scope: Scope, scan_id: str) -> Scan:
    query = _SCANS.add_columns(scan_results.c.clauses).where(scopes.within(scope), scans.c.id == scan_id)
    if (row := db.execute(query).first()) is None:
        raise NotFoundError("There is no such scan.")
    scan = _scan(row)
    scan.MergeFromString(row.clauses or b"")
    _add_flags(db, scope, [scan])
    return scan


def listed(db: Connection, scope: Scope, playbook: str, after: Key | None, limit: int) -> list[Scan]:
    """Without their clauses."""
    key = *_IN_ORDER, scans.c.playbook
    query = _SCANS.where(scopes.within(scope), flags.of_playbook(playbook)).order_by(*key).limit(limit)
    if after:
        query = query.where(tuple_(*key) > tuple(after))
    found = [_scan(row) for row in db.execute(query)]
    _add_flags(db, scope, found)
    return found


def outdated(db: Connection, scope: Scope) -> list[tuple[str, str]]:
    """The document's id and the playbook of each scan whose text has been replaced."""
    query = _SCANS.where(scopes.within(scope), scan_results.c.scan_id.is_(None)).order_by(scans.c.scanned_at)
    return [(row.document_id, row.playbook) for row in db.execute(query)]


def key_of(scan: Scan) -> Key:
    return Key(scan.connection, scan.document, scan.playbook)


def _add_flags(db: Connection, scope: Scope, found: Sequence[Scan]) -> None:
    by_id = {scan.id: scan for scan in found}
    for flag in flags.of_scans(db, scope, list(by_id)):
        scan = by_id[flag.scan_id]
        if not (flag.former or scan.outdated):
            scan.flags.append(flag)
        elif flag.decisions:
            scan.earlier_flags.append(flag)


def names(db: Connection, scope: Scope, playbook: str, limit: int) -> list[tuple[str, str]]:
    """The name and connection of each document that has been scanned with the playbook."""
    query = select(documents.c.name, connections.c.name).join_from(scans, documents).join(connections)
    rows = db.execute(query.where(scopes.within(scope), flags.of_playbook(playbook)).order_by(*_IN_ORDER).limit(limit))
    return [(name, connection) for name, connection in rows]


def scanned_documents(db: Connection, scope: Scope, playbook: str, among: Collection[str] | None = None) -> list[str]:
    """Their ids."""
    query = select(documents.c.id).join(scans).where(flags.of_playbook(playbook)).distinct()
    if among is None:
        return list(db.scalars(query.where(scopes.within(scope))))
    ids, found = list(among), list[str]()
    for start in range(0, len(ids), IDS_AT_ONCE):
        some = documents.c.id.in_(ids[start : start + IDS_AT_ONCE])
        found += db.scalars(query.where(scopes.within(scope, only_check=True), some))
    return found


def one_for_each_document(db: Connection, scope: Scope) -> list[Scan]:
    """The newest of each document that the scope names, without its clauses or flags."""
    query = _SCANS.where(scopes.within(scope, only_check=True)).order_by(scans.c.scanned_at)
    return [_scan(row) for row in {row.document_id: row for row in db.execute(query)}.values()]


def _scan(row: Row[Any]) -> Scan:
    scan = Scan(
        id=row.id,
        document_id=row.document_id,
        version_id=row.version_id,
        document=row.name,
        connection=row.connection,
        playbook=row.playbook,
        playbook_version=row.playbook_version,
        scanned_at=timestamp(row.scanned_at),
        outdated=row.summary is None,
    )
    scan.MergeFromString(row.summary or b"")
    return scan
