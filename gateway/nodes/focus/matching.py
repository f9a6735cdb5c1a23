"""Says whether a phrase fits a document's names."""

from collections.abc import Sequence
from enum import IntEnum

from rapidfuzz.distance import OSA

from citebus.profiles import kinds
from citebus.text.names import is_ordinary, telling_words, word_key
from citebus.v1.profiles_pb2 import NAME_SOURCE_MENTION, NAME_SOURCE_PARTY, NAME_SOURCE_TITLE, DocumentName, Profile

from .references import Phrase

# A shorter word with one letter changed is too often another name.
SHORTEST_WITH_TYPO = 5


class Fit(IntEnum):
    NONE = 0
    # The document is not the one named, and speaks of it.
    SPEAKS_OF_IT = 1
    # The name stands in the contract's opening, but was not read as a party's.
    MENTION = 2
    OWN_NAME = 3


def may_have_typo(word: str) -> bool:
    return len(word) >= SHORTEST_WITH_TYPO and word.isalpha() and not is_ordinary(word)


def typo_keys(word: str) -> set[str]:
    """The keys of the words that differ from it by one letter, or by two that have changed places."""
    letters, variants = "abcdefghijklmnopqrstuvwxyz", {word}
    for place in range(len(word) + 1):
        before, after = word[:place], word[place:]
        variants |= {before + after[1:], before + after[1:2] + after[:1] + after[2:]}
        variants |= {before + letter + rest for letter in letters for rest in (after, after[1:])}
    return set(map(word_key, variants))


def same_word(asked: str, known: str, *, typos: bool) -> bool:
    """A possessive may be typed with no apostrophe."""
    if asked.removesuffix("s") == known.removesuffix("s"):
        return True
    return typos and may_have_typo(asked) and OSA.distance(asked, known, score_cutoff=1) <= 1


def fit(phrase: Phrase, profile: Profile, *, typos: bool) -> Fit:
    titles = _words_from(profile, NAME_SOURCE_TITLE)
    if not _is_of_kind(phrase.noun, profile, titles):
        return Fit.SPEAKS_OF_IT if _speaks_of(phrase, profile) else Fit.NONE
    left = [word for word in phrase.words if not _in_title(word, titles, typos)]
    if not left:
        return Fit.OWN_NAME
    parties = [telling_words(name.text) for name in profile.names if name.source == NAME_SOURCE_PARTY]
    if _are_among(left, phrase, parties, typos):
        return Fit.OWN_NAME
    mentions = [telling_words(name.text) for name in profile.names if name.source == NAME_SOURCE_MENTION]
    if profile.is_contract and _are_among(left, phrase, parties + mentions, typos):
        return Fit.MENTION
    return Fit.SPEAKS_OF_IT if _speaks_of(phrase, profile) else Fit.NONE


def party_named(words: Sequence[str], profile: Profile, *, typos: bool) -> tuple[int, DocumentName | None]:
    """The party whose name the words begin with, and how many of them belong to it.

    Ordinary words count only as a whole name of several, so that "the target" does not mean Target Corporation.
    """
    best, party = 0, None
    for name in profile.names:
        if name.source != NAME_SOURCE_PARTY:
            continue
        known, length = telling_words(name.text), 0
        while length < min(len(words), len(known)) and same_word(words[length], known[length], typos=typos):
            length += 1
        is_name = not all(map(is_ordinary, words[:length])) or 1 < length == len(known)
        if is_name and (length > best or (length == best and name.role and not (party and party.role))):
            best, party = length, name
    return best, party


def has_word(word: str, profile: Profile, *, typos: bool) -> bool:
    return any(same_word(word, known, typos=typos) for name in profile.names for known in telling_words(name.text))


def _words_from(profile: Profile, source: int) -> set[str]:
    return {word for name in profile.names if name.source == source for word in telling_words(name.text)}


def _is_of_kind(noun: str, profile: Profile, titles: set[str]) -> bool:
    if noun in kinds.ANY_CONTRACT and (profile.is_contract or not titles.isdisjoint(["agreement", "contract"])):
        return True
    if noun in ("document", "file", "attachment"):
        return True
    return noun == profile.kind or any(kinds.noun_of(word) == noun for word in titles)


def _in_title(word: str, titles: set[str], typos: bool) -> bool:
    """People call a "Distributor Agreement" the distribution agreement."""
    if is_ordinary(word) and word.isalpha():
        return any(word_key(word) == word_key(known) for known in titles)
    return any(same_word(word, known, typos=typos) for known in titles)


def _are_among(left: Sequence[str], phrase: Phrase, names: Sequence[Sequence[str]], typos: bool) -> bool:
    def holds(name: Sequence[str], word: str) -> bool:
        return any(same_word(word, known, typos=typos) for known in name)

    if phrase.has_a_name:
        return all(any(holds(name, word) for name in names) for word in left)
    # Ordinary words turn up in many names, so they must stand in a single one, and a lone word must begin it.
    for name in names:
        in_name = [word for word in phrase.words if holds(name, word)]
        if set(left) <= set(in_name) and (len(in_name) > 1 or holds(name[:1], left[0])):
            return True
    return False


def _speaks_of(phrase: Phrase, profile: Profile) -> bool:
    """As an article speaks of "the Good Friday Agreement". A contract is never taken for another that it mentions."""
    if profile.is_contract or not phrase.words or phrase.noun not in kinds.CONTRACT_NOUNS | kinds.LOOSE_CONTRACT_NOUNS:
        return False
    wanted = {word.removesuffix("s") for word in (*phrase.words, phrase.noun)}
    mentions = (name.text for name in profile.names if name.source == NAME_SOURCE_MENTION)
    return any(wanted <= {word.removesuffix("s") for word in telling_words(text)} for text in mentions)
