"""Grids and their rows. Each is its principal's own. `grid_cells` has what the rows hold."""

import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from citebus.catalog import scopes
from citebus.catalog.keys import Caller
from citebus.catalog.tables import connections, documents, grid_rows, grids, long_runs
from citebus.errors import NotFoundError
from citebus.runtime.times import timestamp
from citebus.v1.grids_pb2 import Grid, GridRow
from citebus.v1.node_pb2 import Scope


def add(db: Connection, caller: Caller, grid_id: str, questions: Sequence[str], document_ids: Sequence[str]) -> None:
    present = set(db.scalars(select(documents.c.id).where(documents.c.id.in_(document_ids))))
    facts = {"created_at": time.time(), "questions": list(questions), "row_count": len(document_ids)}
    db.execute(insert(grids).values(id=grid_id, principal_id=caller.principal_id, **facts))
    rows = [
        {"grid_id": grid_id, "position": position, "document_id": document_id, "done": False}
        for position, document_id in enumerate(document_ids)
        if document_id in present
    ]
    if rows:
        db.execute(insert(grid_rows), rows)


def newest(db: Connection, caller: Caller, before: str, limit: int) -> list[Grid]:
    return _grids(db, caller, [grids.c.id < before] if before else [], limit)


def find(db: Connection, caller: Caller, grid_id: str) -> Grid:
    found = _grids(db, caller, [grids.c.id == grid_id], 1)
    if not found:
        raise NotFoundError("There is no such grid. `citebus grids list` shows yours.")
    return found[0]


def remove(db: Connection, caller: Caller, grid_id: str) -> None:
    db.execute(delete(grids).where(grids.c.id == find(db, caller, grid_id).id))


def unfinished(db: Connection, grid_id: str) -> list[str]:
    """The ids of the documents whose rows are not done."""
    query = select(grid_rows.c.document_id).where(grid_rows.c.grid_id == grid_id, ~grid_rows.c.done)
    return list(db.scalars(query.order_by(grid_rows.c.position)))


def finish_row(db: Connection, grid_id: str, document_id: str) -> None:
    own = grid_rows.c.grid_id == grid_id, grid_rows.c.document_id == document_id
    db.execute(update(grid_rows).where(*own).values(done=True))


def rows(db: Connection, scope: Scope, grid_id: str, first: int, limit: int) -> list[tuple[int, bool, GridRow]]:
    """From that position on: each row's position, whether it is done, and the row without its cells."""
    query = (
        select(grid_rows, documents.c.name, connections.c.name.label("connection"))
        .join_from(grid_rows, documents)
        .join(connections)
        .where(grid_rows.c.grid_id == grid_id, grid_rows.c.position >= first, scopes.within(scope, only_check=True))
    )
    return [
        (row.position, row.done, GridRow(document_id=row.document_id, document=row.name, connection=row.connection))
        for row in db.execute(query.order_by(grid_rows.c.position).limit(limit))
    ]


def _grids(db: Connection, caller: Caller, which: list[ColumnElement[bool]], limit: int) -> list[Grid]:
    readable = (
        select(func.count())
        .join_from(grid_rows, documents)
        .where(grid_rows.c.grid_id == grids.c.id, scopes.within(caller.scope, only_check=True))
    )
    counts = readable.scalar_subquery().label("total"), readable.where(grid_rows.c.done).scalar_subquery().label("done")
    query = select(grids, *counts, long_runs.c.state).outerjoin_from(grids, long_runs, long_runs.c.run_id == grids.c.id)
    own = query.where(grids.c.principal_id == caller.principal_id, *which).order_by(grids.c.id.desc())
    return [
        Grid(
            id=row.id,
            questions=row.questions,
            created_at=timestamp(row.created_at),
            total=row.total,
            done=row.done,
            withheld=row.row_count - row.total,
            state=row.state,
        )
        for row in db.execute(own.limit(limit))
    ]
