"""Changes to a stored document that leave its text as it is: its connection, its name and its labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select, update

from citebus.catalog import audit, document_audit, identities, jobs, labels, register_index, sources
from citebus.catalog.tables import connections, documents
from citebus.errors import ConflictError, InvalidInputError
from citebus.formats import metadata
from citebus.formats.names import format_of, record_of
from citebus.v1.documents_pb2 import ON_CLASH_KEEP_BOTH, UploadHeader


def _row(db: Connection, document_id: str) -> Row[Any]:
    query = select(documents, connections.c.name.label("connection")).join_from(documents, connections)
    return db.execute(query.where(documents.c.id == document_id)).one()


def move(db: Connection, who: audit.Actor, document_id: str, connection_id: str) -> list[jobs.Job]:
    """Who may read it changes at once. Gives the job that tells the indexes."""
    document = _row(db, document_id)
    if document.connection_id == connection_id:
        return []
    if sources.is_synced(db, document.connection_id, document.origin):
        raise ConflictError(f"The next sync would put {document.name} back. Move its file out of the source instead.")
    same_file = (documents.c.origin == document.origin) & (documents.c.given_name == document.given_name)
    twin = (documents.c.name == document.name) | (same_file & (documents.c.origin != ""))
    if name := db.scalar(select(documents.c.name).where(documents.c.connection_id == connection_id, twin)):
        raise ConflictError(f"That connection has {name!r} already. Delete one of the two first.")
    # Work that is under way would write the old connection into the indexes.
    if jobs.is_at_work_on(db, document.id):
        raise ConflictError(f"{document.name} is being indexed. Move it when that has ended.")
    db.execute(update(documents).where(documents.c.id == document_id).values(connection_id=connection_id))
    register_index.touch(db, document_id)
    document_audit.record(db, who, "document.move", document_id, f"from {document.connection}")
    if not document.current_version_id:
        return []
    return [jobs.add(db, jobs.Kind.MOVE, document.current_version_id, connection_id=connection_id)]


def rename(db: Connection, who: audit.Actor, document_id: str, given_name: str) -> tuple[Row[Any], str]:
    """Gives the document as it was, and the name that it is stored under now."""
    document = _row(db, document_id)
    if given_name == document.given_name:
        return document, document.name
    if record_of(document.name) or format_of(given_name) != format_of(document.name):
        raise InvalidInputError(f"{document.name} can take only a name of its own format, and a record none.")
    header = UploadHeader(name=given_name, origin=document.origin, on_clash=ON_CLASH_KEEP_BOTH)
    place = identities.place_of(db, document.connection_id, header)
    if place.stored:
        raise ConflictError(f"The file {given_name!r} is stored already, as {place.name!r}.")
    db.execute(update(documents).where(documents.c.id == document_id).values(name=place.name, given_name=given_name))
    register_index.touch(db, document_id)
    document_audit.record(db, who, "document.rename", document_id, f"from {document.name}")
    return document, place.name


def relabel(
    db: Connection, who: audit.Actor, document_id: str, added: Mapping[str, metadata.Value], removed: Sequence[str]
) -> list[jobs.Job]:
    document = _row(db, document_id)
    for key in removed:
        if key not in document.metadata:
            known = ", ".join(document.metadata) or "none"
            raise InvalidInputError(f"{document.name} has no label {key!r}. It has: {known}.")
    kept = {key: value for key, value in document.metadata.items() if key not in removed}
    relabels = labels.replace(db, document, {**kept, **added})
    if relabels:
        document_audit.record(db, who, "document.label", document_id)
    return relabels
