"""Excel and CSV files: a paragraph for each row, with values as the sheet shows them."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from citebus.errors import InvalidInputError
from citebus.text.decoding import decode

from ..extracted import SHEET_NAME, Extracted, Text, assemble, printable, tidy
from ..options import Options
from .archives import open_archive
from .converted import Story, convert
from .tables import OPENING_ROWS, Cell, sheet_texts
from .xlsx_styles import as_shown

SEPARATORS = "\t;,|"
_NAMED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?\n')
# A program wrote the formula, and no spreadsheet has calculated it.
_UNCALCULATED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')


def read_xlsx(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "XLSX", options) as archive:
        data = archive.edited(as_shown)
        sheets = archive.xml(archive.first_related("", "officeDocument")).iter("sheet")
        hidden = [tidy(sheet.get("name", "")) for sheet in sheets if sheet.get("state", "visible") != "visible"]
    found: list[Text] = []
    story = Story()
    for block in convert(data, "xlsx").blocks:
        if block.table:
            found += sheet_texts(story.rows(block.table))
        else:
            found += [Text(text.words, SHEET_NAME if text.heading_level else 0) for text in story.texts([block])]
    extracted = assemble(found, warnings=story.effects.warnings)
    if hidden:
        extracted.warnings.append(f"These sheets are hidden, and were not read: {', '.join(hidden)}.")
    if _UNCALCULATED.search(data):
        extracted.warnings.append("Some formulas have no value yet. Open the file in a spreadsheet, and save it again.")
    return extracted


def read_csv(file: BinaryIO, options: Options) -> Extracted:
    text = printable(options.bounded(decode(file.read(), options.legacy_encoding)))
    csv.field_size_limit(sys.maxsize)
    if named := _NAMED_SEPARATOR.match(text):
        text = text[named.end() :]
    separator = named[1] if named else max(SEPARATORS, key=lambda each: _agreement(text[:100_000], each))
    rows = [[Cell(" ".join(value.split())) for value in record] for record in _records(text, separator)]
    return assemble(sheet_texts(rows))


def _agreement(text: str, separator: str) -> tuple[int, int]:
    """How many rows the separator gives one width. csv.Sniffer gives up at a title above the header."""
    rows = filter(None, csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
    widths = Counter(len(row) for row in islice(rows, OPENING_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _records(text: str, separator: str) -> Iterator[list[str]]:
    # A quote that is never closed swallows the rest of the file, and this last line with it.
    reader = csv.reader(chain(io.StringIO(text), ["\x01"]), delimiter=separator, skipinitialspace=True)
    line = 1
    for row in reader:
        if row == ["\x01"]:
            return
        if row and row[-1].endswith("\x01"):
            raise InvalidInputError(f"A quotation mark on line {line:,} is never closed. Close it, or remove it.")
        yield row
        line = reader.line_num + 1
