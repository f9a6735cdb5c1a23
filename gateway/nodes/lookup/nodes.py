"""The stage that reads the profiles. What it finds can be cited, as the evidence can."""

from collections.abc import Sequence

from citebus.catalog import links, profile_reading
from citebus.catalog.profile_reading import Profiled
from citebus.catalog.reading import key_of
from citebus.contracts.clause_types import KEY_TERMS
from citebus.contracts.linking import amends_known_contract
from citebus.kit import Context, Service, Stage
from citebus.v1 import answering_pb2 as pb
from citebus.v1.answering_pb2 import Intent, Lookup
from citebus.v1.artifacts_pb2 import FOCUS_BASIS_CHOSEN, Candidates, Evidence, Passage
from citebus.v1.profiles_pb2 import PROFILE_STATE_COMPLETE, PROFILE_STATE_NAMED

from ...evidence.search_state import SearchState
from .amendments import add_amendments, asks_for_amendments, openings
from .clauses import clause_entries, definitions
from .lists import listed

# An answer goes through this many of the documents that a question names. `list_offset` gets the rest.
MOST_ANSWERED = 10
# The reader gets at least this many passages of each, where the search found so many.
PASSAGES_OF_EACH = 2
# This many of the best passages come with the rest of their paragraph.
SURROUNDED = 3

looking_up = Service("gateway")


@looking_up.node(Stage.EVIDENCE)
async def lookup(
    evidence: Evidence, candidates: Candidates, intent: Intent | None, context: Context, state: SearchState
) -> Lookup:
    """Takes clauses, lists and key terms from the profiles, and the definitions of the terms that they use."""
    subject, ledger, intent = state.subject, state.ledger, intent or Intent()
    if subject.is_missing or len(evidence.findings) > 1:
        context.skip(
            "The document is missing." if subject.is_missing else "Each part of the question is read by itself."
        )
        return Lookup()
    found = None
    await _warn_of_unsearched_amendments(context, state)
    if any(each.profile.is_contract for each in subject.documents) and asks_for_amendments(subject.focus.question):
        found = await ledger.read(openings, state.scope, subject.documents)
    elif _asks_for_a_list(intent, subject.documents):
        found = await _list(intent, context, state)
    if found is None:
        if intent.kind == pb.QUESTION_KIND_CLAUSE and not subject.documents:
            found = await _of_best_matches(intent, evidence, state)
        else:
            found = await _of_each_document(intent, evidence, candidates, context, state)
        quoted = [excerpt.passage for entry in found.entries for excerpt in entry.excerpts]
        lists = [entry.passages for entry in found.entries] or [evidence.passages]
        best = [passage for listed in lists for passage in listed[:SURROUNDED]]
        found.surroundings.extend(await _surroundings(best, state))
        sources = [*quoted, *best, *found.surroundings]
        found.definitions.extend(await ledger.read(definitions, state.scope, subject.focus.question, sources))
        readable = [*sources, *evidence.passages, *(each for listed in lists for each in listed)]
        await ledger.read(add_amendments, state.whole_scope, found, readable)
    ledger.admit(each.excerpt.passage for each in found.amendments)
    ledger.sources.update(side.id for link in found.links for side in (link.document, link.other) if side.id)
    for entry in found.entries:
        ledger.admit([*entry.passages, *(each.passage for each in entry.excerpts)])
        ledger.sources.add(entry.document_id)
    ledger.admit([*found.surroundings, *(each.passage for each in found.definitions)])
    return found


def _asks_for_a_list(intent: Intent, documents: Sequence[Profiled]) -> bool:
    """A comparison that names no document is one of all."""
    if intent.kind == pb.QUESTION_KIND_COMPARISON:
        return not documents and bool(intent.clause_types)
    return intent.kind in (pb.QUESTION_KIND_LIST, pb.QUESTION_KIND_COUNT)


async def _list(intent: Intent, context: Context, state: SearchState) -> Lookup | None:
    """None when there is no contract to list, so that the question is one for the text."""
    ledger = state.ledger
    found, named = await ledger.read(listed, state.scope, intent, state.options.list_offset)
    if not found.tally.checked:
        return None
    if intent.unchecked:
        return Lookup(tally=pb.Tally(checked=found.tally.checked, undecided=found.tally.checked))
    ledger.sources.update(named)
    if intent.clause_types:
        _warn_of_waiting(await ledger.read(profile_reading.in_state, state.scope, PROFILE_STATE_NAMED), context)
    return found


