"""Tables with a record in each row: CSV with any separator, and spreadsheets."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from citebus.errors import InvalidInputError, past_limit
from citebus.formats.spreadsheets import as_csv
from citebus.settings import Limits
from citebus.v1.papers_pb2 import Paper

from .cleaning import PREPRINT
from .columns import joined_keywords, meaning
from .people import inverted
from .records import Record

SEPARATORS = ",;\t|"
# A title or a note may stand above the header.
HEADER_ROWS = 30
NO_HEADER = (
    "No column is called title. The file must be BibTeX, RIS, CSL-JSON, JSON Lines, an export of PubMed, "
    "Web of Science, EndNote or RefWorks, or a table with a header."
)
# A merged list has an apostrophe before each of these, so that a spreadsheet does not run the cell.
_FORMULA = "=", "+", "-", "@"
MOST_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")
# Scopus puts all of a paper's references in one cell.
csv.field_size_limit(2**24)


def read_csv(text: str) -> Iterator[Record]:
    lines = text.splitlines(keepends=True) if "\n" not in text else io.StringIO(text).readlines()
    headers = [
        (_fitness(cells), -number, separator, cells)
        for number, line in enumerate(lines[:HEADER_ROWS])
        for separator in SEPARATORS
        for cells in csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True)
    ]
    fitness, negated, separator, header = max(headers, key=lambda each: each[:2], default=(0, 0, "", []))
    if not fitness:
        raise InvalidInputError(NO_HEADER)
    for number, cells in _rows(lines, 1 - negated, separator, len(header)):
        if cells is None:
            yield Record(f"line {number}", problem="a quotation mark in it is not closed")
        elif any(cell.strip() for cell in cells[len(header) :]):
            yield Record(f"line {number}", problem=f"it has {len(cells)} cells, and the header {len(header)}")
        else:
            yield from _record(f"line {number}", header, cells)


def _rows(lines: Sequence[str], start: int, separator: str, width: int) -> Iterator[tuple[int, list[str] | None]]:
    """After a broken row, reading goes on at its second line, so that it swallows no other."""
    while start < len(lines):
        first, rest = start, (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                yield start + 1, cells
                start = first + reader.line_num
        except csv.Error:
            # Web of Science quotes nothing, so a title may start with a quotation mark.
            cells = lines[start].rstrip("\n").split(separator)
            unquoted = separator == "\t" and len(cells) in (width, width + 1)
            yield (start := start + 1), cells if unquoted else None


def read_spreadsheet(data: bytes, limits: Limits) -> Iterator[Record]:
    """Each sheet that has a title column."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InvalidInputError("It is damaged, has a password, or is no spreadsheet. Save it as CSV.") from None
    tables = {name: rows for name, rows in sheets.items() if any(map(_fitness, rows[:HEADER_ROWS]))}
    if not tables:
        raise InvalidInputError(NO_HEADER)
    for name, rows in tables.items():
        top = rows.index(max(rows[:HEADER_ROWS], key=_fitness))
        for number, cells in enumerate(rows[top + 1 :], top + 2):
            yield from _record(f"sheet {name}, " * (len(tables) > 1) + f"row {number}", rows[top], cells)


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    """The library fills in the whole rectangle up to the last cell, so one stray cell could take all the memory."""
    if sum(member.file_size for member in archive.infolist()) > limits.unpacked_bytes:
        raise past_limit("Its unpacked size", limits.unpacked_bytes, "bytes", "unpacked_bytes")
    if "xl/workbook.xml" not in archive.namelist():
        raise InvalidInputError("It is an archive, but no XLSX workbook. Save it as CSV.")
    for name in filter(re.compile(r"xl/worksheets/[^/]+$").match, archive.namelist()):
        rows = columns = 0
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(cell[1][::-1]))
            rows, columns = max(rows, int(cell[2])), max(columns, column)
        if rows * columns > MOST_CELLS:
            raise InvalidInputError(
                f"A sheet spans more than {MOST_CELLS:,} cells. Clear stray ones, or save it as CSV."
            )


def _fitness(cells: Iterable[object]) -> int:
    """How many fields a row would name as a header; 0 without a title."""
    fields = {found[0] for cell in cells if (found := meaning(str(cell)[:100]))}
    return len(fields) * ("title" in fields)


def _record(place: str, header: Sequence[Any], cells: Sequence[Any]) -> Iterator[Record]:
    """None for an empty row, or for the header again, as in exports that were joined."""
    if any(str(cell).strip() for cell in cells) and list(cells) != list(header):
        values = {str(name): _unguarded(cell) for name, cell in zip(header, cells, strict=False) if cell != ""}
        # In a table of Web of Science, ID holds keywords.
        yield Record(place, values | {"ID": ""} if "UT" in header else values)


def _unguarded(cell: object) -> object:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and cell[1:2] in _FORMULA else cell


def write_csv(papers: Sequence[Paper]) -> str:
    columns, ids = (
        ("title", "venue", "volume", "issue", "pages", "publisher", "url", "abstract"),
        ("doi", "pmid", "pmcid", "arxiv"),
    )
    rows = [
        [
            paper.origins[0].id,
            # A comma at the end marks the name of a body, and a semicolon shows that it is the separator.
            "; ".join(inverted(name) + "," * (not name.given) for name in paper.authors)
            + ";" * (len(paper.authors) == 1),
            paper.year or "",
            # Outside CSL, "article" means a journal's.
            "preprint" if paper.type == PREPRINT else paper.type,
            *(getattr(paper, column) for column in columns),
            *(paper.ids.get(name, "") for name in ids),
            joined_keywords(paper),
            "Retracted" * paper.retracted,
            "; ".join(origin.id for origin in paper.origins),
        ]
        for paper in papers
    ]
    return as_csv([["id", "authors", "year", "type", *columns, *ids, "keywords", "note", "merged_ids"], *rows])
