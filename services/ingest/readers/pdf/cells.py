"""Makes rows of lines whose words have been sorted into columns, where no rule says which lines belong together."""

from itertools import pairwise

from ...extracted import Text
from ..tables import FIGURE, Cell, cell_of
from .sheet import Run, between_lines, joined, levels_of

# The words in each column.
Places = list[list[Run]]

# The lines of a wrapped cell are no further apart than this many times the type's height.
WRAPPED_PITCH = 1.45


def cell_with(words: list[Run]) -> Cell:
    text = ""
    for level in levels_of(words):
        line = joined(level).text
        text += between_lines(text, line) + line
    return cell_of([Text(text.strip())])


def rows_of(lines: list[Places]) -> list[Places]:
    rows = [lines[0]]
    for above, line in pairwise(lines):
        if _wraps(above, line, rows[-1]):
            rows[-1] = [upper + lower for upper, lower in zip(rows[-1], line, strict=True)]
        else:
            rows.append(line)
    return rows


def is_figure(words: list[Run]) -> bool:
    return bool(FIGURE.fullmatch(" ".join(word.text for word in words)))


def _wraps(above: Places, line: Places, row: Places) -> bool:
    """Whether the line goes on with the row that the line above is in."""
    upper, lower = (next(word for place in each for word in place) for each in (above, line))
    pitch = (lower.y - upper.y) / max(upper.size, lower.size)
    filled = [at for at, place in enumerate(line) if place]
    if pitch > WRAPPED_PITCH or any(is_figure(line[at]) and is_figure(row[at]) for at in filled):
        return False
    # Cells of one and of two lines that are centred in their row lie half a line apart.
    if pitch < 0.8 and not any(above[at] for at in filled):
        return True
    goes_on = [at for at in filled if row[at] and line[at][0].text[0].islower() and not row[at][0].text[0].islower()]
    if line[0]:
        return 0 in goes_on
    return not any(is_figure(line[at]) for at in filled) and bool(goes_on or (len(filled) == 1 and row[filled[0]]))