async def _of_best_matches(intent: Intent, evidence: Evidence, state: SearchState) -> Lookup:
    """For a question on a clause that names no document. One contract's clause must not pass for the only one."""
    ranked = list(dict.fromkeys(each.document_id for each in evidence.passages))
    profiled = {each.id: each for each in await state.ledger.read(profile_reading.by_id, state.scope, ranked)}
    contracts = [profiled[each] for each in ranked if each in profiled and profiled[each].profile.is_contract]
    if not contracts or contracts[0].id != ranked[0]:
        return Lookup()
    scope = state.scope_of([each.id for each in contracts])
    entries = await state.ledger.read(clause_entries, scope, contracts, intent.clause_types, evidence.passages)
    return Lookup(entries=[each for each in entries if each.verdict == pb.VERDICT_FOUND])


async def _of_each_document(
    intent: Intent, evidence: Evidence, candidates: Candidates, context: Context, state: SearchState
) -> Lookup:
    subject, offset = state.subject, state.options.list_offset
    found, types, ordered = Lookup(), _types_asked(intent), subject.documents
    if not types:
        # The documents whose passages rank best come first, so that a fact is not on a later page.
        ranks = {each.document_id: rank for rank, each in reversed(list(enumerate(candidates.passages)))}
        ordered = sorted(ordered, key=lambda each: ranks.get(each.id, len(candidates.passages)))
    if len(subject.documents) > MOST_ANSWERED:
        next_offset = offset + MOST_ANSWERED if len(subject.documents) > offset + MOST_ANSWERED else 0
        found.page.CopyFrom(pb.Tally(matching=len(subject.documents), offset=offset, next_offset=next_offset))
    else:
        offset = 0
    # Read again, since a document may have been replaced, or its grant taken away, during the search.
    wanted = [each.id for each in ordered[offset : offset + MOST_ANSWERED]]
    current = {each.id: each for each in await state.ledger.read(profile_reading.by_id, state.scope, wanted)}
    documents = [current[each] for each in wanted if each in current]

    contracts = [each for each in documents if each.profile.is_contract] if types else []
    complete = [each for each in contracts if each.profile.state == PROFILE_STATE_COMPLETE]
    _warn_of_waiting([each for each in contracts if each not in complete], context)
    if complete:
        scope = state.scope_of([each.id for each in complete])
        found.entries.extend(await state.ledger.read(clause_entries, scope, complete, types, candidates.passages))
    # A question on a clause is not put to a price list that only shares a party's name with the contracts.
    to_read = [each for each in contracts or documents if each not in complete]
    questions = {each.id: each.question for each in subject.focus.documents}
    for document in to_read:
        found.entries.add(
            document_id=document.id,
            document=document.name,
            is_contract=document.profile.is_contract,
            question=questions.get(document.id, subject.focus.question),
            passages=await _passages_of(document, evidence, candidates, state),
        )
    return found


def _types_asked(intent: Intent) -> Sequence[str]:
    compares_all = intent.kind == pb.QUESTION_KIND_COMPARISON and not intent.clause_types and not intent.words
    return KEY_TERMS if intent.kind == pb.QUESTION_KIND_SUMMARY or compares_all else intent.clause_types


async def _passages_of(
    document: Profiled, evidence: Evidence, candidates: Candidates, state: SearchState
) -> list[Passage]:
    """One of several documents may have been crowded out of the evidence by the others."""
    own = [each for each in evidence.passages if each.document_id == document.id]
    if len(own) >= PASSAGES_OF_EACH or len(state.subject.documents) == 1:
        return own
    keys = [key_of(each.ref) for each in candidates.passages if each.document_id == document.id][:PASSAGES_OF_EACH]
    visible = await state.recheck(keys)
    return [visible[key] for key in keys if key in visible]


async def _surroundings(passages: Sequence[Passage], state: SearchState) -> list[Passage]:
    """One character stands between two passages of a paragraph, and two between paragraphs."""
    keys = [(each.ref.version_id, each.ref.ordinal + step) for each in passages for step in (-1, 1)]
    edges = {(each.ref.version_id, edge) for each in passages for edge in (each.start - 1, each.end + 1)}
    loaded = await state.load(keys) if keys else {}
    return [each for (version, _), each in loaded.items() if edges & {(version, each.start), (version, each.end)}]


async def _warn_of_unsearched_amendments(context: Context, state: SearchState) -> None:
    """A request that chooses one contract leaves out its amendments, which the caller may not know of."""
    searched = {each.id for each in state.subject.documents}
    if state.subject.focus.basis != FOCUS_BASIS_CHOSEN or not searched:
        return
    linked = await state.ledger.read(links.of_documents, state.ledger.caller.scope, searched)
    if unsearched := [each for each in linked if amends_known_contract(each) and each.document.id not in searched]:
        context.warn(
            f"Amendments to the chosen documents were not searched: {len(unsearched):,}. "
            "The answer may give a term that no longer holds. Name the contract in the question to include them."
        )


def _warn_of_waiting(contracts: Sequence[Profiled], context: Context) -> None:
    if contracts:
        context.warn(
            f"Contracts whose clauses have not been found yet: {len(contracts):,}. "
            "That is done in the background, while the scan and dense services run.",
            partial=True,
        )
