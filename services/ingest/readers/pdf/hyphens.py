"""Whether the hyphen that ends a line belongs to the word."""

import re
from collections.abc import Iterable
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)-$")
_TAIL = re.compile(r"[^\W\d_]+")
_PREFIXES = {"non", "self", "third", "well", "cross", "anti", "semi", "quasi"}
_ENDING = re.compile(r"\w{0,3}(?:[st]ion|ment|ing|it(?:y|ie)|ance|ence|ous|ive|[ai]ble|ted|ly)s?")


class Hyphens:
    """The document is its own dictionary."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        splits = []
        for line, following in pairwise(["", *lines]):
            words = _WORD.findall(following.lower())
            if split := _split(line, following):
                splits.append(split)
                words = words[1:]
            for word in words[:-1] if following.endswith("-") else words:
                parts = word.split("-")
                self._words.update(parts, map("-".join, pairwise(parts)))
        # A word processor breaks lines only at hyphens that were typed. A typesetter breaks words anywhere.
        self._breaks_words = sum((a + b in self._words) - (f"{a}-{b}" in self._words) for a, b in splits) > 0

    def is_only_a_break(self, line: str, following: str) -> bool:
        if not (split := _split(line, following)):
            return False
        head, tail = split
        if f"{head}-{tail}" in self._words:
            return False
        if head + tail in self._words:
            return True
        if head in _PREFIXES or (following[0].isupper() and line[-2].islower()):
            return False
        if tail in self._words and (head in self._words or len(tail) > 5):
            return False
        return self._breaks_words or bool(_ENDING.fullmatch(tail))


def _split(line: str, following: str) -> tuple[str, str] | None:
    if line.endswith("-") and (head := _HEAD.search(line)) and (tail := _TAIL.match(following)):
        return head[1].lower(), tail[0].lower()
    return None
