"""Excel and CSV files: a paragraph for each row, with values as the sheet shows them."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from citebus.errors import InvalidInputError
from citebus.text.decoding import decode

from ..extracted import COLUMN_NAMES, SHEET_NAME, Extracted, Text, assemble, printable, tidy
from ..options import Options
from .archives import open_archive
from .blocks import row_line
from .converted import convert, texts

SEPARATORS = "\t;,|"
OPENING_ROWS = 30
_NAMED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?\n')
# A year may name a column. Any other figure shows that the row holds data.
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$)\W*\d[\W\d]*")
# A program wrote the formula, and no spreadsheet has calculated it.
_UNCALCULATED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')
_HIDDEN = re.compile(rb"""(<(?:\w+:)?row\s[^>]*?)\bhidden=["']\w+["']""")


def read_xlsx(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "XLSX", options) as archive:
        # The converter leaves out hidden rows, and a filter that was left on hides most of them.
        data = archive.edited(lambda _, xml: _HIDDEN.sub(rb"\1", xml) if b"hidden=" in xml else xml)
        sheets = archive.xml(archive.first_related("", "officeDocument")).iter("sheet")
        hidden = [tidy(sheet.get("name", "")) for sheet in sheets if sheet.get("state", "visible") != "visible"]
    found: list[Text] = []
    for block in convert(data, "xlsx").blocks:
        if block.table:
            cells = ((texts(slot.cell.blocks) if slot.cell else () for slot in slots) for slots in block.table.grid)
            found += _rows([" ".join(text.words for text in cell) for cell in row] for row in cells)
        else:
            found += [Text(text.words, SHEET_NAME if text.heading_level else 0) for text in texts([block])]
    extracted = assemble(found)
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
    return assemble(_rows(_records(text, separator)))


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


def _rows(rows: Iterable[list[str]]) -> Iterator[Text]:
    """The column names are a heading, so that every chunk of a long sheet is indexed under them."""
    filled = (row for row in rows if any(cell.strip() for cell in row))
    opening = list(islice(filled, OPENING_ROWS))
    values = [[cell for cell in row if cell.strip()] for row in opening]
    widest = max(map(len, values), default=0)
    first_wide = next((at for at, cells in enumerate(values[:-1]) if len(cells) > max(1, widest / 2)), None)
    has_names = first_wide is not None and not any(map(_FIGURE.fullmatch, values[first_wide]))
    for at, row in enumerate(chain(opening, filled)):
        yield Text(row_line(row), COLUMN_NAMES if has_names and at == first_wide else 0)
