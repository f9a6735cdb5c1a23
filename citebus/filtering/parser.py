"""Parses filter expressions, in the syntax of Spring AI."""

import math
import re
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from citebus.errors import InvalidInputError, past_limit
from citebus.filtering.grouping import readings
from citebus.settings import Limits
from citebus.v1 import filter_pb2 as pb

# In this grammar NOT takes all that follows it, as far as the closing bracket. Only stored filters may rely on that.
GRAMMAR = r"""
    ?start: _WHERE? any
    ?any: all (_OR all)*
    ?all: term (_AND term)*
    ?term: _NOT any -> negated
        | "(" any ")" -> bracketed
        | key COMPARISON constant -> compared
        | key _IN list -> among
        | key (_NIN | _NOT _IN) list -> not_among
        | key _IS _NULL -> missing
        | key _IS _NOT _NULL -> present
    list: "[" constant ("," constant)* "]"
    key: NAME | STRING
    constant: STRING | NUMBER | BOOLEAN

    COMPARISON: "==" | "=" | "!=" | ">=" | "<=" | ">" | "<"
    NAME: /[^\W\d]\w*(\.\w+)*/
    STRING: /'(\\.|[^'\\])*'/s | /"(\\.|[^"\\])*"/s
    NUMBER: /[+-]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+[Ll]?)(?!\w)/
    BOOLEAN: /(true|false)\b/i
    _WHERE.2: /where(?![\w.])/i
    _NOT.2: /not(?![\w.])/i
    _AND: /and\b/i | "&&"
    _OR: /or\b/i | "||"
    _IN: /in\b/i
    _NIN: /nin\b/i
    _IS: /is\b/i
    _NULL: /null\b/i
    %ignore /\s+/
"""

_PLAIN = {"==": pb.OPERATOR_IN, "=": pb.OPERATOR_IN, ">": pb.OPERATOR_GREATER, ">=": pb.OPERATOR_AT_LEAST}
_OPPOSITE = {"!=": "==", "<=": ">", "<": ">="}
# The least value of each type. To be at least that is to have a value of that type.
_LEAST = {
    "text": pb.MetadataValue(text=""),
    "number": pb.MetadataValue(number=-math.inf),
    "flag": pb.MetadataValue(flag=False),
}

# A filter, and how many brackets and NOTs deep it goes.
_Nested = tuple[pb.Filter, int]


def parse_filter(source: str, limits: Limits) -> pb.Filter:
    """For a request's filter, and for one that is being saved."""
    if len(source.encode()) > limits.filter_bytes:
        raise past_limit("The filter", limits.filter_bytes, "bytes", "filter_bytes")
    condition, tokens = _parse(source, limits.filter_levels)
    if both := readings(source, tokens):
        raise InvalidInputError(
            f"The filter is wrong at character {both.position + 1}: no bracket says how much that NOT covers. "
            f"Write `{both.narrow}` or `{both.wide}`."
        )
    return condition


def parse_stored_filter(source: str) -> pb.Filter:
    """A filter that was once accepted must go on holding, since to ignore it would widen the search.

    So a lowered limit does not apply to it, and a NOT with no brackets covers all that follows, as it did when saved.
    """
    condition, _ = _parse(source, Limits().filter_levels)
    return condition


def stored_reading(source: str) -> str:
    """How a stored filter with a doubtful NOT is read, with brackets. Empty when there is no doubt."""
    _, tokens = _parse(source, Limits().filter_levels)
    both = readings(source, tokens)
    return both.wide if both else ""


def _parse(source: str, levels: int) -> tuple[pb.Filter, list[Token]]:
    try:
        parser = _parser(levels).parse_interactive(source)
        tokens = parser.exhaust_lexer()
        condition, _ = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(source) if ended else error.pos_in_stream or 0
        found = "it ends too early" if ended else f"{source[position:][:20]!r} cannot stand there"
        raise InvalidInputError(
            f"The filter is wrong at character {position + 1}: {found}. "
            "A filter looks like: year >= 2020 AND kind IN ['nda', 'lease']"
        ) from None
    return condition, tokens


@cache
def _parser(levels: int) -> Lark:
    return Lark(GRAMMAR, parser="lalr", transformer=_Builder(levels))


def _not(operand: pb.Filter) -> pb.Filter:
    operand.negated = not operand.negated
    return operand


def _unquoted(token: Token) -> str:
    return re.sub(r"""\\(['"\\])""", r"\1", token[1:-1])


@v_args(inline=True)
class _Builder(Transformer[Token, _Nested]):
    def __init__(self, levels: int) -> None:
        super().__init__()
        self._levels = levels

    def any(self, *parts: _Nested) -> _Nested:
        return pb.Filter(operator=pb.OPERATOR_OR, operands=[p for p, _ in parts]), max(depth for _, depth in parts)

    def all(self, *parts: _Nested) -> _Nested:
        return pb.Filter(operator=pb.OPERATOR_AND, operands=[p for p, _ in parts]), max(depth for _, depth in parts)

    def negated(self, inner: _Nested) -> _Nested:
        return self.bracketed((_not(inner[0]), inner[1]))

    def bracketed(self, inner: _Nested) -> _Nested:
        if inner[1] >= self._levels:
            raise past_limit("The filter", self._levels, "levels", "filter_levels")
        return inner[0], inner[1] + 1

    def compared(self, key: str, sign: Token, value: pb.MetadataValue) -> _Nested:
        plain = pb.Filter(operator=_PLAIN[_OPPOSITE.get(sign, sign)], key=key, values=[value])
        if sign in _PLAIN:
            return plain, 0
        if sign == "!=":
            return _not(plain), 0
        # A document with no such value is not above the constant, but it is not below it either.
        least = _LEAST[str(value.WhichOneof("kind"))]
        has_value = pb.Filter(operator=pb.OPERATOR_AT_LEAST, key=key, values=[least])
        return pb.Filter(operator=pb.OPERATOR_AND, operands=[has_value, _not(plain)]), 0

    def among(self, key: str, values: tuple[pb.MetadataValue, ...]) -> _Nested:
        return pb.Filter(operator=pb.OPERATOR_IN, key=key, values=values), 0

    def not_among(self, key: str, values: tuple[pb.MetadataValue, ...]) -> _Nested:
        return _not(self.among(key, values)[0]), 0

    def present(self, key: str) -> _Nested:
        return pb.Filter(operator=pb.OPERATOR_EXISTS, key=key), 0

    def missing(self, key: str) -> _Nested:
        return _not(self.present(key)[0]), 0

    def list(self, *values: pb.MetadataValue) -> tuple[pb.MetadataValue, ...]:
        return values

    def key(self, token: Token) -> str:
        return _unquoted(token) if token.type == "STRING" else str(token)

    def constant(self, token: Token) -> pb.MetadataValue:
        if token.type == "STRING":
            return pb.MetadataValue(text=_unquoted(token))
        if token.type == "BOOLEAN":
            return pb.MetadataValue(flag=token.lower() == "true")
        return pb.MetadataValue(number=float(token.rstrip("Ll")))
