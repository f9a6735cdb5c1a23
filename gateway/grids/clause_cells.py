"""Fills a cell from the clauses of a contract's profile."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog.profile_reading import Profiled
from citebus.contracts.clause_types import EFFECTIVE_DATE, PARTIES, known_types
from citebus.contracts.quantities import durations
from citebus.profiles.kinds import AMENDMENT
from citebus.text.passages import cite
from citebus.v1 import grids_pb2 as pb
from citebus.v1.artifacts_pb2 import Citation
from citebus.v1.profiles_pb2 import STANDING_DENIED, STANDING_DOUBTFUL, STANDING_FOUND, ProfileClause

from ..nodes.lookup.excerpts import excerpt_of
from .columns import Column

# From this confidence on, a doubtful clause keeps a cell from saying that there is none.
LEAST_DOUBT = 0.15
MOST_CLAUSES = 3
# Every contract has these, so one that was not found has only been missed.
_NEVER_ABSENT = PARTIES, EFFECTIVE_DATE
_ABOUT_COURTS = re.compile(r"(?i)court|jurisdiction|venue|forum|arbitrat|disput")


@dataclass(frozen=True)
class Contract:
    document: Profiled
    # By type, the likeliest first.
    clauses: Mapping[str, Sequence[ProfileClause]]

    def standing(self, column: Column, standing: int) -> list[ProfileClause]:
        listed = (each for kind in column.clause_types for each in self.clauses.get(kind, ()))
        return [each for each in listed if each.standing == standing]


def clause_cell(db: Connection, contract: Contract, column: Column) -> pb.Cell:
    document = contract.document
    if found := contract.standing(column, STANDING_FOUND):
        beside = [each for each in found if each.in_exhibit == found[0].in_exhibit]
        return found_cell(db, document, column, beside[:MOST_CLAUSES])
    doubtful = [each for each in contract.standing(column, STANDING_DOUBTFUL) if each.clause.confidence >= LEAST_DOUBT]
    if doubtful:
        citations = [_citation(db, document, doubtful[0])]
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note="This clause may bear on it.", citations=citations)
    if document.profile.gap:
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note=document.profile.gap)
    if any(kind in _NEVER_ABSENT for kind in column.clause_types):
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note="It could not be read from the contract.")
    if denials := contract.standing(column, STANDING_DENIED):
        citations = [_citation(db, document, denials[0])]
        return pb.Cell(state=pb.CELL_STATE_ABSENT, note="This clause says the opposite.", citations=citations)
    note = "This is an amendment. The contract that it amends may have the clause."
    return pb.Cell(state=pb.CELL_STATE_ABSENT, note=note if document.profile.kind == AMENDMENT else "")


def found_cell(db: Connection, document: Profiled, column: Column, clauses: Sequence[ProfileClause]) -> pb.Cell:
    firsts = {each.clause.type: each for each in reversed(clauses)}
    value = " ".join(dict.fromkeys(_value(each, column) for each in reversed(firsts.values())))
    by_place = {each.clause.start: each for each in reversed(clauses)}
    citations = [_citation(db, document, each) for each in clauses if by_place[each.clause.start] is each]
    return pb.Cell(state=pb.CELL_STATE_FOUND, value=value, citations=citations)


def _value(stored: ProfileClause, column: Column) -> str:
    """A value stands for the sentence only where it is sure to be what the question asks for."""
    clause = stored.clause
    sentence = " ".join(clause.text[stored.sentence.start - clause.start : stored.sentence.end - clause.start].split())
    kind = known_types()[clause.type].value if clause.type in known_types() else ""
    if not clause.value:
        return sentence
    if clause.type in _NEVER_ABSENT or (kind == "jurisdiction" and not _ABOUT_COURTS.search(column.question)):
        return clause.value
    lengths = {str(each.value) for each in durations(sentence)}
    return clause.value if kind == "duration" and column.asks_for_a_length and lengths == {clause.value} else sentence


def _citation(db: Connection, document: Profiled, stored: ProfileClause) -> Citation:
    """The whole clause, with the sentence that matters marked as the answer."""
    citation = cite(0, excerpt_of(db, document, stored).passage, stored.clause.start, stored.clause.end)
    citation.answer.CopyFrom(stored.sentence)
    return citation
