"""Reorders candidates with a cross-encoder, and serves the chunk tools."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from citebus.kit import Host, Recovery, Service, Stage
from citebus.models.loading import Scoring, load_cross_encoder
from citebus.models.scores import scaled
from citebus.models.scripts import can_read
from citebus.text.greetings import without_greeting
from citebus.text.numbers import is_telling
from citebus.text.passages import labelled, text_at
from citebus.text.search_words import query_words, text_words
from citebus.v1.artifacts_pb2 import Candidates, Focus, Passage, Queries, Question
from citebus.v1.settings_pb2 import RerankSettings

from .chunk_tools import tools

ALWAYS_READ = 6


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Scoring]:
    yield await asyncio.to_thread(load_cross_encoder, host.settings.models)


service = Service("rerank", setup)
service.include(tools)


@service.node(Stage.RETRIEVAL, timeout=60, recovery=Recovery.SKIP)
async def cross_encoder(
    question: Question,
    queries: Queries,
    focus: Focus | None,
    candidates: Candidates,
    settings: RerankSettings,
    model: Scoring,
) -> Candidates:
    """Reads the best candidates beside the question, and blends that score with the one they came with.

    Alone, a general cross-encoder orders contract clauses worse than the blend does.
    """
    query = focus.question if focus else without_greeting(queries.restated or question.text)
    passages = list(candidates.passages)
    size = pool_size([passage.score for passage in passages], settings)
    pool, rest = passages[:size], passages[size:]
    weight = settings.weight if await can_read(model.name, query) else 0
    logits = await model.score(query, [window(query, passage) for passage in pool])
    for passage, logit, new, old in zip(pool, logits, scaled(logits), scaled([p.score for p in pool]), strict=True):
        passage.scores["rerank"] = logit
        passage.score = passage.scores["blended"] = weight * new + (1 - weight) * old
    prefer_exact_numbers(query, pool)
    for passage in rest:
        # The scale starts at the pool's worst, and these came in below that.
        passage.score = passage.scores["blended"] = 0
    if settings.HasField("threshold"):
        passages = [passage for passage in pool if passage.scores["rerank"] >= settings.threshold]
    return Candidates(passages=sorted(passages, key=lambda passage: -passage.score))


def prefer_exact_numbers(query: str, pool: list[Passage]) -> None:
    """The models take 61,400 for 61 and 400, so having the very number makes up half of a passage's score."""
    numbers = {word for word in query_words(query) if is_telling(word)}
    if not numbers:
        return
    has_one = [not numbers.isdisjoint(text_words(labelled(each.title, each.section, each.text))) for each in pool]
    if any(has_one):
        for passage, has_it in zip(pool, has_one, strict=True):
            passage.score = passage.scores["blended"] = (passage.score + has_it) / 2


def pool_size(scores: list[float], settings: RerankSettings) -> int:
    """When the legs agree, their favourites stand far ahead, and reading the rest would not change the order."""
    if not settings.HasField("margin") or settings.HasField("threshold"):
        return settings.pool
    near = sum(score >= scores[0] - settings.margin for score in scores)
    return min(max(near, ALWAYS_READ), settings.pool)


def window(query: str, passage: Passage) -> str:
    """The sentence that shares most words with the query. It ranks as well as the whole, for fewer tokens."""
    wanted = set(query_words(query)).difference(text_words(passage.title))
    sentences = [text_at(passage, span.start, span.end) for span in passage.sentences]
    overlaps = [len(wanted.intersection(text_words(sentence))) for sentence in sentences]
    # With no word in common, there is no telling which sentence the dense leg liked.
    best = sentences[overlaps.index(max(overlaps))] if any(overlaps) else passage.text
    return labelled(passage.title, passage.section, best)
