"""Finds the clauses of a type that is defined by examples. Words pick a few sentences, and embeddings judge them."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import numpy as np

from citebus.contracts.patterns import wording_in
from citebus.text.words import content_terms
from citebus.v1.playbooks_pb2 import ClauseType

from .model import Candidate, Floats, Vocabulary
from .segments import Segments

Embed = Callable[[Sequence[str]], Awaitable[Floats]]

SHORTLIST = 8
# A long sentence is judged by its best stretch of this many words.
WINDOW_WORDS = 45
MOST_CACHED = 5000
# A logistic regression on `Signs.values`, which scripts/fit_likeness.py fits.
WEIGHTS, BIAS = (2.56, 5.94, -8.0, 3.79, 0.43), -5.51
# What any two clauses have in common, by which the similarities of different embedders are put on one scale.
_BOILERPLATE = (
    "The headings in this Agreement are for convenience only.",
    "This Agreement may be signed in counterparts, each of which is an original.",
    "Each party shall perform its obligations under this Agreement.",
)


@dataclass(frozen=True)
class _Pick:
    sentence: int
    window: str
    # The largest share of an example's words that it has, by their rarity.
    words: float


@dataclass(frozen=True)
class Signs:
    type: str
    sentence: int
    values: tuple[float, ...]


class Likeness:
    def __init__(self) -> None:
        # Only examples: no contract's text outlasts its scan.
        self._cached: dict[str, Floats] = {}

    async def candidates(
        self, segments: Segments, types: Sequence[ClauseType], vocabulary: Vocabulary, embed: Embed
    ) -> list[Candidate]:
        return [
            Candidate(each.type, each.sentence, 1 / (1 + math.exp(-float(np.dot(WEIGHTS, each.values)) - BIAS)))
            for each in await self.signs(segments, types, vocabulary, embed)
        ]

    async def signs(
        self, segments: Segments, types: Sequence[ClauseType], vocabulary: Vocabulary, embed: Embed
    ) -> list[Signs]:
        picks = await asyncio.to_thread(_shortlists, segments, types, vocabulary)
        windows = list(dict.fromkeys(pick.window for listed in picks for pick in listed))
        if not windows:
            return []
        examples = [text for kind in types for text in (kind.description, *kind.examples, *kind.counter_examples)]
        vectors = await self._embed(windows, [*_BOILERPLATE, *examples], embed)

        def similarities(texts: Sequence[str], others: Sequence[str]) -> Floats:
            return np.array([vectors[text] for text in texts]) @ np.array([vectors[text] for text in others]).T

        found = []
        for kind, listed in ((kind, listed) for kind, listed in zip(types, picks, strict=True) if listed):
            texts, like = [pick.window for pick in listed], [kind.description, *kind.examples]
            floor = min(float(similarities(like, _BOILERPLATE).mean()), 0.99)
            near = (similarities(texts, like).max(axis=1) - floor) / (1 - floor)
            far = (similarities(texts, [*_BOILERPLATE, *kind.counter_examples]).max(axis=1) - floor) / (1 - floor)
            for pick, nearness, rival in zip(listed, near.tolist(), far.tolist(), strict=True):
                values = nearness, pick.words, max(rival - nearness, -0.2), nearness - max(near), bool(kind.wording)
                found.append(Signs(kind.name, pick.sentence, values))
        return found

    async def _embed(self, texts: list[str], examples: list[str], embed: Embed) -> dict[str, Floats]:
        """One example is embedded each time. If its vector has changed, so has the model."""
        cached, probe = self._cached if len(self._cached) < MOST_CACHED else {}, examples[0]
        wanted = list(dict.fromkeys([probe, *texts, *(text for text in examples if text not in cached)]))
        fresh = dict(zip(wanted, await embed(wanted), strict=True))
        if probe in cached and (cached[probe].shape != fresh[probe].shape or cached[probe] @ fresh[probe] < 0.999):
            self._cached = {}
            return await self._embed(texts, examples, embed)
        self._cached = cached | {text: fresh[text].copy() for text in examples if text in fresh}
        return cached | fresh


def _shortlists(segments: Segments, types: Sequence[ClauseType], vocabulary: Vocabulary) -> list[list[_Pick]]:
    sentences = [segments.sentence(index) for index in range(len(segments.sentences))]
    words = [set(content_terms(sentence)) for sentence in sentences]
    return [_shortlist(sentences, words, kind, vocabulary) for kind in types]


def _shortlist(sentences: list[str], words: list[set[str]], kind: ClauseType, vocabulary: Vocabulary) -> list[_Pick]:
    examples = [vocabulary.rarity(content_terms(text)) for text in (kind.description, *kind.examples)]
    totals = [sum(example.values()) or 1 for example in examples]

    def shares(present: set[str]) -> list[float]:
        return [
            sum(map(each.__getitem__, present & each.keys())) / total
            for each, total in zip(examples, totals, strict=True)
        ]

    def fits(text: str) -> bool:
        return not kind.wording or wording_in(text, kind.wording) is not None

    ranked = sorted(
        filter(lambda index: fits(sentences[index]), range(len(words))), key=lambda i: -sum(shares(words[i]))
    )
    picks = []
    # With no wording to go by, more of the sentences that share words are beside the point.
    for index in ranked[: SHORTLIST if kind.wording else 2 * SHORTLIST]:
        pieces = sentences[index].split()
        starts = range(0, max(len(pieces) - WINDOW_WORDS * 2 // 3, 1), WINDOW_WORDS // 3)
        windows = [" ".join(pieces[start : start + WINDOW_WORDS]) for start in starts]
        window = max(windows, key=lambda text: (fits(text), sum(shares(set(content_terms(text))))))
        picks.append(_Pick(index, window, max(shares(set(content_terms(window))))))
    return picks
