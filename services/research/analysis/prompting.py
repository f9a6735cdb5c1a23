"""The LLM's part. It points at numbered sentences, and what it writes is kept only as far as they bear it out."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from citebus.errors import UnavailableError
from citebus.kit import Context
from citebus.models.llm import Llm
from citebus.text.markers import only_markers
from citebus.text.prompts import DATA_ONLY, sources
from citebus.text.words import content_terms
from citebus.v1.artifacts_pb2 import Passage
from citebus.v1.papers_pb2 import Quote, Statement
from citebus.v1.research_settings_pb2 import SharedLlmSettings

from ..formats.cleaning import clean
from . import cues

MOST_STATEMENTS = 6
LONGEST_STATEMENT = 500
# The share of a statement's words that its sentences, or the topic, must have.
SUPPORT = 0.5
_TEXTS = {"type": "array", "items": {"type": "string"}}
_STATEMENT = {
    "type": "object",
    "properties": {"text": {"type": "string"}, "sources": {"type": "array", "items": {"type": "integer"}}},
    "required": ["text", "sources"],
}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NEGATION = re.compile(
    r"(?i)\b(?:no|not|never|neither|nor|none|without|fail\w*|lack\w*|cannot|un(?:known|clear|related))\b|n't"
)

EXPANSION = {
    "variants": "other wordings of the topic as search queries, with the field's own terms and synonyms",
    "sub_questions": "narrower questions that a review of the topic should answer",
}
ONE_PAPER = {
    "methods": "the names of the methods that the paper itself uses, two or three words each",
    "datasets": "the names of the data sets, cohorts or benchmarks that it uses",
    "findings": "what it found, the most important first, each as one sentence that can stand alone",
    "limitations": "the limitations that it admits",
}
ACROSS_PAPERS = {
    "summary": "what the papers show about the topic, in up to five sentences",
    "agreements": "what two or more papers both found",
    "disagreements": "where two or more papers found the opposite",
    "trends": "what changed between earlier and later papers, if their years are given",
}
GAPS = {"gaps": "what the papers leave unknown or untested", "opportunities": "the next studies that they point to"}


class UnreadableReplyError(UnavailableError):
    pass


@dataclass(frozen=True)
class Prompter:
    llm: Llm
    context: Context
    settings: SharedLlmSettings
    topic: str

    async def expansions(self) -> dict[str, list[str]]:
        reply = await self._ask("You plan a literature search.", EXPANSION, _TEXTS, "")
        return {name: [each for each in items if isinstance(each, str)] for name, items in reply.items()}

    async def statements(
        self, wanted: Mapping[str, str], quotes: Sequence[Quote], labels: Mapping[int, str]
    ) -> dict[str, list[Statement]]:
        """`labels` name the papers, by number."""
        role = (
            "You read sentences from the abstracts of papers. Say only what they say, in their own terms. "
            "Each item has a text, and as sources the numbers of the sentences that show it. "
            f"Leave a list empty rather than guess. {DATA_ONLY}"
        )
        listed = sources([Passage(document=labels[quote.paper], text=quote.text) for quote in quotes])
        reply = await self._ask(role, wanted, {"type": "array", "items": _STATEMENT}, listed)
        checked = {name: [self._checked(item, quotes, labels) for item in items] for name, items in reply.items()}
        return {name: [each for each in found if each][:MOST_STATEMENTS] for name, found in checked.items()}

    async def _ask(self, role: str, wanted: Mapping[str, str], shape: object, material: str) -> dict[str, list[Any]]:
        lists = "\n".join(f"- {name}: {what}" for name, what in wanted.items())
        completion = await self.llm.chat(
            self.context.system_prompt(f"{role}\nReply with one JSON object that has these lists:\n{lists}"),
            f"Topic: {self.topic}\n\n{material}".strip(),
            max_tokens=self.settings.max_tokens,
            temperature=self.settings.temperature,
            json_schema={"type": "object", "properties": dict.fromkeys(wanted, shape), "required": list(wanted)},
        )
        try:
            # Some servers put a code fence around it.
            reply = json.loads(completion.text[completion.text.index("{") : completion.text.rindex("}") + 1])
        except (ValueError, RecursionError):
            reply = {}
        if not any(isinstance(reply.get(name), list) for name in wanted):
            raise UnreadableReplyError("The LLM's reply was not the JSON that was asked for.")
        return {name: reply[name] if isinstance(reply.get(name), list) else [] for name in wanted}

    def _checked(self, item: object, quotes: Sequence[Quote], labels: Mapping[int, str]) -> Statement | None:
        if not (isinstance(item, dict) and isinstance(item.get("text"), str) and isinstance(item.get("sources"), list)):
            return None
        numbers = dict.fromkeys(each for each in item["sources"] if type(each) is int and 1 <= each <= len(quotes))
        cited = [quotes[number - 1] for number in numbers]
        text, said = clean(only_markers(item["text"], ())), " ".join(quote.text for quote in cited)
        words, known = set(content_terms(text)), set(content_terms(said))
        is_supported = (
            words & known
            and len(words & known.union(content_terms(self.topic))) >= SUPPORT * len(words)
            and set(_NUMBER.findall(text))
            <= set(_NUMBER.findall(" ".join([said, *(labels[each.paper] for each in cited)])))
            and not _is_turned_round(text, cited)
        )
        if not is_supported or len(text) > LONGEST_STATEMENT:
            return None
        return Statement(text=text, quotes=cited, by_llm=text != said)


def _is_turned_round(text: str, cited: Sequence[Quote]) -> bool:
    """It denies what no sentence does, or tells of an effect where they all tell of none."""
    if _NEGATION.search(text):
        return not any(_NEGATION.search(quote.text) for quote in cited)
    has_direction = cues.UP.search(text) or cues.DOWN.search(text)
    return bool(has_direction) and all(cues.NO_EFFECT.search(quote.text) for quote in cited)
