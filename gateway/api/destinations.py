"""Where a caller may store files."""

from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import connections, conversations, keys
from citebus.catalog.keys import Caller, require
from citebus.contracts import FOR_REVIEW
from citebus.errors import ForbiddenError, SetupError
from citebus.v1 import access_pb2
from citebus.v1.documents_pb2 import UploadHeader
from citebus.v1.options_pb2 import ROLE_ADMIN, ROLE_EDITOR

from ..authoring.layouts.overlay import default_pipeline
from ..authoring.snapshots import Snapshots


@dataclass(frozen=True)
class NewConnection:
    """One that doesn't exist yet, and that the caller may make."""

    connection: access_pb2.Connection
    # Set when the caller can read it only as its maker.
    maker_id: str | None

    @property
    def notice(self) -> str:
        made = f"The connection {self.connection.name!r} was made for this upload."
        readers = f"grants on the compartment {self.connection.compartment!r}, and to *:restricted"
        return (
            f"{made} Until an admin sets its labels, it is open only to {'you, to ' if self.maker_id else ''}{readers}."
        )


def destination(db: Connection, caller: Caller, header: UploadHeader, snapshots: Snapshots) -> str | NewConnection:
    """Gives the connection's id, if it exists."""
    caller = keys.again(db, caller)
    if header.conversation_id:
        conversation = conversations.find(db, caller.principal_id, header.conversation_id)
        pipeline = default_pipeline(snapshots.current(db).revision)
        if pipeline.HasField("attachments") and not pipeline.attachments:
            raise SetupError("Attachments are not stored: the pipeline's layout has no ingest node.")
        return conversation.id
    require(caller, ROLE_EDITOR, "store documents")
    is_draft = header.connection == FOR_REVIEW
    wanted = _for_drafts(db, caller) if is_draft else connections.by_default(header.connection)
    found, grants = connections.id_of(db, wanted.name), caller.principal.grants
    if found and found in caller.scope.connection_ids:
        return found
    may_make = is_draft or caller.principal.role == ROLE_ADMIN
    if not found and may_make and connections.allows(grants, wanted, is_maker=True):
        return NewConnection(wanted, None if connections.allows(grants, wanted) else caller.principal_id)
    if is_draft:
        raise ForbiddenError(f"You have no grant that opens {FOR_REVIEW!r}, where drafts are kept. Ask an admin.")
    raise connections.missing(header.connection)


def _for_drafts(db: Connection, caller: Caller) -> access_pb2.Connection:
    """While the shared connection is unlabelled, whoever may not read it keeps drafts in one of their own."""
    shared = connections.find(db, FOR_REVIEW) or connections.by_default(FOR_REVIEW)
    own = connections.own_for_review(caller.principal.name)
    if connections.id_of(db, own.name) in caller.scope.connection_ids:
        return own
    return own if shared.unlabelled and not connections.allows(caller.principal.grants, shared) else shared
