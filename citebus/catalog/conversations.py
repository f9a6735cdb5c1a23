"""Conversations. The attachments of one lie in a connection with the same id, which no grant allows."""

import time
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from citebus.catalog import jobs, tables, uploads
from citebus.catalog.connections import ATTACHMENTS
from citebus.catalog.tables import connections, conversations, documents, new_ordered_id, versions
from citebus.errors import NotFoundError
from citebus.runtime.times import timestamp
from citebus.v1.history_pb2 import Conversation

LONGEST_TITLE = 200


def create(db: Connection, principal_id: str, title: str) -> Conversation:
    made = new_ordered_id()
    facts = {"principal_id": principal_id, "title": title[:LONGEST_TITLE], "created_at": time.time()}
    db.execute(insert(conversations).values(id=made, **facts))
    db.execute(insert(connections).values(id=made, name=ATTACHMENTS + made))
    return find(db, principal_id, made)


def find(db: Connection, principal_id: str, conversation_id: str) -> Conversation:
    owned = conversations.c.id == conversation_id, conversations.c.principal_id == principal_id
    if (row := db.execute(select(conversations).where(*owned)).first()) is None:
        raise NotFoundError("There is no such conversation. `citebus conversations list` shows yours.")
    return _conversation(row)


def _conversation(row: Row[Any]) -> Conversation:
    return Conversation(id=row.id, title=row.title, created_at=timestamp(row.created_at))


def newest(db: Connection, principal_id: str, before: str, limit: int) -> list[Conversation]:
    query = select(conversations).where(conversations.c.principal_id == principal_id)
    query = query.where(conversations.c.id < before) if before else query
    return [_conversation(row) for row in db.execute(query.order_by(conversations.c.id.desc()).limit(limit))]


def ids(db: Connection, principal_id: str) -> list[str]:
    return list(db.scalars(select(conversations.c.id).where(conversations.c.principal_id == principal_id)))


def attachments(db: Connection, conversation_id: str) -> dict[str, str]:
    """Their ids by name. A file that could not be read is not among them."""
    query = (
        select(documents.c.name, documents.c.id)
        .join_from(documents, versions, versions.c.id == documents.c.latest_version_id)
        .join(tables.jobs, tables.jobs.c.id == versions.c.job_id)
        .where(documents.c.connection_id == conversation_id)
        .where(documents.c.current_version_id.is_not(None) | (tables.jobs.c.state != jobs.State.FAILED))
    )
    return {row.name: row.id for row in db.execute(query.order_by(documents.c.name))}


def name_if_untitled(db: Connection, conversation_id: str, question: str) -> None:
    untitled = conversations.c.id == conversation_id, conversations.c.title == ""
    db.execute(update(conversations).where(*untitled).values(title=" ".join(question.split())[:LONGEST_TITLE]))


def remove(db: Connection, conversation_id: str) -> list[jobs.Job]:
    """Gives the jobs that clear its attachments away."""
    attached = db.scalars(select(documents.c.id).where(documents.c.connection_id == conversation_id)).all()
    sweeps = [job for each in attached for job in uploads.delete_document(db, each)]
    db.execute(delete(conversations).where(conversations.c.id == conversation_id))
    db.execute(delete(connections).where(connections.c.id == conversation_id))
    return sweeps


def attached_bytes(db: Connection, principal_id: str) -> int:
    """The size of the files in all of a principal's conversations."""
    own = select(conversations.c.id).where(conversations.c.principal_id == principal_id)
    sizes = select(func.sum(versions.c.size)).join_from(versions, documents)
    return int(db.scalar(sizes.where(documents.c.connection_id.in_(own))) or 0)
