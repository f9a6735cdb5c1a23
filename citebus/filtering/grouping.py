"""Finds a NOT whose reach no bracket settles, and writes out the two ways to read it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lark import Token

_CONNECTIVES = "_AND", "_OR"
_BEFORE_A_CONDITION = "_WHERE", "LPAR", "_NOT", *_CONNECTIVES


@dataclass(frozen=True)
class Readings:
    # Where the first doubtful NOT stands.
    position: int
    # With each NOT kept to the condition after it.
    narrow: str
    # With each NOT covering all that follows it.
    wide: str


def readings(source: str, tokens: Sequence[Token]) -> Readings | None:
    """None when the filter has only one reading. The tokens are those of a filter that parses."""
    positions: list[int] = []
    narrow: list[tuple[int, int]] = []
    wide: list[tuple[int, int]] = []
    for place, token in enumerate(tokens):
        # After a key or IS, the word is a part of NOT IN or of IS NOT NULL.
        if token.type != "_NOT" or (place > 0 and tokens[place - 1].type not in _BEFORE_A_CONDITION):
            continue
        connective, end = _reach(tokens, place)
        if connective is not None:
            positions.append(token.start_pos or 0)
            narrow.append(_span(tokens[place:connective]))
            wide.append(_span(tokens[place + 1 : end]))
    if not positions:
        return None
    return Readings(positions[0], _bracketed(source, narrow), _bracketed(source, wide))


def _reach(tokens: Sequence[Token], start: int) -> tuple[int | None, int]:
    """The place of the next AND or OR within the same brackets, and the place where those brackets end."""
    connective, depth = None, 0
    for place in range(start, len(tokens)):
        kind = tokens[place].type
        if kind == "LPAR":
            depth += 1
        elif kind == "RPAR":
            if depth == 0:
                return connective, place
            depth -= 1
        elif kind in _CONNECTIVES and depth == 0 and connective is None:
            connective = place
    return connective, len(tokens)


def _span(tokens: Sequence[Token]) -> tuple[int, int]:
    return tokens[0].start_pos or 0, tokens[-1].end_pos or 0


def _bracketed(source: str, spans: list[tuple[int, int]]) -> str:
    brackets = [(start, "(") for start, _ in spans] + [(end, ")") for _, end in spans]
    for position, bracket in sorted(brackets, reverse=True):
        source = source[:position] + bracket + source[position:]
    return source.strip()
