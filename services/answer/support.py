"""Finds the sentence of the evidence that a claim rests on, if the evidence bears the claim out."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from citebus.models.entailment import Entailment, Judgement
from citebus.models.loading import Scoring
from citebus.text.passages import labelled, text_at
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Passage, Span

from .figures import claimed_figures, stated_figures
from .roles import swaps_parties

# The entailment model reads this many sentences, the most relevant to the claim.
NEAREST = 3
# They count by their relevance. This many logits behind the best, a sentence counts about a third as much.
RELEVANCE_SCALE = 4.0
# The claim is refused when the log-odds of contradiction against entailment, averaged over them, pass this.
MOST_DOUBT = 1.6
# At this probability one sentence settles it, either way.
CERTAIN = 0.9
# A claim that no sentence plainly entails needs this share of its telling words in the passage. With no model, that.
ENOUGH_WORDS, ENOUGH_WORDS_ALONE = 0.3, 0.6

_NEGATION = re.compile(r"(?i)\b(?:not?|never|neither|nor|none|nothing|cannot|prohibit\w*|forbid\w*)\b|n['’]t\b")
_YES_OR_NO = re.compile(r"(?i)^\W*(?:yes|no)\b[,.:]\s*")


@dataclass(frozen=True)
class Sentence:
    # The place of its passage among the sources.
    source: int
    span: Span
    text: str
    relevance: float


@dataclass(frozen=True)
class Judge:
    passages: Sequence[Passage]
    relevance: Scoring
    # None when the model cannot be had.
    entailment: Entailment | None

    async def support(self, claim: str, sources: Sequence[int]) -> list[Sentence]:
        """The sentence that backs the claim best, and one from each other of those passages that entails it too."""
        claim = _YES_OR_NO.sub("", claim.strip())
        nearest = await self._nearest(claim, sources)
        figures = claimed_figures(claim)
        possible = [each for each in nearest if figures.are_among(stated_figures(self._whole(each.source)))]
        if not possible or swaps_parties(claim, nearest[0].text):
            return []
        if self.entailment is None:
            return self._by_words(claim, possible[0])
        judged = list(zip(nearest, await self.entailment.judge(claim, [each.text for each in nearest]), strict=True))
        entailing = [each for each, judgement in judged if each in possible and judgement.entailment >= CERTAIN]
        if judged[0][1].contradiction >= CERTAIN and not entailing:
            return []
        if entailing:
            return list({each.source: each for each in reversed(entailing)}.values())[::-1]
        if _doubt(judged) > MOST_DOUBT:
            return []
        best, judgement = max((each for each in judged if each[0] in possible), key=_backing)
        return [best] if judgement.entailment >= 0.5 or self._share_of_words(claim, best.source) >= ENOUGH_WORDS else []

    async def _nearest(self, claim: str, sources: Sequence[int]) -> list[Sentence]:
        spans = [(source, span) for source in sources for span in self.passages[source].sentences]
        texts = [" ".join(text_at(self.passages[source], span.start, span.end).split()) for source, span in spans]
        logits = await self.relevance.score(claim, texts)
        sentences = [Sentence(*place, text, logit) for place, text, logit in zip(spans, texts, logits, strict=True)]
        return sorted(sentences, key=lambda each: -each.relevance)[:NEAREST]

    def _whole(self, source: int) -> str:
        passage = self.passages[source]
        return labelled(passage.title, passage.section.replace(" > ", "\n"), passage.text)

    def _share_of_words(self, claim: str, source: int) -> float:
        words = {word for word in content_terms(claim) if not word.isdigit()}
        return len(words.intersection(terms(self._whole(source)))) / len(words) if words else 1

    def _by_words(self, claim: str, sentence: Sentence) -> list[Sentence]:
        agrees = bool(_NEGATION.search(claim)) == bool(_NEGATION.search(sentence.text))
        return [sentence] if agrees and self._share_of_words(claim, sentence.source) >= ENOUGH_WORDS_ALONE else []


def _doubt(judged: Sequence[tuple[Sentence, Judgement]]) -> float:
    weights = [math.exp((each.relevance - judged[0][0].relevance) / RELEVANCE_SCALE) for each, _ in judged]
    odds = [math.log(judgement.contradiction / judgement.entailment) for _, judgement in judged]
    return sum(weight * each for weight, each in zip(weights, odds, strict=True)) / sum(weights)


def _backing(judged: tuple[Sentence, Judgement]) -> tuple[bool, float]:
    return judged[1].entailment >= 0.5, judged[0].relevance
