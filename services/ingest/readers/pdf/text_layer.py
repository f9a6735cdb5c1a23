"""What a PDF page holds as text, in reading order."""

import math
from contextlib import closing
from statistics import mode

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..effects import Effects
from .annotations import take_fields, was_typed_on
from .drawings import Drawings, drawings_of
from .glyphs import Layer, Word
from .order import in_reading_order, with_tables
from .ruled import take_ruled_tables
from .sheet import Box, Lines, Run, Sheet, joined, levels_of
from .words import lines_of

SAMPLES = 50
# Where text covers more than this share of a picture, that is a background or has been through OCR.
BARE_SHARE = 0.15


def read_text_layer(pdf: pdfium.PdfDocument, index: int) -> Sheet:
    effects = Effects()
    with closing(pdf[index]) as page:
        drawings = drawings_of(page)
        layer, turns = _upright_layer(page)
        words = layer.words()
        printed = lines_of(layer, words, drawings, effects)
        fields = take_fields(pdf, page)
        # What else was typed into a form, or onto the page, becomes text only by flattening.
        is_flattened = was_typed_on(page) and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS
    typed = _added_lines(pdf, index, words, effects).get(turns, []) if is_flattened else []
    typed += [[field.placed(turns)] for field in fields]
    tables = take_ruled_tables(drawings.rules, printed, typed, turns)
    sheet = Sheet(with_tables(in_reading_order(printed.pop(turns, []), typed), tables))
    sheet.has_struck_text = effects.has_struck_text
    _add_sideways(sheet, printed, [word.run for word in words if word.turns is None])
    sheet.bare_pictures = sum(box.width * box.height for box in drawings.pictures if _is_bare(box, words))
    return sheet


def _upright_layer(page: pdfium.PdfPage) -> tuple[Layer, int]:
    """Also gives the direction of most of its text. The layer is valid until the page is closed."""
    layer = page.get_textpage()
    count = layer.count_chars()
    # The spaces that PDFium adds have no angle.
    sampled = (at for at in range(0, count, count // SAMPLES + 1) if not raw.FPDFText_IsGenerated(layer, at))
    angles = (raw.FPDFText_GetCharAngle(layer, at) for at in sampled)
    turns = mode([round(math.degrees(angle) / 90) % 4 for angle in angles] or [0])
    if count and page.get_rotation() != -90 * turns % 360:
        # PDFium sorts words as if the page were shown upright, and so shuffles the lines of one that is not.
        layer.close()
        page.set_rotation(-90 * turns % 360)
        layer = page.get_textpage()
    return Layer(layer), turns


def _added_lines(pdf: pdfium.PdfDocument, index: int, printed: list[Word], effects: Effects) -> Lines:
    known = {word.run for word in printed}
    with closing(pdf[index]) as page:
        layer, _ = _upright_layer(page)
        return lines_of(layer, [word for word in layer.words() if word.run not in known], Drawings(), effects)


def _add_sideways(sheet: Sheet, sideways: Lines, slanted: list[Run]) -> None:
    """A table may lie on its side in an upright page. Other text that runs across the page is set aside."""
    across = [word.text for word in slanted]
    for lines in sideways.values():
        ordered = in_reading_order(levels_of([word for line in lines for word in line]), [])
        if any(line.table for line in ordered):
            sheet.lines += ordered
        else:
            across += [joined(line).text for line in lines]
    if across:
        sheet.asides.append(" ".join(across))


def _is_bare(picture: Box, words: list[Word]) -> bool:
    over = [word.run for word in words if picture.turned(word.turns or 0).holds(word.run)]
    return sum((run.right - run.left) * run.size for run in over) < BARE_SHARE * picture.width * picture.height
