"""What people have decided about flags. A decision is never changed, and a flag's newest one gives its status."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, insert, select

from citebus.catalog import audit
from citebus.catalog.tables import decisions
from citebus.errors import ConflictError
from citebus.formats.names import spoken
from citebus.runtime.times import timestamp
from citebus.v1.flags_pb2 import FLAG_STATUS_OPEN, Decision, Flag, FlagStatus


def add(
    db: Connection, who: audit.Actor, flag: Flag, status: "FlagStatus.ValueType", note: str, based_on: int | None
) -> None:
    """`based_on` is the number of decisions that the caller has seen, if it says so."""
    if based_on is not None and based_on != len(flag.decisions):
        raise _stale(flag)
    decision = {"status": status, "decided_by": who.principal, "decided_at": time.time(), "note": note}
    number = len(flag.decisions) + 1
    db.execute(insert(decisions).values(flag_id=flag.id, number=number, scan_id=flag.scan_id, **decision))
    audit.record(db, who, "flag.decide", flag.id, f"{flag.rule_id}: {spoken(FlagStatus.Name(status))}")


def _stale(flag: Flag) -> ConflictError:
    if not flag.decisions:
        return ConflictError("Your decision was not stored: it follows another, but the flag has none.")
    status = spoken(FlagStatus.Name(flag.status))
    return ConflictError(
        f"Your decision was not stored: {flag.decided_by} has marked the flag as {status} since you read it. "
        "Read that decision, and decide again."
    )


def fill_in(db: Connection, flags: Sequence[Flag]) -> None:
    """Gives each flag its decisions, and the status, author and note of the newest."""
    by_id = {flag.id: flag for flag in flags}
    for flag in flags:
        flag.status = FLAG_STATUS_OPEN
    of_their_scans = decisions.c.scan_id.in_({flag.scan_id for flag in flags})
    for row in db.execute(select(decisions).where(of_their_scans).order_by(decisions.c.number)):
        if row.flag_id not in by_id:
            continue
        flag = by_id[row.flag_id]
        decision = Decision(
            status=row.status, decided_by=row.decided_by, decided_at=timestamp(row.decided_at), note=row.note
        )
        flag.decisions.append(decision)
        flag.status, flag.decided_by, flag.note = decision.status, decision.decided_by, decision.note
        flag.decided_at.CopyFrom(decision.decided_at)
