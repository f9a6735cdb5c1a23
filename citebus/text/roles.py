"""Notices a claim that has its source's words with the parties swapped, which an entailment model lets through."""

import re
from dataclasses import dataclass
from itertools import pairwise

from citebus.text.words import content_terms

_WORD = re.compile(r"[^\W\d_]+")
# Only where a sentence binds someone is a word with a capital likely to be a party.
_BINDS = re.compile(r"(?i)\b(?:shall|will|must|may|hereby|agrees?|undertakes?|grants?|owes?|pays?|indemnifies)\b")
_PASSIVE = frozenset(["be", "is", "are", "was", "were", "been"])
_ROLES = frozenset(
    content_terms("""
        agent borrower buyer client company consultant contractor customer discloser distributor employee employer
        franchisee franchisor landlord lender lessee lessor licensee licensor manufacturer owner provider purchaser
        recipient reseller seller sponsor supplier tenant vendor
    """)
)


@dataclass(frozen=True)
class _Word:
    written: str
    stem: str
    may_be_a_party: bool


def swaps_parties(claim: str, sentence: str) -> bool:
    """True when a verb of both has one party acting on another in the sentence, and the reverse in the claim."""
    if not _BINDS.search(sentence) and _ROLES.isdisjoint(content_terms(sentence)):
        return False
    claimed, stated = _words(claim), _words(sentence)
    parties = {each.stem for each in claimed if each.may_be_a_party} & {
        each.stem for each in stated if each.may_be_a_party
    }
    said, meant = _acts(claimed, parties), _acts(stated, parties)
    return any((target, verb, actor) in meant for actor, verb, target in said - meant)


def _words(text: str) -> list[_Word]:
    words = []
    for written in _WORD.findall(text):
        stem = "".join(content_terms(written))
        words.append(_Word(written.lower(), stem, bool(stem) and (stem in _ROLES or not written.islower())))
    return words


def _acts(words: list[_Word], parties: set[str]) -> set[tuple[str, str, str]]:
    """For each word between two parties: the one that acts, that word, and the one that is acted on."""
    places = [place for place, each in enumerate(words) if each.stem in parties]
    acts = set()
    for first, second in pairwise(places):
        between = words[first + 1 : second]
        one, other = words[first].stem, words[second].stem
        written = [each.written for each in between]
        if "by" in written and _PASSIVE.intersection(written):
            one, other = other, one
        acts |= {(one, each.stem, other) for each in between if each.stem and one != other}
    return acts
