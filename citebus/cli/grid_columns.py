"""Reads the file that holds a grid's questions."""

import io
import re
from pathlib import Path

from citebus.errors import InvalidInputError
from citebus.evaluation.tables import read_table, reading
from citebus.formats.spreadsheets import as_csv
from citebus.settings import load_settings
from citebus.text.decoding import decode

LARGEST_FILE = 1024 * 1024

_HEADINGS = {"question": ("question", "query", "column")}
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,3}[.)])\s+")


def questions_in(path: Path) -> list[str]:
    """A table has them in a column headed "question". Any other file has one on each line."""
    encoding = load_settings().ingest.legacy_encoding
    with reading(path):
        if path.stat().st_size > LARGEST_FILE:
            raise InvalidInputError(f"It has more than {LARGEST_FILE:,} bytes, which is too much for questions.")
        data, ending = path.read_bytes(), path.suffix.lower()
        if ending in (".xlsx", ".xls", ".ods"):
            data, ending = _first_sheet(data), ".csv"
        if ending in (".csv", ".tsv"):
            found = [row["question"] for row in read_table(data, _HEADINGS, ["question"], encoding)]
        elif data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
            raise InvalidInputError("It is not plain text. Save the questions as text, CSV or XLSX.")
        else:
            found = [_LIST_MARK.sub("", line.strip()) for line in decode(data, encoding).splitlines()]
        questions = [" ".join(each.split()) for each in found if any(map(str.isalnum, each))]
        if not questions:
            raise InvalidInputError("It has no questions.")
        return questions


def _first_sheet(data: bytes) -> bytes:
    """As CSV."""
    from python_calamine import CalamineError, CalamineWorkbook  # Few commands need it.

    try:
        return as_csv(CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0).to_python()).encode()
    except CalamineError as error:
        raise InvalidInputError(f"It cannot be opened as a workbook: {error}") from None
