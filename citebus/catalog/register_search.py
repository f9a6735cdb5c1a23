"""Finds a page of the register in its index."""

from itertools import product
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Select, exists, select, tuple_

from citebus.catalog import flags, scopes
from citebus.catalog.register_index import covers
from citebus.catalog.tables import documents, register_dates, register_rows, scans
from citebus.contracts.register import COUNTED, Selection
from citebus.contracts.register_order import Key
from citebus.v1.node_pb2 import Scope

# A filter that lets more rows pass than this is not worth sorting all of them.
MOST_SORTED = 500


def needs_dates(selection: Selection) -> bool:
    return selection.sort in COUNTED or selection.filtered in COUNTED


def first_rows(
    db: Connection, scope: Scope, playbook: str, selection: Selection, after: Key | None, limit: int
) -> list[str]:
    """The ids of their documents. Each group of the order is one walk along an index."""
    found: list[str] = []
    for group in product([False, True] if selection.filtered else [False], [False, True]):
        if len(found) < limit and (after is None or group >= after.group):
            query = _of_group(db, _rows(scope, playbook, selection), selection, *group)
            query = _in_order(query, selection, after if after and after.group == group else None)
            found += db.scalars(query.limit(limit - len(found)))
    return found


def _column(name: str) -> Column[Any]:
    return register_dates.c[name] if name in COUNTED else register_rows.c[name]


def _rows(scope: Scope, playbook: str, selection: Selection) -> Select[Any]:
    query = (
        select(register_rows.c.document_id)
        .join_from(register_rows, documents)
        .where(scopes.within(scope, only_check=True))
    )
    if needs_dates(selection):
        query = query.join_from(
            register_rows, register_dates, register_dates.c.document_id == register_rows.c.document_id
        )
        query = query.where(_without_its_index(covers(selection)))
    if playbook:
        query = query.where(exists().where(scans.c.document_id == documents.c.id, flags.of_playbook(playbook)))
    return query


def _of_group(
    db: Connection, query: Select[Any], selection: Selection, is_undetermined: bool, is_blank: bool
) -> Select[Any]:
    value = _column(selection.sort)
    query = query.where(value == b"" if is_blank else value > b"")
    if not selection.filtered:
        return query
    day = _column(selection.filtered)
    in_range = day.between(str(selection.first).encode(), str(selection.last).encode())
    wanted = day == b"" if is_undetermined else in_range
    if day is not value and db.execute(select(day).where(wanted).offset(MOST_SORTED).limit(1)).first():
        return query.where(_without_its_index(wanted))
    return query.where(wanted)


def _without_its_index(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """The database then walks the index that has the order, and stops when the page is full."""
    return condition.self_group().is_(True)


def _in_order(query: Select[Any], selection: Selection, after: Key | None) -> Select[Any]:
    value = _column(selection.sort)
    place = value.table.c.place
    if after:
        key, last = tuple_(value, place), (after.value.encode(), after.place.encode())
        query = query.where(key < last if selection.descending else key > last)
    return query.order_by(value.desc(), place.desc()) if selection.descending else query.order_by(value, place)
