"""One score for how likely two records are one paper, from the fields in which they agree and differ."""

from rapidfuzz import fuzz

from .evidence import evidence_of
from .features import Features
from .titles import Titles

# The log-odds that each sign adds. `python -m bench.damaged_exports DATA --fit` fits them.
WEIGHTS: dict[str, float] = {
    "any pair": -2.0,
    "one is a talk": -3.1,
    "other authors": -2.7,
    "other issue": -2.7,
    "other pages": -3.8,
    "other venue": -1.7,
    "other volume": -1.9,
    "pages renumbered": 0.3,
    "same authors": 0.9,
    "same first author": 0.4,
    "same first page": 1.8,
    "same issue": 1.4,
    "same span of pages": 2.4,
    "same venue": -0.3,
    "same volume": 1.9,
    "short title": 0.0,
    "title extended": 1.4,
    "title same": 1.1,
    "title siblings": -1.7,
    "title unlike": -2.8,
    "title's likeness": 1.6,
    "years further apart": -4.1,
    "years one apart": 0.3,
}
# Not fitted, since those exports have no abstracts.
SAME_ABSTRACT = 4


def score(a: Features, b: Features, titles: Titles) -> float:
    """In log-odds."""
    fitted = sum(WEIGHTS[name] * value for name, value in signs(a, b, titles).items())
    return fitted + SAME_ABSTRACT if share_an_abstract(a, b) else fitted


def signs(a: Features, b: Features, titles: Titles) -> dict[str, float]:
    """A field that one record lacks gives no sign either way."""
    same, years_apart = evidence_of(a, b), abs(a.year - b.year) if a.year and b.year else 0
    # An article's number, and pages that are counted from 1, say nothing against the printed pages.
    is_renumbered = a.is_numbered != b.is_numbered or (a.first_page < b.last_page and b.first_page < a.last_page)
    found: dict[str, float] = {
        "any pair": 1,
        f"title {titles.name.lower()}": 1,
        "title's likeness": max(fuzz.ratio(a.title, b.title) - 50, 0) / 50,
        "short title": not has_telling_titles(a, b),
        "same first author": bool(a.families) and a.families[:1] == b.families[:1],
        "years one apart": years_apart == 1,
        "years further apart": years_apart > 1,
        "same span of pages": share_a_span(a, b),
        "other pages": same.page is False and not is_renumbered,
        "pages renumbered": same.page is False and is_renumbered,
        "one is a talk": a.is_abstract != b.is_abstract,
    }
    for field in "authors", "venue", "volume", "issue":
        found[f"same {field}"], found[f"other {field}"] = getattr(same, field) is True, getattr(same, field) is False
    return found | {"same first page": same.page is True}


def has_telling_titles(a: Features, b: Features) -> bool:
    """Unlike "Editorial"."""
    return min(len(a.title), len(b.title)) >= 25 or min(len(a.words), len(b.words)) >= 6


def share_a_span(a: Features, b: Features) -> bool:
    """Articles cannot share several pages, as abstracts and letters can share one."""
    several_pages = a.last_page - a.first_page >= 2 and not a.is_numbered
    return several_pages and (a.first_page, a.last_page) == (b.first_page, b.last_page)


def share_an_abstract(a: Features, b: Features) -> bool:
    return bool(a.opening) and a.opening == b.opening
