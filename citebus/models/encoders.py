"""The embedder and the cross-encoder."""

import hashlib
import json
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from citebus.errors import SetupError
from citebus.models.files import Head, ModelFiles
from citebus.models.pool import shared_pool
from citebus.models.sessions import FAMILIES, UnsupportedModelError, open_session, run
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY

Vectors = NDArray[np.float32]


class Embedding(Protocol):
    name: str
    # Of the weights, and of the prompts if there are any.
    digest: str
    dimensions: int

    async def embed(self, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> Vectors:
        """A unit vector for each text. Those of any other priority than a query's are passages."""


class Scoring(Protocol):
    name: str

    async def score(self, query: str, texts: Sequence[str]) -> list[float]: ...

    async def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]: ...


def digest_with(weights: str, *prompts: str) -> str:
    return hashlib.sha256(json.dumps([weights, *prompts]).encode()).hexdigest() if any(prompts) else weights


class Embedder:
    def __init__(self, settings: ModelSettings) -> None:
        files = ModelFiles(settings.embedding)
        self._first_token = _pools_first_token(files)
        self._session = open_session(files, settings.cache_dir, Head.TOKENS)
        self._prompts = settings.query_prompt, settings.passage_prompt
        self._tokenizer = files.tokenizer(files.embedding_window)
        self._pool = shared_pool(settings.threads)
        self.name = files.name
        self.digest = digest_with(files.digest, *self._prompts)
        self.dimensions = int(files.config["hidden_size"])

    async def embed(self, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> Vectors:
        prompt = self._prompts[priority != PRIORITY_QUERY]
        vectors = await self._pool.map(self._embed, [prompt + text for text in texts], priority)
        return np.array(vectors, np.float32).reshape(len(texts), self.dimensions)

    def _embed(self, text: str) -> Vectors:
        hidden = run(self._session, self._tokenizer.encode(text))
        vector: Vectors = hidden[0] if self._first_token else hidden.mean(axis=0)
        return vector / max(float(np.linalg.norm(vector)), 1e-12)


class CrossEncoder:
    def __init__(self, settings: ModelSettings) -> None:
        files = ModelFiles(settings.reranking, "reranking")
        if files.config.get("model_type") in FAMILIES and len(files.config.get("id2label", ())) != 1:
            raise SetupError(f"The model {files.name} is not a cross-encoder that gives one score.")
        self._session = open_session(files, settings.cache_dir, Head.LABELS)
        self._tokenizer = files.tokenizer(files.positions)
        self._pool = shared_pool(settings.threads)
        self.name = files.name

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, as a logit."""
        return await self.score_pairs([(query, text) for text in texts])

    async def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return await self._pool.map(self._score, pairs, PRIORITY_QUERY)

    def _score(self, pair: tuple[str, str]) -> float:
        return float(run(self._session, self._tokenizer.encode(*pair))[0, 0])


def _pools_first_token(files: ModelFiles) -> bool:
    modules = {module["type"].rpartition(".")[2] for module in files.json("modules.json")}
    pooling = files.json("1_Pooling/config.json")
    modes = {name.removeprefix("pooling_mode_") for name, on in pooling.items() if "mode_" in name and on}
    modes = modes or {str(pooling.get("pooling_mode", "mean"))}
    simple = len(modes) == 1 and modes <= {"mean", "mean_tokens", "cls", "cls_token"}
    if not simple or modules - {"Transformer", "Pooling", "Normalize"}:
        raise UnsupportedModelError(f"The model {files.name} needs more than mean or first-token pooling.")
    return bool(modes & {"cls", "cls_token"})
