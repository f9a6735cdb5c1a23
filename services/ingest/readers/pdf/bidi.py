"""The order in which Arabic and Hebrew are read. A page has only the order in which they stand, from left to right."""

import re
from itertools import groupby

RIGHT_TO_LEFT = re.compile(
    "[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u06ff\u0750-\u077f\ufb1d-\ufdcf\ufdf0-\ufefc]"
)
# A number or a Latin word keeps its own order, with the signs inside it and those of money and percentages.
_LEFT_TO_RIGHT = re.compile(r"[$€£]?L+(?:[-.,:/@_'’&+٫٬]L+)*[%٪]?")
_OPENING, _CLOSING = str.maketrans(")]}»", "([{«"), str.maketrans("([{«", ")]}»")


def in_logical_order(words: list[str]) -> list[str]:
    """The words of a line. Its direction is that of most of them."""
    directions = [_direction(word) for word in words]
    line = "R" if directions.count("R") >= directions.count("L") else "L"
    # What has no letters goes with its neighbours where they agree, and otherwise with the line.
    resolved = re.sub("(?<=L)N+(?=L)", lambda gap: "L" * len(gap[0]), "".join(directions))
    resolved = re.sub("(?<=R)N+(?=R)", lambda gap: "R" * len(gap[0]), resolved).replace("N", line)
    stretches = []
    for direction, group in groupby(zip(resolved, words, strict=True), lambda pair: pair[0]):
        stretch = [word for _, word in group]
        stretches.append(stretch[::-1] if direction == "R" else stretch)
    return [word for stretch in (stretches[::-1] if line == "R" else stretches) for word in stretch]


def spelling(glyphs: list[str]) -> list[int]:
    """The places of the glyphs of one word among right-to-left text, in the order in which they are read."""
    kinds = "".join("L" if glyph[0].isalnum() and not RIGHT_TO_LEFT.match(glyph) else glyph[0] for glyph in glyphs)
    kept = {found.start(): found.end() for found in _LEFT_TO_RIGHT.finditer(kinds)}
    pieces = []
    start = 0
    while start < len(glyphs):
        pieces.append(range(start, kept.get(start, start + 1)))
        start = pieces[-1].stop
    return [place for piece in reversed(pieces) for place in piece]


def with_brackets_turned(word: str) -> str:
    """Right-to-left text mirrors its brackets, and files differ in which of the two characters they store."""
    letters = [at for at, character in enumerate(word) if character.isalnum()]
    if not letters:
        return word
    start, end = letters[0], letters[-1] + 1
    return word[:start].translate(_OPENING) + word[start:end] + word[end:].translate(_CLOSING)


def is_right_to_left(words: list[str]) -> bool:
    directions = [_direction(word) for word in words]
    return directions.count("R") >= max(directions.count("L"), 1)


def _direction(word: str) -> str:
    if RIGHT_TO_LEFT.search(word):
        return "R"
    return "L" if any(map(str.isalpha, word)) else "N"
