"""CSV that a spreadsheet opens as it is meant."""

import csv
import io
from collections.abc import Iterable, Sequence


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """The mark at its start tells Excel that it is UTF-8."""
    file = io.StringIO()
    csv.writer(file).writerows([_inert(cell) for cell in row] for row in rows)
    return "\ufeff" + file.getvalue()


def _inert(cell: object) -> object:
    """Text that could be taken for a formula gets an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
