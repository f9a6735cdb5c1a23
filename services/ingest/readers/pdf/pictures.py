"""The picture of a page, where it has something that only OCR can read."""

import math
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from ...extracted import READABLE
from .sheet import Box, Sheet

DOTS_PER_POINT = 300 / 72
MOST_PIXELS = 20_000_000
# A scan may have this much text stamped on it: a page number, a Bates number, the id of a signing service.
LONGEST_STAMP = 300
# Shares of a page that has typed text. Pictures that cover less than the first are logos or signatures.
SMALLEST_SCAN, LARGE_SCAN = 1 / 12, 1 / 3
# A page is blank if less than this share of it is dark.
DUST = 0.00002
LIGHT = 176


@dataclass(frozen=True)
class Picture:
    # In shades of grey.
    image: Image.Image
    # Pixels to the point.
    scale: float
    # Where its top left corner is among the page's typed lines.
    corner: tuple[float, float] = (0, 0)
    # Whether it is only a part of a typed page, and so may well be a photograph or a chart.
    is_inset: bool = False

    @property
    def ink(self) -> float:
        """The share of it that is dark."""
        return sum(self.image.histogram()[:LIGHT]) / (self.image.width * self.image.height)


def picture_of(pdf: pdfium.PdfDocument, index: int, sheet: Sheet) -> Picture | None:
    """None where the page is blank, or its text layer is all there is to read."""
    if sheet.lines and not sheet.bare_pictures:
        return None
    with closing(pdf[index]) as page:
        area = max(math.prod(page.get_size()), 1)
        is_typed = any(line.table or READABLE.search(line.text) for line in sheet.lines)
        if is_typed:
            if sheet.bare_pictures < SMALLEST_SCAN * area or not _hide_text(page):
                return None
        elif not raw.FPDFPage_CountObjects(page):
            return None
        scale = min(DOTS_PER_POINT, math.sqrt(MOST_PIXELS / area))
        with closing(page.render(scale, grayscale=True, draw_annots=not is_typed, may_draw_forms=False)) as bitmap:
            image = bitmap.to_pil().convert("L")
        left, bottom, right, top = page.get_bbox()
        box = Box(left, -top, right, -bottom).turned(-page.get_rotation() // 90)
    picture = Picture(image, scale, (box.left, box.top), is_typed and sheet.bare_pictures < LARGE_SCAN * area)
    return picture if picture.ink > DUST else None


def has_only_a_stamp(sheet: Sheet) -> bool:
    characters = sum(len(READABLE.findall(line.text)) for line in sheet.lines)
    return characters <= LONGEST_STAMP and not any(line.table for line in sheet.lines)


def _hide_text(page: pdfium.PdfPage) -> bool:
    """The typed text has been read, and must not be read twice. False if the page has been through OCR before."""
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        if raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    return True
