"""The dictionary's wordings nearest in meaning to a text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from app.reading.encoder import Encoder, Vectors
from app.reading.wordings import Words

# Texts compared at a time, which bounds the memory used.
_BLOCK = 128


class Neighbour(NamedTuple):
    """A concept, by its nearest wording."""

    id: str
    similarity: float
    words: Words


class Neighbours:
    """`entries` are wordings with their concepts' ids, each concept's together."""

    def __init__(self, encoder: Encoder, entries: Sequence[tuple[Words, str]]) -> None:
        self._encoder = encoder
        self._entries = entries
        self._codes, self._lengths = self._encoded([words for words, _ in entries])
        starts = [n for n, (_, id_) in enumerate(entries) if n == 0 or entries[n - 1][1] != id_]
        self._bounds = np.array([*starts, len(entries)])

    def of(self, wordings: Sequence[Words], count: int) -> Iterator[list[Neighbour]]:
        """For each wording, this many concepts, nearest first."""
        for start in range(0, len(wordings), _BLOCK):
            codes, lengths = self._encoded(wordings[start : start + _BLOCK])
            for products, length in zip(codes @ self._codes.T, lengths, strict=True):
                yield self._best(products / (self._lengths * length), count)

    def _best(self, similarities: Vectors, count: int) -> list[Neighbour]:
        by_concept = np.maximum.reduceat(similarities, self._bounds[:-1])
        chosen = np.argpartition(-by_concept, min(count, len(by_concept)) - 1)[:count]
        found = []
        for start, end in zip(self._bounds[chosen].tolist(), self._bounds[chosen + 1].tolist(), strict=True):
            row = start + int(similarities[start:end].argmax())
            words, id_ = self._entries[row]
            found.append(Neighbour(id_, float(similarities[row]), words))
        return sorted(found, key=lambda neighbour: (-neighbour.similarity, neighbour.id))

    def _encoded(self, wordings: Sequence[Words]) -> tuple[Vectors, Vectors]:
        codes = self._encoder.codes([" ".join(words) for words in wordings]).astype(np.float32)
        return codes, np.linalg.norm(codes, axis=1)
