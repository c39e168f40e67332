"""Examples as arrays: the network's input, and what is known about each word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from labelgap.core.mention import Text
from labelgap.reading.tagger.windows import Cutter, Span, WindowedText
from labelgap.reading.text.sentences import sentences
from labelgap_training.tagger.examples import Example

BATCH_PIECES = 768
# Matrix kernels are compiled per shape, so batches are filled up to a multiple of this.
_STEP = 64


@dataclass(frozen=True, slots=True)
class Laid:
    """An example with its layout, and the words of each of its effects and names."""

    example: Example
    layout: WindowedText
    effects: list[Span]
    names: list[Span]

    @property
    def size(self) -> int:
        return sum(len(window.pieces) for window in self.layout.windows)


@dataclass(frozen=True, slots=True)
class Batch:
    # Empty for text that has no labels.
    laid: Sequence[Laid]
    pieces: Tensor
    marks: Tensor
    lengths: list[int]
    # The pieces outside context and filling, the word of each, and each word's number of pieces.
    body: Tensor
    word: Tensor
    piece_count: Tensor

    @classmethod
    def of(cls, laid: Sequence[Laid]) -> "Batch":
        windows = [window for one in laid for window in one.layout.windows]
        filling = np.zeros(_STEP - sum(one.size for one in laid) % _STEP, dtype=np.int64)
        lengths = [len(window.pieces) for window in windows]
        ends = np.cumsum(lengths)
        body = [np.arange(end - len(w.pieces) + w.body, end) for w, end in zip(windows, ends, strict=True)]
        counts = torch.tensor(np.concatenate([one.layout.piece_count for one in laid]))
        return cls(
            laid,
            torch.tensor(np.concatenate([*(window.pieces for window in windows), filling])),
            torch.tensor(np.concatenate([*(window.marks for window in windows), filling])),
            [*lengths, len(filling)],
            torch.tensor(np.concatenate(body)),
            torch.repeat_interleave(counts),
            counts,
        )

    def by_word(self, scores: Tensor) -> Tensor:
        sums = scores.new_zeros(len(self.piece_count), scores.shape[1]).index_add(
            0, self.word, scores[self.body]
        )
        return sums / self.piece_count[:, None]


def batches(examples: Iterable[Example], cutter: Cutter) -> Iterator[Batch]:
    waiting: list[Laid] = []
    for example in examples:
        waiting.append(lay_out(example, cutter))
        if sum(one.size for one in waiting) >= BATCH_PIECES:
            yield Batch.of(waiting)
            waiting = []


def lay_out(example: Example, cutter: Cutter) -> Laid:
    own = [(name.start, name.end) for name in example.names if name.drug == example.drug]
    layout = cutter.lay_out(Text(example.text, example.drug, example.condition), sentences(example.text), own)
    if layout is None:
        raise ValueError(f"A {example.source} example has no words.")
    effects = [layout.words(effect.start, effect.end) for effect in example.effects]
    return Laid(example, layout, effects, [layout.words(name.start, name.end) for name in example.names])
