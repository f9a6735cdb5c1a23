"""Keeps the register's index. It only chooses a page's rows, which are then worked out under the caller's scope."""

from collections.abc import Collection, Mapping
from datetime import date
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, union, update

from citebus.catalog.tables import documents, kinships, link_corrections, register_dates, register_rows, versions
from citebus.catalog.tables.register import DATE_KEYS, ROW_KEYS
from citebus.contracts.register import Selection, is_date
from citebus.contracts.register_order import place_of, sort_text
from citebus.v1.scan_pb2 import Contract


class State(StrEnum):
    INDEXED = "indexed"
    # Something that its values rest on has changed.
    STALE = "stale"
    # Its values depend on who reads them, or on the day, so they are worked out for each query.
    LIVE = "live"


_ANY_ROW = select(register_rows.c.document_id).limit(1)
_NO_KEYS = dict.fromkeys(("place", *ROW_KEYS))


def add(db: Connection, document_id: str) -> None:
    """For a document that has been scanned."""
    db.execute(delete(register_rows).filter_by(document_id=document_id))
    db.execute(insert(register_rows).values(document_id=document_id, state=State.STALE))
    touch(db, document_id)


def touch(db: Connection, document_id: str) -> None:
    """Erases the keys of the document, and of those that may be linked with it. Call it before a version is erased."""
    if db.execute(_ANY_ROW).first() is None:
        return
    own = select(kinships.c.family).join(versions).where(versions.c.document_id == document_id)
    # Documents of one family are linked only if one of them has a role.
    families = select(kinships.c.family).where(kinships.c.family.in_(own), kinships.c.role + 0 > 0)
    kin = select(versions.c.document_id).join(kinships).where(kinships.c.family.in_(families))
    by_hand = select(link_corrections.c.other_id).where(link_corrections.c.document_id == document_id)
    touched = [document_id, *filter(None, db.scalars(union(kin, by_hand)))]
    db.execute(delete(register_dates).where(register_dates.c.document_id.in_(touched)))
    stale = update(register_rows).values(state=State.STALE, **_NO_KEYS)
    db.execute(stale.where(register_rows.c.document_id.in_(touched)))


def stale(db: Connection, limit: int) -> list[str]:
    return list(db.scalars(select(register_rows.c.document_id).filter_by(state=State.STALE).limit(limit)))


def count_stale(db: Connection) -> int:
    return db.execute(select(func.count()).where(register_rows.c.state == State.STALE)).scalar_one()


def unindexed(db: Connection) -> list[str]:
    return list(
        db.scalars(select(register_rows.c.document_id).where(register_rows.c.state.in_([State.STALE, State.LIVE])))
    )


def covers(selection: Selection) -> ColumnElement[bool]:
    since, dates = str(selection.since), register_dates.c
    return (dates.by_deadline == selection.by_deadline) & (dates.last_day >= since) & (dates.first_day <= since)


def undated(db: Connection, selection: Selection) -> list[str]:
    """The indexed rows that have no dates for the selection's day. Counting is far quicker than looking for them."""
    is_indexed = register_rows.c.state == State.INDEXED
    if db.scalar(select(func.count()).where(covers(selection))) == db.scalar(select(func.count()).where(is_indexed)):
        return []
    has_dates = exists().where(register_dates.c.document_id == register_rows.c.document_id, covers(selection))
    return list(db.scalars(select(register_rows.c.document_id).where(is_indexed, ~has_dates)))


def indexed_among(db: Connection, document_ids: Collection[str]) -> list[str]:
    rows = db.execute(
        select(*register_rows.c["document_id", "state"]).where(register_rows.c.document_id.in_(document_ids))
    )
    return [row.document_id for row in rows if row.state == State.INDEXED]


def connection_ids(db: Connection, document_ids: Collection[str]) -> dict[str, str]:
    rows = db.execute(select(*documents.c["id", "connection_id"]).where(documents.c.id.in_(document_ids)))
    return {row.id: row.connection_id for row in rows}


def store_keys(db: Connection, rows: Mapping[str, Contract], live: Collection[str]) -> None:
    """The rows are by their documents' ids."""
    db.execute(delete(register_rows).where(register_rows.c.document_id.in_([*rows, *live])))
    keyed: list[dict[str, object]] = [
        {"document_id": each, "state": State.INDEXED, **_keys(row, ROW_KEYS)} for each, row in rows.items()
    ]
    keyed += [{"document_id": each, "state": State.LIVE, **_NO_KEYS} for each in live]
    db.execute(insert(register_rows), keyed)


def store_dates(db: Connection, rows: Mapping[str, Contract], selection: Selection) -> None:
    """The dates hold until the renewal, or its deadline, has passed. They replace any that overlap them."""
    last_days = {document_id: _last_day(row, selection) for document_id, row in rows.items()}
    own = register_dates.c.document_id.in_(rows), register_dates.c.by_deadline == selection.by_deadline
    for stored in db.execute(select(register_dates).where(*own)).all():
        if stored.first_day <= last_days[stored.document_id] and stored.last_day >= str(selection.since):
            key = {"document_id": stored.document_id, "by_deadline": stored.by_deadline, "last_day": stored.last_day}
            db.execute(delete(register_dates).filter_by(**key))
    days = {"by_deadline": selection.by_deadline, "first_day": str(selection.since)}
    dated = [{"document_id": each, "last_day": last_days[each], **_keys(row, DATE_KEYS)} for each, row in rows.items()]
    if dated:
        db.execute(insert(register_dates).values(days), dated)


def _last_day(row: Contract, selection: Selection) -> str:
    if row.HasField("notice"):
        # It shows no deadline, so nothing says for how long a renewal stays the next one.
        return str(selection.since if is_date(row.next_renewal) else date.max)
    if selection.by_deadline and is_date(row.notice_deadline):
        return row.notice_deadline.value
    return row.next_renewal.value if is_date(row.next_renewal) else str(date.max)


def _keys(row: Contract, columns: Collection[str]) -> dict[str, bytes]:
    return {"place": place_of(row).encode(), **{column: sort_text(row, column).encode() for column in columns}}
