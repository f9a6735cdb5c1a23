"""Tells which side a sentence is about. Its grammar says so, and the reader must not disagree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citebus.text.names import word_key
from citebus.text.words import content_terms, terms
from citebus.v1.flags_pb2 import Opinion

from .sides import BOTH, Mention, Sides

_MODAL = re.compile(
    r"(?i)\b(?:shall|will|may|must|can|cannot|agrees?|undertakes?|covenants?|hereby|reserves|indemnifies|grants"
    r"|(?:has|have) (?:the|a|no) (?:\w+ )?(?:right|option)"
    r"|(?:is|are) (?:not )?(?:entitled|liable|limited|capped|free))\b"
)
_AFTER_A_PREPOSITION = re.compile(r"(?i)\b(?:to|by|for|with|from|against|on|upon|between)(?: the)? $")
_JOINS = re.compile(r"(?i),? (?:and|or|nor|and/or)(?: the)? ")
_PASSIVE = re.compile(r"(?i)\w*(?: \w+){0,4}? be (?:\w+ly )?(?!entitled|permitted|required|obliged|obligated)\w+ed\b")
_BY = re.compile(r"(?i)\bby(?: the)?(?: either)? $")
_DENIED = re.compile(r"(?i)cannot|(?:\w+ ){1,3}(?:not|no)\b")
_MAY_NAME_A_PARTY = re.compile(
    r"\b(?!This|The|Agreement|Contract|Total|Liability|Limitation|Termination|Term|Fees)[A-Z][A-Za-z]{3}"
    r"|(?i:\b(?:we|our|you|your|its?|they|their)\b)"
)
_ASKS_WHO_IS_BOUND = re.compile(r"(?i)\bnot\b|\bwhose\b")


@dataclass(frozen=True)
class _Act:
    """A modal verb, the sides that it is said of, and the words from it to the next such verb."""

    sides: frozenset[int]
    words: str


def actors(sentence: str, who: str, sides: Sides, reading: Opinion | None = None) -> frozenset[int]:
    """The sides that answer the question `who`. It is empty when that cannot be told."""
    mentions = sides.mentions(sentence)
    if not mentions and not _MAY_NAME_A_PARTY.search(sentence):
        # "Liability is capped at £1,000" holds for all.
        return BOTH
    acts = list(_acts(sentence, mentions))
    if not _ASKS_WHO_IS_BOUND.search(who):
        acts = [each for each in acts if not _DENIED.match(each.words)]
    asked = set(map(word_key, content_terms(who)))
    on_the_point = [each for each in acts if not asked.isdisjoint(map(word_key, terms(each.words)))]
    by_grammar: frozenset[int] = frozenset()
    if (on_the_point and all(each.sides for each in on_the_point)) or len({each.sides for each in acts}) == 1:
        by_grammar = by_grammar.union(*(each.sides for each in on_the_point or acts))
    if reading is None or reading.margin <= 0:
        return by_grammar
    marked = [each for each in mentions if reading.marked.start < each.end and each.start < reading.marked.end]
    by_reader = marked[0].sides if marked else frozenset()
    if by_grammar and by_reader and by_grammar.isdisjoint(by_reader):
        return frozenset()
    return by_grammar or by_reader


def _acts(sentence: str, mentions: Sequence[Mention]) -> Iterator[_Act]:
    modals = list(_MODAL.finditer(sentence))
    previous: frozenset[int] = frozenset()
    for number, modal in enumerate(modals):
        start = modals[number - 1].end() if number else 0
        end = modals[number + 1].start() if number + 1 < len(modals) else len(sentence)
        words = sentence[modal.start() : end]
        before = [each for each in mentions if start <= each.start < modal.start()]
        after = [each for each in mentions if modal.end() <= each.start < end]
        agents = [each for each in after if _BY.search(sentence, 0, each.start)] if _PASSIVE.match(words) else []
        if agents:
            own = _with_those_joined(sentence, after, agents[0])
        elif after and sentence[modal.end() : after[0].start].strip().lower() in ("", "the"):
            # As in "In no event shall the Supplier be liable".
            own = _with_those_joined(sentence, after, after[0])
        elif subjects := [each for each in before if not _AFTER_A_PREPOSITION.search(sentence, 0, each.start)]:
            own = _with_those_joined(sentence, before, subjects[-1])
        else:
            own = previous
        # In "shall indemnify the Customer and shall defend", the Customer is no subject.
        if number and re.search(r"(?i)(?:\b(?:and|or|but|it)|^\W*) $", sentence[start : modal.start()]):
            own = previous
        previous = own
        yield _Act(own, words)


def _with_those_joined(sentence: str, mentions: Sequence[Mention], one: Mention) -> frozenset[int]:
    joined = [
        other
        for other in mentions
        if _JOINS.fullmatch(sentence, one.end, other.start) or _JOINS.fullmatch(sentence, other.end, one.start)
    ]
    return one.sides.union(*(each.sides for each in joined))
