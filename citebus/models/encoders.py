"""The embedder and the cross-encoder."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding

from citebus.datafiles import write_atomically
from citebus.errors import SetupError
from citebus.models.files import WEIGHTS, ModelFiles
from citebus.models.pool import shared_pool
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY

Vectors = NDArray[np.float32]

# Part of a cached graph's file name. Raise it with every change to graph.py.
GRAPH_VERSION = 1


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


class UnsupportedModelError(SetupError):
    """It needs sentence-transformers."""


def digest_with(weights: str, *prompts: str) -> str:
    return hashlib.sha256(json.dumps([weights, *prompts]).encode()).hexdigest() if any(prompts) else weights


class Embedder:
    def __init__(self, settings: ModelSettings) -> None:
        files = ModelFiles(settings.embedding)
        self._first_token = _pools_first_token(files)
        self._session = _session(files, settings.cache_dir, classifier=False)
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
        hidden = _run(self._session, self._tokenizer.encode(text))
        vector: Vectors = hidden[0] if self._first_token else hidden.mean(axis=0)
        return vector / max(float(np.linalg.norm(vector)), 1e-12)


class CrossEncoder:
    def __init__(self, settings: ModelSettings) -> None:
        files = ModelFiles(settings.reranking)
        if files.config.get("model_type") == "bert" and len(files.config.get("id2label", ())) != 1:
            raise SetupError(f"The model {files.name} is not a cross-encoder that gives one score.")
        self._session = _session(files, settings.cache_dir, classifier=True)
        self._tokenizer = files.tokenizer(files.positions)
        self._pool = shared_pool(settings.threads)

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, as a logit."""
        return await self.score_pairs([(query, text) for text in texts])

    async def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return await self._pool.map(self._score, pairs, PRIORITY_QUERY)

    def _score(self, pair: tuple[str, str]) -> float:
        return float(_run(self._session, self._tokenizer.encode(*pair))[0, 0])


def _run(session: onnxruntime.InferenceSession, tokens: Encoding) -> Vectors:
    inputs = {"ids": np.array([tokens.ids], np.int64), "types": np.array([tokens.type_ids], np.int64)}
    output: Vectors = session.run(None, inputs)[0][0]
    return output


def _pools_first_token(files: ModelFiles) -> bool:
    modules = {module["type"].rpartition(".")[2] for module in files.json("modules.json")}
    pooling = files.json("1_Pooling/config.json")
    modes = {name.removeprefix("pooling_mode_") for name, on in pooling.items() if "mode_" in name and on}
    modes = modes or {str(pooling.get("pooling_mode", "mean"))}
    simple = len(modes) == 1 and modes <= {"mean", "mean_tokens", "cls", "cls_token"}
    if not simple or modules - {"Transformer", "Pooling", "Normalize"}:
        raise UnsupportedModelError(f"The model {files.name} needs more than mean or first-token pooling.")
    return bool(modes & {"cls", "cls_token"})


def _session(files: ModelFiles, cache_dir: Path, *, classifier: bool) -> onnxruntime.InferenceSession:
    config = files.config
    kind = (config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute"))
    if kind != ("bert", "gelu", "absolute"):
        raise UnsupportedModelError(f"The model {files.name} is not a plain BERT model ({kind[0]}).")
    if not files.find(WEIGHTS):
        raise UnsupportedModelError(f"The model {files.name} has no {WEIGHTS}.")
    path = cache_dir / f"{files.digest[:32]}-{'logit' if classifier else 'tokens'}-{GRAPH_VERSION}.onnx"
    if not path.exists():
        # Only the first start needs these, and they are slow to import.
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        from citebus.models.graph import build_graph

        try:
            graph = build_graph(load_file(files.path(WEIGHTS)), config, classifier=classifier)
        except (SafetensorError, KeyError, TypeError) as error:
            raise files.damaged(WEIGHTS, error) from None
        cache_dir.mkdir(parents=True, exist_ok=True)
        write_atomically(path, graph)
    return _load(path)


@cache
def _load(path: Path) -> onnxruntime.InferenceSession:
    """Services in one process share a session. The pool, not the runtime, spreads work over the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Every text has another length, so a remembered memory plan would only pile up.
    options.enable_mem_pattern = False
    # The fused kernel is not vectorised, and is slower than the two steps that it replaces.
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
