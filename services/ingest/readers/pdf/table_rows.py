"""Writes out the tables of a PDF row by row. One that goes on from the page before keeps the names of its columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...extracted import COLUMN_NAMES, Text
from ..tables import Cell, Row, body_texts, table_texts
from .sheet import Box, Run, Sheet, Table

# So many lines of footers and headers may part the two halves of a table.
LINES_BETWEEN = 6


@dataclass
class _Earlier:
    columns: list[tuple[float, float]]
    names: str
    lines_since: int = 0


def write_out_tables(sheets: list[Sheet]) -> list[int]:
    """Gives the numbers of the pages whose tables are doubtful."""
    doubtful = [number for number, sheet in enumerate(sheets, 1) if any(map(_is_doubtful, sheet.lines))]
    earlier = _Earlier([], "")
    last_page: list[Run] = []
    for sheet in sheets:
        lines: list[Run] = []
        for line in sheet.lines:
            if line.table is None:
                lines.append(line)
                earlier.lines_since += 1
                continue
            starts_page = len(lines) <= LINES_BETWEEN and _unnumbered(lines) <= _unnumbered(last_page)
            texts = _continued(line.table, earlier, starts_page)
            if texts is None:
                texts = table_texts(line.table.rows)
                earlier = _Earlier(line.table.columns, _names(texts))
            earlier.lines_since = 0
            lines += _placed(texts, line.table.box)
        sheet.lines = last_page = lines
    return doubtful


def _is_doubtful(line: Run) -> bool:
    return line.table is not None and line.table.is_doubtful


def _unnumbered(lines: list[Run]) -> set[str]:
    """Without their digits, the headers of two pages are the same."""
    return {re.sub(r"\d+", "", line.text) for line in lines}


def _names(texts: list[Text]) -> str:
    return next((text.columns for text in texts if text.columns), "")


def _continued(table: Table, earlier: _Earlier, starts_page: bool) -> list[Text] | None:
    """None if it is a table of its own, or repeats the names."""
    if not earlier.names or earlier.lines_since > LINES_BETWEEN:
        return None
    rows = _in_columns(table, earlier.columns)
    own = table_texts(table.rows)
    # At the top of a page, a first row of words is more likely data, unless it stands over figures.
    may_be_data = (
        starts_page and _names(own) != earlier.names and all(text.heading_level != COLUMN_NAMES for text in own)
    )
    if rows is None or (_names(own) and not may_be_data):
        return None
    return list(body_texts(rows, earlier.names))


def _in_columns(table: Table, columns: list[tuple[float, float]]) -> list[Row] | None:
    """None unless each of its columns lies under one of those. With no rules, a column with no values is missing."""
    places = []
    for left, right in table.columns:
        shared = [min(right, other_right) - max(left, other_left) for other_left, other_right in columns]
        if max(shared) < min(right - left, *(end - start for start, end in columns)) / 2:
            return None
        places.append(shared.index(max(shared)))
    if len(set(places)) < max(len(places), len(columns) / 2):
        return None
    return [[row[places.index(at)] if at in places else Cell() for at in range(len(columns))] for row in table.rows]


def _placed(texts: list[Text], box: Box) -> Iterator[Run]:
    """The rows share its height evenly, which is near enough to tell them from the page's margins."""
    for at, text in enumerate(texts):
        pitch = box.height / len(texts)
        yield Run(text.words, box.left, box.right, box.top + (at + 0.5) * pitch, pitch, row=text)
