"""Cuts a contract into the sentences that are judged, and the paragraphs that are quoted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citebus.text.sentences import sentence_spans, trim

# Anything shorter is a caption or a fragment, and joins the sentence after it.
SHORTEST_SENTENCE = 60
LONGEST_SENTENCE = 1000
LONGEST_CLAUSE = 1400
LONGEST_CAPTION = 80

_BLOCK = re.compile(r"\S(?:.*\S)?(?:[ \t]*\n[ \t]*\S(?:.*\S)?)*")
# Where paragraphs have no blank line between them.
_NEW_CLAUSE = re.compile(r"(?<=[.:;])[ \t]*\n\s*(?=(?:Section |Article )?\d+(?:\.\d+)*[.)]?\s+[A-Z])")
_PAGE_MARK = re.compile(r"(?i)\W*(?:page\s*)?\d{1,3}(?:\s*of\s*\d+)?\W*|source: .{,90}")
_CAPTION = re.compile(r"[\W\d]*(?:(?:Section|Article|SECTION|ARTICLE) \S+\s+)?\(?(?:\w\) )?([^\W\d][^.:]{2,70}?)[.:\]]")
_HEADING = re.compile(
    r"(?i)[\W\d]*+(?:(?:section|article) \S+\s+)?"
    r"(?:(?!(?:shall|will|may|must|is|are|governs|applies)\b)[a-z/-]++[\s,;&]*+){1,6}\W*"
)
_BREAK = re.compile(r"(?<=[;:])\s+|\s+(?=\(\w{1,3}\)\s)")


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    # The number of its paragraph.
    paragraph: int
    # The nearest caption above it.
    caption: str


class Segments:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sentences: list[Sentence] = []
        caption = ""
        for number, (start, end) in enumerate(_paragraphs(text)):
            caption = _caption(text[start:end]) or caption
            self.sentences += [Sentence(*span, number, caption) for span in _sentences(text, start, end)]

    def sentence(self, index: int) -> str:
        return self.text[self.sentences[index].start : self.sentences[index].end]

    def flat(self, index: int) -> str:
        """The sentence on one line."""
        return " ".join(self.sentence(index).split())

    def is_heading(self, index: int) -> bool:
        return is_heading(self.sentence(index))

    def clause(self, index: int) -> range:
        """The sentences of its paragraph, or as many around it as a reader takes in at once."""
        sentences, first, last = self.sentences, index, index

        def fits(one: int, other: int) -> bool:
            together = one >= 0 and other < len(sentences) and sentences[one].paragraph == sentences[other].paragraph
            return together and sentences[other].end - sentences[one].start <= LONGEST_CLAUSE

        while fits(first, last + 1) or fits(first - 1, last):
            last += fits(first, last + 1)
            first -= fits(first - 1, last)
        return range(first, last + 1)


def is_heading(text: str) -> bool:
    """It names a clause, and says nothing."""
    return len(text) <= LONGEST_CAPTION and bool(_HEADING.fullmatch(text))


def _paragraphs(text: str) -> list[tuple[int, int]]:
    """A sentence goes on over a page break, and a list belongs to the line that introduces it."""
    spans: list[tuple[int, int]] = []
    for start, end in _blocks(text):
        if _PAGE_MARK.fullmatch(text, start, end):
            continue
        if spans and _goes_on(text[slice(*spans[-1])], text[start:end]):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    for block in _BLOCK.finditer(text):
        start = block.start()
        for gap in _NEW_CLAUSE.finditer(text, *block.span()):
            yield start, gap.start()
            start = gap.end()
        yield start, block.end()


def _goes_on(before: str, after: str) -> bool:
    if len(before) > 4 * LONGEST_CLAUSE or before.rstrip("\"”’')]").endswith("."):
        return False
    return after[0].islower() or (before.endswith((":", ";", ",", " and", " or")) and after[0] == "(")


def _caption(paragraph: str) -> str:
    if len(paragraph) <= LONGEST_CAPTION:
        words = paragraph
    else:
        words = run_in[1] if (run_in := _CAPTION.match(paragraph[: 2 * LONGEST_CAPTION])) else ""
    long_words = re.findall(r"[^\W\d]{4,}", words)
    capitals = sum(word[0].isupper() for word in long_words)
    return " ".join(long_words) if capitals and (len(long_words) <= 3 or capitals >= 0.7 * len(long_words)) else ""


def _sentences(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for first, last in sentence_spans(text[start:end]):
        for piece in _pieces(text, start + first, start + last):
            joins = spans and spans[-1][1] - spans[-1][0] < SHORTEST_SENTENCE
            spans.append((spans.pop()[0], piece[1]) if joins else piece)
    return spans


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST_SENTENCE:
        window = start + LONGEST_SENTENCE // 3, start + LONGEST_SENTENCE
        breaks = [each.start() for each in _BREAK.finditer(text, *window)] or [text.rfind(" ", *window)]
        cut = breaks[-1] if breaks[-1] > 0 else window[1]
        if text[start:cut].strip():
            yield trim(text, start, cut)
        start = cut
    yield trim(text, start, end)
