"""Finds the paragraphs in text whose lines may have been wrapped."""

import re
from itertools import pairwise

from .clauses import LABEL, is_caption
from .extracted import Paragraph

_LINE = re.compile(r"\S(?:.*\S)?")
_CLOSED = re.compile(r"(?:[.!?:;。][\"'”’)\]]*|[;,] (?:and|or))$")
BULLET = re.compile(r"[-*•·●▪◦]\s|[=-]{3}")
_BEFORE_CLAUSE = re.compile(
    r"(?<=[a-z)\"”A-Z][.:])\s+(?=(?:Section\s+)?\d{1,2}\.(?:\d{1,2}\.?)*\s+(?P<caption>[A-Z][^.\n]{3,60})\.\s+[A-Z(])"
)
# Text of another width was not wrapped: each of its lines is a paragraph.
WRAPPED_WIDTHS = range(45, 220)


def find_paragraphs(text: str) -> list[Paragraph]:
    lines = [match.span() for match in _LINE.finditer(text)]
    if not lines:
        return []
    width = sorted(end - start for start, end in lines)[len(lines) * 9 // 10]
    paragraphs = []
    opening = lines[0][0]
    for (start, end), (next_start, next_end) in pairwise(lines):
        line, following = text[start:end], text[next_start:next_end]
        full = width in WRAPPED_WIDTHS and len(line) + len(following.split(maxsplit=1)[0]) >= 0.75 * width
        if not runs_on(line, following, full=full, apart=text.count("\n", end, next_start) > 1, opens=start == opening):
            paragraphs += split_clauses(text, opening, end)
            opening = next_start
    return paragraphs + split_clauses(text, opening, lines[-1][1])


def split_clauses(text: str, start: int, end: int) -> list[Paragraph]:
    """Text that lost its line breaks still shows where a captioned clause starts."""
    paragraphs = []
    for gap in _BEFORE_CLAUSE.finditer(text, start, end):
        if is_caption(gap["caption"]):
            paragraphs.append(Paragraph(start, gap.start()))
            start = gap.end()
    return [*paragraphs, Paragraph(start, end)]


def is_closed(line: str) -> bool:
    return bool(_CLOSED.search(line[-8:]))


def runs_on(line: str, following: str, *, full: bool, apart: bool, opens: bool) -> bool:
    """Whether a paragraph goes on after a line that may fill its width, have a gap below, or be its first."""
    starts_item = LABEL.match(following) or BULLET.match(following)
    if opens and (label := LABEL.fullmatch(line)):
        return not starts_item and (not label["named"] or is_caption(following))
    closed = is_closed(line)
    if not closed and not starts_item and following[0].islower() and not (opens and is_caption(line)):
        return True
    if apart or (closed and (starts_item or is_caption(following))):
        return False
    long_heading = opens and is_caption(line.lstrip("0123456789. ")) and not following.isupper()
    return full and not long_heading and not BULLET.match(following)
