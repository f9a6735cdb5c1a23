"""Finds the sentences that answer a free question, or finds that none does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citebus.models.loading import Scoring
from citebus.text.greetings import without_greeting
from citebus.text.passages import cite
from citebus.text.question_parts import MOST_PARTS, parts_of
from citebus.text.words import content_terms
from citebus.v1.answering_pb2 import Lookup, Reading
from citebus.v1.artifacts_pb2 import Citation, Evidence, Focus, Passage, Question

from .marking import Marker
from .sentences import telling_keys, under_heading, word_keys

# The relevance, a cross-encoder logit, at which a sentence is quoted with no words marked.
ON_THE_POINT = -2.0

_ASKS_FOR_WORDS = re.compile(r"(?i)\b(?:what|which|who|whom|whose|when|where|why|how)\b")
_ASKS_FOR_A_CLAUSE = re.compile(
    r"(?i)^\W*(?:and )?(?:what|how) about\b|\b(?:say|says|said) (?:about|on)\b|\bwhat happens\b"
)
_OPENS_YES_OR_NO = re.compile(
    r"(?i)^\W*(?:(?:and|so|but) )?"
    r"(?:is|are|am|was|were|do|does|did|has|have|can|could|may|must|will|would|should|shall)\b"
)
_WHAT_IT_SAYS = re.compile(r"(?i)\bwhat does (?:it|the \w+) say (?:about|on)\b")
_IN_THE_DOCUMENT = re.compile(r"(?i),? ?\b(?:in|under|according to|per) the (?:agreement|document|policy|handbook)\b,?")


@dataclass(frozen=True)
class Task:
    """A question, and the passages that may answer it, best first."""

    question: str
    passages: Sequence[Passage]
    document_id: str = ""
    of_contract: bool = False


def tasks_of(question: Question, evidence: Evidence, focus: Focus | None, lookup: Lookup | None) -> list[Task]:
    """What is left to read, once the profiles have answered what they can."""
    if lookup and (lookup.entries or lookup.HasField("tally") or lookup.asks_for_amendments):
        unread = (each for each in lookup.entries if not each.verdict)
        return [Task(each.question, each.passages, each.document_id, each.is_contract) for each in unread]
    if len(evidence.findings) > 1:
        return [Task(each.focus.question or each.question, each.passages) for each in evidence.findings]
    asked = evidence.findings[0].question if evidence.findings else question.text
    return [Task(focus.question if focus else without_greeting(asked), evidence.passages)]


async def read_task(task: Task, marker: Marker | None, relevance: Scoring) -> Reading:
    """A reader marks words, and "Can the tenant keep a cat?" has none to mark. There the sentence is the answer."""
    question = _IN_THE_DOCUMENT.sub("", _WHAT_IT_SAYS.sub("What about", task.question)).strip()
    reading, parts = Reading(question=question, document_id=task.document_id), parts_of(question)[:MOST_PARTS]
    for part in parts:
        passages = task.passages if len(parts) == 1 else await _ranked_for(part, task.passages, relevance)
        if marker and _wants_marked_words(part):
            quotes = await marker.quotes(part, passages, of_contract=task.of_contract)
        else:
            quotes = await _on_the_point(part, passages, relevance)
        reading.quotes.extend(quotes)
        if len(parts) > 1 and not quotes:
            reading.unanswered.append(part)
    return reading


async def _ranked_for(part: str, passages: Sequence[Passage], relevance: Scoring) -> list[Passage]:
    """The search ranked them for the whole question."""
    logits = await relevance.score(part, [under_heading(each, each.start, each.end) for each in passages])
    return [passage for _, passage in sorted(zip(logits, passages, strict=True), key=lambda each: -each[0])]


def _wants_marked_words(question: str) -> bool:
    if _OPENS_YES_OR_NO.match(question) or _ASKS_FOR_A_CLAUSE.search(question):
        # "Is it red or blue?" does have words to mark, but its sentence answers it too.
        return False
    return bool(_ASKS_FOR_WORDS.search(question)) or len(content_terms(question)) > 4


async def _on_the_point(question: str, passages: Sequence[Passage], relevance: Scoring) -> list[Citation]:
    """The most relevant sentence, if it is surely so or has every telling word of the question."""
    sentences = [(passage, span) for passage in passages for span in passage.sentences]
    texts = [under_heading(passage, span.start, span.end) for passage, span in sentences]
    wanted = telling_keys(question)
    logits = await relevance.score(question, texts)
    for place in sorted(range(len(texts)), key=lambda each: -logits[each])[:3]:
        passage, span = sentences[place]
        shared = wanted & word_keys(passage, span.start, span.end)
        if wanted and (shared == wanted or (logits[place] >= ON_THE_POINT and 3 * len(shared) >= len(wanted))):
            return [cite(0, passage, span.start, span.end)]
    return []
