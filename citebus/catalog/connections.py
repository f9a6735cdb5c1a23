"""Connections, and which of them a principal's grants allow."""

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from citebus.catalog import audit
from citebus.catalog.tables import connections, documents, new_id
from citebus.contracts import FOR_REVIEW
from citebus.errors import ConflictError, InvalidInputError, NotFoundError
from citebus.formats.names import DEFAULT_CONNECTION, spoken
from citebus.v1 import access_pb2 as pb

EVERY_COMPARTMENT = "*"
# What the name of a conversation's own connection starts with.
ATTACHMENTS = "attachments:"
# What the name of a principal's own review connection starts with.
OWN_REVIEW = f"{FOR_REVIEW}:"

_NAMED = select(connections).where(connections.c.compartment.is_not(None)).order_by(connections.c.name)


def allows(grants: Sequence[pb.Grant], connection: pb.Connection, *, is_maker: bool = False) -> bool:
    return any(_opens(grant, connection, is_maker) for grant in grants)


def _opens(grant: pb.Grant, connection: pb.Connection, is_maker: bool) -> bool:
    if connection.sensitivity > grant.ceiling:
        return False
    if connection.compartment in grant.compartments:
        return True
    if EVERY_COMPARTMENT not in grant.compartments:
        return False
    return not connection.unlabelled or is_maker or grant.ceiling == pb.SENSITIVITY_RESTRICTED


def by_id(db: Connection) -> dict[str, pb.Connection]:
    """Conversations' own are left out."""
    return {row.id: _connection(row) for row in db.execute(_NAMED)}


def open_to(db: Connection, principal_id: str, grants: Sequence[pb.Grant]) -> dict[str, pb.Connection]:
    """By id."""
    allowed = {}
    for row in db.execute(_NAMED):
        connection = _connection(row)
        if allows(grants, connection, is_maker=row.maker_id == principal_id):
            allowed[row.id] = connection
    return allowed


def _connection(row: Row[Any]) -> pb.Connection:
    return pb.Connection(
        name=row.name,
        compartment=row.compartment,
        sensitivity=row.sensitivity,
        review=row.review,
        unlabelled=row.unlabelled,
    )


def find(db: Connection, name: str) -> pb.Connection | None:
    row = db.execute(_NAMED.where(connections.c.name == name)).first()
    return _connection(row) if row else None


def id_of(db: Connection, name: str) -> str | None:
    row = db.execute(_NAMED.where(connections.c.name == name)).first()
    return str(row.id) if row else None


def by_default(name: str) -> pb.Connection:
    """What an upload makes when it names a connection that doesn't exist."""
    return pb.Connection(
        name=name,
        compartment=name,
        sensitivity=pb.SENSITIVITY_INTERNAL,
        review=name == FOR_REVIEW,
        unlabelled=name != DEFAULT_CONNECTION,
    )


def own_for_review(principal: str) -> pb.Connection:
    """Where the drafts go of an editor who may not read everyone else's."""
    own = by_default(FOR_REVIEW)
    own.name = f"{OWN_REVIEW}{principal}"
    return own


def make(db: Connection, who: audit.Actor, connection: pb.Connection, maker_id: str | None = None) -> str:
    """Gives its id."""
    if re.fullmatch(ATTACHMENTS + "[0-9a-f]{33}", connection.name):
        raise InvalidInputError("That name is of the form that is kept for a conversation's attachments.")
    made = new_id()
    db.execute(insert(connections).values(id=made, name=connection.name, maker_id=maker_id, **_labels(connection)))
    audit.record(db, who, "connection.create", connection.name, _described(connection))
    return made


def put(db: Connection, who: audit.Actor, changes: pb.Connection, based_on: pb.Connection | None) -> pb.Connection:
    """An admin makes a connection, or changes what is given."""
    stored = find(db, changes.name)
    if based_on is not None and based_on != (stored or pb.Connection()):
        why = "was changed by someone else meanwhile" if based_on.name else "exists already"
        raise ConflictError(f"The connection {changes.name!r} {why}. Nothing was saved.")
    connection = deepcopy(stored) if stored else by_default(changes.name)
    changes.ClearField("unlabelled")
    connection.MergeFrom(changes)
    if changes.compartment or changes.sensitivity or (not stored and changes.name != FOR_REVIEW):
        connection.unlabelled = False
    if stored is None:
        make(db, who, connection)
        return connection
    if stored.review != connection.review and _has_documents(db, id_of(db, stored.name) or ""):
        raise InvalidInputError(f"The connection {changes.name!r} has documents, so it stays as it is for searches.")
    db.execute(update(connections).where(connections.c.name == stored.name).values(_labels(connection)))
    audit.record(db, who, "connection.change", connection.name, _described(connection))
    return connection


def _labels(connection: pb.Connection) -> dict[str, object]:
    return {name: getattr(connection, name) for name in ("compartment", "sensitivity", "review", "unlabelled")}


def _described(connection: pb.Connection) -> str:
    sensitivity = "unlabelled" if connection.unlabelled else spoken(pb.Sensitivity.Name(connection.sensitivity))
    return f"compartment {connection.compartment}, {sensitivity}"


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
