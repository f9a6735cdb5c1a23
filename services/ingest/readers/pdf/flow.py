"""Joins the lines of pages into paragraphs, which run on from one column or page to the next."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from citebus.v1.artifacts_pb2 import Page

from ...clauses import LABEL, is_caption
from ...extracted import BETWEEN_PARAGRAPHS, OUTSIDE, Extracted, Paragraph, Text
from ...lines import BULLET, is_closed, runs_on, split_clauses
from .hyphens import Hyphens
from .sheet import Run, Sheet, between_lines

NEIGHBOURS = 3
SHORTEST_FULL_LINE = 20
SURELY_FULL_LINE = 60


def running_text(sheets: list[Sheet]) -> Extracted:
    hyphens = Hyphens(line.text for sheet in sheets for line in sheet.lines)
    out = _Writer()
    before = ""
    for index, (openings, next_openings) in enumerate(pairwise([*_openings(sheets), []])):
        sheet = sheets[index]
        # Asides go to the foot of their page, or else above the paragraph that runs over it.
        runs_over = bool(next_openings) and not next_openings[0]
        last_opening = max((at for at, opens in enumerate(openings) if opens and runs_over), default=None)
        for at, (line, opens) in enumerate(zip(sheet.lines, openings, strict=True)):
            if at == last_opening:
                out.asides += [(aside, index) for aside in sheet.asides]
            if opens:
                out.end_paragraph()
                out.row = line.row
            elif hyphens.is_only_a_break(before, line.text):
                out.take_back_hyphen()
            out.write(BETWEEN_PARAGRAPHS if opens else between_lines(before, line.text), line.text, index)
            before = line.text
        if last_opening is None:
            out.asides += [(aside, index) for aside in sheet.asides]
    out.end_paragraph()
    return out.finish([bool(sheet.problem) for sheet in sheets])


def _openings(sheets: list[Sheet]) -> Iterator[list[bool]]:
    """For each line of each page, whether it starts a paragraph."""
    before: Run | None = None
    around: list[Run] = []
    opens = True
    for sheet in sheets:
        pitch, openings = _pitch(sheet.lines), []
        for at, line in enumerate(sheet.lines):
            opens = before is None or not _continues(before, line, around, pitch if at else None, opens)
            openings.append(opens)
            before, around = line, sheet.lines[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]
        before = None if sheet.problem else before
        yield openings


def _pitch(lines: list[Run]) -> float:
    """The usual step from one line of a paragraph to the next."""
    steps = Counter(
        round(after.y - line.y) for line, after in pairwise(lines) if not (line.row or is_closed(line.text))
    )
    return max((step for step in steps if step > 0), key=lambda step: (steps[step], -step), default=0)


def _continues(line: Run, following: Run, around: list[Run], pitch: float | None, opens: bool) -> bool:
    """There is no pitch between two pages."""
    if following.row:
        return False
    if line.row:
        # The page's end may cut off the last cell.
        return pitch is None and following.text[0].islower() and not is_closed(line.text)
    if line.text.endswith("-") and following.text[0].isalpha() and line.text[-2:-1].isalpha():
        return True
    full = _is_full(line, following, around)
    gap = pitch is not None and following.y - line.y > max(1.25 * pitch, 1.2 * line.size)
    resized = abs(following.size - line.size) > 0.2 * line.size
    if is_closed(line.text):
        indented = line.size / 2 < following.left - line.left < 8 * line.size and not (opens and LABEL.match(line.text))
        apart = gap or resized or indented or (pitch is None and following.text[0] in '"“')
    else:
        # A full line that stops in mid-sentence goes on, however widely the lines are set.
        starts_anew = LABEL.match(following.text) or BULLET.match(following.text) or is_caption(following.text)
        apart = (gap or resized) and bool(starts_anew or (opens and is_caption(line.text)) or (gap and resized))
        if not (opens or starts_anew):
            # So does a short one inside a paragraph, where the page's end or a figure cut it off.
            cut_off = pitch is None or following.y - line.y > 4 * pitch
            full = full or cut_off or (len(line.text.split()) > 5 and not gap)
    return runs_on(line.text, following.text, full=full, apart=apart, opens=opens)


def _is_full(line: Run, following: Run, around: list[Run]) -> bool:
    """Whether the next word would not have fitted on it."""
    edges = sorted(each.right for each in around if each.left < line.right and line.left < each.right)
    if len(line.text) < SHORTEST_FULL_LINE or not edges:
        return False
    width = line.right - line.left
    word = following.text.split(maxsplit=1)[0]
    reach = line.right + (len(word) + 1) * width / len(line.text) + width / 10
    # In a list of short lines, one is the longest without being full.
    is_margin = len(line.text) >= SURELY_FULL_LINE or sum(edge > edges[-1] - width / 8 for edge in edges) > 1
    return is_margin and reach >= edges[-1]


class _Writer:
    def __init__(self) -> None:
        # They wait for the end of a paragraph, each with the index of its page.
        self.asides: list[tuple[str, int]] = []
        # The row of a table that the open paragraph is.
        self.row: Text | None = None
        self._text = io.StringIO()
        self._paragraphs: list[Paragraph] = []
        self._opening: int | None = None
        self._spans: dict[int, tuple[int, int]] = {}
        self._page = 0

    def write(self, separator: str, words: str, page: int) -> None:
        if self._text.tell():
            self._text.write(separator)
        start = self._text.tell()
        self._text.write(words)
        self._page = max(page, self._page)
        self._spans[self._page] = self._spans.get(self._page, (start,))[0], self._text.tell()
        self._opening = start if self._opening is None else self._opening

    def take_back_hyphen(self) -> None:
        end = self._text.seek(self._text.tell() - 1)
        self._spans[self._page] = self._spans[self._page][0], end

    def end_paragraph(self) -> None:
        self._close(self.row or Text(""))
        for aside, page in self.asides:
            self.write(BETWEEN_PARAGRAPHS, aside, page)
            self._close(Text(aside, OUTSIDE))
        self.asides.clear()

    def _close(self, kind: Text) -> None:
        if self._opening is not None:
            self._paragraphs.append(Paragraph(self._opening, self._text.tell(), kind.heading_level, kind.columns))
        self._opening = None

    def finish(self, unreadable: list[bool]) -> Extracted:
        text = self._text.getvalue()
        paragraphs = [
            clause
            for each in self._paragraphs
            for clause in (
                [each] if each.heading_level or each.columns is not None else split_clauses(text, each.start, each.end)
            )
        ]
        pages, end = [], 0
        for index, is_unreadable in enumerate(unreadable):
            start, end = self._spans.get(index, (end, end))
            pages.append(Page(number=index + 1, start=start, end=end, unreadable=is_unreadable))
        return Extracted(text, paragraphs, pages=pages)
