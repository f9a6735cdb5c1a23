"""Opens a model in ONNX Runtime. Its graph is built at the first use, and kept in the cache folder."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding

from citebus.errors import SetupError
from citebus.models.files import WEIGHTS, Head, ModelFiles
from citebus.runtime.datafiles import write_atomically

# Part of a cached graph's file name. Raise it with every change to the graphs that graph.py builds.
GRAPH_VERSION = 1
FAMILIES = "bert", "roberta"


class UnsupportedModelError(SetupError):
    """The tuned encoder cannot run it."""


def open_session(files: ModelFiles, cache_dir: Path, head: Head) -> onnxruntime.InferenceSession:
    config = files.config
    family = config.get("model_type")
    is_plain = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    if family not in FAMILIES or not is_plain:
        raise UnsupportedModelError(f"The model {files.name} is not a plain BERT or RoBERTa model ({family}).")
    if not files.find(WEIGHTS):
        raise UnsupportedModelError(f"The model {files.name} has no {WEIGHTS}.")
    path = cache_dir / f"{files.digest[:32]}-{head}-{GRAPH_VERSION}.onnx"
    if not path.exists():
        # Only the first start needs these, and they are slow to import.
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        from citebus.models.graph import build_graph

        try:
            graph = build_graph(load_file(files.path(WEIGHTS)), config, head)
        except (SafetensorError, KeyError, TypeError) as error:
            raise files.damaged(WEIGHTS, error) from None
        cache_dir.mkdir(parents=True, exist_ok=True)
        write_atomically(path, graph)
    return _load(path)


def run(session: onnxruntime.InferenceSession, tokens: Encoding) -> NDArray[np.float32]:
    inputs = {"ids": np.array([tokens.ids], np.int64), "types": np.array([tokens.type_ids], np.int64)}
    output: NDArray[np.float32] = session.run(None, inputs)[0][0]
    return output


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
