"""Has the reader mark the words that answer a question, and decides whether to believe it."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from citebus.models.loading import Scoring
from citebus.models.reader import Marking, Reader
from citebus.text.passages import cite, text_at
from citebus.v1.artifacts_pb2 import Citation, Passage, Span

from .sentences import CELL_BREAK, nearest_heading, telling_keys, under_heading, word_keys

PASSAGES_READ = 3
# How much of its paragraph is read with a passage. With more, the reader begins to overlook answers.
BEFORE_CHARACTERS, AFTER_CHARACTERS = 400, 250
# A later passage is mostly another chance to take a near miss. Its margin is cut by as many logits as the reranker
# put it behind the first, or by this many where that did not run.
USUAL_HANDICAP = 3.0
# The reader learnt from long paragraphs of articles, and is shy with a clause or a short text. There, an answer that
# it puts this far behind "no answer" is still taken, if the relevance model gives its sentence this logit.
SHY_MARGIN, SURELY_RELEVANT, SHORT_CHARACTERS = -6.0, 2.0, 400
# In a short text, a sentence that is this relevant and has every telling word of the question answers it, whatever
# the reader says.
PLAINLY_RELEVANT = 6.75
# A further answer is given when it is nearly as strong as the best, or when it is from another document and its
# sentence is as relevant. Neither must then pass for the only one.
AS_STRONG, AS_RELEVANT = 5.0, 1.5


@dataclass(frozen=True)
class _Context:
    """What the reader reads for one passage: its heading, and the passages of its paragraph, in order."""

    passages: list[Passage]

    @property
    def _heading(self) -> str:
        heading = nearest_heading(self.passages[0])
        return f"{heading}. " if heading else ""

    @property
    def text(self) -> str:
        """The model never met a line break or a table's bar in training. Every character keeps its place."""
        text = ""
        for passage in self.passages:
            text = text.ljust(passage.start - self.passages[0].start) + passage.text
        return self._heading + re.sub(r"\s", " ", text).replace(CELL_BREAK, " : ")

    def quote(self, marking: Marking) -> tuple[Passage, Citation] | None:
        """The sentences around the marked words. There are none when those are in the heading."""
        offset = self.passages[0].start - len(self._heading)
        start, end = offset + marking.start, offset + marking.end
        for passage in self.passages:
            if around := [each for each in passage.sentences if each.start < end and start < each.end]:
                quote = cite(0, passage, around[0].start, around[-1].end)
                quote.answer.CopyFrom(Span(start=max(start, quote.start), end=min(end, quote.end)))
                return passage, quote
        return None


@dataclass(frozen=True)
class _Found:
    quote: Citation
    # Less its passage's handicap.
    margin: float
    relevance: float

    @property
    def strength(self) -> float:
        return self.margin + self.relevance / 2


@dataclass(frozen=True)
class Marker:
    reader: Reader
    relevance: Scoring
    # The passages beside those of the evidence that belong to the same paragraph.
    surroundings: Sequence[Passage]

    async def quotes(self, question: str, passages: Sequence[Passage], *, of_contract: bool) -> list[Citation]:
        """The best first. There is none when the reader abstains."""
        passages = [await self._one_row(question, passage) for passage in passages[:PASSAGES_READ]]
        contexts = [self._context(passage) for passage in passages]
        markings = await self.reader.read(question, [context.text for context in contexts])
        found = []
        for passage, context, marking in zip(passages, contexts, markings, strict=True):
            margin = marking.margin - _handicap(passage, passages[0])
            is_shy = of_contract or len(context.text) < SHORT_CHARACTERS
            if margin >= (SHY_MARGIN if is_shy else 0) and (quoted := context.quote(marking)):
                source, quote = quoted
                [logit] = await self.relevance.score(question, [under_heading(source, quote.start, quote.end)])
                if margin >= 0 or (passage is passages[0] and logit >= SURELY_RELEVANT):
                    found.append(_Found(quote, margin, logit))
        if row := _row_with_every_word(question, passages[:1]):
            return [each.quote for each in found if each.quote.start == row.start][:1] or [row]
        if not found and contexts and len(contexts[0].text) < SHORT_CHARACTERS:
            return await self._plain_statement(question, passages[0])
        return _best_and_its_rivals(found)

    async def _plain_statement(self, question: str, passage: Passage) -> list[Citation]:
        wanted = telling_keys(question)
        for span in passage.sentences:
            if wanted and wanted <= word_keys(passage, span.start, span.end):
                [logit] = await self.relevance.score(question, [under_heading(passage, span.start, span.end)])
                if logit >= PLAINLY_RELEVANT:
                    return [cite(0, passage, span.start, span.end)]
        return []

    def _context(self, passage: Passage) -> _Context:
        beside = [each for each in self.surroundings if each.ref.version_id == passage.ref.version_id]
        before = [each for each in beside if each.end + 1 == passage.start]
        after = [each for each in beside if passage.end + 1 == each.start]
        if CELL_BREAK in passage.text:
            return _Context([passage])
        parts = [
            *(
                _part(each, [s for s in each.sentences if s.start >= passage.start - BEFORE_CHARACTERS])
                for each in before
            ),
            passage,
            *(_part(each, [s for s in each.sentences if s.end <= passage.end + AFTER_CHARACTERS]) for each in after),
        ]
        return _Context([each for each in parts if each.sentences])

    async def _one_row(self, question: str, passage: Passage) -> Passage:
        """Of a table, the most relevant row. The reader would run the rows together, and mark the wrong one."""
        texts = [text_at(passage, span.start, span.end) for span in passage.sentences]
        if sum(CELL_BREAK in text for text in texts) < 2:
            return passage
        logits = await self.relevance.score(question, texts)
        return _part(passage, [passage.sentences[logits.index(max(logits))]])


def _part(passage: Passage, sentences: Sequence[Span]) -> Passage:
    """The passage cut down to some of its sentences, which follow one another."""
    part = deepcopy(passage)
    del part.sentences[:]
    if sentences:
        part.sentences.extend(sentences)
        part.start, part.end = sentences[0].start, sentences[-1].end
        part.text = text_at(passage, part.start, part.end)
    return part


def _handicap(passage: Passage, first: Passage) -> float:
    if passage is first:
        return 0
    if "rerank" in passage.scores and "rerank" in first.scores:
        return max(first.scores["rerank"] - passage.scores["rerank"], 0)
    return USUAL_HANDICAP


def _row_with_every_word(question: str, passages: Sequence[Passage]) -> Citation | None:
    """A row is no sentence, so the reader often fails on one that plainly answers."""
    for row in passages:
        is_a_row = len(row.sentences) == 1 and CELL_BREAK in row.text
        if is_a_row and set() < telling_keys(question) <= word_keys(row, row.start, row.end):
            return cite(0, row, row.start, row.end)
    return None


def _best_and_its_rivals(found: Sequence[_Found]) -> list[Citation]:
    """The paragraphs that were read may overlap, so a sentence can have been marked twice."""
    ranked = sorted(found, key=lambda each: -each.strength)
    quotes: dict[tuple[str, int], Citation] = {}
    for each in ranked:
        best, quote = ranked[0], each.quote
        is_another_edition = (
            quote.document_id != best.quote.document_id and abs(each.relevance - best.relevance) <= AS_RELEVANT
        )
        if is_another_edition or each.strength >= best.strength - AS_STRONG:
            quotes.setdefault((quote.document_id, quote.start), quote)
    return list(quotes.values())
