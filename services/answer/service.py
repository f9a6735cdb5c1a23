"""Answers from the evidence: in its own sentences, or in an LLM's with the citations checked."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from citebus.errors import SetupError, UnavailableError
from citebus.kit import Context, Host, PromptType, Recovery, Service, Stage
from citebus.llm import Llm
from citebus.models.loading import Scoring, load_cross_encoder
from citebus.text.greetings import without_greeting
from citebus.text.markers import without_lookalikes
from citebus.v1.artifacts_pb2 import Answer, Evidence, FinalPrompt, Finding, History, Question, Turn
from citebus.v1.flags_pb2 import Flags
from citebus.v1.settings_pb2 import AnswerSettings, ChatSettings

from .checking import CitationChecker
from .extraction import extend
from .flag_summary import add_summary
from .prompt import DECLINE, augment

CHAT_SYSTEM = "You are a helpful assistant. You cannot see the firm's documents, so never claim to quote them."


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Scoring]:
    # Its own copy of the model, so that answers go on while the rerank service is down.
    yield await asyncio.to_thread(load_cross_encoder, host.settings.models)


service = Service("answer", setup)


@service.node(
    Stage.GENERATION,
    timeout=60,
    recovery=Recovery.WITHOUT_LLM,
    uses_llm=True,
    prompts=[PromptType.ANSWER],
    one_of=[Evidence, Flags],
)
async def compose(
    question: Question,
    history: History | None,
    evidence: Evidence | None,
    flags: Flags | None,
    settings: AnswerSettings,
    context: Context,
    model: Scoring,
) -> Answer:
    """Answers with citations, or says that the documents don't. With no LLM it quotes the best sentences.
    After a scan, it sums up the flags.
    """
    answer = await _answer(question, history, evidence, settings, context, model) if evidence else Answer()
    if flags:
        await context.write(add_summary(answer, flags))
    return answer


async def _answer(
    question: Question,
    history: History | None,
    evidence: Evidence,
    settings: AnswerSettings,
    context: Context,
    model: Scoring,
) -> Answer:
    prompt = augment(question.text, evidence.passages, settings, context)
    if context.run.test and not settings.run_llm:
        answer = Answer()
    elif context.llm and (evidence.passages or settings.allow_empty_context):
        checker = CitationChecker(evidence.passages)
        turns = _latest(history, settings.history_turns)
        await _generate(context.llm, prompt, turns, checker, context, settings.max_tokens, settings.temperature)
        answer = checker.answer
        if not evidence.passages:
            context.warn("No passage was found, so this reply does not come from the documents.")
    else:
        findings = evidence.findings or [Finding(question=question.text, passages=evidence.passages)]
        answer = await _quote(findings, settings, model)
        await context.write(answer.text)
    answer.final_prompt.CopyFrom(prompt)
    return answer


@service.node(Stage.GENERATION, timeout=10, uses_llm=True, prompts=[PromptType.ANSWER])
async def chat(question: Question, history: History, settings: ChatSettings, context: Context) -> Answer:
    """Talks to the LLM with no retrieval, and says so."""
    if not context.llm:
        raise SetupError("A chat with no retrieval needs an LLM. Set CITEBUS_LLM__BASE_URL, or choose a pipeline.")
    context.warn("No pipeline is selected, so no document was searched: this is the LLM's own reply.")
    prompt, checker = FinalPrompt(system=context.system_prompt(CHAT_SYSTEM), user=question.text), CitationChecker([])
    await _generate(
        context.llm, prompt, _latest(history, settings.history_turns), checker, context, settings.max_tokens
    )
    return Answer(text=checker.answer.text, final_prompt=prompt)


def _latest(history: History | None, count: int) -> Sequence[Turn]:
    return history.turns[-count:] if history and count else []


async def _quote(findings: Sequence[Finding], settings: AnswerSettings, model: Scoring) -> Answer:
    answer, unanswered = Answer(), []
    for finding in findings:
        if not await extend(answer, without_greeting(finding.question), finding.passages, settings, model):
            unanswered.append(f"As for “{without_lookalikes(finding.question)}”, the documents don't say.")
    answer.text = " ".join([answer.text, *unanswered]) if answer.answered else DECLINE
    return answer


async def _generate(
    llm: Llm,
    prompt: FinalPrompt,
    history: Sequence[Turn],
    checker: CitationChecker,
    context: Context,
    max_tokens: int,
    temperature: float = 0,
) -> None:
    completion = await llm.chat(
        prompt.system,
        prompt.user,
        history=history,
        max_tokens=max_tokens,
        temperature=temperature,
        on_text=lambda piece: context.write(checker.feed(piece)),
    )
    await context.write(checker.finish())
    if not checker.answer.text:
        raise UnavailableError("The LLM's reply held no answer.")
    if completion.cut_short:
        context.warn(f"The answer was cut off at {max_tokens} tokens.", partial=True)
    if checker.unsupported:
        context.warn("The evidence does not back every sentence: see those marked [unsupported].")
