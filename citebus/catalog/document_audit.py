"""The audit log's entries about documents."""

from sqlalchemy import Connection, bindparam, select

from citebus.catalog import audit
from citebus.catalog.tables import connections, documents

_PLACE = (
    select(documents.c.name, connections.c.name.label("connection"), connections.c.compartment)
    .join_from(documents, connections)
    .where(documents.c.id == bindparam("id"))
)


def record(db: Connection, who: audit.Actor, action: str, document_id: str, detail: str = "") -> None:
    """An attachment is named only by its id, because its name is as private as its conversation."""
    row = db.execute(_PLACE, {"id": document_id}).first()
    if row is None:
        return
    if row.compartment is None:
        audit.record(db, who, action, document_id, "an attachment")
    else:
        place = f"in {row.connection}"
        audit.record(db, who, action, row.name, f"{place}, {detail}" if detail else place)
