"""Which fields of two records agree, allowing for how databases abbreviate them."""

from dataclasses import dataclass

from rapidfuzz import fuzz

from .features import Features

# True when both records have the field and agree, False when they differ, and None when one lacks it.
Agreement = bool | None


@dataclass(frozen=True)
class Evidence:
    authors: Agreement
    year: Agreement
    venue: Agreement
    volume: Agreement
    issue: Agreement
    page: Agreement


def evidence_of(a: Features, b: Features) -> Evidence:
    return Evidence(
        authors=_authors(a, b),
        year=_equal(a.year, b.year),
        venue=_venues(a.venue, b.venue),
        volume=_equal(a.volume, b.volume),
        issue=_equal(a.issue, b.issue),
        page=_equal(a.first_page, b.first_page),
    )


def _equal(a: object, b: object) -> Agreement:
    return a == b if a and b else None


def _authors(a: Features, b: Features) -> Agreement:
    if not (a.families and b.families):
        return None
    fewer, more = sorted((a, b), key=lambda record: len(record.families))
    # Some databases take the given name for the family's.
    shared = sum(
        name in more.name_words or any(_same_name(name, each) for each in more.families) for name in fewer.families
    )
    return shared >= len(fewer.families) * (0.5 if _same_name(a.families[0], b.families[0]) else 0.75)


def _same_name(a: str, b: str) -> bool:
    """Databases cut double names differently, and drop the letters that they cannot store."""
    return a == b or (min(len(a), len(b)) >= 4 and (a in b or b in a or fuzz.ratio(a, b) >= 80))


def _venues(a: tuple[str, ...], b: tuple[str, ...]) -> Agreement:
    if not (a and b):
        return None
    short, long = sorted((a, b), key=lambda words: sum(map(len, words)))
    initials = "".join(word[0] for word in long)
    if fuzz.ratio("".join(a), "".join(b)) >= 90 or (len(initials) > 2 and short[0] == initials):
        return True
    remaining = iter(long)
    if not all(any(_abbreviates(word, other) or _abbreviates(other, word) for other in remaining) for word in short):
        return False
    # "Stroke" is in "Stroke; a journal of cerebral circulation", but also in "International Journal of Stroke".
    return True if len(short) == len(long) else None


def _abbreviates(short: str, long: str) -> bool:
    """As "natl" does "national"."""
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
