"""Where sentences start and end."""

import re
from collections.abc import Iterator

import sentencex

_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
_LETTERS = re.compile(r"[^\W\d_]{2}|[^\W\x00-\u024f]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Of one paragraph, without the space around them. A bare number ("4.") joins its neighbour."""
    spans: list[tuple[int, int]] = []
    wordless = False
    for found in sentencex.get_sentence_boundaries("en", text.replace("\n", " ")):
        start, end = trim(text, found["start_index"], found["end_index"])
        if start < end:
            spans.append((spans.pop()[0] if wordless else start, end))
            wordless = not _LETTERS.search(text, start, end)
    if wordless and len(spans) > 1:
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    return spans


def sentences_by_paragraph(text: str) -> Iterator[list[tuple[int, int]]]:
    """A blank line parts two paragraphs. The offsets are those in the whole text."""
    for paragraph in _PARAGRAPH.finditer(text):
        yield [(paragraph.start() + start, paragraph.start() + end) for start, end in sentence_spans(paragraph[0])]


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
