"""What a request may touch."""

from collections.abc import Callable, Sequence
from copy import deepcopy

from sqlalchemy import ColumnElement, Connection, select

from citebus.catalog.connections import OWN_REVIEW
from citebus.catalog.tables import connections, documents
from citebus.contracts import FOR_REVIEW
from citebus.errors import NotFoundError
from citebus.formats.names import canonical
from citebus.v1.node_pb2 import Scope


def within(scope: Scope, *, only_check: bool = False) -> ColumnElement[bool]:
    """The condition that every read of a document carries.

    `only_check` is for a query that has a shorter way to its rows. SQLite would walk the whole connection instead.
    """
    connection = documents.c.connection_id
    allowed = (connection.concat("") if only_check else connection).in_(scope.connection_ids)
    return allowed & documents.c.id.in_(scope.document_ids) if scope.document_ids else allowed


def checker(scope: Scope) -> Callable[[str, str], bool]:
    """The same condition, on the ids of a connection and a document that have been read."""
    connection_ids, document_ids = set(scope.connection_ids), set(scope.document_ids)
    return lambda connection, document: connection in connection_ids and (not document_ids or document in document_ids)


def narrow(db: Connection, scope: Scope, connection_names: Sequence[str], document_names: Sequence[str]) -> Scope:
    """A name outside the scope is refused in the same words as one that doesn't exist."""
    connection_names, document_names = [*map(canonical, connection_names)], [*map(canonical, document_names)]
    scope = deepcopy(scope)
    if connection_names:
        in_scope = select(connections.c.id, connections.c.name).where(connections.c.id.in_(scope.connection_ids))
        answering = {row.id: _answers_to(row.name) & set(connection_names) for row in db.execute(in_scope)}
        _require("connection", connection_names, set[str]().union(*answering.values()))
        scope.connection_ids[:] = [connection_id for connection_id, names in answering.items() if names]
    if document_names:
        named = select(documents.c.id, documents.c.name).where(within(scope), documents.c.name.in_(document_names))
        rows = db.execute(named).all()
        _require("document", document_names, {row.name for row in rows})
        scope.document_ids[:] = [row.id for row in rows]
    return scope


def of_documents(scope: Scope, document_ids: Sequence[str]) -> Scope:
    """For documents that were read under the scope."""
    narrowed = deepcopy(scope)
    narrowed.document_ids[:] = document_ids
    return narrowed


def _answers_to(name: str) -> set[str]:
    """A principal's own review connection is also meant by the name that its drafts were sent to."""
    return {name, FOR_REVIEW} if name.startswith(OWN_REVIEW) else {name}


def confine(db: Connection, scope: Scope, connection_names: Sequence[str], document_names: Sequence[str]) -> Scope:
    """Narrows by a pipeline's names. The caller did not give them, so those that it can't see are no error."""
    scope = deepcopy(scope)
    if connection_names:
        named = select(connections.c.id).where(connections.c.name.in_([*map(canonical, connection_names)]))
        scope.connection_ids[:] = db.scalars(named.where(connections.c.id.in_(scope.connection_ids))).all()
    if document_names:
        named = select(documents.c.id).where(within(scope), documents.c.name.in_([*map(canonical, document_names)]))
        scope.document_ids[:] = db.scalars(named).all()
        if not scope.document_ids:
            scope.ClearField("connection_ids")
    return scope


def _require(kind: str, names: Sequence[str], found: set[str]) -> None:
    for name in names:
        if name not in found:
            raise NotFoundError(f"There is no {kind} named {name!r}. `citebus documents list` shows the names.")
