"""Revisions, the drafts that wait to become one, and the live layout."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select

from citebus.catalog import audit
from citebus.catalog.tables import LARGEST_INTEGER, drafts, revisions, singletons
from citebus.errors import NotFoundError
from citebus.v1.definitions_pb2 import Revision, RevisionInfo
from citebus.v1.pipelines_pb2 import LiveLayout

_LAYOUT = singletons.c.name == "layout"
_RESUMABLE = singletons.c.name == "resumable layout"
_ACTIVE_NUMBER, _LAYOUT_HASH = select(func.max(revisions.c.number)), select(singletons.c.tag).where(_LAYOUT)


@dataclass(frozen=True)
class Change:
    # None for a deletion.
    definition: bytes | None
    saved_by: str


def active_number(db: Connection) -> int:
    return db.scalar(_ACTIVE_NUMBER) or 0


def find(db: Connection, number: int = 0) -> Revision:
    """0 stands for the active one."""
    stored = db.scalar(
        select(revisions.c.revision).where(revisions.c.number == (min(number, LARGEST_INTEGER) or active_number(db)))
    )
    if stored is None:
        raise NotFoundError(f"There is no revision {number}. The latest is {active_number(db)}.")
    return Revision.FromString(stored)


def newest(db: Connection, before: int | None, limit: int) -> list[RevisionInfo]:
    query = select(revisions.c.info).order_by(revisions.c.number.desc()).limit(limit)
    found = db.scalars(query.where(revisions.c.number < before) if before else query)
    return [RevisionInfo.FromString(info) for info in found]


def add(db: Connection, who: audit.Actor, revision: Revision, note: str, restored_from: int = 0) -> None:
    """Numbers the revision, which makes it the active one."""
    info = revision.info
    info.number, info.author, info.note, info.restored_from = active_number(db) + 1, who.principal, note, restored_from
    info.created_at.FromSeconds(int(time.time()))
    parts = {"info": info.SerializeToString(), "revision": revision.SerializeToString()}
    db.execute(insert(revisions).values(number=info.number, **parts))
    action = "revision.rollback" if restored_from else "revision.apply"
    audit.record(db, who, action, str(info.number), f"{info.hash[:12]} {note}".strip())


def changes(db: Connection) -> dict[str, Change]:
    return {row.key: Change(row.definition, row.saved_by) for row in db.execute(select(drafts))}


def set_change(db: Connection, key: str, change: Change | None) -> None:
    db.execute(delete(drafts).where(drafts.c.key == key))
    if change:
        db.execute(insert(drafts).values(key=key, definition=change.definition, saved_by=change.saved_by))


def layout_hash(db: Connection) -> str:
    return db.scalar(_LAYOUT_HASH) or ""


def layout(db: Connection) -> LiveLayout | None:
    stored = db.scalar(select(singletons.c.value).where(_LAYOUT))
    return None if stored is None else LiveLayout.FromString(stored)


def set_layout(db: Connection, live: LiveLayout | None) -> None:
    db.execute(delete(singletons).where(_LAYOUT | _RESUMABLE))
    if live is not None:
        db.execute(insert(singletons).values(name="layout", tag=live.state.hash, value=live.SerializeToString()))


def resumable_layout(db: Connection) -> str:
    """The hash of the layout that a restart ended, until another is posted or ended, or a revision is made."""
    return db.scalar(select(singletons.c.tag).where(_RESUMABLE)) or ""


def set_resumable_layout(db: Connection, layout_hash: str) -> None:
    db.execute(delete(singletons).where(_RESUMABLE))
    if layout_hash:
        db.execute(insert(singletons).values(name="resumable layout", tag=layout_hash, value=b""))


def first_time(db: Connection, event: str) -> bool:
    """True only once in the catalog's life."""
    if db.scalar(select(singletons.c.name).where(singletons.c.name == event)):
        return False
    db.execute(insert(singletons).values(name=event, tag="", value=b""))
    return True
