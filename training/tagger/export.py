"""Write a tagger as an int8 ONNX graph of onnxruntime's fused operators, for one window per call."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from app.models.files import write_checksums
from app.models.tagger import GRAPH, VOCABULARY
from app.reading.tags import COLUMNS
from training.tagger.network import Layer, Tagger

# Processors without VNNI add pairs of products in 16 bits, which full-range weights would overflow.
WEIGHT_RANGE = 63
_FUSED = "com.microsoft"


def save(tagger: Tagger, vocabulary: list[str], folder: Path) -> None:
    """Write the files that `load_reader` reads."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(export(tagger))
    (folder / VOCABULARY).write_bytes("\n".join(vocabulary).encode())
    write_checksums(folder, (GRAPH, VOCABULARY))


def export(tagger: Tagger) -> bytes:
    graph = _Graph()
    states = graph.embeddings(tagger)
    for layer in tagger.each_layer():
        states = graph.layer(layer, states)
    graph.nodes.append(helper.make_node("Identity", [graph.linear(tagger.head, states)], ["scores"]))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"])
        for name in ("pieces", "marks", "places")
    ]
    output = helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, "n", COLUMNS])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "tagger", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self, tagger: Tagger) -> str:
        table, scales = _quantised(tagger.pieces, 127)
        rows = self.node("Cast", self.node("Gather", self.constant(table), "pieces"), to=TensorProto.FLOAT)
        pieces = self.node("Mul", rows, self.node("Gather", self.constant(scales[:, None]), "pieces"))
        places = self.node("Gather", self.constant(tagger.positions), "places")
        marks = self.node("Gather", self.constant(tagger.marks()), "marks")
        return self.norm(tagger.norm, pieces, self.node("Add", places, marks))

    def layer(self, layer: Layer, states: str) -> str:
        weights = zip(layer.attend.weight.chunk(3), layer.attend.bias.chunk(3), strict=True)
        parts = [self.product(states, weight, bias) for weight, bias in weights]
        attended = self.node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=layer.heads)
        states = self.norm(layer.first_norm, self.linear(layer.merge, attended), states)
        wide = self.node("Gelu", self.linear(layer.widen, states), domain=_FUSED)
        return self.norm(layer.second_norm, self.linear(layer.narrow, wide), states)

    def linear(self, linear: nn.Linear, states: str) -> str:
        return self.product(states, linear.weight, linear.bias)

    def product(self, states: str, weight: Tensor, bias: Tensor) -> str:
        table, scales = _quantised(weight, WEIGHT_RANGE)
        inputs = states, self.constant(table.T), self.constant(scales), "", self.constant(bias)
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def norm(self, norm: nn.LayerNorm, states: str, skipped: str) -> str:
        inputs = self.node("Add", states, skipped), self.constant(norm.weight), self.constant(norm.bias)
        return self.node("LayerNormalization", *inputs, epsilon=norm.eps)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Tensor | NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        array = value.detach().numpy() if isinstance(value, Tensor) else value
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name


def _quantised(weight: Tensor, limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row in whole numbers, with its own scale."""
    rows = weight.detach().numpy()
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-8) / limit
    return np.round(rows / scales[:, None]).astype(np.int8), scales
