"""What editors enter in the register: corrections, and notices that were given. Both last as long as the document."""

import time
from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select

from citebus.catalog import audit, document_audit, register_index
from citebus.catalog.tables import register_corrections, register_notices
from citebus.contracts.corrections import Correction, digest
from citebus.runtime.times import timestamp
from citebus.v1.flags_pb2 import Fact
from citebus.v1.scan_pb2 import CorrectContractRequest, Notice


def correct(db: Connection, who: audit.Actor, document_id: str, request: CorrectContractRequest, read: str) -> None:
    """`read` is the value that the documents give."""
    key = {"document_id": document_id, "column_name": request.column}
    db.execute(delete(register_corrections).filter_by(**key))
    if request.value:
        when = timestamp(time.time())
        fact = Fact(value=request.value, note=request.note, corrected_by=who.principal, corrected_at=when)
        entry = {"body": fact.SerializeToString(), "by_agreement": request.by_agreement, "replaced": digest(read)}
        db.execute(insert(register_corrections).values(**key, **entry))
    register_index.touch(db, document_id)
    detail = request.column if request.value else f"{request.column} taken back"
    document_audit.record(db, who, "contract.correct", document_id, detail)


def record_notice(db: Connection, who: audit.Actor, document_id: str, given_on: str, note: str) -> None:
    db.execute(delete(register_notices).filter_by(document_id=document_id))
    if given_on:
        notice = Notice(given_on=given_on, note=note, recorded_by=who.principal, recorded_at=timestamp(time.time()))
        db.execute(insert(register_notices).values(document_id=document_id, body=notice.SerializeToString()))
    register_index.touch(db, document_id)
    document_audit.record(db, who, "contract.notice", document_id, f"given on {given_on}" if given_on else "taken back")


def corrections(db: Connection, document_ids: Collection[str]) -> dict[str, dict[str, Correction]]:
    """By the document's id and the column. The documents must have been read under the caller's scope."""
    found = defaultdict[str, dict[str, Correction]](dict)
    for row in db.execute(select(register_corrections).where(register_corrections.c.document_id.in_(document_ids))):
        found[row.document_id][row.column_name] = Correction(Fact.FromString(row.body), row.by_agreement, row.replaced)
    return dict(found)


def notices(db: Connection, document_ids: Collection[str]) -> dict[str, Notice]:
    rows = db.execute(select(register_notices).where(register_notices.c.document_id.in_(document_ids)))
    return {row.document_id: Notice.FromString(row.body) for row in rows}
