"""Finds a stretch of a document's stored text in its Word file."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docx.oxml.ns import qn
from rapidfuzz.distance import Levenshtein

# An element of the file's XML.
Element = Any

# The stored text also has automatic numbers and the marks of notes, which the file's text lacks.
LEAST_SHARE_FOUND = 0.8

_TOKEN = re.compile(r"\w+|[^\w\s]")
_UNREAD = {qn("w:del"), qn("w:moveFrom"), qn("w:txbxContent")}
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}


@dataclass(frozen=True)
class Point:
    """A place within a child of a run."""

    element: Element
    offset: int


def shown(parent: Element, tag: str) -> Iterator[Element]:
    """The elements with that tag that a reader of the accepted text sees."""
    for child in parent:
        if child.tag == qn(tag):
            yield child
        elif child.tag not in _UNREAD:
            yield from shown(child, tag)


def text_of(paragraph: Element) -> str:
    return "".join(_text(child) for run in shown(paragraph, "w:r") for child in run)


def _text(child: Element) -> str:
    return child.text or "" if child.tag == qn("w:t") else _CHARACTERS.get(child.tag, "")


def _tokens(paragraph: Element) -> Iterator[tuple[str, Point, Point]]:
    """Each with its start and its end. A word may lie in several runs."""
    children = [child for run in shown(paragraph, "w:r") for child in run]
    owners = [(child, offset) for child in children for offset in range(len(_text(child)))]
    for token in _TOKEN.finditer("".join(map(_text, children))):
        last, offset = owners[token.end() - 1]
        yield token[0], Point(*owners[token.start()]), Point(last, offset + 1)


class Places:
    """The two texts are aligned as wholes, so a sentence that stands twice is found at the right place."""

    def __init__(self, body: Element, stored: str) -> None:
        self._in_file = [token for paragraph in shown(body, "w:p") for token in _tokens(paragraph)]
        tokens = list(_TOKEN.finditer(stored))
        self._starts, self._stored = [each.start() for each in tokens], [each[0] for each in tokens]
        alignment = Levenshtein.opcodes(self._stored, [word for word, _, _ in self._in_file])
        self._equal = {
            block.a + step: block.b + step for block in alignment.as_matching_blocks() for step in range(block.size)
        }

    def of(self, start: int, end: int) -> tuple[Point, Point] | None:
        """None for words that are not in the body, such as those of a note or a text box."""
        wanted = range(bisect_left(self._starts, start), bisect_left(self._starts, end))
        # A full stop at either end may have been aligned with that of an automatic number.
        words = [each for each in wanted if self._stored[each].isalnum()]
        found = [each for each in words if each in self._equal]
        if not found or len(found) < LEAST_SHARE_FOUND * len(words):
            return None
        first, last = self._furthest(found[0], -1, wanted), self._furthest(found[-1], 1, wanted)
        if len(wanted) < LEAST_SHARE_FOUND * (last - first):
            return None
        return self._in_file[first][1], self._in_file[last][2]

    def _furthest(self, stored: int, step: int, wanted: range) -> int:
        """Goes on from an aligned token for as long as both texts agree. Gives the place in the file."""
        in_file = self._equal[stored]
        while stored + step in wanted and 0 <= in_file + step < len(self._in_file):
            if self._stored[stored + step] != self._in_file[in_file + step][0]:
                break
            stored, in_file = stored + step, in_file + step
        return in_file
