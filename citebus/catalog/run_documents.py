"""The documents of a scan of many, and what became of each."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, insert, select, update

from citebus.catalog.tables import connections, documents, jobs, run_documents, versions
from citebus.v1.history_pb2 import ScannedDocument
from citebus.v1.node_pb2 import Scope

GONE = "The document has been deleted, or you may no longer read it."

_UNFINISHED = run_documents.c.scan_id == "", run_documents.c.error == ""


def add(db: Connection, run_id: str, found: Sequence[tuple[str | None, str]]) -> None:
    """Takes for each position a document's id, or None and why there is none."""
    ids = [document_id for document_id, _ in found if document_id]
    present = set(db.scalars(select(documents.c.id).where(documents.c.id.in_(ids))))
    rows = [
        {"run_id": run_id, "position": position, "document_id": document_id, "scan_id": "", "error": error}
        for position, (document_id, error) in enumerate(found)
        if document_id is None or document_id in present
    ]
    if rows:
        db.execute(insert(run_documents), rows)


def unfinished(db: Connection, run_id: str) -> list[str]:
    """Their ids, each once."""
    query = select(run_documents.c.document_id).where(run_documents.c.run_id == run_id, *_UNFINISHED)
    return list(dict.fromkeys(db.scalars(query.order_by(run_documents.c.position))))


def count_unfinished(db: Connection, run_id: str) -> int:
    return db.execute(select(func.count()).where(run_documents.c.run_id == run_id, *_UNFINISHED)).scalar_one()


def count_scanned(db: Connection, run_id: str) -> int:
    scanned = run_documents.c.run_id == run_id, run_documents.c.scan_id != ""
    return db.execute(select(func.count()).where(*scanned)).scalar_one()


def finish(db: Connection, run_id: str, document_id: str, *, scan_id: str = "", error: str = "") -> None:
    own = run_documents.c.run_id == run_id, run_documents.c.document_id == document_id
    db.execute(update(run_documents).where(*own, *_UNFINISHED).values(scan_id=scan_id, error=error))


def listed(db: Connection, scope: Scope, run_id: str, total: int) -> list[ScannedDocument]:
    query = (
        select(run_documents, *documents.c["name", "connection_id"], connections.c.name.label("connection"))
        .add_columns(jobs.c.warnings)
        .outerjoin_from(run_documents, documents)
        .outerjoin(connections, connections.c.id == documents.c.connection_id)
        .outerjoin(versions, versions.c.id == documents.c.current_version_id)
        .outerjoin(jobs, jobs.c.id == versions.c.job_id)
        .where(run_documents.c.run_id == run_id)
    )
    found = {
        row.position: ScannedDocument(
            document=row.name, connection=row.connection, scan_id=row.scan_id, error=row.error, warnings=row.warnings
        )
        for row in db.execute(query)
        if row.document_id is None or row.connection_id in scope.connection_ids
    }
    return [found.get(position, ScannedDocument(error=GONE)) for position in range(total)]
