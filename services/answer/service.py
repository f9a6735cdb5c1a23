"""Answers from the evidence: in its own sentences, or in an LLM's with the citations checked."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from citebus.errors import UnavailableError
from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.llm import Llm
from citebus.models.encoders import CrossEncoder
from citebus.text.greetings import without_greeting
from citebus.v1.artifacts_pb2 import Answer, Evidence, Question
from citebus.v1.settings_pb2 import AnswerSettings

from . import prompt
from .checking import CitationChecker
from .extraction import extract


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[CrossEncoder]:
    # Its own copy of the model, so that answers go on while the rerank service is down.
    yield await asyncio.to_thread(CrossEncoder, host.settings.models)


service = Service("answer", setup)


@service.node(Stage.GENERATION, timeout=60, recovery=Recovery.WITHOUT_LLM, uses_llm=True)
async def compose(
    question: Question, evidence: Evidence, settings: AnswerSettings, context: Context, model: CrossEncoder
) -> Answer:
    """Answers with citations, or says that the documents don't. With no LLM it quotes the best sentences."""
    if context.llm and evidence.passages:
        return await _generate(question, evidence, settings, context, context.llm)
    answer = await extract(without_greeting(question.text), evidence.passages, settings, model)
    answer = answer or Answer(text=prompt.DECLINE)
    await context.write(answer.text)
    return answer


async def _generate(
    question: Question, evidence: Evidence, settings: AnswerSettings, context: Context, llm: Llm
) -> Answer:
    checker = CitationChecker(evidence.passages)
    completion = await llm.chat(
        prompt.SYSTEM,
        prompt.user_prompt(question.text, evidence.passages),
        max_tokens=settings.max_tokens,
        temperature=settings.temperature,
        on_text=lambda piece: context.write(checker.feed(piece)),
    )
    await context.write(checker.finish())
    if not checker.answer.text:
        raise UnavailableError("The LLM's reply held no answer.")
    if completion.cut_short:
        context.warn(f"The answer was cut off at {settings.max_tokens} tokens.", partial=True)
    if checker.unsupported:
        context.warn("The evidence does not back every sentence: see those marked [unsupported].")
    return checker.answer
