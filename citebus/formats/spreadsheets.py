"""Files that a spreadsheet opens as they are meant. No text in them becomes a formula."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

# The most characters that Excel takes in a cell.
LONGEST_CELL = 32_767
COLUMN_WIDTH = 40


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """The mark at its start tells Excel that it is UTF-8."""
    file = io.StringIO()
    csv.writer(file).writerows([_inert(cell) for cell in row] for row in rows)
    return "\ufeff" + file.getvalue()


def _inert(cell: object) -> object:
    """Text that could be taken for a formula gets an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_xlsx(sheets: Mapping[str, Sequence[Sequence[str | int]]]) -> bytes:
    """The first row of a sheet is its header. It stays in view, and so does the first column."""
    # The library is slow to load.
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    workbook, file = Workbook(write_only=True), io.BytesIO()
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)

    def cell_of(value: str | int, is_heading: bool) -> Cell:
        if isinstance(value, str):
            cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value)[:LONGEST_CELL])
            cell.data_type = "s"
        else:
            cell = WriteOnlyCell(sheet, value)
        cell.alignment = wrapped
        if is_heading:
            cell.font = bold
        return cell

    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
        for number in range(1, len(rows[0]) + 1):
            sheet.column_dimensions[get_column_letter(number)].width = COLUMN_WIDTH
        for number, row in enumerate(rows):
            sheet.append([cell_of(value, number == 0) for value in row])
    workbook.save(file)
    return file.getvalue()
