"""Loads a model in the back end that the settings ask for, or that can run it."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from citebus.errors import SetupError
from citebus.extras import needing
from citebus.models.encoders import CrossEncoder, Embedder, UnsupportedModelError, Vectors
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY

T = TypeVar("T")


class Embedding(Protocol):
    name: str
    # Of the weights, and of the prompts if there are any.
    digest: str
    dimensions: int

    async def embed(self, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> Vectors:
        """A unit vector for each text. Those of any other priority than a query's are passages."""


class Scoring(Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]: ...

    async def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]: ...


def load_embedder(settings: ModelSettings) -> Embedding:
    def in_torch() -> Embedding:
        from citebus.models.transformers import TorchEmbedder

        return TorchEmbedder(settings)

    return _load(settings, lambda: Embedder(settings), in_torch)


def load_cross_encoder(settings: ModelSettings) -> Scoring:
    def in_torch() -> Scoring:
        from citebus.models.transformers import TorchCrossEncoder

        return TorchCrossEncoder(settings)

    return _load(settings, lambda: CrossEncoder(settings), in_torch)


def _load(settings: ModelSettings, in_onnx: Callable[[], T], in_torch: Callable[[], T]) -> T:
    refusal = ""
    if settings.backend != "sentence-transformers":
        try:
            return in_onnx()
        except UnsupportedModelError as error:
            if settings.backend == "onnx":
                raise
            refusal = f"{error} "
    try:
        with needing("sentence-transformers"):
            return in_torch()
    except SetupError as error:
        raise SetupError(f"{refusal}{error}") from None
