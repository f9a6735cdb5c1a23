"""Which glyphs of a page are struck out. A PDF has no such style: a line is drawn through them."""

from bisect import bisect_left
from collections import defaultdict

from .drawings import Drawings
from .glyphs import Glyph, Layer, Word
from .sheet import Box, Run

# How far above the baseline such a line lies, as a share of the type's height. An underline is lower.
LOWEST, HIGHEST = 0.1, 0.5
# How near two rules come where they meet.
TOUCHING = 2


class Strikes:
    def __init__(self, layer: Layer, words: list[Word], drawings: Drawings) -> None:
        # For each word that has any, by its first index: the left and right of the stretches that are struck.
        self._struck: dict[int, list[tuple[float, float]]] = defaultdict(list)
        if not (drawings.rules or drawings.struck):
            return
        for turns in {word.turns for word in words if word.turns is not None}:
            downwards = sorted((word for word in words if word.turns == turns), key=_middle)
            self._add_annotations(downwards, [box.turned(turns) for box in drawings.struck])
            self._add_rules(layer, downwards, [rule.turned(turns) for rule in drawings.rules])

    def touch_any(self, words: list[Word]) -> bool:
        return bool(self._struck) and any(word.indexes.start in self._struck for word in words)

    def cross(self, glyph: Glyph) -> bool:
        middle = (glyph.run.left + glyph.run.right) / 2
        return any(left <= middle <= right for left, right in self._struck.get(glyph.word_start, ()))

    def _add_annotations(self, downwards: list[Word], boxes: list[Box]) -> None:
        for box in boxes:
            for word in _between(downwards, box.top, box.bottom):
                if word.run.overlaps(box.left, box.right):
                    self._struck[word.indexes.start].append((box.left, box.right))

    def _add_rules(self, layer: Layer, downwards: list[Word], rules: list[Box]) -> None:
        tallest = max(word.run.size for word in downwards)
        upright_rules = [rule for rule in rules if rule.height > rule.width]
        for rule in (rule for rule in rules if rule.width > rule.height):
            y = (rule.top + rule.bottom) / 2
            near = _between(downwards, y - tallest / 3, y + tallest / 3)
            crossed = [word for word in near if _passes_through(rule, word.run) and _is_at_height(layer, word, y)]
            covered = sum(min(word.run.right, rule.right) - max(word.run.left, rule.left) for word in crossed)
            # A table's rule, or a blank that was typed over, is much longer than the words that it happens to meet.
            if covered > rule.width / 2 and not _is_side_of_box(rule, upright_rules):
                for word in crossed:
                    self._struck[word.indexes.start].append((rule.left, rule.right))


def _middle(word: Word) -> float:
    return word.run.y


def _between(downwards: list[Word], top: float, bottom: float) -> list[Word]:
    return downwards[bisect_left(downwards, top, key=_middle) : bisect_left(downwards, bottom, key=_middle)]


def _passes_through(rule: Box, run: Run) -> bool:
    return run.overlaps(rule.left, rule.right) and abs((rule.top + rule.bottom) / 2 - run.y) < run.size / 3


def _is_at_height(layer: Layer, word: Word, y: float) -> bool:
    return LOWEST < (layer.glyphs(word)[0].baseline - y) / word.run.size < HIGHEST


def _is_side_of_box(rule: Box, upright_rules: list[Box]) -> bool:
    met = [other.left for other in upright_rules if other.top - TOUCHING < rule.top < other.bottom + TOUCHING]
    return all(any(abs(x - end) < TOUCHING for x in met) for end in (rule.left, rule.right))
