"""Loads a model in the back end that the settings ask for, or that can run it."""

from collections.abc import Callable
from typing import TypeVar

from citebus.errors import SetupError
from citebus.models.caching import CachedEmbedder, CachedScorer
from citebus.models.encoders import CrossEncoder, Embedder, Embedding, Scoring
from citebus.models.sessions import UnsupportedModelError
from citebus.runtime.extras import needing
from citebus.settings import ModelSettings

__all__ = ["Embedding", "Scoring", "load_cross_encoder", "load_embedder"]

T = TypeVar("T")


def load_embedder(settings: ModelSettings) -> Embedding:
    def in_torch() -> Embedding:
        from citebus.models.transformers import TorchEmbedder

        return TorchEmbedder(settings)

    model = _load(settings, lambda: Embedder(settings), in_torch)
    return CachedEmbedder(model, settings.cache_entries) if settings.cache_entries else model


def load_cross_encoder(settings: ModelSettings) -> Scoring:
    def in_torch() -> Scoring:
        from citebus.models.transformers import TorchCrossEncoder

        return TorchCrossEncoder(settings)

    model = _load(settings, lambda: CrossEncoder(settings), in_torch)
    return CachedScorer(model, settings.cache_entries) if settings.cache_entries else model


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
