"""Whether two records are one paper. A missed duplicate costs a minute and a false merge a paper, so doubt says no."""

from enum import IntEnum

from .evidence import evidence_of
from .features import Features
from .scoring import has_telling_titles, score, share_a_span, share_an_abstract
from .titles import Titles, compare_titles

# A work has only one of each. Providers give one work several ids of their own.
_UNIQUE_IDS = "doi", "pmid", "arxiv", "document"
PREPRINT_YEARS = 3
# Scores, in log-odds.
CERTAIN, LIKELY, UNLIKELY = 5, 0.5, 0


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
    return pair.of_preprint_and_paper() if are_versions else pair.by_score()


class _Pair:
    def __init__(self, a: Features, b: Features) -> None:
        self.a, self.b = a, b
        self.titles, self.same = compare_titles(a.words, b.words), evidence_of(a, b)
        self.years_apart = abs(a.year - b.year) if a.year and b.year else 0
        self.same_span = share_a_span(a, b)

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

    def by_score(self) -> Verdict:
        a, b, same = self.a, self.b, self.same
        if self.titles == Titles.SIBLINGS:
            return Verdict.APART
        odds = score(a, b, self.titles)
        # These would be merged on no evidence: two editorials, and a paper with no place that may be a talk or not.
        is_bare = not (has_telling_titles(a, b) or same.page or (same.authors and same.year and same.venue))
        may_be_a_talk = a.is_abstract != b.is_abstract and not (same.volume or same.page or share_an_abstract(a, b))
        if odds >= LIKELY and not (is_bare or may_be_a_talk):
            return Verdict.CERTAIN if odds >= CERTAIN and same.page else Verdict.LIKELY
        all_else_agrees = same.year and same.authors and a.families == b.families and same.venue is not False
        is_in_no_other_place = False not in (same.volume, same.issue, same.page) and not (
            a.is_abstract or b.is_abstract
        )
        if all_else_agrees and is_in_no_other_place and has_telling_titles(a, b):
            return Verdict.IF_SAME_MEANING
        return Verdict.APART if odds < UNLIKELY else Verdict.UNPROVEN
