"""Whether two records are one paper. A missed duplicate costs a minute and a false merge a paper, so doubt says no."""

from enum import IntEnum

from .evidence import evidence_of
from .features import Features
from .titles import Titles, compare_titles

# A work has only one of each. Providers give one work several ids of their own.
_UNIQUE_IDS = "doi", "pmid", "arxiv", "document"
PREPRINT_YEARS = 3


class Verdict(IntEnum):
    # No chain of other records may join them.
    APART = 0
    UNPROVEN = 1
    # All agrees but the wording of the titles, which embeddings can judge.
    IF_SAME_MEANING = 2
    LIKELY = 3
    CERTAIN = 4


def compare(a: Features, b: Features) -> Verdict:
    ids = {name: a.ids[name] == b.ids[name] for name in a.ids.keys() & b.ids.keys()}
    are_versions = a.is_preprint != b.is_preprint
    if not are_versions and not ids.get("pmid") and any(ids.get(name) is False for name in _UNIQUE_IDS):
        return Verdict.APART
    if any(same for name, same in ids.items() if name != "doi"):
        return Verdict.CERTAIN
    pair = _Pair(a, b)
    if a.notice != b.notice:
        return pair.of_notice_and_paper()
    if ids.get("doi"):
        return pair.with_one_doi()
    return pair.of_preprint_and_paper() if are_versions else pair.at_one_place() or pair.elsewhere()


class _Pair:
    def __init__(self, a: Features, b: Features) -> None:
        self.a, self.b = a, b
        self.titles, self.same = compare_titles(a.words, b.words), evidence_of(a, b)
        self.years_apart = abs(a.year - b.year) if a.year and b.year else 0
        # Unlike "Editorial".
        self.title_is_telling = min(len(a.title), len(b.title)) >= 25 or min(len(a.words), len(b.words)) >= 6
        # Articles cannot share several pages, as abstracts and letters can share one.
        several_pages = a.last_page - a.first_page >= 2 and not a.is_numbered
        self.same_span = self.same.page and a.last_page == b.last_page and several_pages

    def of_notice_and_paper(self) -> Verdict:
        """One database may label an erratum, where another gives it the paper's bare title."""
        same, labels = self.same, {self.a.notice, self.b.notice}
        is_bare_twin = "" in labels and "reply" not in labels and self.titles >= Titles.EXTENDED
        same_place = same.page and same.volume and self.a.last_page == self.b.last_page
        return Verdict.LIKELY if is_bare_twin and same_place and same.authors is not False else Verdict.APART

    def with_one_doi(self) -> Verdict:
        """All the abstracts of a conference may have the DOI of its supplement."""
        are_articles = not (self.a.is_abstract or self.b.is_abstract)
        is_retitled = (
            are_articles and self.titles == Titles.UNLIKE and self.same.authors and self.same.page is not False
        )
        is_mistyped = self.titles == Titles.SIBLINGS and self.same_span
        return Verdict.CERTAIN if self.titles >= Titles.EXTENDED or is_retitled or is_mistyped else Verdict.UNPROVEN

    def of_preprint_and_paper(self) -> Verdict:
        alike = self.titles == Titles.SAME and self.same.authors and self.years_apart <= PREPRINT_YEARS
        return Verdict.LIKELY if alike else Verdict.UNPROVEN

    def at_one_place(self) -> Verdict | None:
        """With the same first page, a slip in one other field is forgiven. None if that does not settle it."""
        same, titles = self.same, self.titles
        if not (same.page and (same.volume or (same.year and (same.venue or self.same_span)))):
            return None
        slips = [same.authors, same.venue, same.volume, self.years_apart <= 1].count(False)
        is_forgiven = not slips or (slips == 1 and self.title_is_telling)
        if titles == Titles.SAME and is_forgiven and (same.authors is not False or self.same_span):
            return Verdict.CERTAIN
        if titles == Titles.EXTENDED and ((same.authors and not slips) or (self.same_span and is_forgiven)):
            return Verdict.LIKELY
        is_translated = titles == Titles.UNLIKE and self.same_span and same.authors and not slips
        return Verdict.LIKELY if is_translated else None

    def elsewhere(self) -> Verdict:
        """The pages differ, or one record has none."""
        a, b, same = self.a, self.b, self.same
        if self.titles == Titles.SIBLINGS or self.years_apart > 1 or False in (same.volume, same.authors):
            return Verdict.APART
        has_one_title = self.titles == Titles.SAME and self.title_is_telling
        if same.page is False:
            return Verdict.LIKELY if has_one_title and self._is_renumbered() else Verdict.APART
        if has_one_title and a.opening and a.opening == b.opening:
            return Verdict.LIKELY
        # A journal may go by its own name and by a translated one.
        same_issue = same.volume and same.issue and same.year and same.authors
        if (same.venue is False and not same_issue) or same.issue is False:
            return Verdict.APART
        # A year lies between the online version and print, but also between a talk and its paper.
        may_be_a_talk = a.is_abstract != b.is_abstract and same.venue and not same.volume
        if may_be_a_talk or (same.year is False and not same.venue):
            return Verdict.UNPROVEN
        all_else_agrees = same.authors and same.year and same.venue
        if has_one_title or (self.titles == Titles.SAME and all_else_agrees):
            return Verdict.LIKELY
        if self.titles == Titles.EXTENDED and self.title_is_telling and all_else_agrees and same.volume:
            return Verdict.LIKELY
        alike = self.title_is_telling and same.authors and same.year and a.families == b.families
        return Verdict.IF_SAME_MEANING if alike and not (a.is_abstract or b.is_abstract) else Verdict.UNPROVEN

    def _is_renumbered(self) -> bool:
        """Whether the pages differ as two notations of one place do: an article's number and 1-9, or a slip."""
        a, b, same = self.a, self.b, self.same
        overlap = a.first_page < b.last_page and b.first_page < a.last_page
        by_number = (a.is_numbered or b.is_numbered) and a.is_abstract == b.is_abstract
        same_issue = same.venue and same.volume and same.year and same.issue is not False
        return bool(same_issue and same.authors and (overlap or by_number))
