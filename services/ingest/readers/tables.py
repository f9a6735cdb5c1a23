"""The one model of a table that every reader fills, and how its rows become paragraphs.

A row is a line, as in `North | Senior | | 725`. A merged cell is written in every place that it covers, and an empty
one keeps its place, so that a row can be understood alone. The names of its columns go beside it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..clauses import LABEL
from ..extracted import CELL_SEPARATOR, COLUMN_NAMES, Text, printable

# A longer row is a page laid out as a table, whose blocks are paragraphs of their own.
LONGEST_ROW = 1000
LONGEST_NAME = 100
# The names of the columns are looked for in this many rows, since a title or a note may stand above them.
OPENING_ROWS = 30
MOST_NAME_ROWS = 3
# As in HTML. A damaged file may claim any width.
WIDEST_CELL = 1000
# A year may name a column. Any other figure shows that the row holds data.
FIGURE = re.compile(r"(?!(?:19|20)\d\d$)\W*\d[\W\d]*")


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    words: str = ""
    paragraphs: Sequence[Text] = ()


# A merged cell is one object, which stands in each place that it covers.
Row = list[Cell]


def cell_of(texts: Iterable[Text]) -> Cell:
    paragraphs = [text for text in texts if text.words.strip()]
    # The bars of a table inside the cell would pass for those of the table around it.
    parts = (text.words if text.columns is None else text.words.replace(CELL_SEPARATOR, ", ") for text in paragraphs)
    return Cell(" ".join(" ".join(parts).split()), paragraphs)


class Grid:
    """Places cells that come row by row, each with the number of rows and columns that it covers."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        # By column: a cell of an earlier row, and the number of rows that the table has when that cell ends.
        self._hanging: dict[int, tuple[Cell, int]] = {}

    def start_row(self) -> None:
        self.rows.append([])

    def add(self, cell: Cell, columns: int = 1, rows: int = 1) -> None:
        row = self.rows[-1]
        while above := self._from_above(len(row)):
            row.append(above)
        for _ in range(min(max(columns, 1), WIDEST_CELL)):
            if rows > 1:
                self._hanging[len(row)] = cell, len(self.rows) + rows - 1
            row.append(cell)

    def end_row(self) -> None:
        row = self.rows[-1]
        width = max((column + 1 for column in self._hanging if self._from_above(column)), default=0)
        row += [self._from_above(column) or Cell() for column in range(len(row), width)]

    def _from_above(self, column: int) -> Cell | None:
        cell, last_row = self._hanging.get(column, (None, 0))
        return cell if len(self.rows) <= last_row else None


def table_texts(rows: Sequence[Row], marked_rows: int = 0) -> list[Text]:
    """A table in a document. The file may mark some rows at its top as the names of the columns."""
    marked_rows = sum(bool(_filled(row)) for row in rows[:marked_rows])
    rows = [row for row in _without_covered_columns(rows) if _filled(row)]
    named = _name_rows(rows[:OPENING_ROWS], marked_rows)
    if not marked_rows and named and not _look_like_names(rows[named[-1]], rows[named.stop :]):
        named = range(0)
    names = _names(rows[named.start : named.stop])
    # A row that may hold data after all stays text that an answer can quote.
    is_certain = marked_rows or (named and len(rows[named[-1]]) > 2 and _heads_figures(rows[named[-1] :]))
    heads = [Text(_line(row), COLUMN_NAMES if is_certain else 0, names) for row in rows[named.start : named.stop]]
    return [*body_texts(rows[: named.start], ""), *heads, *body_texts(rows[named.stop :], names)]


def body_texts(rows: Sequence[Row], names: str) -> Iterator[Text]:
    """Rows that hold data, under the names of their columns."""
    for above, row in pairwise([[], *rows]):
        if new := [cell for cell in _filled(row) if cell not in above]:
            yield from _row_texts(row, new, names)


def sheet_texts(rows: Sequence[Row]) -> Iterator[Text]:
    """A sheet, which may hold several tables with empty rows between them."""
    names = ""
    for number, table in enumerate(_tables_of(_without_covered_columns(rows))):
        named = _name_rows(table[:OPENING_ROWS], 0)
        if number and not (named and _heads_figures(table[named[-1] :])):
            named = range(0)
        names = _names(table[named.start : named.stop]) or names
        for at, (above, row) in enumerate(pairwise([[], *table])):
            if at in named:
                yield Text(_line(row), COLUMN_NAMES, names)
            elif any(cell.words and cell not in above for cell in row):
                yield Text(_line(row), 0, names if at >= named.start else "")


