"""What a vector index does, whatever keeps it, and which model's vectors it holds."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from citebus.errors import SetupError
from citebus.indexes.generations import Index
from citebus.models.encoders import Vectors
from citebus.models.loading import Embedding, load_embedder
from citebus.settings import ModelSettings
from citebus.v1.artifacts_pb2 import Ranking
from citebus.v1.endpoints_pb2 import IndexWrite
from citebus.v1.node_pb2 import Scope

WHAT = "vector index"


@dataclass(frozen=True)
class ModelId:
    name: str
    digest: str
    dimensions: int


class VectorSearch(Index, Protocol):
    @property
    def model(self) -> ModelId: ...

    async def write(self, requests: Sequence[IndexWrite], vectors: Vectors) -> None:
        """Takes a vector for each entry of each request."""

    async def search(self, queries: Vectors, scope: Scope, limit: int) -> list[Ranking]: ...


@dataclass
class Embedders:
    """The model that is set, and until a reindex has ended, the one that built the index in use."""

    current: Embedding
    _settings: ModelSettings
    _earlier: dict[ModelId, Embedding | None] = field(default_factory=dict)
    _loading: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def of(self, model: ModelId) -> Embedding:
        """Vectors of two models can't be compared, even when they have the same length."""
        if model.digest == self.current.digest:
            return self.current
        async with self._loading:
            if model not in self._earlier:
                self._earlier = {model: await asyncio.to_thread(self._load, model)}
            if earlier := self._earlier[model]:
                return earlier
        other = self.current.name if self.current.name != model.name else "other weights or prompts under that name"
        raise SetupError(
            f"The vector index was built with the model {model.name}, but {other} is in use. "
            "Run `citebus reindex`, or set CITEBUS_MODELS__EMBEDDING back."
        )

    def _load(self, model: ModelId) -> Embedding | None:
        """An index records its model's name and digest, so this tries the ways that it may have been run."""
        plain = {"query_prompt": "", "passage_prompt": "", "backend": "auto"}
        for changes in plain, {}, plain | {"backend": "sentence-transformers"}:
            with suppress(SetupError):
                embedder = load_embedder(self._settings.model_copy(update={"embedding": model.name, **changes}))
                if embedder.digest == model.digest:
                    return embedder
        return None
