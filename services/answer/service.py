"""Answers from the evidence: in its own sentences, or in an LLM's with the citations checked."""

from collections.abc import Sequence

from citebus.errors import SetupError
from citebus.kit import Context, PromptType, Recovery, Service, Stage
from citebus.text.passages import labelled
from citebus.v1.answering_pb2 import Intent, Lookup, Reading, Readings
from citebus.v1.artifacts_pb2 import Answer, Evidence, FinalPrompt, Focus, History, Passage, Question, Turn
from citebus.v1.flags_pb2 import Flags
from citebus.v1.settings_pb2 import AnswerSettings, ChatSettings

from .flag_summary import add_summary
from .generating import generate
from .list_answer import list_answer, rest_of
from .marking import Marker
from .models import Models, open_models
from .prompt import augment, sources_of
from .quoted_answer import Quoter, looked_in, missing_documents, not_there
from .reading import read_task, tasks_of
from .standing import amendments_answer, standing_notes
from .support import Judge

CHAT_SYSTEM = "You are a helpful assistant. You cannot see the firm's documents, so never claim to quote them."

service = Service("answer", open_models)


# Its first call downloads the model.
@service.node(Stage.EVIDENCE, timeout=240, recovery=Recovery.SKIP)
async def read(
    question: Question, evidence: Evidence, focus: Focus | None, lookup: Lookup | None, models: Models
) -> Readings:
    """Marks the words of the evidence that answer a free question, or abstains."""
    tasks = tasks_of(question, evidence, focus, lookup)
    marker = None
    if any(task.passages for task in tasks):
        marker = Marker(await models.reader.get(), models.relevance, lookup.surroundings if lookup else [])
    return Readings(readings=[await read_task(task, marker, models.relevance) for task in tasks])


@service.node(
    Stage.GENERATION,
    timeout=180,
    recovery=Recovery.WITHOUT_LLM,
    uses_llm=True,
    prompts=[PromptType.ANSWER],
    one_of=[Evidence, Flags],
)
async def compose(
    question: Question,
    history: History | None,
    evidence: Evidence | None,
    focus: Focus | None,
    intent: Intent | None,
    lookup: Lookup | None,
    readings: Readings | None,
    flags: Flags | None,
    settings: AnswerSettings,
    context: Context,
    models: Models,
) -> Answer:
    """Answers with citations, or says that the documents don't. With no LLM it quotes the clauses and sentences that
    the stages before it found. After a scan, it sums up the flags.
    """
    answer = Answer()
    if evidence:
        about, found = focus or Focus(), lookup or Lookup()
        sources = sources_of(evidence, found)
        prompt = augment(question.text, sources, settings, context, has_amendments=bool(found.amendments))
        if context.run.test and not settings.run_llm:
            pass
        elif about.missing and not about.documents:
            answer = await _written(not_there(about), context)
        elif found.asks_for_amendments:
            answer = await _written(amendments_answer(about, found), context)
        elif intent and found.HasField("tally"):
            answer = await _written(list_answer(intent, found), context)
        elif context.llm and (sources or settings.allow_empty_context):
            turns = _latest(history, settings.history_turns)
            room = context.llm.room_for_prompt(settings.max_tokens) - sum(
                len(each.question + each.answer) for each in turns
            )
            offered = len(sources)
            while len(prompt.system + prompt.user) > room and len(sources) > 1:
                sources = sources[:-1]
                prompt = augment(question.text, sources, settings, context, has_amendments=bool(found.amendments))
            if len(sources) < offered:
                context.warn(f"Only {len(sources)} of {offered} passages fit in the LLM's context.", partial=True)
            judge = await _judge(sources, models, context)
            answer = await generate(
                context.llm, prompt, turns, judge, context, settings.max_tokens, settings.temperature
            )
            answer = await _with_notes(answer, about, found, context)
        else:
            if readings is None:
                tasks = tasks_of(question, evidence, focus, lookup)
                readings = Readings(readings=[await read_task(task, None, models.relevance) for task in tasks])
            relevant = [
                await _relevant(each, [*sources, *found.surroundings], settings.min_relevance, models)
                for each in readings.readings
            ]
            answer = await _written(Quoter(about, found, relevant, settings.max_sentences).answer(evidence), context)
        answer.final_prompt.CopyFrom(prompt)
    if flags:
        await context.write(add_summary(answer, flags))
    return answer


async def _written(answer: Answer, context: Context) -> Answer:
    await context.write(answer.text)
    return answer


async def _judge(sources: Sequence[Passage], models: Models, context: Context) -> Judge | None:
    if not sources:
        context.warn("No passage was found, so this reply does not come from the documents.")
        return None
    try:
        return Judge(sources, models.relevance, await models.entailment.get())
    except SetupError as error:
        context.warn(f"The citations were checked by their words and figures alone. {error}", partial=True)
        return Judge(sources, models.relevance, None)


async def _with_notes(answer: Answer, focus: Focus, lookup: Lookup, context: Context) -> Answer:
    """Adds to an LLM's answer what it cannot know: which documents were read, and which are missing."""
    notes = [*missing_documents(focus), rest_of(lookup.page, len({entry.document_id for entry in lookup.entries}))]
    notes[:0] = standing_notes(answer.citations, lookup)
    if not answer.answered:
        notes.insert(0, looked_in(focus))
    added = "".join(f"\n{note}" for note in notes if note)
    await context.write(added)
    answer.text += added
    return answer


async def _relevant(reading: Reading, sources: Sequence[Passage], least: float, models: Models) -> Reading:
    """A sentence such as "He died in 1950." is only relevant in its passage, so either may reach the threshold."""
    kept = Reading(question=reading.question, document_id=reading.document_id, unanswered=reading.unanswered)
    for quote in reading.quotes:
        around = [each for each in sources if each.ref == quote.ref][:1]
        texts = [labelled("", quote.section, quote.quote), *(labelled(p.title, p.section, p.text) for p in around)]
        if max(await models.relevance.score(reading.question, texts)) >= least:
            kept.quotes.append(quote)
    return kept


@service.node(Stage.GENERATION, timeout=10, uses_llm=True, prompts=[PromptType.ANSWER])
async def chat(question: Question, history: History, settings: ChatSettings, context: Context) -> Answer:
    """Talks to the LLM with no retrieval, and says so."""
    if not context.llm:
        raise SetupError("A chat with no retrieval needs an LLM. Set CITEBUS_LLM__BASE_URL, or choose a pipeline.")
    context.warn("No pipeline is selected, so no document was searched: this is the LLM's own reply.")
    prompt = FinalPrompt(system=context.system_prompt(CHAT_SYSTEM), user=question.text)
    turns = _latest(history, settings.history_turns)
    answer = await generate(context.llm, prompt, turns, None, context, settings.max_tokens)
    return Answer(text=answer.text, cut_short=answer.cut_short, final_prompt=prompt)


def _latest(history: History | None, count: int) -> Sequence[Turn]:
    return history.turns[-count:] if history and count else []
