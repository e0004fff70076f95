"""Build an 8-bit ONNX graph from the published weights of a BERT-like model, with no deep-learning framework."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from onnx.external_data_helper import convert_model_to_external_data, write_external_data_tensors
from safetensors.numpy import load_file

from tieout.saving import write_whole

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own fused operators."""
WEIGHT_RANGE = 63
"""Seven bits: with eight, the products overflow on processors that lack VNNI instructions."""


MPNET_NAMES = {
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
    "attention.LayerNorm.": "attention.output.LayerNorm.",
}
MPNET_FIRST_POSITION = 2
MPNET_MAX_DISTANCE = 128


def write_graph(path: Path, weights: Path, config: Path, max_tokens: int) -> None:
    """For one BERT or MPNet sequence. It gives the logits if the model has a classifier, else a vector per token.

    The weights go in a file beside it, which the runtime maps into memory: that loads six times as fast.
    """
    model = _Builder(load_file(weights), json.loads(config.read_bytes()), max_tokens).build()
    beside = path.with_suffix(".weights")
    beside.unlink(missing_ok=True)  # Writing appends, and an earlier try may have been cut short.
    convert_model_to_external_data(model, location=beside.name)
    write_external_data_tensors(model, str(path.parent))
    shutil.copymode(weights, beside)  # It is made private, but a cache may be shared.
    write_whole(path, model.SerializeToString())


def _as_in_bert(name: str) -> str:
    for mpnet, bert in MPNET_NAMES.items():
        name = name.replace(mpnet, bert)
    return name.removeprefix("bert.")


def _distance_buckets(tokens: int, buckets: int) -> np.ndarray:
    """For each pair of positions, MPNet's bucket: by direction, exact when near and logarithmic when far."""
    distance = np.arange(tokens)[:, None] - np.arange(tokens)
    half, exact = buckets // 2, buckets // 4
    span = np.abs(distance)
    far = exact + np.log(np.maximum(span, 1) / exact) / np.log(MPNET_MAX_DISTANCE / exact) * (half - exact)
    bucket: np.ndarray = np.where(span < exact, span, np.minimum(far.astype(int), half - 1))
    return np.where(distance < 0, bucket + half, bucket)


class _Builder:
    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any], max_tokens: int) -> None:
        self._weights = {_as_in_bert(name): value for name, value in weights.items()}
        self._config = config
        self._max_tokens = max_tokens
        self._is_mpnet = config["model_type"] == "mpnet"
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> ModelProto:
        length = self._node("Shape", "input_ids", start=1)
        states = self._embeddings(length)
        bias = self._attention_bias(length) if self._is_mpnet else ""
        for layer in range(self._config["num_hidden_layers"]):
            states = self._layer(states, bias, f"encoder.layer.{layer}")
        output = self._classifier(states) if "classifier.weight" in self._weights else states
        names = ["input_ids"] if self._is_mpnet else ["input_ids", "token_type_ids"]
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _classifier(self, states: str) -> str:
        first = self._node("Gather", states, self._constant(np.array(0)), axis=1)
        return self._dense(self._node("Tanh", self._dense(first, "pooler.dense")), "classifier")

    def _embeddings(self, length: str) -> str:
        def table(name: str) -> np.ndarray:
            return self._weights[f"embeddings.{name}_embeddings.weight"]

        words = self._node("Gather", self._constant(table("word").astype(np.float16)), "input_ids")
        words = self._node("Cast", words, to=TensorProto.FLOAT)
        if not self._is_mpnet:
            words = self._node(
                "Add", words, self._node("Gather", self._constant(table("token_type")), "token_type_ids")
            )
        positions = self._constant(table("position")[MPNET_FIRST_POSITION if self._is_mpnet else 0 :])
        positions = self._node("Slice", positions, self._constant(np.array([0])), length)
        return self._normalise(words, positions, "embeddings")

    def _attention_bias(self, length: str) -> str:
        by_bucket = self._weights["encoder.relative_attention_bias.weight"]
        by_head = by_bucket[_distance_buckets(self._max_tokens, len(by_bucket))].transpose(2, 0, 1)[None]
        starts, axes = self._constant(np.array([0, 0])), self._constant(np.array([2, 3]))
        return self._node("Slice", self._constant(by_head), starts, self._node("Concat", length, length, axis=0), axes)

    def _layer(self, states: str, bias: str, name: str) -> str:
        projections = (self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projections, "", "", bias, domain=RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._normalise(attended, states, f"{name}.attention.output")
        inner = self._node("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=RUNTIME)
        return self._normalise(self._dense(inner, f"{name}.output.dense"), states, f"{name}.output")

    def _dense(self, values: str, name: str) -> str:
        weight = self._weights[f"{name}.weight"].T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-9) / WEIGHT_RANGE
        quantised = np.round(weight / scale).astype(np.int8)
        constants = (quantised, scale, np.zeros(len(scale), np.int8), self._weights[f"{name}.bias"])
        return self._node("DynamicQuantizeMatMul", values, *map(self._constant, constants), domain=RUNTIME)

    def _normalise(self, values: str, residual: str, name: str) -> str:
        scale, bias = (self._constant(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        summed = self._node("Add", values, residual)
        return self._node("LayerNormalization", summed, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _constant(self, value: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def _node(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output
