"""Where a caller may store files."""

from sqlalchemy import Connection

from citebus.catalog import connections, conversations, keys
from citebus.catalog.keys import Caller, require
from citebus.contracts import FOR_REVIEW
from citebus.errors import SetupError
from citebus.v1.documents_pb2 import UploadHeader
from citebus.v1.options_pb2 import ROLE_ADMIN, ROLE_EDITOR

from ..authoring.layouts.overlay import default_pipeline
from ..authoring.snapshots import Snapshots


def destination(db: Connection, caller: Caller, header: UploadHeader, snapshots: Snapshots) -> str | None:
    """The connection's id. None for one that doesn't exist yet, and that this caller may make."""
    caller = keys.again(db, caller)
    if header.conversation_id:
        conversation = conversations.find(db, caller.principal_id, header.conversation_id)
        pipeline = default_pipeline(snapshots.current(db).revision)
        if pipeline.HasField("attachments") and not pipeline.attachments:
            raise SetupError("Attachments are not stored: the pipeline's layout has no ingest node.")
        return conversation.id
    require(caller, ROLE_EDITOR, "store documents")
    found = connections.id_of(db, header.connection)
    would_see = connections.allows(caller.principal.grants, connections.by_default(header.connection))
    may_make = caller.principal.role == ROLE_ADMIN or header.connection == FOR_REVIEW
    if found in caller.scope.connection_ids or (not found and would_see and may_make):
        return found
    raise connections.missing(header.connection)
