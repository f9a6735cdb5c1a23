"""What is particular to Embase's CSV: its Source column, and its layout with a row for each field."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from .people import named
from .records import Record

# A record starts with its title, and each of its other fields is a row that starts with a name in capitals.
FIELDS_BY_ROW = re.compile(
    r'^"?TITLE"?,.*\n(?:.*\n){0,3}?"?(?:AUTHOR NAMES|SOURCE|PUBLICATION YEAR|ABSTRACT|DOI)"?,', re.MULTILINE
)
_SOURCES = [
    # Sleep (2020) 7:2 (10-19). Date of Publication: 3 Jan 2020
    re.compile(
        r"(?P<venue>.+?) \((?P<year>\d{4})\)(?: (?P<volume>\d[^\s:().]*)(?::(?P<issue>[^\s().]+))?)?"
        r"[^().:]*?(?: \((?P<pages>[^()]+)\)| Article Number: (?P<first_page>\S+?))?(?:\.(?: .*)?)?"
    ),
    # Through Ovid: Sleep. 7(2) (pp 10-19), 2020. Date of Publication: January 2020.
    re.compile(
        r"(?P<venue>.+?)\. (?P<volume>\d+) ?(?:\((?P<issue>[^()]+)\) )?"
        r"\((?:pp (?P<pages>[^()]+)|no pagination)\), (?P<year>\d{4})(?:\..*)?"
    ),
]
LONGEST_SOURCE = 1000


def in_source(source: str) -> dict[str, str]:
    """The fields that it holds. There are none if it is only a name."""
    for pattern in _SOURCES:
        if found := pattern.fullmatch(source[:LONGEST_SOURCE].strip()):
            return {field: value for field, value in found.groupdict().items() if value}
    return {}


def read_fields_by_row(text: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text))
    place, line = "", 1
    values: dict[str, Any] = {}
    for row in reader:
        name, *cells = [cell.strip() for cell in row if cell.strip()] or [""]
        if name == "TITLE":
            if place:
                yield Record(place, values)
            place, values = f"line {line}", {}
        if name == "AUTHOR NAMES" and len(cells) > 1:
            values[name] = named(cells)
        elif cells:
            # After an id comes a link to it.
            values[name] = cells if name == "AUTHOR KEYWORDS" else cells[0]
        line = reader.line_num + 1
    yield Record(place, values)
