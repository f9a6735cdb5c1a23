"""Spells the words of a line of Arabic or Hebrew from where its glyphs stand, since PDFium's order is often wrong."""

import re
import unicodedata
from dataclasses import dataclass
from statistics import median

from .bidi import RIGHT_TO_LEFT, is_right_to_left, spelling, with_brackets_turned
from .glyphs import Glyph, spelt_out
from .sheet import Run

# The gaps that part two words, as shares of the type's size: where PDFium saw one word, and where it saw two.
WIDE_GAP, NARROW_GAP = 0.35, 0.1
# PDFium often gives a sign to the wrong word, and misplaces a letter that has a vowel mark.
GAP_AT_SIGN = 0.2
# The shapes that a letter has at the start, in the middle or at the end of a word.
_SHAPES = re.compile("[\ufb1d-\ufdcf\ufdf0-\ufefc]+")
_LAM_ALEF = re.compile("ل[آأإا]|ا?لله")


@dataclass
class _Shape:
    """One glyph on the page: a letter with its vowel marks, or a ligature of several."""

    glyph: Glyph
    text: str

    @property
    def middle(self) -> float:
        return (self.glyph.run.left + self.glyph.run.right) / 2


def spell(glyphs: list[Glyph], type_size: float) -> list[Run]:
    """The words from left to right. Each letter has its effect marked."""
    shapes = _shapes(glyphs)
    if not shapes:
        return []
    size = max(shape.glyph.run.size for shape in shapes)
    y = median(shape.glyph.baseline for shape in shapes) - type_size / 4
    words = [[shapes[0]]]
    for shape in shapes[1:]:
        if _starts_word(words[-1], shape, type_size):
            words.append([])
        words[-1].append(shape)
    from_right = is_right_to_left(["".join(shape.text for shape in word) for word in words])
    runs = []
    for word in words:
        texts = [shape.text for shape in word]
        if from_right or RIGHT_TO_LEFT.search("".join(texts)):
            text = with_brackets_turned("".join(word[at].glyph.effect + texts[at] for at in spelling(texts)))
        else:
            text = "".join(shape.glyph.effect + shape.text for shape in word)
        text = _SHAPES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), spelt_out(text))
        runs.append(Run(text, word[0].glyph.run.left, word[-1].glyph.run.right, y, size))
    return runs


def _shapes(glyphs: list[Glyph]) -> list[_Shape]:
    shapes: list[_Shape] = []
    for glyph in glyphs:
        if unicodedata.combining(glyph.run.text):
            continue
        if shapes and (shapes[-1].glyph.run.left, shapes[-1].glyph.run.right) == (glyph.run.left, glyph.run.right):
            shapes[-1].text += glyph.run.text
        else:
            shapes.append(_Shape(glyph, glyph.run.text))
    for shape in shapes:
        # The letters of a ligature share one place. PDFium has turned them round with the rest of the word.
        if RIGHT_TO_LEFT.match(shape.text) and not _LAM_ALEF.fullmatch(shape.text):
            shape.text = shape.text[::-1]
    letters = [shape for shape in shapes if shape.text.isalpha()]
    for mark in (glyph.run for glyph in glyphs if letters and unicodedata.combining(glyph.run.text)):
        middle = (mark.left + mark.right) / 2
        min(letters, key=lambda shape: abs(shape.middle - middle)).text += mark.text
    return sorted(shapes, key=lambda shape: shape.middle)


def _starts_word(word: list[_Shape], shape: _Shape, size: float) -> bool:
    before = word[-1]
    gap = (shape.glyph.run.left - max(each.glyph.run.right for each in word)) / size
    if not (before.text.isalnum() and shape.text.isalnum()):
        return gap > GAP_AT_SIGN
    return gap > (WIDE_GAP if shape.glyph.word_start == before.glyph.word_start else NARROW_GAP)
