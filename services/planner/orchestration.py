"""Picks the orchestrator's next action. The gateway decides whether it is permitted, and carries it out."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from citebus.errors import UnavailableError
from citebus.kit import Context, PromptType, Recovery, Service, Stage
from citebus.text.prompts import DATA_ONLY, sources
from citebus.text.question_parts import parts_of
from citebus.v1.artifacts_pb2 import Action, Agenda, Evidence, Question, StepTaken

# The reranker's logit for even odds. Many right passages score lower, but one search too many costs little.
WEAK = 0.0

SYSTEM = "You gather evidence for a question from a firm's documents, one action at a time. You never answer it."
_FORMS = {
    "search": '{"action": "search", "query": "…"} looks for what is still missing.',
    "read_section": '{"action": "read_section", "document": "…", "section": "…"} reads a whole section.',
    "read_page": '{"action": "read_page", "document": "…", "page": 1} reads a page.',
    "list_documents": '{"action": "list_documents"} lists the documents\' names.',
    "list_flags": '{"action": "list_flags", "document": "…"} lists what a scan of that contract has flagged.',
    "finalise": '{"action": "finalise"} ends the search, once every part of the question is covered or cannot be.',
}

orchestration = Service("planner")


class _Choice(BaseModel):
    action: str
    query: str | None = None
    capability: str | None = None
    document: str | None = None
    section: str | None = None
    page: int | None = Field(None, ge=0, lt=2**31)


@orchestration.node(
    Stage.EVIDENCE, timeout=10, recovery=Recovery.WITHOUT_LLM, uses_llm=True, prompts=[PromptType.ORCHESTRATOR]
)
async def next_action(question: Question, evidence: Evidence, agenda: Agenda, context: Context) -> Action:
    """Chooses a deep mode's next step. With no LLM it splits the question, then tries capabilities on weak parts."""
    if not context.llm:
        return _by_rule(question.text, agenda)
    permitted = ["search", *agenda.tools, "finalise"]
    schema = _Choice.model_json_schema()
    schema["properties"]["action"]["enum"] = permitted
    prompt = _prompt(question.text, evidence, agenda, permitted)
    reply = await context.llm.chat(context.system_prompt(SYSTEM), prompt, max_tokens=256, json_schema=schema)
    try:
        choice = _Choice.model_validate_json(re.sub(r"^[^{]*|[^}]*$", "", reply.text))
    except ValidationError:
        raise UnavailableError("The LLM's reply was not an action.") from None
    kind = choice.action.strip().lower().replace("finalize", "finalise")
    return Action(kind=kind, **choice.model_dump(exclude={"action"}))


def _prompt(question: str, evidence: Evidence, agenda: Agenda, permitted: Sequence[str]) -> str:
    forms = [_FORMS[kind] for kind in permitted if kind in _FORMS]
    forms += [f'A search with "capability": "{name}" uses: {use}' for name, use in sorted(agenda.capabilities.items())]
    done = "\n".join(map(_told, agenda.steps))
    choose = "\n".join(["Reply with one JSON object, and do not repeat a step:", *forms])
    return "\n\n".join(
        [sources(evidence.passages), f"Steps so far:\n{done}", f"Question: {question}", choose, DATA_ONLY]
    )


def _told(step: StepTaken) -> str:
    asked = ", ".join(f"{field.name} {value!r}" for field, value in step.action.ListFields())
    return f"- {asked}: {step.observation or f'{len(step.found)} passages'}"


def _by_rule(question: str, agenda: Agenda) -> Action:
    parts = parts_of(question)
    searches = {part: [step for step in agenda.steps if step.action.query == part] for part in parts}
    for part, steps in searches.items():
        if not steps:
            return Action(kind="search", query=part, part=True)
    for part, steps in searches.items():
        untried = sorted(set(agenda.capabilities) - {step.action.capability for step in steps})
        if untried and all(map(_is_weak, steps)):
            return Action(kind="search", query=part, capability=untried[0], part=len(parts) > 1)
    return Action(kind="finalise")


def _is_weak(step: StepTaken) -> bool:
    return not step.found or (step.HasField("relevance") and step.relevance < WEAK)
