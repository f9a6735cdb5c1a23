"""`citebus llm check`."""

import json
import re
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import click

from citebus.cli.output import json_option, say_json
from citebus.errors import CitebusError, SetupError
from citebus.runtime.process import run
from citebus.runtime.terminal import say
from citebus.settings import load_settings
from citebus.text.prompts import sources
from citebus.v1.artifacts_pb2 import Passage

if TYPE_CHECKING:
    from citebus.models.llm import Llm

# Whether it works, and what there is to say.
Finding = tuple[bool, str]

SYSTEM = (
    "Answer from the numbered sources alone, and end each sentence with the number of its source, such as [1]. "
    'If they do not hold the answer, reply "The documents don\'t say."'
)
LEASE = [Passage(text="Pets need the landlord's consent."), Passage(text="The rent is 940 euros a month.")]
# About 7,000 tokens, which is more than the context that some servers start with.
FILLER = [Passage(text=f"The store room on floor {floor} is swept and aired by the caretaker.") for floor in range(300)]
WEAK_MODEL = "Use a larger model, or none: without one, answers are quoted."


@click.group()
def llm() -> None:
    """Try the LLM server."""


@llm.command()
@json_option
def check(as_json: bool) -> None:
    """Ask the server of CITEBUS_LLM__BASE_URL a few built-in questions, and say what works and what to set.

    It runs here, with this machine's settings, and sends none of your documents.
    """
    run(_check(as_json))


async def _check(as_json: bool) -> bool:
    from opentelemetry.trace import NoOpTracer

    from citebus.models.llm import open_llm

    settings, all_work = load_settings().llm, True
    if not settings.base_url:
        raise SetupError("No LLM is configured. Set CITEBUS_LLM__BASE_URL, such as http://127.0.0.1:8000/v1.")
    async with open_llm(settings, NoOpTracer()) as model:
        for name, trial in TRIALS.items():
            try:
                works, detail = await trial(model)
            except CitebusError as error:
                said = getattr(error, "said", "")
                works, detail = False, f"{error} The server said: {said}" if said else str(error)
            if as_json:
                say_json({"check": name, "works": works, "detail": detail})
            else:
                say(f"{'ok' if works else 'FAILED':<7}{name:<11}{detail}".rstrip())
            all_work &= works
            if name == "connection" and not works:
                break
    return all_work


async def _ask(model: "Llm", passages: list[Passage], question: str) -> str:
    prompt = f"{sources(passages, labels=False)}\n\nQuestion: {question}"
    return " ".join((await model.chat(SYSTEM, prompt, max_tokens=128)).text.split())


async def _connection(model: "Llm") -> Finding:
    started = time.monotonic()
    await model.chat("Be brief.", "Say hello.", max_tokens=64)
    detail = f"{model.model} replied in {time.monotonic() - started:.1f} s."
    if refused := model.habits.refused:
        detail += f" It refuses {' and '.join(sorted(refused))}, which Citebus does without."
    return True, detail


async def _reasoning(model: "Llm") -> Finding:
    if model.habits.untagged_reasoning:
        return True, "It thinks with no opening tag. Set CITEBUS_LLM__UNTAGGED_REASONING=true, or a reasoning parser."
    if model.habits.thinks:
        return True, "It thinks first. CITEBUS_LLM__REASONING_EFFORT=low makes some such models faster."
    return True, "It shows none. With CITEBUS_LLM__UNTAGGED_REASONING=false, the first answer streams too."


async def _answer(model: "Llm") -> Finding:
    reply = await _ask(model, LEASE, "How much is the rent?")
    if "940" in reply and re.search(r"[\[【]2", reply):
        return True, "It gave the figure and its source."
    return False, f"It gave no {'source' if '940' in reply else 'right figure'}: {reply[:120]!r}. {WEAK_MODEL}"


async def _declining(model: "Llm") -> Finding:
    reply = await _ask(model, LEASE, "How large is the deposit?")
    if re.search(r"(?i)do(?:es)?(?:n['’]t| not) (?:say|mention|state|specify)", reply):
        return True, "It declined a question that the sources do not answer."
    return False, f"It answered a question that the sources do not: {reply[:120]!r}. {WEAK_MODEL}"


async def _json(model: "Llm") -> Finding:
    schema: dict[str, object] = {"type": "object", "properties": {"sum": {"type": "integer"}}, "required": ["sum"]}
    question = 'What is 2 plus 3? Reply with one JSON object: {"sum": the number}'
    reply = (await model.chat("You reply in JSON.", question, max_tokens=64, json_schema=schema)).text
    try:
        json.loads(re.sub(r"^[^{]*|[^}]*$", "", reply))["sum"]
    except (ValueError, KeyError):
        return False, "It did not keep to a JSON schema, which scans and research need. Switch on structured output."
    return True, "It kept to a schema."


async def _context(model: "Llm") -> Finding:
    if (room := model.room_for_prompt(128)) < sum(len(each.text) for each in FILLER):
        return (
            True,
            f"Prompts are kept to {room:,.0f} characters. A context of 8,192 tokens or more gives better answers.",
        )
    await _ask(model, [*LEASE, *FILLER], "How much is the rent?")
    return True, "It took a prompt of about 7,000 tokens."


TRIALS: dict[str, Callable[["Llm"], Awaitable[Finding]]] = {
    "connection": _connection,
    "reasoning": _reasoning,
    "answer": _answer,
    "declining": _declining,
    "json": _json,
    "context": _context,
}
