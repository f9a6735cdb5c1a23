"""Puts a page's lines in reading order.

The order in which a file draws them is nearly always right, also for columns and for cells of several lines. So
it stands, but for the few ways in which it is known to be wrong.
"""

import re
from collections import Counter
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import mean

from .sheet import Box, Line, Run, Table, cells_of, standing_for
from .unruled import with_unruled_tables

# Pleadings and transcripts number 25 or 28 lines of every page.
NUMBERED_LINES = range(24, 33)
FEWEST_ROWS = 3
PROSE_WORDS = 4
_FIGURE = re.compile(r"\W*\d[\W\d]*")
_Y, _LEFT = attrgetter("y"), attrgetter("left")


def in_reading_order(printed: list[list[Run]], typed: list[list[Run]]) -> list[Run]:
    """Each is the words of some lines. The typed ones were added to the page, as in a form."""
    lines = _whole(_without_line_numbers(printed))
    for words in typed:
        _fill_in(lines, words)
    return with_unruled_tables(_by_columns(_top_first(_by_rows([cells_of(words) for words in lines]))))


def _without_line_numbers(lines: list[list[Run]]) -> list[list[Run]]:
    margin = min((line[0].right for line in lines if line[0].text == "1"), default=None)
    if margin is None:
        return lines
    numbers = sorted((line[0] for line in lines if line[0].left < margin and line[0].text.isdecimal()), key=_Y)
    counts = [number.text for number in numbers] == [str(number + 1) for number in range(len(numbers))]
    is_table = sum(len(cells_of(line[1:])) > 1 for line in lines if line[1:]) > len(numbers) / 2
    if not counts or len(numbers) not in NUMBERED_LINES or is_table:
        return lines
    return [words for line in lines if (words := line[1:] if line[0] in numbers else line)]


def _whole(lines: list[list[Run]]) -> list[list[Run]]:
    """A footnote's mark or a change of font can break a line, and some words are drawn twice to look bold."""
    whole: list[list[Run]] = []
    for words in lines:
        if whole and words[0].level_with(whole[-1][-1]):
            words = [word for word in words if not any(_overprints(word, drawn) for drawn in whole[-1])]
        if not words:
            continue
        if whole and words[0].level_with(last := whole[-1][-1]) and words[0].left > last.right - last.size / 2:
            whole[-1] += words
        else:
            whole.append(words)
    return whole


def _overprints(word: Run, drawn: Run) -> bool:
    return word.text == drawn.text and abs(word.left - drawn.left) < word.size / 5


def _fill_in(lines: list[list[Run]], words: list[Run]) -> None:
    if beside := next((line for line in lines if line[0].level_with(words[0])), None):
        # Blanks that were ruled with underscores give way to what fills them.
        beside[:] = sorted([*(word for word in beside if word.text.strip("_")), *words], key=_LEFT)
    else:
        lines.insert(next((at for at, line in enumerate(lines) if line[0].y > words[0].y), len(lines)), words)


def _by_rows(lines: list[Line]) -> list[Line]:
    """For a table that was drawn a column at a time, or in no order at all."""
    # The lines that stand level with each other, by their places in the list.
    levels: list[list[int]] = []
    for at in sorted(range(len(lines)), key=lambda at: lines[at][0].y):
        if not levels or not lines[at][0].level_with(lines[levels[-1][0]][0]):
            levels.append([])
        levels[-1].append(at)

    def cells(level: list[int]) -> Line:
        return sorted((cell for at in level for cell in lines[at]), key=_LEFT)

    placed = {at: [line] for at, line in enumerate(lines)}
    for is_table, group in groupby(levels, lambda level: _is_row(cells(level))):
        rows = list(group)
        if is_table and len(rows) >= FEWEST_ROWS and mean(len(row) > 1 for row in rows) > 0.5:
            pieces = [at for row in rows for at in row]
            placed |= {at: [] for at in pieces} | {min(pieces): [cells(row) for row in rows]}
    return [line for group in placed.values() for line in group]


def _is_row(cells: Line) -> bool:
    """Not the middle of some wrapped cells, nor columns of prose, nor two addresses side by side."""
    return (
        (len(cells) > 2 or (len(cells) == 2 and bool(_FIGURE.fullmatch(cells[1].text))))
        and all(cell.right <= after.left for cell, after in pairwise(cells))
        and not any(cell.text[0].islower() and " " in cell.text for cell in cells)
        and not all(map(_is_long, cells))
    )


def _is_long(run: Run) -> bool:
    return run.right - run.left > 8 * run.size


def _top_first(lines: list[Line]) -> list[Line]:
    """For a title that was drawn last, or a footer that was drawn first."""
    for at in range(1, len(lines)):
        if lines[at][0].y < lines[at - 1][0].y and lines[-1][0].y < lines[0][0].y:
            drawn_first, drawn_last = lines[:at], lines[at:]
            if max(line[0].y + line[0].size / 2 for line in drawn_last) < min(line[0].y for line in drawn_first):
                return drawn_last + drawn_first
    return lines


def _by_columns(lines: list[Line]) -> list[Line]:
    """For columns of prose that were drawn a line at a time, straight across the page."""
    starts = Counter(round(cell.left) for line in lines for cell in line[1:] if len(cell.text.split()) >= PROSE_WORDS)
    if not starts or max(starts.values()) < FEWEST_ROWS:
        return lines
    gutter = max(starts, key=starts.__getitem__) - 2
    ordered: list[Line] = []
    for _, group in groupby(lines, lambda line: any(cell.left < gutter < cell.right for cell in line)):
        band = list(group)
        left = [cells for line in band if (cells := [cell for cell in line if cell.left < gutter])]
        right = [cells for line in band if (cells := [cell for cell in line if cell.left >= gutter])]
        if _is_prose([line[-1] for line in left]) and _is_prose([line[0] for line in right]):
            band = _by_columns(left) + _by_columns(right)
        ordered += band
    return ordered


def _is_prose(lines: list[Run]) -> bool:
    """Its lines are long, and many start in mid-sentence or in a script that has no capitals."""
    if len(lines) < FEWEST_ROWS:
        return False
    mid_sentence = mean(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return mid_sentence > 0.3 and mean(map(_is_long, lines)) > 0.5


def with_tables(lines: list[Run], tables: list[Table]) -> list[Run]:
    for table in sorted(tables, key=lambda table: table.box.top):
        lines.insert(_place_of(table.box, lines), standing_for(table))
    return lines


def _place_of(box: Box, lines: list[Run]) -> int:
    """Where the text passes from above the box to below it. With columns of text, that is in the box's own column."""
    passes = []
    for at in range(len(lines) + 1):
        above, below = lines[max(at - 1, 0) : at], lines[at : at + 1]
        distances = [box.top - line.y for line in above] + [line.y - box.bottom for line in below]
        if all(distance > 0 for distance in distances):
            is_beside = not any(line.overlaps(box.left, box.right) for line in above + below)
            passes.append((is_beside, min(distances, default=0), at))
    if passes:
        return min(passes)[-1]
    under = (at for at, line in enumerate(lines) if line.y > box.top and line.overlaps(box.left, box.right))
    return next(under, len(lines))
