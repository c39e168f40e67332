"""Split text into the word pieces of a BERT vocabulary."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from labelgap.reading.text.blocks import BLOCK_CHARACTERS, blocks

Integers = NDArray[np.int64]

_SURROGATE = re.compile("[\ud800-\udfff]")
_OTHER_SPACE = re.compile(r"[^\S ]")
_LONGEST_KEPT = 40
_ROW_BYTES = 3 * 8


class Pieces(NamedTuple):
    """Each piece's number in the vocabulary, and the characters that it stands for."""

    ids: Integers
    starts: Integers
    ends: Integers


def bert_tokenizer(vocabulary: Sequence[str]) -> Tokenizer:
    ids = {piece: number for number, piece in enumerate(vocabulary)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


class Splitter:
    """No piece crosses a space, and most words have been met before, so their pieces are kept."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._tokenizer = bert_tokenizer(vocabulary)
        self._kept = lru_cache(maxsize=50_000)(self._rows)

    def split(self, text: str) -> Pieces:
        if len(text) <= BLOCK_CHARACTERS:
            return self._split(text, 0)
        parts = [self._split(*block) for block in blocks(text)]
        return Pieces(*map(np.concatenate, zip(*parts, strict=True)))

    def _split(self, text: str, offset: int) -> Pieces:
        words = (text if text.isprintable() else _OTHER_SPACE.sub(" ", text)).split(" ")
        rows = [self._kept(word) if len(word) <= _LONGEST_KEPT else self._rows(word) for word in words]
        ids, starts, ends = np.frombuffer(b"".join(rows), np.int64).reshape(-1, 3).T
        openings = np.fromiter(
            accumulate([len(word) + 1 for word in words], initial=offset), np.int64, len(words)
        )
        shifts = openings.repeat(np.fromiter(map(len, rows), np.int64) // _ROW_BYTES)
        return Pieces(ids, starts + shifts, ends + shifts)

    def _rows(self, word: str) -> bytes:
        encoding = self._tokenizer.encode(_SURROGATE.sub("\ufffd", word))
        rows = [(id_, *span) for id_, span in zip(encoding.ids, encoding.offsets, strict=True)]
        return np.array(rows, np.int64).tobytes()
