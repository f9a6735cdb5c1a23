"""What stands on one page. Lengths are in points, and y grows downwards."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

# A gap of this many times the type's height parts two cells or columns.
CELL_GAP = 1.2


class Run(NamedTuple):
    """Words side by side: one word, a cell, or a line."""

    text: str
    left: float
    right: float
    y: float
    size: float

    def level_with(self, other: "Run") -> bool:
        return abs(self.y - other.y) < max(self.size, other.size) / 2


# Its cells, from left to right.
Line = list[Run]


@dataclass(slots=True)
class Sheet:
    lines: list[Run] = field(default_factory=list)
    # What is no part of the running text: a watermark, a stamp along the edge, a running header.
    asides: list[str] = field(default_factory=list)
    # Why it could not be read.
    problem: str = ""


def upright(text: str, box: tuple[float, float, float, float], quarter_turns: int) -> Run:
    """The box is its left, top, right and bottom. The text runs that many turns clockwise from left to right."""
    left, top, right, bottom = box
    for _ in range(quarter_turns):
        left, top, right, bottom = top, -right, bottom, -left
    return Run(text, left, right, (top + bottom) / 2, max(bottom - top, 0.1))


def joined(runs: list[Run], separator: str = " ") -> Run:
    """It stands where its longest part does, and not at a footnote's mark."""
    main = max(runs, key=lambda run: run.right - run.left)
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    return Run(separator.join(run.text for run in runs), left, right, main.y, main.size)


def cells_of(words: list[Run]) -> Line:
    if _is_stretched(words):
        return [joined(words)]
    cells = [[words[0]]]
    for word in words[1:]:
        before = cells[-1][-1]
        if word.left - before.right > CELL_GAP * max(word.size, before.size):
            cells.append([])
        cells[-1].append(word)
    return [joined(cell) for cell in cells]


def _is_stretched(words: list[Run]) -> bool:
    """A justified line in a narrow column has wide gaps too, but all of one width."""
    gaps = [(after.left - word.right) / word.size for word, after in pairwise(words)]
    return len(gaps) > 1 and max(gaps) < min(min(gaps) + 0.3, 6) and any(word.text.isalpha() for word in words[1:])
