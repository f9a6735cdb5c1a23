"""What a caller may read by name."""

from copy import deepcopy

from sqlalchemy import Connection

from citebus.catalog import conversations
from citebus.catalog.keys import Caller
from citebus.v1.node_pb2 import Scope


def scope_for(db: Connection, caller: Caller, conversation_id: str) -> Scope:
    """The conversation's attachments, if one is named; or else the knowledge base."""
    if conversation_id:
        return Scope(connection_ids=[conversations.find(db, caller.principal_id, conversation_id).id])
    return caller.scope


def with_attachments(db: Connection, caller: Caller) -> Scope:
    scope = deepcopy(caller.scope)
    scope.connection_ids.extend(conversations.ids(db, caller.principal_id))
    return scope
