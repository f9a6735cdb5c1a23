"""Finds the sentences that answer a free question, or finds that none does."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from citebus.models.loading import Scoring
from citebus.models.reader import Marking, Reader
from citebus.text.greetings import without_greeting
from citebus.text.names import word_key
from citebus.text.passages import cite, labelled, text_at
from citebus.text.question_parts import MOST_PARTS, parts_of
from citebus.text.words import content_terms, terms
from citebus.v1.answering_pb2 import Lookup, Reading
from citebus.v1.artifacts_pb2 import Citation, Evidence, Focus, Passage, Question, Span

# The reader is shy outside the articles that it learnt from. So an answer that it puts up to this many logits behind
# "no answer" is still taken, if the relevance model gives its sentence a logit of SURELY_RELEVANT.
LEAST_MARGIN, SURELY_RELEVANT = -6.0, 2.0
# It reads the best two passages. The second is mostly another chance to take a near miss, so it starts behind.
SECOND_PASSAGE_HANDICAP = 10.0
# Unless it is from another document and about as relevant, as the same section of another edition is.
AS_RELEVANT = 1.5
# The relevance, a cross-encoder logit, at which a sentence is quoted with no words marked.
ON_THE_POINT = -2.0

_CELL_BREAK = " | "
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
_ABOUT_NOTHING = set(
    content_terms(
        "agreement contract document clause provision section mention contain include party true long many much"
    )
)


@dataclass(frozen=True)
class Task:
    """A question, and the passages that may answer it, best first."""

    question: str
    passages: Sequence[Passage]
    document_id: str = ""


@dataclass(frozen=True)
class _Found:
    quote: Citation
    margin: float
    relevance: float
    handicap: float

    def convinces(self, handicap: float = 0) -> bool:
        margin = self.margin - handicap
        return margin >= 0 or (margin >= LEAST_MARGIN and self.relevance >= SURELY_RELEVANT)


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
    question = _IN_THE_DOCUMENT.sub("", _WHAT_IT_SAYS.sub("What about", task.question)).strip()
    reading, parts = Reading(question=question, document_id=task.document_id), parts_of(question)[:MOST_PARTS]
    for part in parts:
        passages = task.passages if len(parts) == 1 else await _ranked_for(part, task.passages, relevance)
        if reader and _wants_marked_words(part):
            quotes = await _marked(part, passages[:2], reader, relevance)
        else:
            quotes = await _on_the_point(part, passages, relevance)
        reading.quotes.extend(quotes)
        if len(parts) > 1 and not quotes:
            reading.unanswered.append(part)
    return reading


async def _ranked_for(part: str, passages: Sequence[Passage], relevance: Scoring) -> list[Passage]:
    """The search ranked them for the whole question."""
    logits = await relevance.score(part, [_under_heading(each, each.start, each.end) for each in passages])
    return [passage for _, passage in sorted(zip(logits, passages, strict=True), key=lambda each: -each[0])]


def _wants_marked_words(question: str) -> bool:
    if _OPENS_YES_OR_NO.match(question) or _ASKS_FOR_A_CLAUSE.search(question):
        # "Is it red or blue?" does have words to mark, but its sentence answers it too.
        return False
    return bool(_ASKS_FOR_WORDS.search(question)) or len(content_terms(question)) > 4


async def _marked(question: str, passages: Sequence[Passage], reader: Reader, relevance: Scoring) -> list[Citation]:
    """One quote, or one from each of two documents, so that neither passes for the only answer."""
    passages = [await _one_row(question, passage, relevance) for passage in passages]
    markings = await reader.read(question, [_heading(passage) + _as_prose(passage.text) for passage in passages])
    found = []
    for place, (passage, marking) in enumerate(zip(passages, markings, strict=True)):
        if marking.margin >= LEAST_MARGIN and (quote := _quote(passage, marking)):
            [logit] = await relevance.score(question, [_under_heading(passage, quote.start, quote.end)])
            found.append(_Found(quote, marking.margin, logit, place * SECOND_PASSAGE_HANDICAP))
    if len(found) == 2 and _are_rivals(*found):
        return [each.quote for each in found]
    taken = [each for each in found if each.convinces(each.handicap)]
    if taken:
        return [max(taken, key=lambda each: each.margin - each.handicap).quote]
    # A row is no sentence, so the reader often fails on one that has every word of the question.
    rows = [each for each in passages[:1] if len(each.sentences) == 1 and _CELL_BREAK in each.text]
    return [cite(0, row, row.start, row.end) for row in rows if _telling(question) <= _keys(row, row.start, row.end)]


def _are_rivals(first: _Found, second: _Found) -> bool:
    are_alike = abs(first.relevance - second.relevance) <= AS_RELEVANT
    are_apart = first.quote.document_id != second.quote.document_id
    return are_alike and are_apart and first.convinces() and second.convinces()


async def _one_row(question: str, passage: Passage, relevance: Scoring) -> Passage:
    """Of a table, the most relevant row. The reader would run the rows together, and mark a figure of the wrong one."""
    texts = [text_at(passage, span.start, span.end) for span in passage.sentences]
    if sum(_CELL_BREAK in text for text in texts) < 2:
        return passage
    logits = await relevance.score(question, texts)
    best = logits.index(max(logits))
    row, span = deepcopy(passage), passage.sentences[best]
    row.text, row.start, row.end = texts[best], span.start, span.end
    del row.sentences[:]
    row.sentences.append(span)
    return row


def _heading(passage: Passage) -> str:
    nearest = passage.section.rpartition(" > ")[2]
    return f"{nearest}. " if nearest else ""


def _as_prose(text: str) -> str:
    """The model never met a line break or a table's bar in training. Every character keeps its place."""
    return re.sub(r"\s", " ", text).replace(_CELL_BREAK, " : ")


def _quote(passage: Passage, marking: Marking) -> Citation | None:
    """The sentences around the marked words. There are none when those are in the heading."""
    offset = passage.start - len(_heading(passage))
    start, end = offset + marking.start, offset + marking.end
    around = [each for each in passage.sentences if each.start < end and start < each.end]
    if not around:
        return None
    quote = cite(0, passage, around[0].start, around[-1].end)
    quote.answer.CopyFrom(Span(start=max(start, quote.start), end=min(end, quote.end)))
    return quote


async def _on_the_point(question: str, passages: Sequence[Passage], relevance: Scoring) -> list[Citation]:
    """The most relevant sentence, if it is surely so or has every telling word of the question."""
    sentences = [(passage, span) for passage in passages for span in passage.sentences]
    texts = [_under_heading(passage, span.start, span.end) for passage, span in sentences]
    wanted = _telling(question)
    logits = await relevance.score(question, texts)
    for place in sorted(range(len(texts)), key=lambda each: -logits[each])[:3]:
        passage, span = sentences[place]
        shared = wanted & _keys(passage, span.start, span.end)
        if wanted and (shared == wanted or (logits[place] >= ON_THE_POINT and 3 * len(shared) >= len(wanted))):
            return [cite(0, passage, span.start, span.end)]
    return []


def _telling(question: str) -> set[str]:
    return set(map(word_key, set(content_terms(question)) - _ABOUT_NOTHING))


def _keys(passage: Passage, start: int, end: int) -> set[str]:
    return set(map(word_key, terms(_under_heading(passage, start, end))))


def _under_heading(passage: Passage, start: int, end: int) -> str:
    """A sentence under its nearest heading. The title is left out, since the focus has dealt with names."""
    return labelled("", passage.section.rpartition(" > ")[2], text_at(passage, start, end))
