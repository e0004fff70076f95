"""Build an 8-bit ONNX graph from the published weights of a BERT-like model, with no deep-learning framework."""

import json
from pathlib import Path

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own fused operators."""
WEIGHT_RANGE = 63
"""Seven bits: with eight, the products overflow on processors that lack VNNI instructions."""


def build_graph(weights: Path, config: Path) -> bytes:
    return _Builder(load_file(weights), json.loads(config.read_bytes())).build()


class _Builder:
    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, float]) -> None:
        self._weights = {name.removeprefix(f"{config['model_type']}."): value for name, value in weights.items()}
        self._config = config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> bytes:
        states = self._embeddings()
        for layer in range(int(self._config["num_hidden_layers"])):
            states = self._layer(states, f"encoder.layer.{layer}")
        output = self._head(states)
        names = ["input_ids", "token_type_ids"]
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        serialised: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
        return serialised

    def _head(self, states: str) -> str:
        first = self._node("Gather", states, self._constant(np.array(0)), axis=1)
        return self._dense(self._node("Tanh", self._dense(first, "pooler.dense")), "classifier")

    def _embeddings(self) -> str:
        def table(name: str) -> np.ndarray:
            return self._weights[f"embeddings.{name}_embeddings.weight"]

        words = self._node("Gather", self._constant(table("word").astype(np.float16)), "input_ids")
        types = self._node("Gather", self._constant(table("token_type")), "token_type_ids")
        length = self._node("Shape", "input_ids", start=1)
        positions = self._node("Slice", self._constant(table("position")), self._constant(np.array([0])), length)
        summed = self._node("Add", self._node("Cast", words, to=TensorProto.FLOAT), types)
        return self._normalise(summed, positions, "embeddings")

    def _layer(self, states: str, name: str) -> str:
        projections = (self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projections, domain=RUNTIME, num_heads=heads)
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

    def _node(self, operator: str, *inputs: str, domain: str = "", **attributes: float) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output
