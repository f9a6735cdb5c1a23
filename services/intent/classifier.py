"""Tells a question's kind and topic by its likeness to the examples, in meaning and in words.

It is a kernel ridge regression, which has a closed form. So it is fitted here, for whichever embedder is in use.
"""

import asyncio
import hashlib
import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from citebus.models.loading import Embedding
from citebus.runtime.datafiles import write_atomically
from citebus.text.words import terms

from .examples import NO_TOPIC, SINGLE, Example, examples

Floats = NDArray[np.float32]

# Part of the name of the cached fit. Raise it with every change to the fitting.
FIT_VERSION = 1
RIDGE = 0.1
# A score is 1 for an example itself. Below this, a question is taken for a free fact, which the reader can decline.
LEAST_SCORE = 0.3

_CONTRACTS = re.compile(r"(?i)\b(?:contract|agreement|deal|lease|nda|msa)s\b")
_THE_CONTRACT = re.compile(r"(?i)\b(?:it(?! true| possible| take| cost)|th(?:e|is|at) (?:contract|agreement|deal))\b")


@dataclass(frozen=True)
class Labels:
    kind: str
    topic: str


class _Words:
    """The cosines of a text's words and pairs of words with those of each example, weighed by their rarity."""

    def __init__(self, texts: Sequence[str]) -> None:
        features = [_features(text) for text in texts]
        counts = Counter(feature for each in features for feature in each)
        self._unseen = math.log(len(texts))
        self._weights = {feature: self._unseen - math.log(count) for feature, count in counts.items()}
        self._holders = defaultdict(list)
        for place, each in enumerate(features):
            for feature in each:
                self._holders[feature].append(place)
        self._lengths = np.array([self._length(each) for each in features], np.float32)

    def _length(self, features: set[str]) -> float:
        return math.hypot(*(self._weights.get(each, self._unseen) for each in features)) or 1

    def cosines(self, text: str) -> Floats:
        features, products = _features(text), np.zeros_like(self._lengths)
        for feature in features & self._weights.keys():
            products[self._holders[feature]] += self._weights[feature] ** 2
        return products / self._lengths / np.float32(self._length(features))


def _in_usual_words(text: str) -> str:
    """A follow-up calls the contract "it", and then asks just what a whole question does."""
    return _THE_CONTRACT.sub("the agreement", _CONTRACTS.sub("contracts", text))


def _features(text: str) -> set[str]:
    # A stem would lose the plural, which tells a question on all contracts from one on a single contract.
    words = terms(_CONTRACTS.sub("portfolio", text))
    return {*words, *(" ".join(pair) for pair in pairwise(["^", *words]))}


class Classifier:
    def __init__(self, embedder: Embedding, known: Sequence[Example], vectors: Floats) -> None:
        self._embedder = embedder
        self._kinds = sorted({each.kind for each in known})
        self._topics = sorted({each.topic for each in known})
        self._words = _Words([each.text for each in known])
        # Embedders differ in how alike they find any two texts, so what all examples share is taken out.
        self._centre = vectors.mean(axis=0)
        self._vectors = self._centred(vectors)
        self._known = known
        self.coefficients = np.zeros((0, 0), np.float32)

    def _centred(self, vectors: Floats) -> Floats:
        moved: Floats = vectors - self._centre
        moved /= np.linalg.norm(moved, axis=1, keepdims=True)
        return moved

    def _likeness(self, texts: Sequence[str], centred: Floats) -> Floats:
        meaning = np.exp(2 * (centred @ self._vectors.T - 1))
        likeness: Floats = 0.6 * meaning + 0.4 * np.array([self._words.cosines(text) for text in texts])
        return likeness

    def fit(self) -> None:
        known = self._known
        wanted = [[*(each.kind == k for k in self._kinds), *(each.topic == t for t in self._topics)] for each in known]
        likeness = self._likeness([each.text for each in known], self._vectors) + RIDGE * np.eye(len(known))
        self.coefficients = np.linalg.solve(likeness, np.array(wanted, np.float64)).astype(np.float32)

    async def scores(self, texts: Sequence[str]) -> Floats:
        """A row for each text: its scores for the kinds, and then for the topics."""
        texts = [_in_usual_words(text) for text in texts]
        return self._likeness(texts, self._centred(await self._embedder.embed(texts))) @ self.coefficients

    async def label(self, texts: Sequence[str]) -> list[Labels]:
        kinds, topics = np.split(await self.scores(texts), [len(self._kinds)], axis=1)
        return [
            Labels(_best(self._kinds, kind, SINGLE), _best(self._topics, topic, NO_TOPIC))
            for kind, topic in zip(kinds, topics, strict=True)
        ]


def _best(labels: Sequence[str], scores: Floats, otherwise: str) -> str:
    return labels[int(scores.argmax())] if scores.max() >= LEAST_SCORE else otherwise


async def fitted_classifier(embedder: Embedding, cache_dir: Path) -> Classifier:
    """Fitting takes a few seconds, so the result is kept for each embedder and set of examples."""
    known = [replace(each, text=_in_usual_words(each.text)) for each in await asyncio.to_thread(examples)]
    digest = hashlib.sha256(repr((FIT_VERSION, RIDGE, embedder.digest, known)).encode()).hexdigest()
    path = cache_dir / f"{digest[:32]}-intent.npz"
    if await asyncio.to_thread(path.exists):
        return await asyncio.to_thread(_loaded, embedder, known, path)
    vectors = await embedder.embed([each.text for each in known])
    return await asyncio.to_thread(_fitted, embedder, known, vectors, path)


def _loaded(embedder: Embedding, known: Sequence[Example], path: Path) -> Classifier:
    with np.load(path) as arrays:
        classifier = Classifier(embedder, known, arrays["vectors"])
        classifier.coefficients = arrays["coefficients"]
    return classifier


def _fitted(embedder: Embedding, known: Sequence[Example], vectors: Floats, path: Path) -> Classifier:
    classifier, file = Classifier(embedder, known, vectors), io.BytesIO()
    classifier.fit()
    np.savez(file, vectors=vectors, coefficients=classifier.coefficients)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, file.getvalue())
    return classifier
