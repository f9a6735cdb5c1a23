"""The words and single characters of a page's text layer, with their places."""

import math
import re
import struct
from collections.abc import Iterator
from ctypes import c_double
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...extracted import printable
from ..effects import Effect
from .sheet import Box, Run, upright

# PDFium puts one of these for a hyphen that ends a line, and leaves out the line end.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"\S[^\r\n{_HYPHENS}]*[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
_SPELT_OUT = str.maketrans(
    dict.fromkeys(_HYPHENS, "-")
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\uf0b7": "•", "\uf0a7": "•"}
)
# What a font gives that does not say which letters its shapes are.
_NO_LETTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# One of PDFium's rectangles: its left, top, right and bottom. This reads them faster than its fields do.
_SIDES = struct.Struct("4f")
# Italics made by slanting have an angle too.
STEEPEST_SLANT = 25
# A word that is this many times as high as its first character may lie on several lines.
STACKED = 1.7
# Chinese and Japanese may well be written downwards.
FIRST_IDEOGRAPH = "\u2e80"


class Word(NamedTuple):
    # As it stands when its own direction is upright.
    run: Run
    # Its direction, in quarter turns clockwise. None if it is slanted, as a watermark is.
    turns: int | None
    # PDFium's indexes of its characters.
    indexes: range
    starts_line: bool


class Glyph(NamedTuple):
    run: Run
    baseline: float
    # That of the word that PDFium took it to be in.
    word_start: int
    effect: Effect = Effect.PLAIN


class Layer:
    def __init__(self, layer: pdfium.PdfTextPage) -> None:
        # The handle is quicker to pass, and is valid only while the layer is held.
        self._layer, self._raw = layer, layer.raw
        self._rect = raw.FS_RECTF()
        # One character for each of PDFium's indexes, by which it gives their places.
        self.text: str = layer.get_text_range(errors="surrogatepass")
        if len(self.text) != (count := layer.count_chars()):
            self.text = "".join(chr(min(raw.FPDFText_GetUnicode(layer, at), 0x10FFFF)) for at in range(count))

    def words(self) -> list[Word]:
        if len(_NO_LETTER.findall(self.text)) > len("".join(self.text.split())) / 2:
            return []
        words: list[Word] = []
        for line in _LINE.finditer(self.text):
            starts_line = True
            for found in _WORD.finditer(self.text, *line.span()):
                start, end = found.span()
                turns = _turns(raw.FPDFText_GetCharAngle(self._raw, start))
                if text := spelt_out(found[0]):
                    run = self._placed(text, start, end - 1, turns or 0)
                    word = Word(run, turns, range(start, end), starts_line)
                    starts_line = False
                    is_narrow = end - start > 1 and run.size > STACKED * (run.right - run.left)
                    if is_narrow and self._ends_on_another_line(word):
                        words += self._unstacked(word)
                    else:
                        words.append(word)
        return words

    def glyphs(self, word: Word) -> list[Glyph]:
        """Their text is as PDFium has it, which may be half of a surrogate pair."""
        glyphs = []
        x, y, turns = c_double(), c_double(), word.turns or 0
        for at in word.indexes:
            raw.FPDFText_GetCharOrigin(self._raw, at, x, y)
            baseline = Box(x.value, -y.value, x.value, -y.value).turned(turns).top
            glyphs.append(Glyph(self._placed(self.text[at], at, at, turns), baseline, word.indexes.start))
        return glyphs

    def type_size(self, word: Word) -> float:
        """The size of its font on the page. The boxes of some fonts are twice as high."""
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._raw, word.indexes.start, matrix)
        size: float = raw.FPDFText_GetFontSize(self._raw, word.indexes.start) * math.hypot(matrix.c, matrix.d)
        return size if word.run.size / 3 < size < word.run.size * 3 else word.run.size

    def has_one_baseline(self, word: Word) -> bool:
        """A quick test that spares most words the work of placing each glyph."""
        x, y = c_double(), c_double()
        across = x if (word.turns or 0) % 2 else y
        baselines = set()
        for at in word.indexes:
            raw.FPDFText_GetCharOrigin(self._raw, at, x, y)
            baselines.add(across.value)
        return len(baselines) == 1

    def _ends_on_another_line(self, word: Word) -> bool:
        first = self._placed("", word.indexes[0], word.indexes[0], word.turns or 0)
        return word.run.size > STACKED * first.size and max(word.run.text) < FIRST_IDEOGRAPH

    def _unstacked(self, word: Word) -> Iterator[Word]:
        """PDFium takes single characters that stand under each other, as in a column of figures, for one word."""
        glyphs = self.glyphs(word)
        size = max(glyph.run.size for glyph in glyphs)
        steps = enumerate(pairwise(glyphs), word.indexes.start + 1)
        breaks = [at for at, (upper, lower) in steps if abs(lower.baseline - upper.baseline) > 0.7 * size]
        for start, end in pairwise([word.indexes.start, *breaks, word.indexes.stop]):
            if text := spelt_out(self.text[start:end]):
                run = self._placed(text, start, end - 1, word.turns or 0)
                yield Word(run, word.turns, range(start, end), word.starts_line or start in breaks)

    def _placed(self, text: str, first_index: int, last_index: int, turns: int) -> Run:
        raw.FPDFText_GetLooseCharBox(self._raw, first_index, self._rect)
        left, top, right, bottom = _SIDES.unpack(self._rect)
        raw.FPDFText_GetLooseCharBox(self._raw, last_index, self._rect)
        last_left, last_top, last_right, last_bottom = _SIDES.unpack(self._rect)
        left, right = min(left, last_left), max(right, last_right)
        top, bottom = -max(top, last_top), -min(bottom, last_bottom)
        if turns:
            return upright(text, Box(left, top, right, bottom), turns)
        return Run(text, left, right, (top + bottom) / 2, max(bottom - top, 0.1))


@lru_cache(maxsize=64)
def _turns(radians: float) -> int | None:
    angle = math.degrees(radians)
    nearest = round(angle / 90)
    return nearest % 4 if abs(angle - 90 * nearest) <= STEEPEST_SLANT else None


def spelt_out(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return printable(whole.translate(_SPELT_OUT))
