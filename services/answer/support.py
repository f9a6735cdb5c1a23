"""Finds the sentence of the evidence that a claim rests on, if the evidence bears the claim out."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from citebus.models.entailment import Entailment, Judgement
from citebus.models.loading import Scoring
from citebus.text.opposites import opposite_of
from citebus.text.passages import labelled, text_at
from citebus.text.roles import swaps_parties
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Passage

from .figures import claimed_figures, stated_figures, with_plain_figures

# The entailment model reads this many sentences, the most relevant to the claim.
NEAREST = 3
# They count by their relevance. This many logits behind the best, a sentence counts about a third as much.
RELEVANCE_SCALE = 4.0
# Two texts contradict each other in either order, and the model often sees it in only one. So it also reads this many
# sentences the other way round, and its log-odds of a contradiction there count this much.
READ_BACKWARDS, BACKWARDS_WEIGHT = 2, 0.7
# The claim is refused when the doubt, in log-odds, passes this.
MOST_DOUBT = 0.45
# At this probability one sentence settles it, either way.
CERTAIN = 0.9
# A claim that no sentence plainly entails needs this share of its telling words in the evidence from that
# document. With no entailment model, it needs the larger share.
ENOUGH_WORDS, ENOUGH_WORDS_ALONE = 0.3, 0.6

_NEGATION = re.compile(r"(?i)\b(?:not?|never|neither|nor|none|nothing|cannot|prohibit\w*|forbid\w*)\b|n['’]t\b")
_YES_OR_NO = re.compile(r"(?i)^\W*(?:yes|no)\b[,.:]\s*")


@dataclass(frozen=True)
class Sentence:
    # The place of its passage among the sources.
    source: int
    start: int
    end: int
    text: str
    relevance: float


@dataclass(frozen=True)
class Judge:
    passages: Sequence[Passage]
    relevance: Scoring
    # None when the model cannot be had.
    entailment: Entailment | None

    async def support(self, claim: str, cited: Collection[int]) -> list[Sentence]:
        """The sentence that backs the claim best, and one from each other cited passage that plainly entails it.

        `cited` are the passages that the LLM named. A missing or wrong marker is mended.
        """
        claim = _YES_OR_NO.sub("", claim.strip())
        figures, ranked = claimed_figures(claim), await self._ranked(claim)
        sources = {n for n in range(len(self.passages)) if figures.are_among(stated_figures(self._whole(n)))}
        nearest = self._nearest(ranked, sources, cited)
        possible = [each for each in nearest if each.source in sources]
        if not possible or swaps_parties(claim, possible[0].text):
            return []
        if self.entailment is None:
            return self._by_words(claim, possible[0])

        statement, *texts = claim, *(each.text for each in nearest)
        if figures.numbers or figures.quantities:
            statement, *texts = map(with_plain_figures, [statement, *texts])
        judged = dict(zip(nearest, await self.entailment.judge(statement, texts), strict=True))
        if entailing := [each for each in possible if judged[each].entailment >= CERTAIN]:
            further = {each.source: each for each in reversed(entailing) if each.source in cited}
            further.pop(entailing[0].source, None)
            return [entailing[0], *further.values()]
        if judged[possible[0]].contradiction >= CERTAIN:
            return []
        doubt = _doubt(nearest, list(judged.values()), await self._backwards(statement, texts))
        if opposite := opposite_of(statement):
            forwards = await self.entailment.judge(opposite.text, texts)
            doubt -= (_doubt(nearest, forwards, await self._backwards(opposite.text, texts)) - opposite.usual_doubt) / 2
        best = next((each for each in possible if judged[each].entailment >= 0.5), None)
        if best is None and self._share_of_words(claim, possible[0].source) >= ENOUGH_WORDS:
            best = possible[0]
        return [best] if best and doubt <= MOST_DOUBT else []

    async def _backwards(self, statement: str, texts: Sequence[str]) -> list[Judgement]:
        """What the statement says about each of the first texts."""
        assert self.entailment is not None
        return [(await self.entailment.judge(text, [statement]))[0] for text in texts[:READ_BACKWARDS]]

    async def _ranked(self, claim: str) -> list[Sentence]:
        spans = [(source, span) for source, passage in enumerate(self.passages) for span in passage.sentences]
        texts = [" ".join(text_at(self.passages[source], span.start, span.end).split()) for source, span in spans]
        logits = await self.relevance.score(claim, texts)
        sentences = [
            Sentence(source, span.start, span.end, text, logit)
            for (source, span), text, logit in zip(spans, texts, logits, strict=True)
        ]
        return sorted(sentences, key=lambda each: -each.relevance)

    def _nearest(self, ranked: Sequence[Sentence], sources: Collection[int], cited: Collection[int]) -> list[Sentence]:
        """Those of the cited documents, unless another is far more to the point. Two contracts may well disagree."""
        possible = [each for each in ranked if each.source in sources]
        near = [each for each in possible if each.relevance >= possible[0].relevance - RELEVANCE_SCALE]
        chosen = [each for each in near if each.source in cited] or possible[:1]
        documents = {self._document(each.source) for each in chosen}
        others = [each for each in ranked if self._document(each.source) in documents and each != chosen[0]]
        return sorted([*chosen[:1], *others[: NEAREST - 1]], key=lambda each: -each.relevance)

    def _document(self, source: int) -> str:
        return self.passages[source].document_id

    def _whole(self, source: int) -> str:
        passage = self.passages[source]
        return labelled(passage.title, passage.section.replace(" > ", "\n"), passage.text)

    def _share_of_words(self, claim: str, source: int) -> float:
        words = {word for word in content_terms(claim) if not word.isdigit()}
        of_its_document = (n for n in range(len(self.passages)) if self._document(n) == self._document(source))
        return len(words.intersection(terms(" ".join(map(self._whole, of_its_document))))) / len(words) if words else 1

    def _by_words(self, claim: str, sentence: Sentence) -> list[Sentence]:
        agrees = bool(_NEGATION.search(claim)) == bool(_NEGATION.search(sentence.text))
        return [sentence] if agrees and self._share_of_words(claim, sentence.source) >= ENOUGH_WORDS_ALONE else []


def _doubt(sentences: Sequence[Sentence], forwards: Sequence[Judgement], backwards: Sequence[Judgement]) -> float:
    against_entailment = [math.log(each.contradiction / each.entailment) for each in forwards]
    against_the_rest = [math.log(each.contradiction / max(1 - each.contradiction, 1e-6)) for each in backwards]
    return _average(sentences, against_entailment) + BACKWARDS_WEIGHT * _average(sentences, against_the_rest)


def _average(sentences: Sequence[Sentence], values: Sequence[float]) -> float:
    """The values are those of the first sentences, which count by their relevance."""
    weights = [
        math.exp((each.relevance - sentences[0].relevance) / RELEVANCE_SCALE) for each in sentences[: len(values)]
    ]
    return sum(weight * value for weight, value in zip(weights, values, strict=True)) / sum(weights)
