"""Remembers what a model gave for a text, by the text's hash, so that it holds no text and no scope."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np
from cachetools import LRUCache

from citebus.models.encoders import Embedding, Scoring, Vectors
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY

T = TypeVar("T")
R = TypeVar("R")


class _Results(Generic[R]):
    def __init__(self, entries: int) -> None:
        self._kept: LRUCache[bytes, R] = LRUCache(entries)

    async def of(self, inputs: Sequence[T], compute: Callable[[list[T]], Awaitable[Iterable[R]]]) -> list[R]:
        keys = [hashlib.sha256(json.dumps(each).encode()).digest() for each in inputs]
        # Taken now, since others may push them out while the model runs.
        found = {key: self._kept[key] for key in keys if key in self._kept}
        if new := {key: each for key, each in zip(keys, inputs, strict=True) if key not in found}:
            computed = dict(zip(new, await compute(list(new.values())), strict=True))
            self._kept.update(computed)
            found |= computed
        return [found[key] for key in keys]


class CachedEmbedder:
    def __init__(self, model: Embedding, entries: int) -> None:
        self.name, self.digest, self.dimensions = model.name, model.digest, model.dimensions
        self._model = model
        # A query may have another prompt than a passage, and a bulk load should not push the queries out.
        self._queries, self._passages = _Results[Vectors](entries), _Results[Vectors](entries)

    async def embed(self, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> Vectors:
        async def compute(new: list[str]) -> list[Vectors]:
            # A row that was only a view would keep its whole batch alive.
            return [row.copy() for row in await self._model.embed(new, priority)]

        vectors = await (self._queries if priority == PRIORITY_QUERY else self._passages).of(texts, compute)
        return np.array(vectors, np.float32).reshape(len(texts), self.dimensions)


class CachedScorer:
    def __init__(self, model: Scoring, entries: int) -> None:
        self.name = model.name
        self._model = model
        self._logits = _Results[float](entries)

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        return await self.score_pairs([(query, text) for text in texts])

    async def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return await self._logits.of(pairs, self._model.score_pairs)
