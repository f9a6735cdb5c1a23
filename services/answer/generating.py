"""Has an LLM write an answer, which streams with its citations checked."""

from collections.abc import Sequence

from citebus.errors import UnavailableError
from citebus.kit import Context
from citebus.models.llm import Llm
from citebus.v1.artifacts_pb2 import Answer, FinalPrompt, Turn

from .checking import CitationChecker
from .support import Judge

AFTER_THOUGHTS = "\n\n(That was the model's reasoning. Its answer follows.)\n\n"


async def generate(
    llm: Llm,
    prompt: FinalPrompt,
    history: Sequence[Turn],
    judge: Judge | None,
    context: Context,
    max_tokens: int,
    temperature: float = 0,
) -> Answer:
    checker = CitationChecker(judge)

    async def show(piece: str) -> None:
        await context.write(await checker.feed(piece))

    completion = await llm.chat(
        prompt.system, prompt.user, history=history, max_tokens=max_tokens, temperature=temperature, on_text=show
    )
    if completion.thoughts_shown:
        # The stream cannot be taken back, but the answer that is given and stored starts afresh.
        checker = CitationChecker(judge)
        await context.write(AFTER_THOUGHTS)
        await show(completion.text)
    await context.write(await checker.finish())
    answer = checker.answer
    if not answer.text:
        raise UnavailableError("The LLM's reply held no answer.")
    if completion.cut_short:
        answer.cut_short = True
        context.warn(f"The answer was cut off at {max_tokens} tokens.", partial=True)
    if completion.prompt_cut:
        context.warn(
            "The LLM's server dropped a part of the evidence, so the answer may miss something. Ask again: less "
            "will be sent (CITEBUS_LLM__CONTEXT_TOKENS).",
            partial=True,
        )
    if checker.unsupported:
        context.warn("The evidence does not back every sentence: see those marked [unsupported].")
    return answer
