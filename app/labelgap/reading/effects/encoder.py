"""Turn wordings into unit vectors that lie close together when they mean the same."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, processors

from labelgap.reading.text.pieces import Integers, bert_tokenizer

Vectors = NDArray[np.float32]
Code = NDArray[np.int8]
# Takes the token ids of several wordings of one length, and returns a vector for each.
Network = Callable[[Integers], Vectors]

DIMENSIONS = 128
MOST_PIECES = 32
_PIECES_A_CALL, _CODES_KEPT = 192, 50_000


def word_pieces(vocabulary: Sequence[str]) -> Tokenizer:
    tokenizer = bert_tokenizer(vocabulary)
    closing, opening = ((piece, vocabulary.index(piece)) for piece in ("[SEP]", "[CLS]"))
    tokenizer.post_processor = processors.BertProcessing(closing, opening)
    tokenizer.enable_truncation(MOST_PIECES)
    return tokenizer


class Encoder:
    """Encodes texts with `network`. `stored` holds the dictionary's vectors, computed in advance."""

    def __init__(self, tokenizer: Tokenizer, network: Network, stored: Mapping[str, Code]) -> None:
        self._tokenizer = tokenizer
        self._network = network
        self._stored = stored
        self._kept: dict[str, Code] = {}

    def codes(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """Returns each text's vector as 8-bit integers, so that similarities are exact in any batch."""
        if len(self._kept) > _CODES_KEPT:
            self._kept = {}
        # A local name, because another thread may replace the cache meanwhile.
        kept = self._kept
        kept.update(self._computed({text for text in texts if text not in self._stored and text not in kept}))
        rows = [self._stored[text] if text in self._stored else kept[text] for text in texts]
        return np.array(rows, dtype=np.int8).reshape(-1, DIMENSIONS)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        return as_vectors(self.codes(texts))

    def is_common(self, word: str) -> bool:
        """Whether a word, or its stem, is common enough in English to be one token of the tokenizer."""
        forms = (word.removesuffix(ending) for ending in ("", "s", "ed", "ing"))
        return any(self._tokenizer.token_to_id(form) is not None for form in forms)

    def _computed(self, texts: Iterable[str]) -> Iterator[tuple[str, Code]]:
        """Yields each text with its vector. Texts of one length go in batches, which is much faster."""
        by_length = defaultdict[int, list[tuple[str, list[int]]]](list)
        for text in texts:
            pieces = self._tokenizer.encode(text).ids
            by_length[len(pieces)].append((text, pieces))
        for length, alike in by_length.items():
            count = _PIECES_A_CALL // length
            for start in range(0, len(alike), count):
                batch, rows = zip(*alike[start : start + count], strict=True)
                vectors = self._network(np.array(rows, dtype=np.int64))
                yield from zip(batch, as_codes(vectors), strict=True)


def as_codes(vectors: Vectors) -> NDArray[np.int8]:
    """Each row as 8-bit integers. For rows that `as_vectors` made, these are the codes that it was given."""
    codes: NDArray[np.int8] = np.round(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(
        np.int8
    )
    return codes


def as_vectors(codes: NDArray[np.int8]) -> Vectors:
    rows = codes.astype(np.float32)
    unit: Vectors = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit
