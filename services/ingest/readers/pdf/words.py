"""Makes lines of PDFium's words, with no struck text, superscripts apart, and no word split at a ligature."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter

from ..effects import Effect, Effects, is_marked
from .bidi import RIGHT_TO_LEFT
from .drawings import Drawings
from .glyphs import Glyph, Layer, Word, spelt_out
from .right_to_left import spell
from .sheet import Lines, Run, joined
from .strikes import Strikes

# As shares of the type's height. Words that stand nearer than the first have no space between them.
TOUCHING = 0.12
# A glyph off the baseline by the first is raised or lowered, and so is a smaller one that is off by the second.
CLEAR_SHIFT, LEAST_SHIFT = 0.2, 0.04
SMALLER = 0.85
# The next line lies further below than this.
LINE_STEP = 0.6
_DIGIT = re.compile(r"\d")
# Some programs put a space with no width after a ligature. An italic f or j reaches back over a real space.
_SPLIT_AT_LIGATURE = re.compile(r"(?:f[filt]|Th|t[ti]) (?![fj])[^\W\d_]|[^\W\d_f] f[il]")
LIGATURE_GAP = 0.05


def lines_of(layer: Layer, words: list[Word], drawings: Drawings, effects: Effects) -> Lines:
    strikes = Strikes(layer, words, drawings)
    lines: Lines = defaultdict(list)
    is_two_way = bool(RIGHT_TO_LEFT.search(layer.text))
    for line in _lines(words, is_two_way):
        if is_two_way and any(RIGHT_TO_LEFT.search(word.run.text) for word in line):
            glyphs = [glyph for word in line for glyph in layer.glyphs(word)]
            marked = spell(_with_strikes(glyphs, strikes), layer.type_size(_tallest(line)))
        elif _is_plain(line, strikes):
            marked = [word.run for word in line]
        else:
            marked = [run for cluster in _clusters(line) for run in _marked(layer, cluster, strikes)]
        has_effects = is_marked("".join(run.text for run in marked))
        if runs := list(_applied(marked, effects)) if has_effects else marked:
            lines[line[0].turns or 0].append(runs)
    return lines


def _lines(words: list[Word], is_two_way: bool) -> list[list[Word]]:
    """PDFium misses some line ends, as between the bullets of a slide, and adds some, as at a superscript."""
    lines: list[list[Word]] = []
    for word in words:
        if word.turns is None:
            continue
        if not lines or not _goes_on(lines[-1], word, is_two_way):
            lines.append([])
        lines[-1].append(word)
    return lines


def _goes_on(line: list[Word], word: Word, is_two_way: bool) -> bool:
    before = _tallest(line) if is_two_way else line[-1]
    step = abs(word.run.y - before.run.y) / max(word.run.size, before.run.size)
    if word.turns != before.turns or step > 1:
        return False
    # In right-to-left text it also adds one at a vowel mark, and gives the letter the place of its mark.
    return not word.starts_line or _touch(before.run, word.run) or (is_two_way and step < LINE_STEP)


def _tallest(line: list[Word]) -> Word:
    return max(line, key=lambda word: word.run.size)


def _touch(before: Run, run: Run) -> bool:
    return -1 / 3 < (run.left - before.right) / max(before.size, run.size) < TOUCHING


def _is_plain(line: list[Word], strikes: Strikes) -> bool:
    """Most lines have no figure, no line through them and no words that touch."""
    runs = [word.run for word in line]
    if _DIGIT.search("".join(run.text for run in runs)) or strikes.touch_any(line):
        return False
    return not any(map(_touch, runs, runs[1:]))


def _clusters(line: list[Word]) -> list[list[Word]]:
    clusters = [[line[0]]]
    for before, word in pairwise(line):
        if not _touch(before.run, word.run):
            clusters.append([])
        clusters[-1].append(word)
    return clusters


def _marked(layer: Layer, cluster: list[Word], strikes: Strikes) -> list[Run]:
    """The words that touch each other, with their effects marked."""
    first = cluster[0]
    is_alone = len(cluster) == 1 and not strikes.touch_any(cluster)
    if is_alone and (not _DIGIT.search(first.run.text) or layer.has_one_baseline(first)):
        return [first.run]
    glyphs = _with_strikes(_with_shifts([glyph for word in cluster for glyph in layer.glyphs(word)]), strikes)
    runs: list[Run] = []
    before: Glyph | None = None
    for word in cluster:
        own = [glyph for glyph in glyphs if glyph.word_start == word.indexes.start]
        run = word.run._replace(text=_marked_text(own))
        if before and (before.effect != own[0].effect or _is_split_at_ligature(runs[-1], word.run)):
            run = joined([runs.pop(), run], "")
        runs.append(run)
        before = own[-1]
    return runs


def _marked_text(glyphs: list[Glyph]) -> str:
    stretches = groupby(glyphs, attrgetter("effect"))
    return "".join(effect + spelt_out("".join(glyph.run.text for glyph in group)) for effect, group in stretches)


def _is_split_at_ligature(before: Run, run: Run) -> bool:
    seam = _SPLIT_AT_LIGATURE.search(f"{before.text[-2:]} {run.text[:2]}")
    return bool(seam) and run.text[0].islower() and run.left - before.right < LIGATURE_GAP * run.size


def _with_shifts(glyphs: list[Glyph]) -> list[Glyph]:
    size = max(glyph.run.size for glyph in glyphs)
    baseline = next(glyph.baseline for glyph in glyphs if glyph.run.size >= SMALLER * size)
    shifted = []
    for glyph in glyphs:
        shift = (baseline - glyph.baseline) / size
        if abs(shift) > (LEAST_SHIFT if glyph.run.size < SMALLER * size else CLEAR_SHIFT):
            glyph = glyph._replace(effect=Effect.RAISED if shift > 0 else Effect.LOWERED)
        shifted.append(glyph)
    return shifted


def _with_strikes(glyphs: list[Glyph], strikes: Strikes) -> list[Glyph]:
    return [glyph._replace(effect=Effect.STRUCK) if strikes.cross(glyph) else glyph for glyph in glyphs]


def _applied(marked: list[Run], effects: Effects) -> Iterator[Run]:
    """A word takes the room of the struck ones before it, since the gap would pass for that between two cells."""
    struck: Run | None = None
    for run in marked:
        if struck and run.left - struck.right < run.size:
            run = run._replace(left=struck.left)
        text = effects.apply(run.text)
        struck = None if text else run
        if text:
            yield run if text == run.text else run._replace(text=text)