def _without_covered_columns(rows: Sequence[Row]) -> Sequence[Row]:
    """Leaves out the columns that only widen their neighbour, as when a sheet merges A to C in every row."""
    covered = {at for row in rows for at in range(1, len(row)) if row[at] is row[at - 1]}
    for row in rows:
        covered -= {at for at in covered if at < len(row) and row[at].words and row[at] is not row[at - 1]}
    return [[cell for at, cell in enumerate(row) if at not in covered] for row in rows] if covered else rows


def _tables_of(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """An empty row under a title, or under the names of the columns, ends no table."""
    table: list[Row] = []
    wide_rows = 0
    for row in rows:
        if filled := _filled(row):
            table.append(row)
            wide_rows += len(filled) > 1
        elif wide_rows > 1 and any(_has_figures(each) for each in table[-2:]):
            yield table
            table, wide_rows = [], 0
    yield table


def _row_texts(row: Row, new: list[Cell], names: str) -> list[Text]:
    """The new cells are those with words that the row above does not share."""
    filled = _filled(row)
    if len(filled) == 2 and LABEL.fullmatch(filled[0].words) and (len(row) == 2 or not names):
        # A clause, with its number in a column of its own.
        first, *rest = filled[1].paragraphs
        return [first._replace(words=f"{filled[0].words} {first.words}"), *rest]
    paragraphs = [text for cell in new for text in cell.paragraphs]
    is_frame = not names and (len(set(row)) == 1 or any(text.columns is not None for text in paragraphs))
    if is_frame or sum(len(cell.words) for cell in filled) > LONGEST_ROW:
        return paragraphs
    return [Text(_line(row), 0, names)]


def _line(row: Row) -> str:
    """A title that is merged across the row, or prose that is merged across some of it, is written once."""
    if row[0].words and all(cell is row[0] or not cell.words for cell in row):
        return row[0].words
    places = []
    for before, cell in pairwise([Cell(), *row]):
        places.append("" if cell is before and len(cell.words) > LONGEST_NAME else cell.words)
    return _joined(places)


def _joined(places: list[str]) -> str:
    while places and not places[-1]:
        places.pop()
    return " ".join(CELL_SEPARATOR.join(places).split())


def _filled(row: Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.words]


def _name_rows(rows: Sequence[Row], marked_rows: int) -> range:
    """The first row that is wide enough to name the columns, with the rows that divide its merged cells."""
    widths = [sum(bool(cell.words) for cell in row) if len(_filled(row)) > 1 else 1 for row in rows]
    least = max(1, max(widths, default=0) / 2)
    first = next((at for at, width in enumerate(widths[:-1]) if width > least), None)
    if first is None:
        return range(0)
    if first < marked_rows:
        stop = min(marked_rows, first + MOST_NAME_ROWS, len(rows) - 1)
    elif _has_figures(rows[first]):
        return range(0)
    else:
        stop = first + 1
    while stop < min(first + MOST_NAME_ROWS, len(rows) - 1) and _divides(rows[stop - 1], rows[stop]):
        stop += 1
    if first and _divides(rows[first - 1], rows[first]) and _filled(rows[first - 1]) != rows[first - 1][:1]:
        first -= 1
    return range(first, stop)


def _divides(upper: Row, lower: Row) -> bool:
    """As "Q1" and "Q2" do under a "2024" that is merged across them, with nothing new under the other names."""
    divided = [
        above for above, below in zip(upper, lower, strict=False) if above.words and below.words and below is not above
    ]
    return bool(divided) and all(divided.count(cell) > 1 for cell in divided) and not _has_figures(lower)


def _names(rows: Sequence[Row]) -> str:
    width = max(map(len, rows), default=0)
    columns = [_filled([row[at] for row in rows if at < len(row)]) for at in range(width)]
    return _joined([printable(" ".join(cell.words for cell in column)) for column in columns])


def _look_like_names(row: Row, below: Sequence[Row]) -> bool:
    """Documents also use tables for forms, signatures, definitions and clauses, whose first row names nothing."""
    filled = _filled(row)
    if any(
        len(cell.words) > LONGEST_NAME or cell.words.endswith(":") or LABEL.fullmatch(cell.words) for cell in filled
    ):
        return False
    if len(row) > 2:
        return True
    values = [each[-1].words for each in below]
    with_digits = [value for value in values if len(value) <= LONGEST_NAME and any(map(str.isdecimal, value))]
    return len(with_digits) > len(values) * 2 / 3


def _has_figures(row: Row) -> bool:
    return any(FIGURE.fullmatch(cell.words) for cell in row)


def _heads_figures(rows: Sequence[Row]) -> bool:
    """Whether the first row has a word at the top of a column that otherwise holds only figures."""
    for at, name in enumerate(rows[0]):
        values = [row[at].words for row in rows[1:OPENING_ROWS] if at < len(row) and row[at].words]
        if name.words and values and all(map(FIGURE.fullmatch, values)):
            return True
    return False
