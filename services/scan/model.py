"""The clause model that scripts/train_clauses.py makes, in two linear steps.

The first scores each sentence for each type. The second sets the best few against their surroundings and the rest
of the contract, and gives the probability that the paragraph is such a clause.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .features import Keys, caption_keys, sentence_keys, word_keys
from .segments import Segments

Floats = NDArray[np.float32]

CAPTION_WEIGHT = 0.3
# How many sentences of a type get the second step, and the score that they need for it.
SHORTLIST, LOWEST_SCORE = 8, -0.85
# The score of a sentence that isn't there.
ABSENT = -1.2


@dataclass(frozen=True)
class Candidate:
    """A sentence that may make its paragraph a clause of the type."""

    type: str
    sentence: int
    confidence: float
    # How far the entailment model bears it out, if it was asked.
    entailment: float | None = None


@dataclass(frozen=True)
class Vocabulary:
    # In order.
    keys: Keys
    idf: Floats

    def rows(self, segments: Segments) -> Iterator[tuple[NDArray[np.intp], Floats]]:
        """Each sentence as a sparse TF-IDF vector."""
        captions = {each: self._row(caption_keys(each)) for each in {one.caption for one in segments.sentences}}
        for index, sentence in enumerate(segments.sentences):
            own, above = self._row(sentence_keys(segments.sentence(index))), captions[sentence.caption]
            yield np.concatenate([own[0], above[0]]), np.concatenate([own[1], CAPTION_WEIGHT * above[1]])

    def rarity(self, words: Sequence[str]) -> dict[str, float]:
        """A word that no contract had is rarer than any that one did."""
        places = self._places(keys := word_keys(words))
        return dict(zip(words, np.where(self.keys[places] == keys, self.idf[places], 11).tolist(), strict=True))

    def _places(self, keys: Keys) -> NDArray[np.intp]:
        return np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)

    def _row(self, keys: Keys) -> tuple[NDArray[np.intp], Floats]:
        places = self._places(keys)
        values = self.idf[known := places[self.keys[places] == keys]]
        return known, values / (np.sqrt(values @ values) or 1)


class ClauseModel:
    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self.types: list[str] = arrays["types"].tolist()
        self.vocabulary = Vocabulary(arrays["keys"].astype(np.uint64), arrays["idf"].astype(np.float32))
        # By type, how often a contract in which none was found truly had none.
        self.sureness_of_absence: dict[str, float] = dict(zip(self.types, arrays["absence"].tolist(), strict=True))
        # By type, the weights of what `second_opinion.signs_of` gives.
        self.opinion_weights: dict[str, Floats] = dict(zip(self.types, arrays["opinion"], strict=True))
        self._weights = arrays["weights"]
        self._scale, self._bias, self._judge, self._judge_bias = (
            arrays[name].astype(np.float32) for name in ("scale", "bias", "judge", "judge_bias")
        )

    def candidates(self, segments: Segments) -> list[Candidate]:
        if not segments.sentences:
            return []
        sums = np.array([values @ self._weights[places] for places, values in self.vocabulary.rows(segments)])
        found = []
        for kind, sentence, signs in shortlist(sums * self._scale + self._bias, segments):
            odds = np.exp(np.dot(signs, self._judge) + self._judge_bias[kind])
            found.append(Candidate(self.types[kind], sentence, float(odds / (1 + odds))))
        return found


@cache
def shipped_model() -> ClauseModel:
    with (files(__package__) / "clauses.npz").open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return ClauseModel(dict(arrays))


def shortlist(scores: Floats, segments: Segments) -> Iterator[tuple[int, int, list[float]]]:
    """A type, a sentence, and what the second step knows of them. `scores` has a row for each sentence."""
    count, kinds = scores.shape
    padded = np.pad(scores, ((2, 2), (0, 0)), constant_values=ABSENT)
    order, best = np.argsort(-scores, axis=0)[:SHORTLIST], -np.sort(-padded, axis=0)[:3]
    for kind in range(kinds):
        for rank, index in enumerate(order[:, kind].tolist()):
            if (score := scores[index, kind]) < LOWEST_SCORE:
                break
            if segments.is_heading(index):
                continue
            clause, around = segments.clause(index), padded[index : index + 5, kind]
            own, first, last = (segments.sentences[each] for each in (index, clause[0], clause[-1]))
            in_clause = scores[clause.start : clause.stop]
            others = np.delete(in_clause[:, kind], index - clause.start)
            strength = score, max(score, 0), min(score + 0.4, 0), score - best[0, kind], rank == 0, *best[1:, kind]
            support = others.max(initial=ABSENT), len(clause) == 1, max(around[1], around[3]), max(around[0], around[4])
            rivals = np.delete(scores[index], kind).max(), np.delete(in_clause.max(axis=0), kind).max(), best[0].mean()
            sizes = np.log([count, last.end - first.start, own.end - own.start]) / 2
            # Short contracts and short sentences are rare in CUAD, and a score means more in them.
            few, brief = np.maximum(np.log([100 / count, 180 / max(own.end - own.start, 70)]) / 2, 0)
            brevity = few, brief, few * brief, score * few, score * brief
            yield kind, index, [*strength, *support, *rivals, *sizes, *brevity, own.start / len(segments.text)]
