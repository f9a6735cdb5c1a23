"""Connections, and which of them a principal's grants allow."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from citebus.catalog import audit
from citebus.catalog.tables import connections, documents, new_id
from citebus.contracts import FOR_REVIEW
from citebus.errors import InvalidInputError, NotFoundError
from citebus.formats.names import spoken
from citebus.v1 import access_pb2 as pb

EVERY_COMPARTMENT = "*"
# What the name of a conversation's own connection starts with.
ATTACHMENTS = "attachments:"

_NAMED = select(connections).where(connections.c.compartment.is_not(None)).order_by(connections.c.name)


def allows(grants: Sequence[pb.Grant], connection: pb.Connection) -> bool:
    return any(
        connection.sensitivity <= grant.ceiling
        and not {connection.compartment, EVERY_COMPARTMENT}.isdisjoint(grant.compartments)
        for grant in grants
    )


def by_id(db: Connection) -> dict[str, pb.Connection]:
    """Conversations' own are left out."""
    return {row.id: _connection(row) for row in db.execute(_NAMED)}


def _connection(row: Row[Any]) -> pb.Connection:
    return pb.Connection(name=row.name, compartment=row.compartment, sensitivity=row.sensitivity, review=row.review)


def id_of(db: Connection, name: str) -> str | None:
    row = db.execute(_NAMED.where(connections.c.name == name)).first()
    return str(row.id) if row else None


def by_default(name: str) -> pb.Connection:
    return pb.Connection(name=name, compartment=name, sensitivity=pb.SENSITIVITY_INTERNAL, review=name == FOR_REVIEW)


def put(db: Connection, who: audit.Actor, changes: pb.Connection) -> pb.Connection:
    stored = db.execute(_NAMED.where(connections.c.name == changes.name)).first()
    if not stored and re.fullmatch(ATTACHMENTS + "[0-9a-f]{33}", changes.name):
        raise InvalidInputError("That name is of the form that is kept for a conversation's attachments.")
    connection = _connection(stored) if stored else by_default(changes.name)
    connection.MergeFrom(changes)
    labels = {"compartment": connection.compartment, "sensitivity": connection.sensitivity, "review": connection.review}
    if stored and stored.review != connection.review and _has_documents(db, stored.id):
        raise InvalidInputError(f"The connection {changes.name!r} has documents, so it stays as it is for searches.")
    if stored:
        db.execute(update(connections).where(connections.c.id == stored.id).values(labels))
    else:
        db.execute(insert(connections).values(id=new_id(), name=connection.name, **labels))
    detail = f"compartment {connection.compartment}, {spoken(pb.Sensitivity.Name(connection.sensitivity))}"
    audit.record(db, who, "connection.change" if stored else "connection.create", connection.name, detail)
    return connection


def remove(db: Connection, who: audit.Actor, name: str) -> None:
    if (found := id_of(db, name)) is None:
        raise missing(name)
    if _has_documents(db, found):
        raise InvalidInputError(f"The connection {name!r} still has documents. Delete them first.")
    db.execute(delete(connections).where(connections.c.id == found))
    audit.record(db, who, "connection.delete", name)


def _has_documents(db: Connection, connection_id: str) -> bool:
    return bool(db.scalar(select(documents.c.id).where(documents.c.connection_id == connection_id).limit(1)))


def missing(name: str) -> NotFoundError:
    return NotFoundError(f"There is no connection named {name!r}. `citebus connections list` shows the names.")
