"""Finds the phrases of a question that may name a document, such as "the Acme lease" or "our contract with Acme".

Grammar alone cannot say where a name ends, so each phrase comes with its readings, and the profiles choose.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citebus.profiles import kinds
from citebus.text.names import is_ordinary

from .words import COMPOUND_HEADS, DEFINITE, DESCRIPTORS, INDEFINITE, Word

LONGEST_NAME = 12
_NAMES_A_PARTY = frozenset(["with", "between"])
_ALSO_VERBS = frozenset(["deal", "guide", "lease", "license", "report"])
_MAY_NAME = frozenset(["for", "of", "from"])
_INSIDE_NAMES = frozenset(["and", "of", "for", "the"])


@dataclass(frozen=True)
class Phrase:
    """One reading of a reference."""

    # Its place in the question, with its article.
    start: int
    end: int
    # Those that the document's names must have.
    words: tuple[str, ...]
    noun: str
    plural: bool = False

    @property
    def has_a_name(self) -> bool:
        return not all(map(is_ordinary, self.words))


@dataclass(frozen=True)
class Reference:
    # The longest first.
    readings: list[Phrase]
    # The reading to report when none fits a document.
    plain: Phrase
    # Only a document can be meant, so when none fits, it is missing.
    is_certain: bool
    # Of "the Acme and Globex agreements": each one by itself.
    parts: list[Phrase]


def find_references(words: Sequence[Word]) -> list[Reference]:
    references: list[Reference] = []
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else None
        # Of "lease agreement", the last noun is the one that is described.
        describes_next = following and not following.after_break and kinds.noun_of(following.text)
        if following and _is_verb(words, place + 1):
            describes_next = False
        is_inside_last = _is_verb(words, place) or (references and word.start < references[-1].plain.end)
        if describes_next or is_inside_last or not kinds.noun_of(word.text):
            continue
        if reference := _reference(words, place):
            references.append(reference)
    return references


def _is_verb(words: Sequence[Word], place: int) -> bool:
    """As the last word of "What does the Acme agreement license?" is."""
    follows_a_contract = place > 0 and words[place - 1].text in kinds.ANY_CONTRACT
    return follows_a_contract and words[place].text.removesuffix("s") in _ALSO_VERBS


def _reference(words: Sequence[Word], place: int) -> Reference | None:
    noun = kinds.noun_of(words[place].text)
    plural, first = noun != words[place].text, _plain_start(words, place)
    article = words[first - 1] if first and not words[first].after_break else None
    is_definite = bool(article and article.is_among(DEFINITE)) or any(each.possessive for each in words[first:place])
    is_indefinite = bool(article and article.is_among(INDEFINITE))
    ends, plain_end = _ends(words, place)

    def phrase(start: int, end: int) -> Phrase:
        named = [*words[start:place], *words[place + 2 : end + 1]]
        telling = (each.text for each in named if each.tells and not each.is_among(DESCRIPTORS))
        return Phrase(
            words[start - 1 if _has_article(words, start) else start].start,
            words[end].end,
            tuple(telling),
            noun,
            plural,
        )

    plain = phrase(first, plain_end)
    if is_indefinite and not plural and not plain.has_a_name:
        return None
    starts = [*_longer_starts(words, first), first]
    if plain.words and not plain.has_a_name and not is_definite and _has_article(words, starts[0]):
        # In "the Bank of Scotland agreement", the article stands before the whole name.
        plain, is_definite = phrase(starts[0], plain_end), True
    starts = [each for start in starts for each in (start, *_shorter_starts(words, start, place))]
    readings = [phrase(start, end) for end in ends for start in starts]
    is_specific = noun in kinds.CONTRACT_NOUNS | {"handbook"} and noun not in kinds.ANY_CONTRACT
    readings = [each for each in readings if each.words or (is_specific and (is_definite or plural))]
    if not readings:
        return None
    is_compound = place + 1 < len(words) and words[place + 1].is_among(COMPOUND_HEADS)
    if words[place].after_dot:
        is_certain = True
    elif plain.has_a_name:
        is_certain = noun in kinds.CONTRACT_NOUNS | kinds.LOOSE_CONTRACT_NOUNS
    elif plural:
        is_certain = noun in kinds.CONTRACT_NOUNS and (is_definite or is_indefinite) and plain_end == place
    else:
        is_certain = noun in kinds.CONTRACT_NOUNS and is_definite and bool(plain.words) and not is_compound
    parts = _parts(words, starts[0], place, plain) if plural else []
    return Reference(readings, plain, is_certain, parts)


def _plain_start(words: Sequence[Word], place: int) -> int:
    first = place
    while first > max(place - LONGEST_NAME, 0) and not words[first].after_break:
        before = words[first - 1]
        # In "the signed Acme lease" and "the assigned contract" a verb's form describes the document.
        if before.is_grammar or (before.ends_a_name and not _follows_article(words, first - 1)):
            break
        first -= 1
    return first


def _has_article(words: Sequence[Word], first: int) -> bool:
    return first > 0 and not words[first].after_break and words[first - 1].is_among(DEFINITE)


def _follows_article(words: Sequence[Word], place: int) -> bool:
    """ "This" and "that" do not count, since a verb may follow them."""
    return place > 0 and words[place - 1].is_among(frozenset(["the", "our"]))


def _longer_starts(words: Sequence[Word], first: int) -> list[int]:
    """A name may have small words in it, as "the Bank of America agreement" has."""
    starts: list[int] = []
    while first > 1 and not words[first].after_break and not words[first - 1].after_break and len(starts) < 3:
        between = words[first - 1]
        if between.is_among(DEFINITE) or (between.is_grammar and not between.is_among(_INSIDE_NAMES)):
            break
        if (earlier := _plain_start(words, first - 1)) == first - 1:
            break
        starts.append(first := earlier)
    return starts[::-1]


def _shorter_starts(words: Sequence[Word], first: int, place: int) -> list[int]:
    """With no article, the words before a name may be the question's own, as in "Outline Acme's agreement"."""
    if first >= place - 1 or _has_article(words, first) or not is_ordinary(words[first].text):
        return []
    opens_a_sentence = first == 0 or words[first].after_break
    name = next((start for start in range(first, place) if not is_ordinary(words[start].text)), None)
    return sorted({*([first + 1] if opens_a_sentence else []), *([name] if name else [])})


