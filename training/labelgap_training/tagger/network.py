"""The tagger in PyTorch: a BERT encoder over windows laid end to end, so that no padding is computed."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from labelgap.reading.tagger.tags import COLUMNS
from labelgap.reading.tagger.windows import MARK_BITS

WIDTH, HEAD_SIZE = 384, 32
DROPOUT = 0.1
# About the standard deviation of the pretrained pieces' vectors.
_PIECE_SPREAD = 0.05


class Shape(NamedTuple):
    """The longest input, the bits of a piece's mark, and the scores that each piece gets."""

    positions: int
    mark_bits: int
    columns: int


FIRST_READER = Shape(320, MARK_BITS, COLUMNS)


class Layer(nn.Module):
    def __init__(self, heads: int, neurons: int) -> None:
        super().__init__()
        self.heads, self.dropout = heads, True
        self.attend = nn.Linear(WIDTH, 3 * heads * HEAD_SIZE)
        self.merge = nn.Linear(heads * HEAD_SIZE, WIDTH)
        self.first_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.widen = nn.Linear(WIDTH, neurons)
        self.narrow = nn.Linear(neurons, WIDTH)
        self.second_norm = nn.LayerNorm(WIDTH, eps=1e-12)

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        windows = torch.split(self.attend(states).float(), list(lengths))
        attended = torch.cat([self._attention(window) for window in windows])
        states = self.first_norm(states + self._dropout(self.merge(attended)))
        change = self.narrow(functional.gelu(self.widen(states)))
        return cast(Tensor, self.second_norm(states + self._dropout(change)))

    def _attention(self, window: Tensor) -> Tensor:
        query, key, value = window.view(1, -1, 3, self.heads, HEAD_SIZE).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):
            return functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)

    def _dropout(self, states: Tensor) -> Tensor:
        if not (self.training and self.dropout):
            return states
        # Drawing a fresh mask costs as much as a matrix product; a random slice of a stored one is free.
        start = int(torch.randint(len(_masks()) - states.numel(), ()))
        return states * _masks()[start : start + states.numel()].view_as(states)


class Gloss(nn.Module):
    """Learns what a piece means out of context. It costs no reading time, as its results go into a table."""

    def __init__(self, neurons: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH, elementwise_affine=False)
        self.widen, self.narrow = nn.Linear(WIDTH, neurons), nn.Linear(neurons, WIDTH, bias=False)
        nn.init.zeros_(self.narrow.weight)

    def forward(self, vectors: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
            change: Tensor = self.narrow(functional.gelu(self.widen(self.norm(vectors))))
        return vectors + _PIECE_SPREAD * change


class Tagger(nn.Module):
    def __init__(self, pieces: Tensor, layers: Sequence[Layer], shape: Shape = FIRST_READER) -> None:
        super().__init__()
        # Frozen, so that words never seen in training stay beside their seen neighbours.
        self.pieces = nn.Parameter(pieces, requires_grad=False)
        self.gloss: nn.Module = nn.Identity()
        self.positions = nn.Parameter(torch.zeros(shape.positions, WIDTH))
        self.mark_bits = nn.Parameter(torch.zeros(shape.mark_bits, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.layers = nn.ModuleList(layers)
        self.head = nn.Linear(WIDTH, shape.columns)

    def each_layer(self) -> list[Layer]:
        return [layer for layer in self.layers if isinstance(layer, Layer)]

    def marks(self) -> Tensor:
        """A vector for each possible mark."""
        count = len(self.mark_bits)
        bits = torch.arange(2**count)[:, None] >> torch.arange(count) & 1
        return (bits[:, :, None] * self.mark_bits).sum(dim=1)

    def forward(self, pieces: Tensor, marks: Tensor, lengths: Sequence[int]) -> tuple[Tensor, list[Tensor]]:
        """The scores of each piece, and the states after each layer."""
        places = torch.cat([torch.arange(length) for length in lengths])
        embed = functional.embedding
        meanings = self.gloss(embed(pieces, self.pieces))
        states = self.norm(meanings + embed(places, self.positions) + embed(marks, self.marks()))
        passed = []
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
            for layer in self.layers:
                states = layer(states, lengths)
                passed.append(states)
        return self.head(states), passed


@cache
def _masks() -> Tensor:
    draws = torch.rand(4_000_000, generator=torch.Generator().manual_seed(0))
    return (draws > DROPOUT) / (1 - DROPOUT)


@cache
def _has_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
