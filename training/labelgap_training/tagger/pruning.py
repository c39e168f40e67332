"""Shrink a tagger by removing the attention heads and neurons that its loss depends on least."""

import torch
from torch import Tensor, nn

from labelgap_training.tagger.network import HEAD_SIZE, Layer, Tagger

# Vector instructions work on blocks of this many neurons.
_BLOCK = 32
_LEAST_HEADS, _LEAST_NEURONS = 1, 64


class Importance:
    """A running estimate, from gradients, of how much the loss would change without each part."""

    def __init__(self, tagger: Tagger) -> None:
        self._layers = tagger.each_layer()
        self._heads = [torch.zeros(layer.heads) for layer in self._layers]
        self._neurons = [torch.zeros(layer.narrow.in_features) for layer in self._layers]

    def observe(self) -> None:
        for layer, heads, neurons in zip(self._layers, self._heads, self._neurons, strict=True):
            heads += _sensitivity(layer.merge).view(-1, HEAD_SIZE).sum(1).abs()
            neurons += _sensitivity(layer.narrow).abs()

    def prune(self, heads: int, neurons: int) -> None:
        """Keep about this many of each, over all the layers."""
        head_bar, neuron_bar = _bar(self._heads, heads), _bar(self._neurons, neurons)
        for layer, head_scores, neuron_scores in zip(self._layers, self._heads, self._neurons, strict=True):
            count = max(_LEAST_HEADS, int((head_scores >= head_bar).sum()))
            _keep_heads(layer, head_scores.topk(count).indices.sort().values)
            count = max(_LEAST_NEURONS, round(int((neuron_scores >= neuron_bar).sum()) / _BLOCK) * _BLOCK)
            kept = neuron_scores.topk(count).indices.sort().values
            _keep(layer.widen, kept, layer.narrow, kept)


def _bar(scores: list[Tensor], count: int) -> Tensor:
    """The least score among the best `count`."""
    return torch.cat(scores).sort(descending=True).values[:count][-1]


def _sensitivity(linear: nn.Linear) -> Tensor:
    assert linear.weight.grad is not None
    return (linear.weight.detach() * linear.weight.grad).sum(0)


def _keep_heads(layer: Layer, kept: Tensor) -> None:
    columns = (kept[:, None] * HEAD_SIZE + torch.arange(HEAD_SIZE)).flatten()
    rows = torch.cat([columns + part * layer.heads * HEAD_SIZE for part in range(3)])
    _keep(layer.attend, rows, layer.merge, columns)
    layer.heads = len(kept)


def _keep(first: nn.Linear, outputs: Tensor, second: nn.Linear, inputs: Tensor) -> None:
    first.weight, first.bias = nn.Parameter(first.weight[outputs]), nn.Parameter(first.bias[outputs])
    second.weight = nn.Parameter(second.weight[:, inputs])
    first.out_features, second.in_features = len(outputs), len(inputs)
