"""Files of Excel 97 to 2003, each read as the XLSX that it stands for."""

import io
import struct
from itertools import pairwise
from typing import Any, BinaryIO

import openpyxl
import xlrd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from xlrd.compdoc import CompDocError

from ..extracted import Extracted
from ..options import Options
from .archives import damaged, encrypted
from .compound import read_disguised
from .effects import Effect
from .sheets import read_xlsx
from .xlsx_styles import DATE_AND_TIME, LOCAL_DATES

_ESCAPEMENTS = {1: Effect.RAISED, 2: Effect.LOWERED}


def read_xls(file: BinaryIO, options: Options) -> Extracted:
    if disguised := read_disguised(file, "XLS", options):
        return disguised
    try:
        book = xlrd.open_workbook(
            file_contents=file.read(), formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except (xlrd.XLRDError, CompDocError, struct.error, AssertionError, LookupError, ValueError) as error:
        raise encrypted() if "encrypted" in str(error) else damaged("XLS") from None
    copy = openpyxl.Workbook()
    copy.remove(copy.active)
    if book.datemode:
        copy.epoch = CALENDAR_MAC_1904
    # A workbook cannot be saved with every sheet hidden.
    if all(sheet.visibility for sheet in book.sheets()):
        copy.create_sheet()
    for sheet in book.sheets():
        _copy_sheet(sheet, copy.create_sheet(sheet.name))
    copy.save(saved := io.BytesIO())
    saved.seek(0)
    return read_xlsx(saved, options)


def _copy_sheet(sheet: Any, copy: Any) -> None:
    copy.sheet_state = "hidden" if sheet.visibility else "visible"
    for column, settings in sheet.colinfo_map.items():
        if settings.hidden:
            copy.column_dimensions[get_column_letter(column + 1)].hidden = True
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                runs = sheet.rich_text_runlist_map.get((row, column), [])
                _copy_cell(sheet.book, cell, runs, copy.cell(row + 1, column + 1))
    for top, bottom, left, right in sheet.merged_cells:
        copy.merged_cells.add(f"{get_column_letter(left + 1)}{top + 1}:{get_column_letter(right)}{bottom}")


def _copy_cell(book: Any, cell: Any, runs: list[tuple[int, int]], copy: Any) -> None:
    """Each run is where in the text a font starts, and the number of that font."""
    style = book.xf_list[cell.xf_index]
    if cell.ctype == xlrd.XL_CELL_TEXT:
        starts = pairwise([(0, style.font_index), *runs, (len(cell.value), 0)])
        text = "".join(_effect(book.font_list[font]) + cell.value[start:end] for (start, font), (end, _) in starts)
        # With a mark before it, no text is taken for a formula.
        copy.value = ILLEGAL_CHARACTERS_RE.sub("", text)
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        copy.value = bool(cell.value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        copy.value = xlrd.error_text_from_code.get(cell.value)
    else:
        copy.value = cell.value
        written = book.format_map.get(style.format_key)
        built_in = DATE_AND_TIME if style.format_key in LOCAL_DATES else "General"
        copy.number_format = written.format_str if written and written.format_str else built_in
        if book.font_list[style.font_index].struck_out:
            copy.font = Font(strike=True)


def _effect(font: Any) -> Effect:
    return Effect.STRUCK if font.struck_out else _ESCAPEMENTS.get(font.escapement, Effect.PLAIN)
