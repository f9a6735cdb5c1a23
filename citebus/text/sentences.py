"""Where sentences start and end."""

import re

import sentencex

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


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
