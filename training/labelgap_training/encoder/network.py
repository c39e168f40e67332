"""The encoder in PyTorch: the first layers of a sentence encoder, averaged and projected."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from labelgap.reading.effects.encoder import DIMENSIONS, MOST_PIECES

BASE = "sentence-transformers/all-MiniLM-L6-v2"
_FROZEN_LAYERS = 2


def base_pieces() -> list[str]:
    numbers = AutoTokenizer.from_pretrained(BASE).get_vocab()
    return sorted(numbers, key=numbers.__getitem__)


class WordingNetwork(nn.Module):
    """Takes the token ids of wordings of equal length, so that none is padded, and returns their vectors."""

    def __init__(self, pieces: Sequence[str], depth: int) -> None:
        super().__init__()
        base = AutoModel.from_pretrained(
            BASE, attn_implementation="eager", hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        numbers = {piece: number for number, piece in enumerate(base_pieces())}
        given = base.embeddings
        # Frozen, so that words never seen in training stay beside their seen neighbours.
        kept = given.word_embeddings.weight[[numbers[p] for p in pieces]]
        self.pieces = nn.Embedding.from_pretrained(kept)  # type: ignore[no-untyped-call]
        places = given.position_embeddings.weight[:MOST_PIECES] + given.token_type_embeddings.weight[0]
        self.places = nn.Parameter(places.detach(), requires_grad=False)
        self.norm = given.LayerNorm.requires_grad_(False)
        self.layers = base.encoder.layer[:depth]
        self.layers[:_FROZEN_LAYERS].requires_grad_(False)
        self.project = nn.Linear(base.config.hidden_size, DIMENSIONS)

    def pooled(self, pieces: Tensor) -> Tensor:
        states: Tensor = self.norm(self.pieces(pieces) + self.places[: pieces.shape[1]])
        for layer in self.layers:
            states = layer(states)
        return states.float().mean(dim=1)

    def forward(self, pieces: Tensor) -> Tensor:
        vectors: Tensor = self.project(self.pooled(pieces))
        return vectors

    @torch.no_grad()
    def aim(self, pooled: Tensor) -> None:
        """Initialises the projection to the principal components of these wordings' pooled vectors."""
        centre = pooled.mean(dim=0)
        directions = torch.linalg.svd(pooled - centre, full_matrices=False).Vh[:DIMENSIONS]
        self.project.weight.copy_(directions)
        self.project.bias.copy_(-directions @ centre)
