"""Any model that sentence-transformers can load, on a GPU if there is one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sentence_transformers
import torch
from transformers.utils.logging import disable_progress_bar

from citebus.errors import SetupError
from citebus.models.batches import Batcher
from citebus.models.encoders import Vectors, digest_with
from citebus.models.files import ModelFiles
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY


class TorchEmbedder:
    def __init__(self, settings: ModelSettings) -> None:
        self.name = settings.embedding
        self._model = _open(sentence_transformers.SentenceTransformer, self.name, settings)
        own = self._model.prompts
        self._query_prompt = settings.query_prompt or own.get("query") or ""
        self._passage_prompt = settings.passage_prompt or own.get("document") or own.get("passage") or ""
        self.digest = digest_with(ModelFiles(self.name).digest, self._query_prompt, self._passage_prompt)
        self._batches = Batcher(self._embed, settings.batch_size)
        self.dimensions = len(self._embed(PRIORITY_QUERY, ["a"])[0])

    async def embed(self, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> Vectors:
        return np.array(await self._batches.map(texts, priority), np.float32).reshape(len(texts), self.dimensions)

    def _embed(self, priority: int, texts: list[str]) -> Sequence[Vectors]:
        model, is_query = self._model, priority == PRIORITY_QUERY
        encode, prompt = (
            (model.encode_query, self._query_prompt) if is_query else (model.encode_document, self._passage_prompt)
        )
        return list(
            encode(texts, prompt=prompt, batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False)
        )


class TorchCrossEncoder:
    def __init__(self, settings: ModelSettings) -> None:
        self.name = settings.reranking
        self._model = _open(sentence_transformers.CrossEncoder, settings.reranking, settings)
        if self._model.num_labels != 1:
            raise SetupError(f"The model {settings.reranking} is not a cross-encoder that gives one score.")
        self._batches = Batcher(self._score, settings.batch_size)

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        return await self.score_pairs([(query, text) for text in texts])

    async def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return await self._batches.map(pairs, PRIORITY_QUERY)

    def _score(self, _: int, pairs: list[tuple[str, str]]) -> Sequence[float]:
        # Thresholds are in logits, and some models would otherwise give a sigmoid of them.
        logits = self._model.predict(
            pairs, batch_size=len(pairs), activation_fn=torch.nn.Identity(), show_progress_bar=False
        )
        return [float(logit) for logit in logits]


def _open(kind: Callable[..., Any], name: str, settings: ModelSettings) -> Any:
    disable_progress_bar()  # It would be written into the log.
    if settings.threads:
        torch.set_num_threads(settings.threads)
    try:
        return kind(name, device=settings.device or None)
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"The model {name} cannot be loaded ({cause}). Check its name and CITEBUS_MODELS__DEVICE."
        ) from None
