"""What a contract's amendments do to one of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import amendments, links, profile_reading, scopes
from citebus.catalog.amendments import Amended
from citebus.catalog.grid_cells import Part
from citebus.contracts.amendments import may_be_a_change
from citebus.contracts.clause_types import known_types
from citebus.contracts.linking import amends_known_contract
from citebus.text.passages import cite
from citebus.v1 import grids_pb2 as pb
from citebus.v1.artifacts_pb2 import Citation
from citebus.v1.node_pb2 import Scope
from citebus.v1.profiles_pb2 import STANDING_FOUND

from ..nodes.lookup.excerpts import excerpt_at
from .clause_cells import Contract, found_cell
from .columns import Column


@dataclass(frozen=True)
class Amendment:
    contract: Contract
    changes: Sequence[Amended]


def amendments_of(db: Connection, scope: Scope, document_id: str) -> list[Amendment]:
    """The earliest first."""
    found = []
    for link in links.of_documents(db, scope, [document_id]):
        if not amends_known_contract(link) or link.other.id != document_id:
            continue
        stored = profile_reading.clauses(db, scopes.of_documents(scope, [link.document.id]), known_types())
        clauses = {kind: listed for (_, kind), listed in stored.items()}
        for document in profile_reading.by_id(db, scope, [link.document.id]):
            found.append(Amendment(Contract(document, clauses), amendments.of_links(db, scope, [link])))
    return found


def amended_parts(db: Connection, cell: pb.Cell, column: Column, amending: Sequence[Amendment]) -> list[Part]:
    parts = []
    for amendment in amending:
        if amended := _amended(db, cell, column, amendment):
            parts.append(Part(amendment.contract.document.version_id, amended))
    return parts


def _amended(db: Connection, cell: pb.Cell, column: Column, amendment: Amendment) -> pb.Cell | None:
    document = amendment.contract.document
    changes = [each for each in amendment.changes if any(each.touches(one.start, one.end) for one in cell.citations)]
    own = amendment.contract.standing(column, STANDING_FOUND)
    if changes:
        own = [each for each in own if any(one.covers(each.sentence.start, each.sentence.end) for one in changes)]
    elif cell.state == pb.CELL_STATE_FOUND:
        return None
    else:
        own = [each for each in own if may_be_a_change(each.clause.text)]
    if own and len(changes) <= 1 and not any(each.only_deletes for each in changes):
        amended = found_cell(db, document, column, own[:1])
        amended.note = f"As amended by {document.name}."
        return amended
    if changes:
        note = f"The clause is amended by {document.name}. Read both."
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note=note, citations=[_citation(db, each) for each in changes])
    if not column.clause_types and cell.state == pb.CELL_STATE_ABSENT:
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note=f"It is not in the contract. {document.name} may have it.")
    return None


def _citation(db: Connection, change: Amended) -> Citation:
    return cite(0, excerpt_at(db, change.amendment, change.text, change.span).passage, *change.span)
