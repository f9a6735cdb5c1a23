"""The parties of a contract, the words by which it calls them, and which of them is us."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citebus.contracts.parties import find_parties
from citebus.text.names import is_ordinary, name_words, telling_words
from citebus.v1.playbooks_pb2 import SIDE_COUNTERPARTY, SIDE_US

# How far after a party's name its short names may stand.
LONGEST_DESCRIPTION = 500
BOTH = frozenset([SIDE_US, SIDE_COUNTERPARTY])

_SHORT_NAME = re.compile(
    r"[\"“']([^\"“”'()]{2,40}?)[,.]?[\"”'](?!\w)|\((?:the )?([A-Z][\w ]{1,30})\)"
    r"|(?i:called|referred to as) (?:the )?([A-Z]\w+(?: [A-Z]\w+)?)"
)
_NOT_OF_ONE_PARTY = re.compile(r"(?i)\b(?:agreement|contract|date|part(?:y|ies)|affiliates)$")
_ENDS_THE_DESCRIPTION = re.compile(r"(?i)\b(?:whereas|recitals?|background|collectively|individually)\b|\)\.\s")
_ANY_PARTY = re.compile(
    r"(?i)\b(?:(?:either|each|neither|any|no|a|one|such|both|the other|other|the [\w-]+ing) (?:of the )?part(?:y|ies)"
    r"|the parties|(?:either|each|neither) side)\b"
)
_PRONOUNS = {"you": "your", "we": "our|us"}


@dataclass(frozen=True)
class Party:
    name: str
    short_names: tuple[str, ...]

    def is_meant_by(self, name: str) -> bool:
        wanted = set(telling_words(name))
        is_short_name = any(name_words(name.lower().removeprefix("the ")) == name_words(e) for e in self.short_names)
        return is_short_name or (bool(wanted) and wanted <= set(telling_words(self.name)))


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    sides: frozenset[int]


class Sides:
    """`ours` is empty when no side is known, and `note` then says why."""

    def __init__(self, text: str, our_names: Sequence[str]) -> None:
        parties = parties_of(text) if our_names else []
        self.ours = [party for party in parties if any(map(party.is_meant_by, our_names))]
        self.theirs = [party for party in parties if party not in self.ours]
        self.note = ""
        if not our_names:
            self.note = "No side is named."
        elif not parties:
            self.note = "The parties could not be read from the contract, so no side is known."
        elif not self.ours or (not self.theirs and len(parties) > 1):
            listed = "; ".join(party.name for party in parties)
            how_many = "more than one" if self.ours else "none"
            self.ours, self.note = [], f"“{'; '.join(our_names)}” is {how_many} of its parties: {listed}."
        self._called = dict(_spellings(self.ours, self.theirs)) if self.ours else {}
        spelt = "|".join(sorted(map(re.escape, self._called), key=len, reverse=True))
        # A name that goes on, as in "Customer Data", is a defined term and no party.
        self._named = re.compile(rf"(?<![\w-])(?:{spelt})(?![\w-])(?! (?!Group|Part|Indemn)[A-Z][a-z])")

    def name_of(self, side: int) -> str:
        parties = self.ours if side == SIDE_US else self.theirs
        return " and ".join(party.name for party in parties) or "the counterparty"

    def mentions(self, sentence: str) -> list[Mention]:
        """In the order of the text."""
        found = [Mention(*each.span(), self._called[each[0]]) for each in self._named.finditer(sentence) if each[0]]
        found += [Mention(*each.span(), BOTH) for each in _ANY_PARTY.finditer(sentence)]
        return sorted(found, key=lambda each: each.start)


def parties_of(text: str) -> list[Party]:
    names, start, end = find_parties(text)
    opening = " ".join(text[start : end + LONGEST_DESCRIPTION].split())
    places = [max(opening.find(name), 0) for name in names]
    parties = []
    for name, place in zip(names, places, strict=True):
        following = min((other for other in places if other > place), default=len(opening))
        description = _ENDS_THE_DESCRIPTION.split(opening[place + len(name) : following] + " ")[0] + ")"
        if first := _SHORT_NAME.search(description):
            # A party's short names stand together, and those after them are another's.
            description = description[: description.index(")", first.end() - 1) + 1]
        defined = ("".join(each).strip().removeprefix("the ") for each in _SHORT_NAME.findall(description))
        parties.append(Party(name, tuple(each for each in defined if not _NOT_OF_ONE_PARTY.search(each))))
    return parties


def _spellings(ours: Sequence[Party], theirs: Sequence[Party]) -> Iterator[tuple[str, frozenset[int]]]:
    """A spelling that both sides have is left out."""
    of_us, of_them = ({each for party in parties for each in _called(party)} for parties in (ours, theirs))
    yield from ((each, frozenset([SIDE_US])) for each in of_us - of_them)
    yield from ((each, frozenset([SIDE_COUNTERPARTY])) for each in of_them - of_us)


def _called(party: Party) -> Iterator[str]:
    names = [party.name, *party.short_names]
    first_word = party.name.split()[0].strip(",")
    if not all(map(is_ordinary, name_words(first_word))):
        names.append(first_word)
    for name in party.short_names:
        if name.lower() in _PRONOUNS:
            names += [name.lower(), *_PRONOUNS[name.lower()].split("|")]
    for name in names:
        yield from (name, name.upper(), name.title())
