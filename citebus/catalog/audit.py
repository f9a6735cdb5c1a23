"""The audit log. An entry is written in the transaction of the change that it records."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from citebus.catalog.tables import audit
from citebus.runtime.times import timestamp
from citebus.v1.access_pb2 import AuditEntry


@dataclass(frozen=True)
class Actor:
    principal: str
    key_id: str


# For what the gateway does by itself.
SYSTEM = Actor("", "")


def record(db: Connection, who: Actor, action: str, subject: str, detail: str = "") -> None:
    facts = {"action": action, "subject": subject, "detail": detail}
    db.execute(insert(audit), {"at": time.time(), "principal": who.principal, "key_id": who.key_id, **facts})


@dataclass(frozen=True)
class Wanted:
    """Which entries to list. A part that is empty allows all."""

    principal: str = ""
    action: str = ""
    subject: str = ""


def newest(db: Connection, wanted: Wanted, before: int | None, limit: int) -> list[AuditEntry]:
    query = select(audit).order_by(audit.c.number.desc()).limit(limit)
    if wanted.principal:
        query = query.where(audit.c.principal == wanted.principal)
    if wanted.action:
        action = wanted.action.lower()
        query = query.where((audit.c.action == action) | audit.c.action.startswith(f"{action}.", autoescape=True))
    if wanted.subject:
        query = query.where(audit.c.subject.icontains(wanted.subject, autoescape=True))
    rows = db.execute(query.where(audit.c.number < before) if before else query)
    return [
        AuditEntry(
            number=number,
            at=timestamp(at),
            principal=principal,
            key_id=key_id,
            action=action,
            subject=subject,
            detail=detail,
        )
        for number, at, principal, key_id, action, subject, detail in rows
    ]
