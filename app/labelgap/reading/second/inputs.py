"""What the second reader's network is shown: a text as seen from one drug, or a wording and its names."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from labelgap.core.mention import DrugName, Text
from labelgap.reading.tagger.windows import CONTEXT, OWN_DRUG, Span, piece_marks
from labelgap.reading.text.pieces import Integers, Pieces, Splitter
from labelgap.reading.text.sentences import sentences

# One more bit of a piece's mark than the first reader has.
OTHER_DRUG, MARK_BITS = 32, 6
# Sizes in word pieces. An abstract is read whole, and a longer text in parts, each after some context.
POSITIONS, WHOLE, PART, LEAD, HEADING, WORDING = 512, 480, 300, 48, 24, 24


class Input(NamedTuple):
    """One call of the network. Each question is a run of its pieces: its first, and one past its last."""

    pieces: Integers
    marks: Integers
    questions: list[Span]


class Inputs:
    """Makes the network's inputs, the same way in training and in reading."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._splitter = Splitter(vocabulary)
        self._open, self._close, self._drug = map(vocabulary.index, ("[CLS]", "[SEP]", "drug"))

    def of_text(
        self, text: Text, drug: str, names: Sequence[DrugName], candidates: Sequence[Span]
    ) -> Iterator[Input]:
        """One question for each candidate, in their order, which must be the text's."""
        pieces, marks = self._marked(text.text, drug, names)
        heading, heading_marks = self._heading(text, drug)
        firsts = np.minimum(pieces.ends.searchsorted([a for a, _ in candidates], "right"), len(marks) - 1)
        afters = pieces.starts.searchsorted([end for _, end in candidates])
        for start, end in _parts(text.text, pieces):
            here = (start <= firsts) & (firsts < end)
            if not here.any():
                continue
            lead = _lead(start, marks)
            shift = len(heading) + len(lead) - start
            ends = np.clip(afters[here], firsts[here] + 1, end)
            yield Input(
                np.concatenate([heading, pieces.ids[lead], pieces.ids[start:end]]),
                np.concatenate([heading_marks, marks[lead] | CONTEXT, marks[start:end]]),
                list(zip((firsts[here] + shift).tolist(), (ends + shift).tolist(), strict=True)),
            )

    def of_names(self, wording: str, names: Sequence[str]) -> Input:
        """One question for each name: is this what the wording means?"""
        runs = [[*self._splitter.split(words).ids[:WORDING], self._close] for words in (wording, *names)]
        edges = list(accumulate(map(len, runs), initial=1))
        marks = np.full(edges[-1], CONTEXT | OTHER_DRUG)
        marks[: edges[1]] = 0
        pieces = np.array([self._open, *(piece for run in runs for piece in run)])
        return Input(pieces, marks, list(pairwise(edges[1:])))

    def _marked(self, text: str, drug: str, names: Sequence[DrugName]) -> tuple[Pieces, Integers]:
        """Each name of the drug becomes the one piece "drug", so what is known of a drug sways no answer."""
        ids, starts, ends = (np.array(column) for column in self._splitter.split(text))
        marks, kept = piece_marks(text, starts, ends, []), np.ones(len(ids), dtype=bool)
        for name in names:
            first, after = starts.searchsorted([name.start, name.end])
            marks[first:after] |= OWN_DRUG if name.drug == drug else OTHER_DRUG
            if name.drug == drug and first < after:
                ids[first], ends[first], kept[first + 1 : after] = self._drug, ends[after - 1], False
        return Pieces(ids[kept], starts[kept], ends[kept]), marks[kept]

    def _heading(self, text: Text, drug: str) -> tuple[Integers, Integers]:
        """For a review: whether it is of this drug or another, and what that was taken for."""
        about = [self._drug, *self._splitter.split(text.condition or "").ids[:HEADING]] if text.drug else []
        pieces = np.array([self._open, *about, self._close])
        marks = np.full(len(pieces), CONTEXT)
        if text.drug:
            marks[1] |= OWN_DRUG if text.drug == drug else OTHER_DRUG
        return pieces, marks


def _parts(text: str, pieces: Pieces) -> Iterator[Span]:
    """Runs of pieces that end with a sentence wherever they can."""
    start, total = 0, len(pieces.ids)
    if total > WHOLE:
        openings = pieces.starts.searchsorted([opening for opening, _ in sentences(text)])
        while total - start > PART:
            cut = int(openings[openings.searchsorted(start + PART, "right") - 1])
            end = cut if cut > start + LEAD else start + PART
            yield start, end
            start = end
    yield start, total


def _lead(start: int, marks: Integers) -> Integers:
    """The pieces of the title, around the last naming of the drug, and just before `start`."""
    chosen = {*range(min(HEADING, start)), *range(max(0, start - 2 * LEAD), start)}
    for named in (marks[:start] & OWN_DRUG).nonzero()[0][-1:].tolist():
        chosen.update(range(max(0, named - LEAD // 2), min(start, named + LEAD // 2)))
    return np.array(sorted(chosen), dtype=np.int64)
