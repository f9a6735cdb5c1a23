"""How two titles differ: in spelling, by a subtitle, or in what the paper is about."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum

from rapidfuzz import fuzz

_LIGHT_WORDS = frozenset(
    ["a", "an", "and", "as", "at", "by", "for", "from", "in", "its", "of", "on", "or", "the", "their", "to", "with"]
)
_NEGATING = "non", "un", "in", "im", "a", "anti", "pre", "post", "hyper", "hypo", "fe", "wo", "inter", "intra"
_SEQUELS = frozenset(
    ["part", "protocol", "update", "updated", "revisited", "follow", "rationale", "design", "baseline", "reply"]
)
# Comparing takes the square of the length.
MOST_WORDS = 80


class Titles(IntEnum):
    # Much the same, but for a number or a word that changes what the paper is about.
    SIBLINGS = 0
    UNLIKE = 1
    # One has more words, such as a subtitle.
    EXTENDED = 2
    # But for spelling and small words.
    SAME = 3


def compare_titles(a: Sequence[str], b: Sequence[str]) -> Titles:
    if "".join(a) == "".join(b):
        return Titles.SAME
    a, b = a[:MOST_WORDS], b[:MOST_WORDS]
    if fuzz.partial_ratio("".join(a), "".join(b)) < 70:
        return Titles.UNLIKE
    at_the_ends, inserted, changes, shared = list[str](), 0, 0, 0
    for kind, start, end, other_start, other_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        left, right = _weighty(a[start:end]), _weighty(b[other_start:other_end])
        if kind == "equal" or _respelled("".join(left), "".join(right)):
            shared += len(left)
        elif _labels(left) and _labels(right) and _labels(left) != _labels(right):
            return Titles.SIBLINGS
        elif (left and right) or (kind == "replace" and _labels(left + right)):
            changes += 1
        elif start == other_start == 0 or (end, other_end) == (len(a), len(b)):
            at_the_ends += left + right
        else:
            inserted += 1
    if not (at_the_ends or inserted or changes):
        return Titles.SAME
    if sorted(_weighty(a)) == sorted(_weighty(b)):
        return Titles.EXTENDED
    if changes or inserted:
        return Titles.SIBLINGS if changes + inserted == 1 else Titles.UNLIKE
    if _SEQUELS.intersection(at_the_ends).difference(a if len(a) < len(b) else b):
        return Titles.SIBLINGS
    return Titles.EXTENDED if shared >= 3 else Titles.UNLIKE


def _weighty(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in _LIGHT_WORDS]


def _labels(words: list[str]) -> list[str]:
    """As in "part 2" and "hepatitis B"."""
    return [word for word in words if word.isdigit() or (len(word) == 1 and word.isascii())]


def _respelled(a: str, b: str) -> bool:
    if a == b:
        return True
    if min(len(a), len(b)) < 4 or [*filter(str.isdigit, a)] != [*filter(str.isdigit, b)]:
        return False
    opposite = any(a.removeprefix(one) == b.removeprefix(other) for one in _NEGATING for other in ("", *_NEGATING))
    opposite |= any(b.removeprefix(prefix) == a for prefix in _NEGATING)
    return fuzz.ratio(a, b) >= 80 and not opposite
