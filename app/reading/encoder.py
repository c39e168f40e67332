"""Turn wordings into unit vectors that lie close together when they mean the same."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, processors

from app.reading.pieces import bert_tokenizer

Vectors = NDArray[np.float32]
# Takes one wording's word pieces. Its int8 scales depend on its input, so it never gets a batch.
Network = Callable[[list[int]], Vectors]

DIMENSIONS = 128
MOST_PIECES = 32


def word_pieces(vocabulary: Sequence[str]) -> Tokenizer:
    tokenizer = bert_tokenizer(vocabulary)
    closing, opening = ((piece, vocabulary.index(piece)) for piece in ("[SEP]", "[CLS]"))
    tokenizer.post_processor = processors.BertProcessing(closing, opening)
    tokenizer.enable_truncation(MOST_PIECES)
    return tokenizer


class Encoder:
    """`stored` holds the codes of texts that were encoded when the model was built."""

    def __init__(
        self, tokenizer: Tokenizer, network: Network, stored: Mapping[str, NDArray[np.int8]]
    ) -> None:
        self._tokenizer = tokenizer
        self._network = network
        self._stored = stored
        self._computed = lru_cache(maxsize=50_000)(self._compute)

    def codes(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """Each vector in whole numbers. Their products are exact, so no batch changes a similarity."""
        rows = [self._stored[text] if text in self._stored else self._computed(text) for text in texts]
        return np.array(rows, dtype=np.int8).reshape(-1, DIMENSIONS)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        codes = self.codes(texts).astype(np.float32)
        unit: Vectors = codes / np.linalg.norm(codes, axis=1, keepdims=True)
        return unit

    def is_common(self, word: str) -> bool:
        """Whether a word is so common in English that it, or its stem, has a piece of its own."""
        forms = (word.removesuffix(ending) for ending in ("", "s", "ed", "ing"))
        return any(self._tokenizer.token_to_id(form) is not None for form in forms)

    def _compute(self, text: str) -> NDArray[np.int8]:
        vector = self._network(self._tokenizer.encode(text).ids)
        code: NDArray[np.int8] = np.round(vector * (127 / np.abs(vector).max())).astype(np.int8)
        return code
