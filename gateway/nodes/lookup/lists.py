"""Checks every contract of a scope against a condition, for a list or a count."""

import operator
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import amendments, links, profile_reading, reading
from citebus.catalog.profile_reading import Profiled
from citebus.catalog.reading import ChunkKey
from citebus.contracts.jurisdictions import is_among
from citebus.contracts.linking import amends_known_contract, is_out_of_force
from citebus.contracts.quantities import Amount, quantity
from citebus.profiles.kinds import AMENDMENT
from citebus.text.passages import text_at
from citebus.text.words import content_terms, terms
from citebus.v1 import answering_pb2 as pb
from citebus.v1.links_pb2 import RELATION_ORDER_UNDER, Link
from citebus.v1.node_pb2 import Scope
from citebus.v1.profiles_pb2 import PROFILE_STATE_COMPLETE, PROFILE_STATE_MISSING, STANDING_FOUND, ProfileClause

from .clauses import is_worth_a_look
from .excerpts import excerpt_of

PAGE, MOST_UNDECIDED_NAMED = 50, 10
_COMPARATORS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

# What shows that a contract matches: a clause, a chunk, or nothing, for which its opening is cited.
Proof = ProfileClause | ChunkKey | None
# Whether a contract matches. None when that cannot be decided.
Outcome = tuple[bool | None, Proof]


def listed(db: Connection, scope: Scope, intent: pb.Intent, offset: int) -> tuple[pb.Lookup, set[str]]:
    """Also gives the ids of the documents that it names."""
    contracts = profile_reading.contracts(db, scope)
    unprofiled = profile_reading.in_state(db, scope, PROFILE_STATE_MISSING)
    tally = pb.Tally(offset=offset)
    linked = links.of_scope(db, scope)
    out_of_force = {each.document.id for each in linked if is_out_of_force(each)}
    in_force = [each for each in contracts if each.id not in out_of_force]
    tally.not_in_force = len(contracts) - len(in_force)
    outcome_of = dict(zip((each.id for each in in_force), _outcomes(db, scope, intent, in_force), strict=True))
    amending = [each for each in linked if amends_known_contract(each) and each.other.id in outcome_of]
    sources = {each.id: each for each in in_force}
    proven_by = _amend_outcomes(db, scope, intent, amending, outcome_of)
    counted_with_contract = {each.document.id for each in amending}
    contracts = [each for each in in_force if each.id not in counted_with_contract]
    if intent.negated and not intent.value:
        orders = {each.document.id for each in linked if each.relation == RELATION_ORDER_UNDER}
        whole = [each for each in contracts if each.profile.kind != AMENDMENT and each.id not in orders]
        tally.amendments_left_out, contracts = len(contracts) - len(whole), whole
    outcomes = [(each, outcome_of[each.id]) for each in contracts]
    matching = [(each, proof) for each, (matches, proof) in outcomes if matches]
    undecided = [each for each, (matches, _) in outcomes if matches is None] + unprofiled
    # Where words are all there is to go by, every other contract is undecided, and naming them says nothing.
    named = [] if intent.words else undecided[:MOST_UNDECIDED_NAMED]
    tally.checked, tally.matching, tally.undecided = len(contracts) + len(unprofiled), len(matching), len(undecided)
    tally.undecided_documents.extend(each.name for each in named)
    if len(matching) > offset + PAGE:
        tally.next_offset = offset + PAGE
    lookup = pb.Lookup(tally=tally)
    for each, proof in matching[offset : offset + PAGE]:
        entry = lookup.entries.add(document_id=each.id, document=each.name, verdict=pb.VERDICT_FOUND)
        entry.excerpts.append(_excerpt(db, scope, sources[proven_by.get(each.id, each.id)], proof, intent.words))
    return lookup, {each.id for each in named}


