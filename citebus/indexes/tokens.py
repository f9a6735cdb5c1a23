"""Metadata as tokens in one list field, and filters as tests for them, for the indexes that are servers.

A field for each key would let users grow the schema without end. With tokens, a server needs only "has one of these".
A value is written in hex digits that sort as it does, and gets a token for each of its prefixes. It is greater than a
constant when it has a prefix that leaves the constant's digits upwards.
"""

import hashlib
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from citebus.v1 import filter_pb2 as pb

DIGITS = "0123456789abcdef"
# Texts that agree in this many digits can't be told apart by order. They pass, and the gateway decides.
LONGEST_PREFIX = 128
# OpenSearch takes 1,024 clauses in all, and 65,536 terms in one. A larger filter is left to the gateway.
MOST_TESTS, MOST_TOKENS = 300, 60_000
# Every chunk has it.
ALWAYS = "0"


@dataclass(frozen=True)
class HasAny:
    tokens: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True)
class Group:
    all_hold: bool
    parts: tuple["HasAny | Group", ...]


Condition = HasAny | Group


def tokens_of(metadata: Mapping[str, pb.MetadataValue]) -> list[str]:
    tokens = [ALWAYS]
    for key, value in metadata.items():
        kind, digits = _sortable(value)
        tokens += [_token(key), _token(key, kind, "=", digits)]
        tokens += [_token(key, kind, digits[:end]) for end in range(1, min(len(digits), LONGEST_PREFIX) + 1)]
    return tokens


def condition_of(given: pb.Filter) -> Condition:
    condition = _translated(given, negated=False)
    tests = list(_tests(condition))
    too_large = len(tests) > MOST_TESTS or sum(len(test.tokens) for test in tests) > MOST_TOKENS
    return HasAny((ALWAYS,)) if too_large else condition


def _tests(condition: Condition) -> Iterator[HasAny]:
    if isinstance(condition, HasAny):
        yield condition
    else:
        for part in condition.parts:
            yield from _tests(part)


def _translated(given: pb.Filter, negated: bool) -> Condition:
    """Negations move down to the tests."""
    negated ^= given.negated
    if given.operator in (pb.OPERATOR_UNSPECIFIED, pb.OPERATOR_AND, pb.OPERATOR_OR):
        all_hold = (given.operator != pb.OPERATOR_OR) != negated
        parts = tuple(_translated(operand, negated) for operand in given.operands)
        return Group(all_hold, parts) if parts else HasAny((ALWAYS,), negated=not all_hold)
    tokens = [_token(given.key)] if given.operator == pb.OPERATOR_EXISTS else []
    for kind, digits in map(_sortable, given.values):
        if given.operator != pb.OPERATOR_GREATER:
            tokens.append(_token(given.key, kind, "=", digits))
        if given.operator != pb.OPERATOR_IN:
            tokens += [_token(given.key, kind, prefix) for prefix in _above(digits, doubtful=not negated)]
    return HasAny(tuple(tokens), negated) if tokens else HasAny((ALWAYS,), negated=not negated)


def _above(digits: str, doubtful: bool) -> Iterator[str]:
    for end, digit in enumerate(digits[:LONGEST_PREFIX]):
        yield from (digits[:end] + higher for higher in DIGITS if higher > digit)
    if len(digits) < LONGEST_PREFIX:
        yield from (digits + further for further in DIGITS)
    elif doubtful:
        yield digits[:LONGEST_PREFIX]


def _sortable(value: pb.MetadataValue) -> tuple[str, str]:
    if value.HasField("number"):
        # Adding 0 makes -0 into 0. A negative number's bits sort backwards.
        [bits] = struct.unpack(">Q", struct.pack(">d", value.number + 0.0))
        return "number", f"{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"
    return ("flag", str(int(value.flag))) if value.HasField("flag") else ("text", value.text.encode().hex())


def _token(*parts: str) -> str:
    return hashlib.blake2b("".join(f"{len(part)}:{part}" for part in parts).encode(), digest_size=8).hexdigest()
