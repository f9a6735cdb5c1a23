"""Looks up the clauses of a few named contracts."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import profile_reading
from citebus.catalog.profile_reading import Profiled
from citebus.contracts.clause_types import DEFINITION
from citebus.contracts.quantities import amounts, durations
from citebus.v1 import answering_pb2 as pb
from citebus.v1.artifacts_pb2 import Passage
from citebus.v1.node_pb2 import Scope
from citebus.v1.profiles_pb2 import STANDING_DENIED, STANDING_DOUBTFUL, STANDING_FOUND, ProfileClause

from .excerpts import excerpt_of

# A doubtful clause with this confidence is worth a reader's look, and is taken if the search also ranks it first.
WORTH_A_LOOK = 0.2
# A further clause of the type is quoted at this confidence, or when it is among the search's best few hits.
SURE, BEST_HITS = 0.8, 3
MOST_DEFINITIONS, LONGEST_DEFINITION = 6, 1000
# When a contract has no clause of the type, one of these may be what was wanted.
RELATED = {
    "termination_for_convenience": "termination_for_cause",
    "cap_on_liability": "uncapped_liability",
    "notice_period_to_terminate_renewal": "renewal_term",
}


def clause_entries(
    db: Connection, scope: Scope, documents: Sequence[Profiled], types: Sequence[str], hits: Sequence[Passage]
) -> list[pb.LookupEntry]:
    stored = profile_reading.clauses(db, scope, {*types, *(RELATED[each] for each in types if each in RELATED)})
    entries = []
    for document in documents:
        own_hits = [each for each in hits if each.document_id == document.id]
        for kind in types:
            verdict, chosen = _judge(stored.get((document.id, kind), []), own_hits)
            if verdict != pb.VERDICT_FOUND and not chosen:
                related = stored.get((document.id, RELATED.get(kind, "")), [])
                chosen = [each for each in related[:1] if each.standing == STANDING_FOUND]
            entry = pb.LookupEntry(document_id=document.id, document=document.name, clause_type=kind, verdict=verdict)
            if verdict != pb.VERDICT_FOUND and document.profile.gap:
                entry.verdict, entry.note = pb.VERDICT_UNSURE, document.profile.gap
            entry.is_doubtful = verdict == pb.VERDICT_FOUND and chosen[0].standing == STANDING_DOUBTFUL
            entry.excerpts.extend(excerpt_of(db, document, each) for each in chosen)
            entries.append(entry)
    return entries


def _judge(
    clauses: Sequence[ProfileClause], hits: Sequence[Passage]
) -> tuple["pb.Verdict.ValueType", list[ProfileClause]]:
    """The profile decides, and the search is the second opinion."""
    if found := [each for each in clauses if each.standing == STANDING_FOUND]:
        beside = (each for each in found[1:] if each.in_exhibit == found[0].in_exhibit)
        further = [each for each in beside if _is_worth_quoting(each, found[0], hits)]
        return pb.VERDICT_FOUND, [found[0], *further]
    doubtful = [each for each in clauses if is_worth_a_look(each)]
    if confirmed := [each for each in doubtful if _is_among(each, hits[:1])]:
        return pb.VERDICT_FOUND, confirmed[:1]
    if doubtful:
        return pb.VERDICT_UNSURE, doubtful[:1]
    return pb.VERDICT_ABSENT, [each for each in clauses if each.standing == STANDING_DENIED][:1]


def _is_worth_quoting(further: ProfileClause, first: ProfileClause, hits: Sequence[Passage]) -> bool:
    """One section often gives each party its right in a paragraph of its own."""
    is_beside_it = bool(first.clause.section) and further.clause.section == first.clause.section
    return is_beside_it or further.clause.confidence >= SURE or _is_among(further, hits[:BEST_HITS])


def is_worth_a_look(clause: ProfileClause) -> bool:
    return clause.standing == STANDING_DOUBTFUL and clause.clause.confidence >= WORTH_A_LOOK


def _is_among(clause: ProfileClause, hits: Sequence[Passage]) -> bool:
    return any(hit.start < clause.sentence.end and clause.sentence.start < hit.end for hit in hits)


def definitions(db: Connection, scope: Scope, question: str, passages: Sequence[Passage]) -> list[pb.Excerpt]:
    """Those of the question's terms, and of the passages' terms that stand for a period or a sum."""
    scope.document_ids[:] = {each.document_id for each in passages}
    if not scope.document_ids or not (stored := profile_reading.clauses(db, scope, [DEFINITION])):
        return []
    found = []
    for document in profile_reading.by_id(db, scope, [document_id for document_id, _ in stored]):
        text = " ".join(" ".join(each.text.split()) for each in passages if each.document_id == document.id)
        defined = stored[document.id, DEFINITION]
        asked = [each for each in defined if re.search(rf"(?i)\b{re.escape(each.clause.value)}s?\b", question)]
        asked.sort(key=lambda each: -len(each.clause.value))
        used = [each for each in defined if each not in asked and each.clause.value in text and _has_figure(each)]
        found += [excerpt_of(db, document, each) for each in [*asked, *used][:MOST_DEFINITIONS]]
    return found


def _has_figure(definition: ProfileClause) -> bool:
    text = definition.clause.text
    return len(text) <= LONGEST_DEFINITION and bool(any(durations(text)) or any(amounts(text)))