def _ends(words: Sequence[Word], place: int) -> tuple[list[int], int]:
    """The last word of each reading, the longest first, and that of the plain one."""
    if place + 2 >= len(words) or words[place + 1].after_break:
        return [place], place
    link = words[place + 1]
    if not (link.is_among(_NAMES_A_PARTY) or link.is_among(_MAY_NAME)):
        return [place], place
    ends = list(_name_ends(words, place + 2))
    if link.text == "between" and any(each.text == "and" for each in words[place + 2 : max(ends, default=0)]):
        ends = [end for end in ends if any(each.text == "and" for each in words[place + 2 : end])]
    if link.is_among(_MAY_NAME) or not ends:
        return [*reversed(ends), place], place
    plain_end = next((end for end in ends if end + 1 == len(words) or _is_boundary(words[end + 1])), ends[-1])
    return ends[::-1], plain_end


def _name_ends(words: Sequence[Word], first: int) -> Iterator[int]:
    """A name ends before a verb or a small word. If it was typed with capitals, it may also end where they do."""
    for end in range(first, min(first + LONGEST_NAME, len(words))):
        word = words[end]
        if word.after_break or (word.is_grammar and not word.is_among(_INSIDE_NAMES)):
            return
        if word.is_grammar:
            continue
        following = words[end + 1] if end + 1 < len(words) else None
        if (
            following is None
            or _is_boundary(following)
            or (following.in_lower_case and is_ordinary(following.text) and not word.in_lower_case)
        ):
            yield end


def _is_boundary(following: Word) -> bool:
    return following.after_break or following.ends_a_name


def _parts(words: Sequence[Word], first: int, place: int, plain: Phrase) -> list[Phrase]:
    names: list[list[str]] = [[]]
    for word in words[first:place]:
        if word.is_among(frozenset(["and"])):
            names.append([])
        elif word.tells and not word.is_among(DESCRIPTORS):
            names[-1].append(word.text)
    start = words[first - 1 if _has_article(words, first) else first].start
    parts = [Phrase(start, words[place].end, tuple(name), plain.noun) for name in names if name]
    return parts if len(parts) > 1 else []
