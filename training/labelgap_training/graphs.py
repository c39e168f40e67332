"""Write a transformer as an int8 ONNX graph of onnxruntime's fused operators."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from labelgap_training.tagger.network import Layer

# Processors without VNNI add pairs of products in 16 bits, which full-range weights would overflow.
WEIGHT_RANGE = 63
FUSED = "com.microsoft"

Shape = Sequence[int | str]


class Graph:
    """Each method adds nodes and returns the name of their result.

    A product scales its whole input at once, so a call must hold only one text.
    """

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self, inputs: Mapping[str, Shape], result: str, shape: Shape) -> bytes:
        taken = [
            helper.make_tensor_value_info(name, TensorProto.INT64, size) for name, size in inputs.items()
        ]
        given = helper.make_tensor_value_info(result, TensorProto.FLOAT, shape)
        model = helper.make_model(
            helper.make_graph(self._nodes, "labelgap", taken, [given], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def looked_up(self, vectors: Tensor, numbers: str) -> str:
        table, scales = quantised(vectors, 127)
        rows = self.node("Cast", self.node("Gather", self.constant(table), numbers), to=TensorProto.FLOAT)
        return self.node("Mul", rows, self.node("Gather", self.constant(scales[:, None]), numbers))

    def layer(self, layer: Layer, states: str) -> str:
        weights = zip(layer.attend.weight.chunk(3), layer.attend.bias.chunk(3), strict=True)
        parts = [self.product(states, weight, bias) for weight, bias in weights]
        attended = self.node("MultiHeadAttention", *parts, domain=FUSED, num_heads=layer.heads)
        states = self.norm(layer.first_norm, self.linear(layer.merge, attended), states)
        wide = self.node("Gelu", self.linear(layer.widen, states), domain=FUSED)
        return self.norm(layer.second_norm, self.linear(layer.narrow, wide), states)

    def linear(self, linear: nn.Linear, states: str) -> str:
        return self.product(states, linear.weight, linear.bias)

    def product(self, states: str, weight: Tensor, bias: Tensor) -> str:
        table, scales = quantised(weight, WEIGHT_RANGE)
        inputs = states, self.constant(table.T), self.constant(scales), "", self.constant(bias)
        return self.node("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def norm(self, norm: nn.LayerNorm, states: str, skipped: str) -> str:
        inputs = self.node("Add", states, skipped), self.constant(norm.weight), self.constant(norm.bias)
        return self.node("LayerNormalization", *inputs, epsilon=norm.eps)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Tensor | NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        array = value.detach().numpy() if isinstance(value, Tensor) else value
        self._constants.append(numpy_helper.from_array(array.copy(), name))
        return name


class BatchGraph(Graph):
    """Scales each piece by itself. That takes more steps, but no text in a batch changes another."""

    def __init__(self) -> None:
        super().__init__()
        self._step, self._zero = (
            self.constant(np.array(1 / 127, np.float32)),
            self.constant(np.array(128, np.uint8)),
        )
        self._scaled = cache(self._scale)

    def product(self, states: str, weight: Tensor, bias: Tensor) -> str:
        (whole, peaks), (table, scales) = self._scaled(states), quantised(weight, WEIGHT_RANGE)
        inputs = whole, self.constant(table.T), self._step, self.constant(scales), self._zero
        product = self.node("MatMulIntegerToFloat", *inputs, domain=FUSED)
        return self.node("Add", self.node("Mul", product, peaks), self.constant(bias))

    def _scale(self, states: str) -> tuple[str, str]:
        """Each row in whole numbers, and its largest size."""
        peaks = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        return self.node("QuantizeLinear", self.node("Div", states, peaks), self._step, self._zero), peaks


def quantised(weight: Tensor, limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row in whole numbers, with its own scale."""
    rows = weight.detach().numpy()
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-8) / limit
    return np.round(rows / scales[:, None]).astype(np.int8), scales
