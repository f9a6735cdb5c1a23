"""Builds the int8 ONNX graph of a BERT or RoBERTa encoder straight from its weights.

The graph takes one unpadded text, so it needs no attention mask and spends nothing on padding.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from citebus.models.files import Head, first_position

Weights = dict[str, NDArray[Any]]

CONTRIB = "com.microsoft"
# AVX2 adds pairs of 8-bit products in 16 bits, which saturates unless the weights keep to 7 bits.
WEIGHT_RANGE = 63
_CLASSIFIER_LAYERS = {"bert": ("pooler.dense", "classifier"), "roberta": ("classifier.dense", "classifier.out_proj")}


def build_graph(weights: Weights, config: dict[str, Any], head: Head) -> bytes:
    family = config["model_type"]
    graph = _Graph({name.removeprefix(f"{family}."): value for name, value in weights.items()}, config)
    hidden = graph.embeddings()
    layers = config["num_hidden_layers"]
    for layer in range(layers):
        # A classifier reads the first token alone, so its last layer need not compute the others.
        hidden = graph.layer(hidden, f"encoder.layer.{layer}", first_only=head is Head.LABELS and layer == layers - 1)
    if head is Head.LABELS:
        pooler, classifier = _CLASSIFIER_LAYERS[family]
        hidden = graph.exact_linear(graph.op("Tanh", graph.exact_linear(hidden, pooler)), classifier)
    elif head is Head.SPAN:
        hidden = graph.exact_linear(hidden, "qa_outputs")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "types")]
    output = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


class _Graph:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._heads = config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._first_position = first_position(config)

    def op(self, kind: str, *inputs: str | NDArray[Any], domain: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32)

    def embeddings(self) -> str:
        def table(name: str, indices: str) -> str:
            half = self._weights[f"embeddings.{name}_embeddings.weight"].astype(np.float16)
            return self.op("Cast", self.op("Gather", half, indices), to=TensorProto.FLOAT)

        length = self.op("Shape", "ids", start=1)
        rows = self._weight("embeddings.position_embeddings.weight")[self._first_position :]
        positions = self.op("Slice", rows, np.array([0]), length)
        words = self.op("Add", table("word", "ids"), positions)
        return self._add_and_norm(words, table("token_type", "types"), "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str, *, first_only: bool) -> str:
        kept = self.op("Slice", hidden, np.array([0]), np.array([1]), np.array([1])) if first_only else hidden
        attended = self.op(
            "MultiHeadAttention",
            self._linear(kept, f"{name}.attention.self.query"),
            self._linear(hidden, f"{name}.attention.self.key"),
            self._linear(hidden, f"{name}.attention.self.value"),
            domain=CONTRIB,
            num_heads=self._heads,
        )
        mixed = self._linear(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_norm(mixed, kept, f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self._linear(hidden, f"{name}.intermediate.dense"), domain=CONTRIB)
        return self._add_and_norm(self._linear(wide, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def _linear(self, source: str, name: str) -> str:
        weight = self._weight(f"{name}.weight").T
        scale = np.maximum(np.abs(weight).max(axis=0), np.float32(1e-12)) / WEIGHT_RANGE
        quantised = np.round(weight / scale).astype(np.int8)
        bias = self._weight(f"{name}.bias")
        return self.op("DynamicQuantizeMatMul", source, quantised, scale, "", bias, domain=CONTRIB)

    def exact_linear(self, source: str, name: str) -> str:
        product = self.op("MatMul", source, self._weight(f"{name}.weight").T)
        return self.op("Add", product, self._weight(f"{name}.bias"))

    def _add_and_norm(self, source: str, skip: str, name: str) -> str:
        gain, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self.op("LayerNormalization", self.op("Add", source, skip), gain, bias, epsilon=self._epsilon)
