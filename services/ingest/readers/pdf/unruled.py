"""Tables that have no rules between their columns, and show only by how their cells line up."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...clauses import LABEL
from ..tables import FIGURE, Row
from .bidi import is_right_to_left
from .cells import WRAPPED_PITCH, Places, cell_with, is_figure, rows_of
from .sheet import (
    NARROWEST_GUTTER,
    Box,
    Line,
    Run,
    Table,
    cell_from,
    has_cells,
    joined,
    levels_of,
    parted,
    standing_for,
)

# How many lines the wrapped cells of a row may take.
ROW_LINES = 7
# The widest step between two rows, in times the type's height.
WIDEST_PITCH = 4
# A rule that was typed, as in a filing that began as plain text.
_TYPED_RULE = re.compile(r"[-_=+ ]{5,}")
# A year may name a column.
_DIGIT = re.compile(r"\b(?!(?:19|20)\d\d\b)\d")
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥]")

Column = tuple[float, float]


def with_unruled_tables(lines: list[Line]) -> list[Run]:
    """One line with gaps in it may only have a blank to fill in. Several that line up are a table."""
    runs: list[Run] = []
    done = 0
    for block in _blocks(lines):
        runs += map(joined, lines[done : block.start])
        runs.append(standing_for(_table([cell for at in block for cell in _pieces(lines[at])])))
        done = block.stop
    return [*runs, *map(joined, lines[done:])]


def _blocks(lines: list[Line]) -> Iterator[range]:
    """The places of the lines of each table."""
    gapped = [at for at, line in enumerate(lines) if has_cells(line) and _pieces(line)]
    groups: list[list[int]] = []
    for at in gapped:
        if not groups or not _goes_on(lines, groups[-1], at):
            groups.append([])
        groups[-1].append(at)
    done = 0
    for group in groups:
        if group[0] < done:
            continue
        start, stop = group[0], group[-1] + 1
        widest = max((lines[at] for at in group), key=len)
        limit = next((later[0] for later in groups if later[0] >= stop and len(later) > 1), len(lines))
        stop = _end_of_scattered_rows(lines, stop, limit, widest)
        if stop - start < 2:
            continue
        while start > done and _leads(lines[start - 1], lines[group[0]], lines[start], widest):
            start -= 1
        while stop < limit and _trails(lines[stop], lines[stop - 1], widest):
            stop += 1
        yield range(start, stop)
        done = stop


def _end_of_scattered_rows(lines: list[Line], stop: int, limit: int, widest: Line) -> int:
    """A row with wrapped cells comes cell by cell, so that its lines have no gaps, and lie beside earlier ones."""
    if len(widest) < 3:
        return stop
    for at in range(stop, limit):
        line, earlier = lines[at], lines[max(at - ROW_LINES, 0) : at]
        step = min(abs(line[0].y - other[0].y) for other in earlier) / line[0].size
        if not _fits(line, widest) or step > WIDEST_PITCH / 1.5 or at - stop >= ROW_LINES:
            break
        if step < 0.8 and line[0].left > widest[0].right:
            stop = at + 1
    return stop


def _goes_on(lines: list[Line], group: list[int], at: int) -> bool:
    """Whether the line at that place is the next row after those of the group."""
    last, between, line = lines[group[-1]], lines[group[-1] + 1 : at], lines[at]
    step = min(abs(line[0].y - other[0].y) for other in (last, lines[at - 1])) / line[0].size
    if len(between) >= ROW_LINES or step > WIDEST_PITCH or any(LABEL.match(each[0].text) for each in between):
        return False
    is_wide = len(line) > 2 and len(last) > 2
    if is_wide and _has_figures(last) and not _has_digits(line) and (between or step > WIDEST_PITCH / 2):
        # These are the names of another table's columns.
        return False
    # The names of the columns may be set left, over figures that are set right.
    if is_wide and not between:
        return True
    earlier = [cell for row in group[-ROW_LINES:] for cell in lines[row]]
    left = min(cell.right for cell in earlier)
    lines_up = any(cell.overlaps(other.left, other.right) for cell in earlier if cell.left > left for other in line[1:])
    # One line of a heading or a note may run across the columns.
    across = [each for each in between if not (_fits(each, last) and _fits(each, line))]
    return lines_up and len(across) <= (1 if is_wide else 0)


def _has_figures(line: Line) -> bool:
    return any(is_figure([cell]) for cell in line)


def _has_digits(line: Line) -> bool:
    return any(_DIGIT.search(cell.text) for cell in line)


def _fits(line: Line, row: Line) -> bool:
    return not any(_bridges(piece, row) for piece in _pieces(line))


def _bridges(cell: Run, row: Line) -> bool:
    return sum(cell.overlaps(other.left, other.right) for other in row) > 1


def _leads(line: Line, first_row: Line, below: Line, widest: Line) -> bool:
    """A wrapped cell of the first row, or names of columns whose gaps were too even or too small to tell."""
    if not _fits(line, widest) or abs(below[0].y - line[0].y) > WIDEST_PITCH * line[0].size:
        return False
    pieces = _pieces(line)
    return line[0].y > first_row[0].y - line[0].size * 0.8 or (len(pieces) > 1 and not LABEL.match(line[0].text))


def _trails(line: Line, above: Line, widest: Line) -> bool:
    pieces, step = _pieces(line), abs(line[0].y - above[0].y) / line[0].size
    if not pieces or not _fits(line, widest) or step > WIDEST_PITCH / 1.5 or LABEL.fullmatch(pieces[0].text):
        return False
    if len(pieces) > 1:
        return True
    under = [at for at, cell in enumerate(widest) if cell.overlaps(line[0].left, line[0].right)]
    return bool(under) and step < WRAPPED_PITCH and (under[0] > 0 or line[0].text[0].islower())


def _pieces(line: Line) -> Line:
    """Its cells, also where even gaps made it look justified. A currency sign that is set apart joins its figure."""
    pieces: Line = []
    for piece in (piece for cell in line if not _TYPED_RULE.fullmatch(cell.text) for piece in parted(list(cell.words))):
        is_amount = not (piece.text[0].isalpha() or _CURRENCY.fullmatch(piece.text))
        if pieces and _CURRENCY.fullmatch(pieces[-1].text) and is_amount:
            piece = cell_from([*pieces.pop().words, *piece.words])
        pieces.append(piece)
    return pieces


def _table(cells: list[Run]) -> Table:
    levels = levels_of(cells)
    with_figures = [_has_figures(level) for level in levels]
    groups = None
    if any(with_figures[2:]) and not with_figures[1] and len(levels[0]) < len(levels[1]) - 1:
        groups = _group_row(levels[0], _columns(levels[1:]))
    body = levels[1:] if groups else levels
    columns = _columns(body)
    lines = [_places(level, columns) for level in body]
    rows = [[cell_with(place) for place in places] for places in rows_of(lines)]
    # Signatures and forms are laid out loosely, and their labels say what each value is.
    is_form = any(cell.text.endswith(":") for cell in cells) and sum(with_figures) < len(levels) / 2
    is_loose = _has_stray_column(rows) or any(_is_crowded(level, columns) for level in body)
    is_doubtful = is_loose and len(columns) > 2 and not is_form
    if groups:
        rows.insert(0, groups)
    if is_right_to_left([cell.text for cell in cells]):
        rows, columns = [row[::-1] for row in rows], columns[::-1]
    half = cells[0].size / 2
    left, right = min(cell.left for cell in cells), max(cell.right for cell in cells)
    return Table(rows, columns, Box(left, levels[0][0].y - half, right, levels[-1][0].y + half), is_doubtful)


def _columns(levels: list[Line]) -> list[Column]:
    cells = [cell for level in levels for cell in level if not any(_bridges(cell, other) for other in levels)]
    columns: list[Column] = []
    for cell in sorted(cells or levels[0], key=lambda cell: cell.left):
        if columns and cell.left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], cell.right)
        else:
            columns.append((cell.left, cell.right))

    def used_by(column: Column) -> set[bool]:
        """True stands for the first line, and False for the others."""
        return {level is levels[0] for level in levels if any(cell.overlaps(*column) for cell in level)}

    # A name that is set left and its figures that are set right are one column.
    for at in range(len(columns) - 1, 0, -1):
        if at < len(columns) and used_by(columns[at - 1]) == {True} and used_by(columns[at]) == {False}:
            columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
    return columns


def _places(level: Line, columns: list[Column]) -> Places:
    places: Places = [[] for _ in columns]
    for part in (part for cell in level for part in _cut_at_gutters(cell, columns)):
        distances = [max(left - part.right, part.left - right, 0) for left, right in columns]
        places[distances.index(min(distances))] += part.words
    return places


def _cut_at_gutters(cell: Run, columns: list[Column]) -> list[Run]:
    """Two cells that nearly touch were taken for one."""
    parts = [[cell.words[0]]]
    for before, word in pairwise(cell.words):
        passes_column = any(
            before.right <= right + 1 < word.left and word.right > left for (_, right), (left, _) in pairwise(columns)
        )
        if word.left - before.right > NARROWEST_GUTTER * word.size and passes_column:
            parts.append([])
        parts[-1].append(word)
    return [cell_from(part) for part in parts]


def _group_row(names: Line, columns: list[Column]) -> Row | None:
    """For names such as "2024" and "2025" that stand over several columns each. None if they do not."""
    cells = {name: cell_with([name]) for name in names}
    row = [cells[min(names, key=lambda name: abs(name.left + name.right - left - right))] for left, right in columns]
    # The first column names the rows, and is in no group.
    if not names[0].overlaps(*columns[0]):
        row[0] = cell_with([])
    return row if all(row.count(cell) > 1 or cell is row[0] for cell in cells.values()) else None


def _has_stray_column(rows: list[Row]) -> bool:
    """Values that stand under no name, where the other columns have one."""
    has_names = not any(FIGURE.fullmatch(cell.words) for cell in rows[0])
    return has_names and len(rows) > 2 and not all(cell.words for cell in rows[0][1:])


def _is_crowded(level: Line, columns: list[Column]) -> bool:
    """A cell lies across two columns, or two cells lie in one. A heading that has the line to itself may."""
    parts = [part for cell in level for part in _cut_at_gutters(cell, columns)]
    taken = [at for part in parts for at, column in enumerate(columns) if part.overlaps(*column)]
    return len(parts) > 1 and (len(taken) != len(parts) or len(set(taken)) != len(taken))
