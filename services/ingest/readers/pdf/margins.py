"""Takes page numbers and running headers out of the text, where they would break a sentence that crosses pages."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import takewhile
from operator import attrgetter
from statistics import median

from ...clauses import LABEL
from ...extracted import CELL_SEPARATOR
from ..numerals import numeral
from .sheet import Run, Sheet

MARGIN_LINES = 5
# A chapter's header is on the pages around it, or on every other one.
NEARBY_PAGES = 4
_PAGE_NUMBER = re.compile(
    r"(?i)[-–— \[]*(?P<said>page |p\. ?)?(?:[A-Z]{1,2} ?[-–] ?)?(?P<number>\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:of|/) ?\d+)?[-–— \]]*"
)
# After "page", at either end of a few words, or padded with zeros as a Bates number is.
_NUMBER_IN_HEADER = [
    re.compile(pattern)
    for pattern in (
        r"(?i)\bpage (\d{1,4})\b",
        r"^(\d{1,4})(?: \S+){3}",
        r"(?<!\S)(?:\S+ ){3}(\d{1,4})$",
        r"(?<!\d)(0\d{3,9})$",
    )
]
_DIGIT = re.compile(r"\d")
_ROMAN = {numeral(number, "i"): number for number in range(1, 40)}

# A line's words, and how far its number is from the page's. Page numbers run in step with the pages, which a
# figure that ends a table does not.
_Key = tuple[str, int | None]


def remove_margins(sheets: list[Sheet]) -> None:
    """A header is kept once, as an aside, so that its words can still be found."""
    margins = _Margins(sheets)
    seen: set[_Key] = set()
    for index, sheet in enumerate(sheets):
        downwards = sorted(sheet.lines, key=attrgetter("y"))
        head, foot = margins.at_edge(downwards, index), margins.at_edge(downwards[::-1], index)[::-1]
        if {*head, *foot} == set(sheet.lines) and not all(_PAGE_NUMBER.fullmatch(line.text) for line in head):
            # A page that only repeats another has no margins to tell from its body.
            continue
        if index == 0:
            # What heads the first page breaks no sentence, and may be the title.
            seen.update(key for line in head for key in _keys(line.text, index))
            head = [line for line in head if _PAGE_NUMBER.fullmatch(line.text)]
        found = [*head, *foot]
        sheet.lines = [line for line in sheet.lines if line not in found]
        sheet.asides += [line.text for line in found if not _PAGE_NUMBER.fullmatch(line.text)]
    _remove_reprinted(sheets)
    for index, sheet in enumerate(sheets):
        asides, sheet.asides = sheet.asides, []
        for aside in asides:
            if seen.isdisjoint(keys := _keys(aside, index)):
                sheet.asides.append(aside)
            seen.update(keys)


def _remove_reprinted(sheets: list[Sheet]) -> None:
    """A filing that was printed again on other paper has its old page numbers and headers in mid-page."""
    lines = [(sheet, line) for sheet in sheets for line in sheet.lines]
    breaks: list[int] = []
    last = 0
    for at in range(1, len(lines) - 1):
        before, line, after = (line for _, line in lines[at - 1 : at + 2])
        if (found := _PAGE_NUMBER.fullmatch(line.text)) and found["number"].isdecimal():
            alone = min(abs(line.y - before.y), abs(after.y - line.y)) > 1.8 * line.size
            indented = line.left > min(before.left, after.left) + 5 * line.size
            follows = 0 < int(found["number"]) - last <= 3 or int(found["number"]) == 1
            if alone and indented and follows and (not breaks or at - breaks[-1] > MARGIN_LINES):
                breaks.append(at)
                last = int(found["number"])
    if len(breaks) < max(3, len(sheets) / 3):
        return
    sides = [range(at - 1, max(at - MARGIN_LINES, 0), -1) for at in breaks]
    sides += [range(at + 1, min(at + MARGIN_LINES, len(lines))) for at in breaks]
    counts = Counter(text for side in sides for text in {lines[at][1].text for at in side})
    repeated = {at for side in sides for at in takewhile(lambda at: counts[lines[at][1].text] >= 3, side)}
    for at in sorted({*repeated, *breaks}):
        sheet, line = lines[at]
        sheet.lines.remove(line)
        sheet.asides += [line.text] if at in repeated else []


class _Margins:
    def __init__(self, sheets: list[Sheet]) -> None:
        self._page_count = len(sheets)
        self._pages: dict[_Key, list[int]] = defaultdict(list)
        for index, sheet in enumerate(sheets):
            downwards = sorted(sheet.lines, key=attrgetter("y"))
            outer = downwards[:MARGIN_LINES] + downwards[-MARGIN_LINES:]
            for key in {key for line in outer for key in _keys(line.text, index)}:
                self._pages[key].append(index)

    def at_edge(self, inwards: list[Run], index: int) -> list[Run]:
        """A line that is only likely, or lies deep in the page, must also have a gap between it and the body."""
        depth = 0
        doubtful = False
        for at, line in enumerate(inwards[:MARGIN_LINES]):
            certain = self._is_certain(line, index)
            if not certain and not self._is_likely(line, index, median(each.size for each in inwards)):
                break
            doubtful = doubtful or not certain or at >= 2
            set_apart = all(abs(inner.y - line.y) > 1.8 * line.size for inner in inwards[at + 1 : at + 2])
            if set_apart or not doubtful:
                depth, doubtful = at + 1, False
        return inwards[:depth]

    def _is_certain(self, line: Run, index: int) -> bool:
        keys = _keys(line.text, index)
        if number := _PAGE_NUMBER.fullmatch(line.text):
            return bool(number["said"]) or self._nearby(keys[0], index) >= 3
        # A table's column names, which each of its pages repeats, stay with it.
        return line.text.count(CELL_SEPARATOR) < 2 and len(self._pages[keys[0]]) >= max(3, self._page_count / 2)

    def _is_likely(self, line: Run, index: int, body_size: float) -> bool:
        keys = _keys(line.text, index)
        small = line.size <= 1.2 * body_size
        if _PAGE_NUMBER.fullmatch(line.text):
            return self._nearby(keys[0], index) >= 2 or (small and index + (keys[0][1] or 0) <= self._page_count)
        if not small or LABEL.match(line.text) or not re.search(r"[^\W\d_]{2}", line.text):
            return False
        # A sentence that only names its page is still the page's own.
        keys = keys[:1] if line.text.endswith(".") else keys
        return any(self._nearby(key, index) >= min(3, max(2, self._page_count)) for key in keys)

    def _nearby(self, key: _Key, index: int) -> int:
        pages = self._pages[key]
        return bisect_right(pages, index + NEARBY_PAGES) - bisect_left(pages, index - NEARBY_PAGES)


def _keys(text: str, index: int) -> list[_Key]:
    if found := _PAGE_NUMBER.fullmatch(text):
        number = found["number"].lower()
        return [("", (int(number) if number.isdecimal() else _ROMAN.get(number, 0)) - index)]
    text = text.replace(" | ", " ")
    if not _DIGIT.search(text):
        return [(text, None)]
    numbers = filter(None, (pattern.search(text) for pattern in _NUMBER_IN_HEADER))
    return [(text, None), *((text[: n.start(1)] + text[n.end(1) :], int(n[1]) - index) for n in numbers)]
