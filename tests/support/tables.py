"""One table, written in each format that can merge cells."""

import io
from dataclasses import dataclass, field

import openpyxl
import pptx
from reportlab import platypus
from reportlab.lib import colors

from tests.support.files import odt, saved, word


@dataclass
class Table:
    # The text of a merged cell stands in each place that it covers.
    grid: list[list[str]]
    # The top, left, bottom and right place of each merged cell.
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)

    @property
    def lines(self):
        return [" ".join(" | ".join(row).split()).rstrip(" |") for row in self.grid]

    @property
    def names(self):
        return self.lines[0]

    def merge_at(self, row, column):
        for top, left, bottom, right in self.merges:
            if top <= row <= bottom and left <= column <= right:
                return top, left, bottom, right
        return row, column, row, column

    def cells(self, row):
        """The column, text, height and width of each cell that starts in the row."""
        for column, text in enumerate(self.grid[row]):
            top, left, bottom, right = self.merge_at(row, column)
            if (top, left) == (row, column):
                yield column, text, bottom - top + 1, right - left + 1


def _fill(table, written):
    for top, left, bottom, right in table.merges:
        written.cell(top, left).merge(written.cell(bottom, right))
    for row in range(len(table.grid)):
        for column, text, _, _ in table.cells(row):
            written.cell(row, column).text = text


def as_docx(table):
    return word(lambda document: _fill(table, document.add_table(len(table.grid), len(table.grid[0]))))


def as_pptx(table):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    _fill(table, shapes.add_table(len(table.grid), len(table.grid[0]), 0, 0, 900_000, 900_000).table)
    return saved(deck)


def as_xlsx(table):
    book = openpyxl.Workbook()
    for row in table.grid:
        book.active.append([text or None for text in row])
    for top, left, bottom, right in table.merges:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book)


def _markup(table, row_tag, cell):
    rows = ("".join(cell.format(*each[1:]) for each in table.cells(row)) for row in range(len(table.grid)))
    return "<table>" + "".join(f"<{row_tag}>{row}</{row_tag}>" for row in rows) + "</table>"


def as_html(table):
    return _markup(table, "tr", '<td rowspan="{1}" colspan="{2}">{0}</td>')


def as_odt(table):
    cell = '<table-cell number-rows-spanned="{1}" number-columns-spanned="{2}"><p>{0}</p></table-cell>'
    return odt(_markup(table, "table-row", cell))


def as_pdf(table, *, ruled=True, shade=1.0, style=(), **options):
    data = [[""] * len(row) for row in table.grid]
    for row, places in enumerate(data):
        for column, text, _, _ in table.cells(row):
            places[column] = text
    commands = [
        *(("SPAN", (left, top), (right, bottom)) for top, left, bottom, right in table.merges),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("BACKGROUND", (0, 0), (-1, 0), colors.Color(shade, shade, shade)),
        ("TEXTCOLOR", (0, 0), (-1, 0), colors.white if shade < 0.5 else colors.black),
        *style,
    ]
    if ruled:
        commands.append(("GRID", (0, 0), (-1, -1), 0.5, colors.black))
    platypus.SimpleDocTemplate(out := io.BytesIO()).build([platypus.Table(data, 85, style=commands, **options)])
    return out.getvalue()


WRITERS = {"docx": as_docx, "xlsx": as_xlsx, "html": as_html, "pdf": as_pdf, "odt": as_odt, "pptx": as_pptx}
