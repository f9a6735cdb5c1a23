"""The words that a PDF page holds as text, with their places."""

import math
import re
from contextlib import closing
from statistics import mode

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...extracted import printable
from .order import in_reading_order
from .sheet import Run, Sheet, upright

# PDFium puts one of these for a hyphen that ends a line, and leaves out the line end.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"\S[^\r\n{_HYPHENS}]*[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
_SPELT_OUT = str.maketrans(
    dict.fromkeys(_HYPHENS, "-")
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "\uf0a7": "•"}
)
# What a font gives that does not say which letters its shapes are.
_NO_LETTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# Italics made by slanting have an angle too.
STEEPEST_SLANT = 25
SAMPLES = 50


def read_text_layer(pdf: pdfium.PdfDocument, index: int) -> Sheet:
    with closing(pdf[index]) as page:
        lines, asides = _lines(page)
        # What was typed into a form, or onto the page, becomes text only by flattening.
        if not (_was_typed_on(page) and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS):
            return Sheet(in_reading_order(lines, []), asides)
    with closing(pdf[index]) as page:
        printed = {word for line in lines for word in line}
        typed = [words for line in _lines(page)[0] if (words := [word for word in line if word not in printed])]
    return Sheet(in_reading_order(lines, typed), asides)


def _was_typed_on(page: pdfium.PdfPage) -> bool:
    kinds = set()
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return not kinds.isdisjoint({raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT})


def _lines(page: pdfium.PdfPage) -> tuple[list[list[Run]], list[str]]:
    """The words of each line, and the text that runs across them."""
    with closing(page.get_textpage()) as layer:
        count = layer.count_chars()
        # The spaces that PDFium adds have no angle.
        sampled = (at for at in range(0, count, count // SAMPLES + 1) if not raw.FPDFText_IsGenerated(layer, at))
        angles = (raw.FPDFText_GetCharAngle(layer, at) for at in sampled)
        turns = mode([round(math.degrees(angle) / 90) % 4 for angle in angles] or [0])
        if not count or page.get_rotation() == -90 * turns % 360:
            return _words(layer, turns)
    # PDFium sorts words as if the page were shown upright, and so shuffles the lines of one that is not.
    page.set_rotation(-90 * turns % 360)
    with closing(page.get_textpage()) as layer:
        return _words(layer, turns)


def _words(layer: pdfium.PdfTextPage, turns: int) -> tuple[list[list[Run]], list[str]]:
    text = _characters(layer)
    if len(_NO_LETTER.findall(text)) > len("".join(text.split())) / 2:
        return [], []
    lines: list[list[Run]] = []
    across = []
    for line in _LINE.finditer(text):
        before = None
        for found in _WORD.finditer(text, *line.span()):
            word = _placed(layer.raw, found, turns)
            angle = math.degrees(raw.FPDFText_GetCharAngle(layer.raw, found.start()))
            if abs((angle - 90 * turns + 180) % 360 - 180) > STEEPEST_SLANT:
                across.append(word.text)
            elif word.text:
                # PDFium misses some line ends, as between the bullets of a slide.
                if before is None or abs(word.y - before.y) > max(word.size, before.size):
                    lines.append([])
                lines[-1].append(before := word)
    return lines, [aside] if (aside := " ".join(across).strip()) else []


def _characters(layer: pdfium.PdfTextPage) -> str:
    """One for each of PDFium's indexes, by which it gives their places."""
    text: str = layer.get_text_range(errors="surrogatepass")
    if len(text) == layer.count_chars():
        return text
    return "".join(chr(min(raw.FPDFText_GetUnicode(layer, at), 0x10FFFF)) for at in range(layer.count_chars()))


def _placed(layer: object, word: re.Match[str], turns: int) -> Run:
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(layer, word.start(), first)
    raw.FPDFText_GetLooseCharBox(layer, word.end() - 1, last)
    left, right = min(first.left, last.left), max(first.right, last.right)
    box = left, -max(first.top, last.top), right, -min(first.bottom, last.bottom)
    text = word[0]
    if not (text.isascii() and text.isprintable()):
        whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = printable(whole.translate(_SPELT_OUT))
    return upright(text, box, turns)