def _amend_outcomes(
    db: Connection, scope: Scope, intent: pb.Intent, amending: Sequence[Link], outcomes: dict[str, Outcome]
) -> dict[str, str]:
    """The latest amendment that bears on a contract's outcome decides it. Gives the ids of those, by contract."""
    proven_by: dict[str, str] = {}
    if not (intent.clause_types or intent.words):
        return proven_by
    original = dict(outcomes)
    for link in amending:
        own, of_amendment = original[link.other.id][1], original.get(link.document.id, (None, None))
        if not isinstance(own, ProfileClause):
            # The contract has no such clause, unless the amendment adds one.
            if of_amendment[1] is not None and own is None:
                outcomes[link.other.id], proven_by[link.other.id] = of_amendment, link.document.id
            continue
        changes = [
            each
            for each in amendments.of_links(db, scope, [link])
            if each.touches(own.sentence.start, own.sentence.end)
        ]
        if not changes:
            continue
        new = of_amendment[1]
        if isinstance(new, ProfileClause) and any(
            each.covers(new.sentence.start, new.sentence.end) for each in changes
        ):
            outcomes[link.other.id], proven_by[link.other.id] = of_amendment, link.document.id
        elif intent.value or any(each.only_deletes for each in changes):
            outcomes[link.other.id] = None, None
    return proven_by


def _outcomes(db: Connection, scope: Scope, intent: pb.Intent, contracts: Sequence[Profiled]) -> list[Outcome]:
    if intent.clause_types:
        stored = profile_reading.clauses(db, scope, intent.clause_types, only_first=True)
        return [
            _by_clause(intent, each, [one for kind in intent.clause_types for one in stored.get((each.id, kind), [])])
            for each in contracts
        ]
    if not intent.words:
        return [(True, None) for _ in contracts]
    holding = _first_chunks_with(db, scope, intent.words)
    if intent.negated:
        return [(each.id not in holding, None) for each in contracts]
    return [(True, holding[each.id]) if each.id in holding else (None, None) for each in contracts]


def _by_clause(intent: pb.Intent, contract: Profiled, clauses: Sequence[ProfileClause]) -> Outcome:
    if found := next((each for each in clauses if each.standing == STANDING_FOUND), None):
        holds = _has_value(intent, found.clause.value) if intent.value else True
        return (None if holds is None else holds != intent.negated), found
    is_read = contract.profile.state == PROFILE_STATE_COMPLETE and not contract.profile.gap
    if not is_read or any(map(is_worth_a_look, clauses)) or (intent.value and intent.negated):
        return None, None
    return intent.negated, None


def _has_value(intent: pb.Intent, value: str) -> bool | None:
    if not value:
        return None
    if "governing_law" in intent.clause_types:
        return is_among(value, [intent.value])
    own, wanted = quantity(value), quantity(intent.value)
    if own is None or wanted is None or type(own) is not type(wanted):
        return None
    if isinstance(own, Amount) and isinstance(wanted, Amount) and wanted.currency not in ("", own.currency):
        return None
    return bool(_COMPARATORS[intent.comparator or "="](own.size, wanted.size))


def _first_chunks_with(db: Connection, scope: Scope, words: str) -> dict[str, ChunkKey]:
    wanted = set(content_terms(words))
    # A stem can end in a letter that the word lacks, as "compani" does.
    beginnings = [stem[:-1] if len(stem) > 4 else stem for stem in wanted]
    first: dict[str, ChunkKey] = {}
    for key, document_id, text in profile_reading.chunks_holding(db, scope, beginnings):
        if document_id not in first and wanted.issubset(terms(text)):
            first[document_id] = key
    return first


def _excerpt(db: Connection, scope: Scope, contract: Profiled, proof: Proof, words: str) -> pb.Excerpt:
    if isinstance(proof, ProfileClause):
        return excerpt_of(db, contract, proof)
    key = proof or (contract.version_id, 0)
    passage, wanted = reading.passages(db, scope, [key])[key], set(content_terms(words))
    sentence = max(
        passage.sentences, key=lambda each: len(wanted.intersection(terms(text_at(passage, each.start, each.end))))
    )
    return pb.Excerpt(passage=passage, sentence=sentence)
