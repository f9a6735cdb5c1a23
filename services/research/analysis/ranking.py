"""Scores papers against the topic, and says why one is off it."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from citebus.v1.papers_pb2 import Paper, Papers
from citebus.v1.research_settings_pb2 import RankingSettings, RelevanceSettings

from ..dedupe.features import is_preprint, notice_of
from .concepts import Concepts

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

SIMILARITY, KEYWORDS = "similarity", "keywords"
# How well the paper covers the key concept that it covers least, by its words or by its meaning.
WEAKEST_CONCEPT = "weakest_concept"
HALF_LIFE_YEARS = 8
WELL_CITED = 1000
FULL_ABSTRACT = 600
FARTHEST_NEAR_MISS = 0.3
# A paper covers a concept that it does not name as far as their cosine is above a floor, and wholly at the end of the
# range. A longer concept has a higher floor, since a part of it already gives a high cosine.
CONCEPT_FLOOR, FLOOR_PER_WORD, CONCEPT_RANGE = 0.22, 0.1, 0.2


def measure(papers: Sequence[Paper], concepts: Concepts, cosines: "Vectors | None") -> None:
    """`cosines` has a row for each paper: with the topic, and then with each concept."""
    floors = [CONCEPT_FLOOR + FLOOR_PER_WORD * max(size - 1, 0) for size in concepts.sizes]
    for place, paper in enumerate(papers):
        named = concepts.named_in(". ".join([paper.title, *paper.keywords, paper.abstract]))
        paper.scores[KEYWORDS] = 0.7 * sum(named) / len(named) + 0.3 * concepts.share_in(paper.title)
        # Squared, since two words of "breast cancer screening" are another subject.
        covered = [share**2 for share in named]
        if cosines is not None:
            paper.scores[SIMILARITY], *by_concept = cosines[place].tolist()
            meant = (min((cosine - floor) / CONCEPT_RANGE, 1) for cosine, floor in zip(by_concept, floors, strict=True))
            covered = list(map(max, covered, meant))
        paper.scores[WEAKEST_CONCEPT] = min(covered)


def score(papers: Sequence[Paper], settings: RankingSettings, this_year: int, needs_all_concepts: bool) -> None:
    """Of papers that have been measured."""
    appearances = Counter(name for paper in papers for name in _names(paper))
    for paper in papers:
        parts = paper.scores
        parts["venue"] = bool(paper.venue) * (0.5 if is_preprint(paper) else 1)
        parts["abstract"] = min(len(paper.abstract) / FULL_ABSTRACT, 1)
        parts["citations"] = min(math.log1p(paper.citation_count) / math.log1p(WELL_CITED), 1)
        parts["recency"] = 0.5 ** (max(this_year - paper.year, 0) / HALF_LIFE_YEARS) if paper.year else 0
        parts["authors"] = min(max((appearances[name] + 1 for name in _names(paper)), default=0) / 4, 1)
        covered = parts[WEAKEST_CONCEPT] if needs_all_concepts else min(2 * parts[KEYWORDS], 1)
        parts["penalty"] = settings.off_topic_penalty * (1 - covered)
        # With no embeddings, the keywords stand in for the similarity.
        values = {SIMILARITY: parts[KEYWORDS]} | dict(parts)
        weights = {field.name: getattr(settings.weights, field.name) for field in settings.weights.DESCRIPTOR.fields}
        paper.score = sum(weight * values[name] for name, weight in weights.items()) * (1 - parts["penalty"])


def _names(paper: Paper) -> set[tuple[str, str]]:
    return {(each.family.lower(), each.given[:1].lower()) for each in paper.authors}


def why_off_topic(paper: Paper, settings: RelevanceSettings, needs_all_concepts: bool) -> str:
    """Empty for a paper that is on topic."""
    if paper.chosen:
        return ""
    coverage = paper.scores[WEAKEST_CONCEPT] if needs_all_concepts else 1
    if reason := why_too_far(paper.scores.get(SIMILARITY, 1), coverage, settings):
        return reason
    if paper.HasField("score") and paper.score < settings.min_rank_score:
        return f"Rank score below {settings.min_rank_score:g} ({paper.score:.2f})"
    return ""


def why_too_far(similarity: float, coverage: float, settings: RelevanceSettings) -> str:
    if similarity < settings.min_embedding_similarity:
        return f"Similarity to the topic below {settings.min_embedding_similarity:g} ({similarity:.2f})"
    return "Deals with only a part of the topic" if coverage < settings.min_concept_coverage else ""


def may_speak_for_the_topic(paper: Paper, among: Papers) -> bool:
    """Not one that was retracted, or that was kept only to make up the number."""
    return not paper.retracted and paper.number not in among.near_misses


def is_near_miss(paper: Paper, settings: RelevanceSettings) -> bool:
    """A paper on something else altogether is not kept, however few there are."""
    closeness = paper.scores.get(SIMILARITY, paper.scores[KEYWORDS])
    return closeness >= min(settings.min_embedding_similarity, FARTHEST_NEAR_MISS) and not notice_of(paper)
