"""The two stages that narrow a run to the documents that it is about. Only the gateway may read their names."""

from collections.abc import Sequence

from citebus.catalog import profile_reading
from citebus.catalog.profile_reading import Profiled
from citebus.kit import Context, Service, Stage
from citebus.text.greetings import without_greeting
from citebus.v1 import answering_pb2 as kinds
from citebus.v1 import artifacts_pb2 as pb
from citebus.v1.answering_pb2 import Intent
from citebus.v1.artifacts_pb2 import Focus, History, MissingDocument, Queries, Question
from citebus.v1.profiles_pb2 import PROFILE_STATE_MISSING

from ...evidence.search_state import SearchState
from ...evidence.subject import MOST_SHOWN, Subject
from .earlier import REFERS_BACK, REFERS_TO_SEVERAL, Earlier, earlier_question, earlier_subject, have_its_words
from .families import in_force
from .naming import COMPARES, Named, named_in
from .rewording import only_names, without_names

focusing = Service("gateway")


@focusing.node(Stage.QUERY)
async def focus(
    question: Question, queries: Queries, history: History, context: Context, state: SearchState
) -> tuple[Focus, Queries]:
    """Narrows the search to the documents that the question names, and takes their names out of it."""
    ledger, scope, options = state.ledger, state.scope, state.options
    asked = queries.restated or question.text
    named = await named_in(ledger, scope, without_greeting(asked))
    documents, missing = named.documents, named.missing
    subject = Subject(Focus(question=without_names(named)))
    if not documents and (options.documents or options.attachments):
        documents = await ledger.read(profile_reading.by_id, scope, scope.document_ids)
        subject.focus.basis = pb.FOCUS_BASIS_CHOSEN
        # The chosen document may be described in any ordinary words.
        missing = [each for each in missing if each.phrase.has_a_name]
        documents = [] if missing else documents
    elif documents or missing:
        subject.focus.basis = pb.FOCUS_BASIS_NAMED

    keeps_question = bool(history.turns) and not options.new_subject and only_names(named)
    if keeps_question and (kept := await ledger.read(earlier_question, scope, history.turns)):
        subject.focus.question = kept
        if COMPARES.search(named.question):
            documents = _both((await ledger.read(earlier_subject, scope, history.turns)).documents, documents)
    elif history.turns and not options.new_subject and documents and _only_vague(named):
        # "The lease" is the one under discussion, if that is a lease.
        earlier = {each.id for each in (await ledger.read(earlier_subject, scope, history.turns)).documents}
        documents = [each for each in documents if each.id in earlier] or documents

    if state.answering:
        for each in missing:
            subject.focus.missing.add(words=each.words, nearest=[near.name for near in each.nearest])
            ledger.sources.update(near.id for near in each.nearest)
    elif not documents:
        subject.focus.ClearField("basis")
    if state.answering or missing:
        await _warn_of_unprofiled(subject, context, state)
    for mention in (each for each in named.mentions if each.has_typo and each.documents[0] in documents):
        typed = named.question[mention.start : mention.end]
        context.warn(f"No name is spelt as in “{typed}”, so it was taken to mean {mention.documents[0].name}.")
    if state.answering:
        subject.in_force_for = asked
        documents = await ledger.read(in_force, scope, documents, asked) if documents else []
    _settle(subject, documents, state, None if keeps_question else named)

    if subject.focus.question != named.question and documents:
        for leg in queries.semantic, queries.keyword:
            leg[:] = [subject.focus.question if each == asked else each for each in leg]
    return subject.focus, queries


@focusing.node(Stage.QUERY)
async def follow_up(history: History, intent: Intent | None, context: Context, state: SearchState) -> Focus:
    """Keeps the documents of the turn before, for a question that names none and does not change the subject."""
    subject, ledger = state.subject, state.ledger
    if not history.turns or state.options.new_subject or subject.focus.basis or not subject.focus.question:
        context.skip("It is no follow-up.")
        return subject.focus
    question, earlier = subject.focus.question, await ledger.read(earlier_subject, state.scope, history.turns)
    if _stays_with(earlier, question, intent.kind if intent else kinds.QUESTION_KIND_FACT):
        keeps = True
    elif earlier.only_cited or (intent and intent.kind in (kinds.QUESTION_KIND_LIST, kinds.QUESTION_KIND_COUNT)):
        keeps = False
    else:
        keeps = await ledger.read(have_its_words, state.scope, earlier.documents, question)
        if not keeps and (earlier.missing or any(each.profile.is_contract for each in earlier.documents)):
            subject.only_contracts = {each.id for each in earlier.documents}
    if keeps and (earlier.documents or (earlier.missing and state.answering)):
        subject.focus.basis = pb.FOCUS_BASIS_KEPT
        if not earlier.documents:
            subject.focus.missing.extend(MissingDocument(words=words) for words in earlier.missing)
        _settle(subject, earlier.documents, state, None)
    return subject.focus


def _stays_with(earlier: Earlier, question: str, kind: int) -> bool:
    if kind in (kinds.QUESTION_KIND_LIST, kinds.QUESTION_KIND_COUNT):
        return bool(REFERS_TO_SEVERAL.search(question))
    is_on_a_contract, refers_back = kind != kinds.QUESTION_KIND_FACT, bool(REFERS_BACK.search(question))
    if earlier.only_cited:
        return is_on_a_contract and refers_back
    return is_on_a_contract or refers_back


def _only_vague(named: Named) -> bool:
    return all(each.is_vague for each in named.mentions)


def _both(first: Sequence[Profiled], second: Sequence[Profiled]) -> list[Profiled]:
    return list({each.id: each for each in (*first, *second)}.values())


async def _warn_of_unprofiled(subject: Subject, context: Context, state: SearchState) -> None:
    if waiting := len(await state.ledger.read(profile_reading.in_state, state.scope, PROFILE_STATE_MISSING)):
        subject.focus.unprofiled = waiting
        context.warn(
            f"Documents that have no profile yet cannot be told by name: {waiting:,}. They get one in the background.",
            partial=True,
        )


def _settle(subject: Subject, documents: list[Profiled], state: SearchState, named: Named | None) -> None:
    subject.documents, subject.focus.total = documents, len(documents)
    for each in documents[:MOST_SHOWN]:
        question = without_names(named, each.id) if named else subject.focus.question
        subject.focus.documents.add(id=each.id, name=each.name, connection=each.connection, question=question)
        state.ledger.sources.add(each.id)
    state.narrow(subject)
