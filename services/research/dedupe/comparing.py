"""Whether two records are one paper. A missed duplicate costs a minute and a false merge a paper, so doubt says no."""

from dataclasses import dataclass
from enum import IntEnum

from rapidfuzz import fuzz

from .features import Features
from .titles import Titles, compare_titles

# True when both records have the field and agree, False when they differ, and None when one lacks it.
Agreement = bool | None

# A work has only one of each. Providers give one work several ids of their own.
_UNIQUE_IDS = "doi", "pmid", "arxiv", "document"


class Verdict(IntEnum):
    # No chain of other records may join them.
    APART = 0
    UNPROVEN = 1
    # All agrees but the wording of the titles, which embeddings can judge.
    IF_SAME_MEANING = 2
    LIKELY = 3
    CERTAIN = 4


@dataclass(frozen=True)
class Evidence:
    authors: Agreement
    year: Agreement
    venue: Agreement
    volume: Agreement
    issue: Agreement
    page: Agreement


def compare(a: Features, b: Features) -> Verdict:
    ids = {name: a.ids[name] == b.ids[name] for name in a.ids.keys() & b.ids.keys()}
    are_versions = a.is_preprint != b.is_preprint
    if not are_versions and not ids.get("pmid") and any(ids.get(name) is False for name in _UNIQUE_IDS):
        return Verdict.APART
    if any(same for name, same in ids.items() if name != "doi"):
        return Verdict.CERTAIN
    titles, facts = compare_titles(a.words, b.words), _evidence(a, b)
    if a.notice != b.notice:
        # One database may label an erratum, where another gives it the paper's bare title.
        same_place = titles >= Titles.EXTENDED and facts.page and facts.volume and a.last_page == b.last_page
        return (
            Verdict.LIKELY
            if same_place
            and facts.authors is not False
            and not (a.notice and b.notice)
            and "reply" not in (a.notice, b.notice)
            else Verdict.APART
        )
    if ids.get("doi"):
        # All the abstracts of a conference may have its supplement's DOI.
        translated = (
            titles == Titles.UNLIKE
            and facts.authors
            and facts.page is not False
            and not (a.is_abstract or b.is_abstract)
        )
        return Verdict.CERTAIN if titles >= Titles.EXTENDED or translated else Verdict.UNPROVEN
    if are_versions:
        close = not (a.year and b.year) or abs(a.year - b.year) <= 3
        return Verdict.LIKELY if titles == Titles.SAME and facts.authors and close else Verdict.UNPROVEN
    return _without_ids(a, b, titles, facts)


def _without_ids(a: Features, b: Features, titles: Titles, facts: Evidence) -> Verdict:
    years_apart = abs(a.year - b.year) if a.year and b.year else 0
    is_telling = min(len(a.title), len(b.title)) >= 25 or min(len(a.words), len(b.words)) >= 6
    # Articles of several pages cannot share them, as abstracts and letters can.
    same_span = facts.page and a.last_page == b.last_page and a.last_page - a.first_page >= 2 and not a.is_numbered
    if facts.page and (facts.volume or (facts.venue and facts.year) or (same_span and facts.year)):
        against = [facts.authors, facts.venue, facts.volume, years_apart <= 1].count(False)
        if titles == Titles.SAME and against <= is_telling and (facts.authors is not False or same_span):
            return Verdict.CERTAIN
        if titles == Titles.SAME and facts.authors and same_span and facts.volume:
            return Verdict.CERTAIN
        if facts.authors and not against and (titles == Titles.EXTENDED or (titles == Titles.UNLIKE and same_span)):
            return Verdict.LIKELY
        if titles == Titles.EXTENDED and same_span and is_telling and against <= 1:
            return Verdict.LIKELY
    if titles == Titles.SIBLINGS or years_apart > 1 or False in (facts.volume, facts.authors):
        return Verdict.APART
    if facts.page is False:
        same_volume = facts.venue and facts.volume and facts.year and facts.issue is not False
        renumbered = same_volume and titles == Titles.SAME and is_telling and facts.authors and _is_renumbered(a, b)
        return Verdict.LIKELY if renumbered else Verdict.APART
    # A journal may go by its own name and by a translated one.
    same_issue = facts.volume and facts.issue and facts.year and facts.authors
    if (facts.venue is False and not same_issue) or (facts.issue is False and not facts.page):
        return Verdict.APART
    # A year's difference is usual between an early online version and print, and also between a talk and its paper.
    if facts.year is False and not (facts.venue and a.is_abstract == b.is_abstract):
        return Verdict.UNPROVEN
    if titles == Titles.SAME and (is_telling or (facts.authors and facts.year and facts.venue)):
        return Verdict.LIKELY
    if titles == Titles.EXTENDED and is_telling and facts.authors and facts.venue and facts.volume and facts.year:
        return Verdict.LIKELY
    alike = is_telling and facts.authors and facts.year and a.families == b.families and a.is_abstract == b.is_abstract
    return Verdict.IF_SAME_MEANING if alike else Verdict.UNPROVEN


def _is_renumbered(a: Features, b: Features) -> bool:
    """Whether the pages differ as two notations of one place do: an article's number and 1-9, or a slip."""
    overlap = a.first_page < b.last_page and b.first_page < a.last_page
    return overlap or ((a.is_numbered or b.is_numbered) and a.is_abstract == b.is_abstract)


def _evidence(a: Features, b: Features) -> Evidence:
    return Evidence(
        authors=_authors(a.families, b.families),
        year=_equal(a.year, b.year),
        venue=_venues(a.venue, b.venue),
        volume=_equal(a.volume, b.volume),
        issue=_equal(a.issue, b.issue),
        page=_equal(a.first_page, b.first_page),
    )


def _equal(a: object, b: object) -> Agreement:
    return a == b if a and b else None


def _authors(a: tuple[str, ...], b: tuple[str, ...]) -> Agreement:
    if not (a and b):
        return None
    fewer, more = sorted((a[:10], b[:10]), key=len)
    shared = sum(any(_same_name(name, other) for other in more) for name in fewer)
    return shared >= len(fewer) * (0.5 if _same_name(a[0], b[0]) else 0.75)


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
