"""New text out of old, for a student to imitate its teacher on. The labels no longer fit it."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from labelgap_training.tagger.batches import Batch

# The share of pieces that give way to one of their nearest neighbours, and to any piece at all.
SWAPPED, STRAY = 0.14, 0.015
NEIGHBOURS = 40
_CLAUSE_ENDS = (".", ",", "!", "?", "and", "but")
# The share of clause ends at which a text is cut for shuffling.
_CUT = 0.5


class Blur:
    def __init__(self, vocabulary: Sequence[str], vectors: Tensor) -> None:
        self._is_word = torch.tensor([p.isascii() and p.removeprefix("##").isalnum() for p in vocabulary])
        self._words = self._is_word.nonzero()[:, 0]
        self._ends_clause = torch.tensor([piece in _CLAUSE_ENDS for piece in vocabulary])
        continues = torch.tensor([piece.startswith("##") for piece in vocabulary])
        self._neighbours = torch.arange(len(vocabulary))[:, None].repeat(1, NEIGHBOURS)
        for kind in (self._is_word & continues, self._is_word & ~continues):
            self._find_neighbours(kind.nonzero()[:, 0], functional.normalize(vectors[kind]))

    def reworded(self, batch: Batch) -> Batch:
        """Some words are swapped for similar ones, so the student meets words that no lesson has."""
        draws, count = torch.rand(len(batch.pieces)), len(batch.pieces)
        near = self._neighbours[batch.pieces, torch.randint(NEIGHBOURS, (count,))]
        other = torch.where(draws < STRAY, self._words[torch.randint(len(self._words), (count,))], near)
        swapped = self._is_word[batch.pieces] & (draws < STRAY + SWAPPED)
        return replace(batch, laid=(), pieces=torch.where(swapped, other, batch.pieces))

    def shuffled(self, batch: Batch) -> Batch:
        """The clauses of all the batch's texts change places, so each is met in new company."""
        cuts = self._ends_clause[batch.pieces[batch.body]] & (torch.rand(len(batch.body)) < _CUT)
        clause = cuts.roll(1).cumsum(0)
        order = torch.arange(len(batch.pieces))
        order[batch.body] = batch.body[torch.rand(len(clause) + 1)[clause].argsort(stable=True)]
        return replace(batch, laid=(), pieces=batch.pieces[order], marks=batch.marks[order])

    def _find_neighbours(self, pieces: Tensor, vectors: Tensor) -> None:
        count = min(NEIGHBOURS, len(pieces))
        for some, their_vectors in zip(torch.split(pieces, 2048), torch.split(vectors, 2048), strict=True):
            self._neighbours[some, :count] = pieces[(their_vectors @ vectors.T).topk(count).indices]
