"""The cells of a grid. A cell is put together when it is read, from those of its parts that the caller may read."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from citebus.catalog import grids, links, scopes
from citebus.catalog.keys import Caller
from citebus.catalog.tables import connections, documents, grid_cell_parts, grid_reviews, grid_rows, versions
from citebus.errors import InvalidInputError, NotFoundError
from citebus.runtime.times import timestamp
from citebus.v1 import grids_pb2 as pb
from citebus.v1.history_pb2 import RUN_STATE_RUNNING
from citebus.v1.links_pb2 import RELATION_ORDER_UNDER, RELATION_STANDS_ALONE
from citebus.v1.node_pb2 import Scope

REPLACED = "The document has been replaced since the grid was made."
NOT_REACHED = "The run ended before it came to this cell."

# A document's id, and the place of a question.
CellKey = tuple[str, int]


@dataclass(frozen=True)
class Part:
    """What one text gives for a cell. That of an amendment takes the place of what came before it."""

    version_id: str
    cell: pb.Cell


def store(db: Connection, grid_id: str, document_id: str, cells: Mapping[int, Sequence[Part]]) -> None:
    """Nothing is stored of a grid, a document or a version that has been erased meanwhile."""
    has_row = select(grid_rows.c.done).where(grid_rows.c.grid_id == grid_id, grid_rows.c.document_id == document_id)
    if db.execute(has_row).first() is None:
        return
    version_ids = {part.version_id for parts in cells.values() for part in parts}
    present = set(db.scalars(select(versions.c.id).where(versions.c.id.in_(version_ids))))
    stored = answered(db, grid_id, document_id)
    rows = [
        {"question": question, "part": number, "version_id": part.version_id, "body": part.cell.SerializeToString()}
        for question, parts in cells.items()
        for number, part in enumerate(parts)
        if question not in stored and {part.version_id, parts[0].version_id} <= present
    ]
    if rows:
        db.execute(insert(grid_cell_parts).values(grid_id=grid_id, document_id=document_id), rows)


def answered(db: Connection, grid_id: str, document_id: str) -> set[int]:
    """The places of the questions that have a cell."""
    own = grid_cell_parts.c.grid_id == grid_id, grid_cell_parts.c.document_id == document_id
    return set(db.scalars(select(grid_cell_parts.c.question).where(*own)))


def rows(db: Connection, scope: Scope, grid: pb.Grid, first: int, limit: int) -> list[tuple[int, pb.GridRow]]:
    """From that position on, each with its position."""
    found = grids.rows(db, scope, grid.id, first, limit)
    ids = [row.document_id for _, _, row in found]
    whole = Scope(connection_ids=scope.connection_ids)
    parts, reviews = _parts(db, whole, grid.id, ids), _reviews(db, grid.id, ids)
    linked = {each.document.id: each for each in links.of_documents(db, whole, ids)}
    for _, is_done, row in found:
        link = linked.get(row.document_id)
        if link and link.relation != RELATION_STANDS_ALONE:
            row.link.CopyFrom(link)
        for place, question in enumerate(grid.questions):
            key = row.document_id, place
            cell = _joined(parts[key]) if key in parts else _without_parts(grid, is_done)
            if cell.state == pb.CELL_STATE_ABSENT and row.link.relation == RELATION_ORDER_UNDER:
                cell.note = "This is an order. The contract that it is placed under may have the clause."
            if key in reviews:
                _add_review(cell, _basis(parts.get(key, [])), *reviews[key])
            cell.question = question
            row.cells.append(cell)
    return [(position, row) for position, _, row in found]


def review(db: Connection, caller: Caller, document_id: str, request: pb.ReviewCellRequest) -> pb.Cell:
    grid, place = grids.find(db, caller, request.id), request.column - 1
    if not 0 <= place < len(grid.questions):
        raise InvalidInputError(f"The column must be a number from 1 to {len(grid.questions)}.")
    of_document = scopes.of_documents(caller.scope, [document_id])

    def cell() -> pb.Cell:
        found = rows(db, of_document, grid, 0, 1)
        if not found:
            raise NotFoundError("The grid has no row for that document.")
        return found[0][1].cells[place]

    if not cell().state:
        raise InvalidInputError("The run has not come to that cell yet.")
    key = {"grid_id": grid.id, "document_id": document_id, "question": place}
    db.execute(delete(grid_reviews).filter_by(**key))
    if request.undo:
        return cell()
    if not request.state and cell().state == pb.CELL_STATE_UNSURE:
        raise InvalidInputError("The cell is unsure, so there is nothing to confirm. Correct it to what is right.")
    who, when = caller.actor.principal, timestamp(time.time())
    signed = pb.CellReview(reviewed_by=who, reviewed_at=when, corrected=bool(request.state))
    reviewed = pb.Cell(state=request.state, value=request.value, review=signed)
    basis = _basis(_parts(db, caller.scope, grid.id, [document_id]).get((document_id, place), []))
    db.execute(insert(grid_reviews).values(basis=basis, body=reviewed.SerializeToString(), **key))
    return cell()


def _parts(db: Connection, scope: Scope, grid_id: str, document_ids: Sequence[str]) -> dict[CellKey, list[Part]]:
    """An amendment's part counts only beside that of the row's own document."""
    query = (
        select(grid_cell_parts, connections.c.name.label("connection"))
        .join_from(grid_cell_parts, versions)
        .join(documents, documents.c.id == versions.c.document_id)
        .join(connections)
        .where(grid_cell_parts.c.grid_id == grid_id, grid_cell_parts.c.document_id.in_(document_ids))
        .where(scopes.within(scope, only_check=True))
    )
    found = defaultdict[CellKey, list[Part]](list)
    for row in db.execute(query.order_by(grid_cell_parts.c.part)):
        key, cell = (row.document_id, row.question), pb.Cell.FromString(row.body)
        for citation in cell.citations:
            citation.connection = row.connection
        if row.part == 0 or key in found:
            found[key].append(Part(row.version_id, cell))
    return dict(found)


def _reviews(db: Connection, grid_id: str, document_ids: Sequence[str]) -> dict[CellKey, tuple[str, pb.Cell]]:
    query = select(grid_reviews).where(grid_reviews.c.grid_id == grid_id, grid_reviews.c.document_id.in_(document_ids))
    return {(row.document_id, row.question): (row.basis, pb.Cell.FromString(row.body)) for row in db.execute(query)}


def _basis(parts: Sequence[Part]) -> str:
    return " ".join(part.version_id for part in parts)


def _joined(parts: Sequence[Part]) -> pb.Cell:
    """The latest amendment gives the answer, and is cited first."""
    latest = parts[-1].cell
    cell = pb.Cell(state=latest.state, value=latest.value, note=latest.note)
    cell.citations.extend(citation for part in reversed(parts) for citation in part.cell.citations)
    for number, citation in enumerate(cell.citations, 1):
        citation.number = number
    return cell


def _without_parts(grid: pb.Grid, is_done: bool) -> pb.Cell:
    if is_done:
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note=REPLACED)
    if grid.state == RUN_STATE_RUNNING:
        return pb.Cell()
    return pb.Cell(state=pb.CELL_STATE_UNSURE, note=NOT_REACHED)


def _add_review(cell: pb.Cell, basis: str, reviewed_basis: str, reviewed: pb.Cell) -> None:
    """A review holds only for the texts that the reviewer saw."""
    if basis == reviewed_basis:
        cell.review.CopyFrom(reviewed.review)
        if reviewed.review.corrected:
            cell.state, cell.value, cell.note = reviewed.state, reviewed.value, ""
    elif reviewed.value and set(basis.split()) <= set(reviewed_basis.split()):
        cell.note = f"{cell.note} Before that, it was corrected to “{reviewed.value}”.".strip()
