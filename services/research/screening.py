"""Decides which of the records that were found go on, and keeps account of all the others."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from citebus.errors import CitebusError
from citebus.kit import Context
from citebus.v1 import papers_pb2 as pb
from citebus.v1.papers_pb2 import Brief, DroppedPaper, Paper, Papers
from citebus.v1.research_settings_pb2 import PaperRetrievalSettings

from .analysis.ranking import SIMILARITY, WEAKEST_CONCEPT
from .analysis.retractions import mark_retracted
from .dedupe.features import notice_of, words_of
from .dedupe.grouping import Grouping
from .embedding import Embedding
from .providers import files
from .providers.gathering import FILES

# In reciprocal rank fusion, a place counts 1 / (this + the place).
FUSION = 60
_NOTICES = {"retraction": "A notice of retraction", "erratum": "An erratum", "concern": "An expression of concern"}

# The records of one paper, the fullest first.
Group = list[Paper]


def dropped(paper: Paper, kind: "pb.Exclusion.ValueType", reason: str) -> DroppedPaper:
    return DroppedPaper(
        title=paper.title,
        reason=reason,
        kind=kind,
        id=paper.origins[0].id if paper.origins else "",
        year=paper.year,
        doi=paper.ids.get("doi", ""),
        similarity=paper.scores.get(SIMILARITY),
        coverage=paper.scores.get(WEAKEST_CONCEPT),
    )


@dataclass(frozen=True)
class Screening:
    brief: Brief
    settings: PaperRetrievalSettings
    embedding: Embedding
    context: Context

    async def run(self, found: Papers) -> list[Paper]:
        """The records that go on. A paper that does not is logged once, and its other records as duplicates."""
        groups = await asyncio.to_thread(_grouped, found.papers)
        choices = await asyncio.to_thread(_choices, groups, self.brief, self.context.warn)

        def drop(group: Group, kind: "pb.Exclusion.ValueType", reason: str) -> None:
            found.log.dropped.append(dropped(group[0], kind, reason))
            found.log.duplicates += len(group) - 1

        passing, competing = list[Group](), list[Group]()
        for place, group in enumerate(groups):
            for paper in group:
                paper.chosen = choices.get(place, False)
            if group[0].chosen:
                passing.append(group)
            elif reason := "Left out by you" if place in choices else self._why_not(group):
                drop(group, pb.EXCLUSION_OTHER, reason)
            else:
                is_from_files = all(paper.origins[0].provider == FILES for paper in group)
                (competing if is_from_files else passing).append(group)
        limit = self.settings.file_candidates
        if len(competing) > limit:
            competing = await self._ranked(competing)
        for group in competing[limit:]:
            drop(group, pb.EXCLUSION_BEYOND_LIMIT, f"Not among the {limit:,} nearest records of the files")
        return [paper for group in passing + competing[:limit] for paper in group]

    def _why_not(self, group: Group) -> str:
        if notice := _NOTICES.get(notice_of(group[0])):
            return f"{notice}, and no study"
        first, last = self.brief.year_from, self.brief.year_to
        # One with no year passes.
        is_in_years = any(not paper.year or first <= paper.year <= (last or paper.year) for paper in group)
        return "" if is_in_years else "Outside the years"

    async def _ranked(self, groups: list[Group]) -> list[Group]:
        papers = [group[0] for group in groups]
        by_words = await asyncio.to_thread(files.by_words, papers, self.brief)
        unmatched = sorted(set(range(len(papers))) - set(by_words))
        scores = np.zeros(len(papers))
        for ranking in by_words, await self._by_meaning(papers, by_words + unmatched):
            scores[ranking] += 1 / (FUSION + np.arange(len(ranking)))
        return [groups[place] for place in np.argsort(-scores, kind="stable")]

    async def _by_meaning(self, papers: Sequence[Paper], likeliest_first: list[int]) -> list[int]:
        try:
            await self.embedding.fill([papers[each] for each in likeliest_first], self.settings.file_embedding_seconds)
            places = [place for place, paper in enumerate(papers) if paper.vector]
            if len(places) < len(papers):
                self.context.warn(
                    f"{len(papers) - len(places):,} records were ranked by words alone, since the time to embed them "
                    "ran out (retrieval.file_embedding_seconds). Another run goes on from there.",
                    partial=True,
                )
            if not places:
                return []
            [topic] = await self.embedding.of_texts([self.brief.subject])
            cosines = await self.embedding.of_papers([papers[place] for place in places]) @ topic
        except CitebusError as error:
            self.context.warn(f"The files' records were ranked by words alone. {error}", partial=True)
            return []
        for place, cosine in zip(places, cosines.tolist(), strict=True):
            papers[place].scores[SIMILARITY] = cosine
        return [places[each] for each in np.argsort(-cosines, kind="stable")]


def _grouped(papers: Sequence[Paper]) -> list[Group]:
    papers = list(papers)
    mark_retracted(papers)
    groups = [[papers[place] for place in places] for places in Grouping(papers).groups()]
    for group in groups:
        group.sort(key=lambda paper: -len(paper.abstract))
        is_retracted = any(paper.retracted for paper in group)
        for paper in group:
            paper.retracted = is_retracted
    return groups


def _choices(groups: Sequence[Group], brief: Brief, warn: Callable[[str], None]) -> dict[int, bool]:
    """Whether the user has put a group in or left it out, by its place."""
    if not brief.choices:
        return {}
    names = [{name for paper in group for name in _names_of(paper)} for group in groups]
    choices: dict[int, bool] = {}
    for choice in brief.choices:
        given = choice.name.strip().lower()
        wanted = {given, given.rpartition("doi.org/")[2], " ".join(words_of(given))}
        places = [place for place, own in enumerate(names) if own & wanted]
        if not places:
            warn(f"No paper was found by the name “{choice.name}”, to {'include' if choice.included else 'exclude'}.")
        choices |= dict.fromkeys(places, choice.included)
    return choices


def _names_of(paper: Paper) -> list[str]:
    ids = [*paper.ids.values(), *(origin.id for origin in paper.origins)]
    return [" ".join(words_of(paper.title)), *(each.lower() for each in ids if each)]
