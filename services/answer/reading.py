"""Finds the sentences that answer a free question, or finds that none does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citebus.models.loading import Scoring
from citebus.models.reader import Reader
from citebus.text.greetings import without_greeting
from citebus.text.passages import cite, labelled, text_at
from citebus.text.words import content_terms, terms
from citebus.v1.answering_pb2 import Lookup, Reading
from citebus.v1.artifacts_pb2 import Citation, Evidence, Focus, Passage, Question, Span

# The reader must prefer its answer to "no answer" by this many logits.
LEAST_MARGIN = 0.0
# Another document's answer is given too when it is within this many logits of the best.
RIVAL_MARGIN = 5.0
# It reads the best passages. Each further one is another chance to take a near miss for an answer.
PASSAGES_READ = 2
# The relevance, a cross-encoder logit, at which a sentence is quoted with no words marked.
ON_THE_POINT = 0.0

_ASKS_FOR_WORDS = re.compile(r"(?i)\b(?:what|which|who|whom|whose|when|where|why|how)\b")
_ASKS_FOR_A_CLAUSE = re.compile(
    r"(?i)^\W*(?:and )?(?:what|how) about\b|\b(?:say|says|said) (?:about|on)\b|\bwhat happens\b"
)
_OPENS_YES_OR_NO = re.compile(
    r"(?i)^\W*(?:(?:and|so|but) )?"
    r"(?:is|are|am|was|were|do|does|did|has|have|can|could|may|must|will|would|should|shall)\b"
)
_IN_THE_DOCUMENT = re.compile(r"(?i),? ?\b(?:in|under|according to|per) the (?:agreement|document|policy|handbook)\b,?")
_ABOUT_NOTHING = set(
    content_terms("agreement contract document clause provision section mention contain include party true")
)


@dataclass(frozen=True)
class Task:
    """A question, and the passages that may answer it, best first."""

    question: str
    passages: Sequence[Passage]
    document_id: str = ""


def tasks_of(question: Question, evidence: Evidence, focus: Focus | None, lookup: Lookup | None) -> list[Task]:
    """What is left to read, once the profiles have answered what they can."""
    if lookup and (lookup.entries or lookup.HasField("tally")):
        return [Task(each.question, each.passages, each.document_id) for each in lookup.entries if not each.verdict]
    if len(evidence.findings) > 1:
        return [Task(each.focus.question or each.question, each.passages) for each in evidence.findings]
    asked = evidence.findings[0].question if evidence.findings else question.text
    return [Task(focus.question if focus else without_greeting(asked), evidence.passages)]


async def read_task(task: Task, reader: Reader | None, relevance: Scoring) -> Reading:
    """A reader marks words, and "Can the tenant keep a cat?" has none to mark. There the sentence is the answer."""
    question = _IN_THE_DOCUMENT.sub("", task.question).strip()
    if reader and _wants_marked_words(question):
        quotes = await _marked(question, task.passages[:PASSAGES_READ], reader)
    else:
        quotes = await _on_the_point(question, task.passages, relevance)
    return Reading(question=question, document_id=task.document_id, quotes=quotes)


def _wants_marked_words(question: str) -> bool:
    if _OPENS_YES_OR_NO.match(question) or _ASKS_FOR_A_CLAUSE.search(question):
        # "Is it red or blue?" does have words to mark, but its sentence answers it too.
        return False
    return bool(_ASKS_FOR_WORDS.search(question)) or len(content_terms(question)) > 4


async def _marked(question: str, passages: Sequence[Passage], reader: Reader) -> list[Citation]:
    # A line break inside a sentence would be a token that the model never met in training.
    readings = await reader.read(question, [re.sub(r"\s", " ", passage.text) for passage in passages])
    ranked = sorted(zip(readings, passages, strict=True), key=lambda each: -each[0].margin)
    quotes: dict[str, Citation] = {}
    for reading, passage in ranked:
        words = Span(start=passage.start + reading.start, end=passage.start + reading.end)
        around = [each for each in passage.sentences if each.start < words.end and words.start < each.end]
        # Two documents may answer differently, as two editions of a policy do, and neither is to pass for the only one.
        is_rival = reading.margin >= ranked[0][0].margin - RIVAL_MARGIN and passage.document_id not in quotes
        if reading.margin >= LEAST_MARGIN and around and is_rival:
            quotes[passage.document_id] = cite(0, passage, around[0].start, around[-1].end)
            quotes[passage.document_id].answer.CopyFrom(words)
    return list(quotes.values())


async def _on_the_point(question: str, passages: Sequence[Passage], relevance: Scoring) -> list[Citation]:
    """The most relevant sentence, if it is surely so or has every telling word of the question."""
    sentences = [(passage, span) for passage in passages for span in passage.sentences]
    texts = [as_read(passage, span.start, span.end) for passage, span in sentences]
    wanted = set(content_terms(question)) - _ABOUT_NOTHING
    logits = await relevance.score(question, texts)
    for place in sorted(range(len(texts)), key=lambda each: -logits[each])[:3]:
        shared = wanted.intersection(terms(texts[place]))
        if wanted and (shared == wanted or (logits[place] >= ON_THE_POINT and 2 * len(shared) >= len(wanted))):
            passage, span = sentences[place]
            return [cite(0, passage, span.start, span.end)]
    return []


def as_read(passage: Passage, start: int, end: int) -> str:
    """A sentence under its nearest heading. The title is left out, since the focus has dealt with names."""
    return labelled("", passage.section.rpartition(" > ")[2], text_at(passage, start, end))
