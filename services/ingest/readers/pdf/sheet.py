"""What stands on one page. Lengths are in points, and y grows downwards."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter, sub
from typing import NamedTuple

from ...clauses import LABEL
from ...extracted import Text
from ..tables import Row
from .bidi import RIGHT_TO_LEFT, in_logical_order

# A gap of this many times the type's height parts two cells or columns.
CELL_GAP = 1.2
# One of this many may, where a table shows that its columns meet there.
NARROWEST_GUTTER = 0.45
# Chinese and Japanese have no spaces between words.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_ENDS_IN_DASH = re.compile(r"\w[-–—/]$")
_MARK = re.compile(r"\W+|\w[.)]?")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def turned(self, quarter_turns: int) -> "Box":
        """As it lies when text that runs so many turns clockwise is upright."""
        left, top, right, bottom = self
        for _ in range(quarter_turns % 4):
            left, top, right, bottom = top, -right, bottom, -left
        return Box(left, top, right, bottom)

    def moved(self, right: float, down: float) -> "Box":
        return Box(self.left + right, self.top + down, self.right + right, self.bottom + down)

    def holds(self, run: "Run") -> bool:
        return self.top <= run.y < self.bottom and self.left <= (run.left + run.right) / 2 < self.right


@dataclass(eq=False)
class Table:
    rows: list[Row]
    # The left and right of each column.
    columns: list[tuple[float, float]]
    box: Box
    # Whether some value may stand under the wrong column.
    is_doubtful: bool = False


class Run(NamedTuple):
    """Words side by side: one word, a cell, or a line."""

    text: str
    left: float
    right: float
    y: float
    size: float
    # A cell keeps its words, since a table may show that it is two cells.
    words: tuple["Run", ...] = ()
    # A table stands among the lines as one run with no text, until it is written out as a run for each row.
    table: Table | None = None
    row: Text | None = None

    def level_with(self, other: "Run") -> bool:
        return abs(self.y - other.y) < max(self.size, other.size) / 2

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


# Its cells, from left to right.
Line = list[Run]
# The words of each line of a page, by the direction in which they run.
Lines = dict[int, list[list[Run]]]


@dataclass(slots=True)
class Sheet:
    lines: list[Run] = field(default_factory=list)
    # What is no part of the running text: a watermark, a stamp along the edge, a running header.
    asides: list[str] = field(default_factory=list)
    # Why it could not be read.
    problem: str = ""
    has_struck_text: bool = False
    # The area of its pictures that no text is printed over, in square points.
    bare_pictures: float = 0


def upright(text: str, box: Box, quarter_turns: int) -> Run:
    """The text runs that many turns clockwise from left to right."""
    left, top, right, bottom = box.turned(quarter_turns)
    return Run(text, left, right, (top + bottom) / 2, max(bottom - top, 0.1))


def standing_for(table: Table) -> Run:
    return upright("", table.box, 0)._replace(table=table)


def joined(runs: list[Run], separator: str = " ") -> Run:
    """It stands where its longest part does, and not at a footnote's mark."""
    texts, lefts, rights, *_ = zip(*runs, strict=True)
    widths = list(map(sub, rights, lefts))
    main = runs[widths.index(max(widths))]
    text = separator.join(texts)
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        text = separator.join(in_logical_order([run.text for run in sorted(runs, key=attrgetter("left"))]))
    return Run(text, min(lefts), max(rights), main.y, main.size)


def between_lines(line: str, following: str) -> str:
    """What joins two lines of one paragraph."""
    return "" if _ENDS_IN_DASH.search(line[-2:]) or _UNSPACED.match(line[-1:] + following[:1]) else " "


def levels_of(runs: list[Run]) -> list[list[Run]]:
    """Sorted into lines, from the top down and from left to right."""
    levels: list[list[Run]] = []
    for run in sorted(runs, key=attrgetter("y")):
        if not levels or not run.level_with(levels[-1][0]):
            levels.append([])
        levels[-1].append(run)
    return [sorted(level, key=attrgetter("left")) for level in levels]


def cells_of(words: list[Run]) -> Line:
    cells = parted(words)
    return [cell_from(words)] if len(cells) > 1 and _is_stretched(words) else cells


def parted(words: list[Run]) -> Line:
    """Cut at each wide gap."""
    cells = [[words[0]]]
    for word in words[1:]:
        before = cells[-1][-1]
        if word.left - before.right > CELL_GAP * max(word.size, before.size):
            cells.append([])
        cells[-1].append(word)
    return [cell_from(cell) for cell in cells]


def cell_from(words: list[Run]) -> Run:
    return joined(words)._replace(words=tuple(words))


def has_cells(line: Line) -> bool:
    """The gap after a clause's number or a bullet makes no cell."""
    if len(line) < 2:
        return False
    cells = line[1:] if _MARK.fullmatch(line[0].text) or LABEL.fullmatch(line[0].text) else line
    return len(cells) > 3 or any(after.left - cell.right > 2 * cell.size for cell, after in pairwise(cells))


def _is_stretched(words: list[Run]) -> bool:
    """A justified line in a narrow column has wide gaps too, but all of one width."""
    gaps = [(after.left - word.right) / word.size for word, after in pairwise(words)]
    if len(gaps) < 2 or max(gaps) >= min(min(gaps) + 0.3, 6):
        return False
    # So have the names of columns that are of one length. Those start with capitals.
    return any(word.text.isalpha() and not word.text.istitle() for word in words[1:])
