"""What an abstract finds on a claim: for it, against it, mixed, or unclear. Unclear is better than wrong."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from citebus.models.entailment import Entailment, Judgement
from citebus.models.loading import Scoring
from citebus.text.opposites import opposite_of
from citebus.text.words import content_terms
from citebus.v1 import papers_pb2 as pb

from . import cues, short_claims
from .concepts import Concepts
from .sentences import Sentence, sentences_of

# The entailment model reads this many sentences: those that are most relevant to the claim.
NEAREST = 3
# They count by their relevance, a cross-encoder's logit. This far behind the best, one counts about a third as much.
RELEVANCE_SCALE = 4.0
# An abstract is about the claim from this relevance on. Any other has no side, whatever its sentences entail.
LEAST_RELEVANCE = 0.0
# A sentence alone has fewer of the claim's words.
LEAST_SENTENCE_RELEVANCE = -2.0
# A logistic regression on `Reading.signs` for the probability of "for", which scripts/fit_stance.py fits.
WEIGHTS, BIAS = (0.53, -0.2, -0.24, 0.28, 0.22, 0.3, 0.27), -0.01
FOR, AGAINST = 0.75, 0.3
# From this entailment on, a sentence is for the claim by itself.
PLAINLY = 0.8

_DENIES = re.compile(r"(?i)\b(?:no|not|never|neither|cannot|lacks?|without|unrelated|independent of)\b|n['’]t\b")


@dataclass(frozen=True)
class Reading:
    """What the models say of an abstract's nearest sentences, the most relevant first."""

    sentences: Sequence[Sentence]
    judgements: Sequence[Judgement]
    relevances: Sequence[float]
    signs: Sequence[float]


@dataclass(frozen=True)
class Weigher:
    claim: str
    concepts: Concepts
    relevance: Scoring
    entailment: Entailment

    async def stance_of(self, paper: pb.Paper) -> tuple["pb.Stance.ValueType", list[pb.Quote]]:
        reading = await self.read(paper)
        if short_claims.is_short(self.claim, self.concepts) and not _DENIES.search(self.claim):
            stance, grounds = self._by_plain_sentences(paper, reading)
        elif reading and reading.relevances[0] >= LEAST_SENTENCE_RELEVANCE:
            stance, grounds = self._by_regression(reading)
        else:
            return pb.STANCE_UNCLEAR, []
        # An unclear paper shows its nearest sentence, if that is on the claim.
        if reading and not grounds and min(self.concepts.named_in(reading.sentences[0].text)) >= short_claims.NAMED:
            return stance, [reading.sentences[0].quote]
        return stance, grounds

    def _by_plain_sentences(
        self, paper: pb.Paper, reading: Reading | None
    ) -> tuple["pb.Stance.ValueType", list[pb.Quote]]:
        results = [each for each in sentences_of(paper) if _may_state_a_result(each)]
        no_effect = short_claims.reports_of_no_effect(self.concepts, paper, results)
        read = zip(reading.sentences, reading.judgements, reading.relevances, strict=True) if reading else ()
        judged = [(sentence, judgement) for sentence, judgement, logit in read if logit >= LEAST_SENTENCE_RELEVANCE]
        return short_claims.stance_on(self.concepts, paper.title, judged, no_effect)

    def _by_regression(self, reading: Reading) -> tuple["pb.Stance.ValueType", list[pb.Quote]]:
        judged = list(zip(reading.sentences, reading.judgements, strict=True))
        best_for, for_it = max(judged, key=lambda each: each[1].entailment)
        # A sentence that reports no effect says most plainly why a paper is against one.
        best_against, _ = max(judged, key=lambda each: each[1].contradiction + self._reported_side(each[0].text, -1))
        both_ways = best_for is not best_against and self._reported_side(best_against.text, -1)
        probability = 1 / (1 + math.exp(-float(np.dot(WEIGHTS, reading.signs)) - BIAS))
        if probability >= FOR:
            return pb.STANCE_FOR, [best_for.quote]
        if both_ways and for_it.entailment >= PLAINLY:
            return pb.STANCE_MIXED, [best_for.quote, best_against.quote]
        if probability <= AGAINST:
            return pb.STANCE_AGAINST, [best_against.quote]
        return pb.STANCE_UNCLEAR, []

    async def read(self, paper: pb.Paper) -> Reading | None:
        """None for an abstract that states no result on the claim."""
        [closeness] = await self.relevance.score(self.claim, [f"{paper.title} {paper.abstract}"])
        results = [each for each in sentences_of(paper) if _may_state_a_result(each)]
        if closeness < LEAST_RELEVANCE or not results:
            return None
        logits = await self.relevance.score(self.claim, [each.text for each in results])
        ranked = sorted(zip(logits, results, strict=True), key=lambda each: -each[0])[:NEAREST]
        sentences, texts = [each for _, each in ranked], [each.text for _, each in ranked]
        shares = np.exp(np.array([logit for logit, _ in ranked]) / RELEVANCE_SCALE)

        def average(values: Sequence[float]) -> float:
            return float(np.average(values, weights=shares[: len(values)]))

        forwards = await self.entailment.judge(self.claim, texts)
        backwards = [(await self.entailment.judge(text, [self.claim]))[0] for text in texts[:2]]
        opposite = opposite_of(self.claim)
        opposed = await self.entailment.judge(opposite.text, texts[:2]) if opposite else []
        signs = [
            average([_leaning(each) for each in forwards]),
            max(_logit(each.entailment) for each in forwards),
            average([_logit(each.contradiction) for each in backwards]),
            average([_leaning(one) - _leaning(other) for one, other in zip(forwards, opposed, strict=False)] or [0]),
            average([self._reported_side(text, 1) - self._reported_side(text, -1) for text in texts]),
            average([self._same_direction(text) for text in texts]),
            bool(_DENIES.search(self.claim)),
        ]
        return Reading(sentences, forwards, [logit for logit, _ in ranked], signs)

    def _reported_side(self, sentence: str, side: int) -> bool:
        """Whether it reports no effect, and that is for the claim (1) or against it (-1)."""
        return bool(cues.NO_EFFECT.search(sentence)) and (1 if _DENIES.search(self.claim) else -1) == side

    def _same_direction(self, sentence: str) -> int:
        """1 where both speak of a rise, or both of a fall, and -1 where they differ."""
        return _direction(self.claim) * _direction(sentence) * (-1 if _DENIES.search(self.claim) else 1)


def _may_state_a_result(sentence: Sentence) -> bool:
    """An abstract opens with what others have found, and with what it expects."""
    text = sentence.text
    if sentence.part not in ("", "results", "conclusion") or len(content_terms(text)) < 3:
        return False
    if cues.HYPOTHESIS.search(text) or (cues.AIM.search(text) and not cues.RESULT.search(text)):
        return False
    return bool(sentence.part or sentence.quote.sentence > 1 or sentence.position == 1 or cues.RESULT.search(text))


def _direction(text: str) -> int:
    return 0 if cues.NO_EFFECT.search(text) else bool(cues.UP.search(text)) - bool(cues.DOWN.search(text))


def _logit(probability: float) -> float:
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))


def _leaning(judgement: Judgement) -> float:
    return math.log((judgement.entailment + 1e-4) / (judgement.contradiction + 1e-4))
