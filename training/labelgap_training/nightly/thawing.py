"""Turn the shipped tagger back into a PyTorch network, so that it can be tuned without a download."""

from collections.abc import Iterator

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from labelgap.reading.tagger.windows import MARK_BITS
from labelgap_training.tagger.network import HEAD_SIZE, Layer, Tagger

Weights = tuple[Tensor, Tensor]


def thaw(content: bytes) -> Tagger:
    graph = onnx.load_from_string(content).graph
    constants = {c.name: torch.tensor(numpy_helper.to_array(c)).float() for c in graph.initializer}

    def inputs(operator: str) -> list[list[Tensor]]:
        nodes = (node for node in graph.node if node.op_type == operator)
        return [[constants[name] for name in node.input if name in constants] for node in nodes]

    (table,), (scales,), (positions,), (marks,) = inputs("Gather")
    *products, head = ((t.T * s[:, None], bias) for t, s, bias in inputs("DynamicQuantizeMatMul"))
    first_norm, *norms = ((weight, bias) for weight, bias in inputs("LayerNormalization"))
    each_product, each_norm = iter(products), iter(norms)
    tagger = Tagger(table * scales, [_layer(each_product, each_norm) for _ in inputs("MultiHeadAttention")])
    tagger.positions.data, tagger.mark_bits.data = positions, marks[2 ** torch.arange(MARK_BITS)]
    _fill(tagger.norm, first_norm)
    _fill(tagger.head, head)
    return tagger


def _layer(products: Iterator[Weights], norms: Iterator[Weights]) -> Layer:
    query, key, value, merge, widen, narrow = (next(products) for _ in range(6))
    layer = Layer(len(query[1]) // HEAD_SIZE, len(widen[1]))
    weights, biases = zip(query, key, value, strict=True)
    _fill(layer.attend, (torch.cat(weights), torch.cat(biases)))
    _fill(layer.merge, merge)
    _fill(layer.widen, widen)
    _fill(layer.narrow, narrow)
    _fill(layer.first_norm, next(norms))
    _fill(layer.second_norm, next(norms))
    return layer


def _fill(module: nn.Module, weights: Weights) -> None:
    module.load_state_dict(dict(zip(("weight", "bias"), weights, strict=True)))
