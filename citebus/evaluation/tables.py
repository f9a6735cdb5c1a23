"""A table with named columns, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from citebus.errors import InvalidInputError
from citebus.text.decoding import decode

SEPARATORS = "\t,;|"
# A title or a note may stand above the header.
HEADER_LINES = 30
HIGHEST_GRADE = 1000
# What each column may be called, the likeliest first.
Columns = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Row:
    line: int
    # The filled cells of each column. "Document 1" and "Document 2" are one column.
    cells: dict[str, list[str]]

    def __getitem__(self, column: str) -> str:
        return next(iter(self.cells.get(column, ())), "")

    def grade(self, column: str) -> int:
        """1 when the table has no such column."""
        if column not in self.cells:
            return 1
        text = {"yes": "1", "true": "1", "no": "0", "false": "0"}.get(self[column].lower(), self[column])
        with suppress(ValueError):
            if (number := float(text.replace(",", "."))).is_integer() and number <= HIGHEST_GRADE:
                return max(int(number), 0)
        raise InvalidInputError(f"The {column} on line {self.line:,} is {text!r}. Make it 0, 1, 2 or the like.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None


def read_table(data: bytes, columns: Columns, required: Collection[str], legacy_encoding: str) -> Iterator[Row]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidInputError("It is a workbook or an archive. Save it as CSV.")
    lines = io.StringIO(re.sub("[\0\x1a]", "", decode(data, legacy_encoding)), newline=None).readlines()
    top, separator, header, places = _header(lines, columns, required)
    for line, cells in _rows(lines, top + 1, separator):
        if any(cells[len(header) :]):
            raise InvalidInputError(
                f"Line {line:,} has more cells than the header. Put quotation marks around text with {separator!r}."
            )
        # Files that were joined have the header again.
        if any(cells) and cells != header:
            filled = {at: cell for at, cell in enumerate(cells) if cell}
            yield Row(line, {name: [filled[at] for at in ats if at in filled] for name, ats in places.items()})


def _header(
    lines: list[str], columns: Columns, required: Collection[str]
) -> tuple[int, str, list[str], dict[str, list[int]]]:
    for number, line in enumerate(lines[:HEADER_LINES]):
        for separator in SEPARATORS:
            cells = [cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=separator), [])]
            places = _places([re.sub(r"[\W\d_]", "", cell.lower()).removesuffix("s") for cell in cells], columns)
            if places.keys() >= set(required):
                return number, separator, cells, places
    raise InvalidInputError(f"It has no header. Start it with a row that names the columns: {', '.join(required)}.")


def _places(headings: list[str], columns: Columns) -> dict[str, list[int]]:
    chosen = {column: next((name for name in names if name in headings), None) for column, names in columns.items()}
    return {
        column: [at for at, heading in enumerate(headings) if heading == name]
        for column, name in chosen.items()
        if name
    }


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    # A quote that is never closed swallows the rest of the file, and this last line with it.
    reader, line = csv.reader([*lines[start:], "\x01"], delimiter=separator, skipinitialspace=True), start + 1
    try:
        for cells in reader:
            if cells == ["\x01"]:
                return
            if cells and cells[-1].endswith("\x01"):
                break
            yield line, [cell.strip() for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error:
        pass  # It swallowed more than a cell may hold.
    raise InvalidInputError(f"A quotation mark on line {line:,} is never closed. Close it, or remove it.")
