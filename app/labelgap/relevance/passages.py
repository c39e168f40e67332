"""The passage finder of Carino et al., section 3.9: the window of whole sentences that weighs most."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from labelgap.reading.annotated import Annotated
from labelgap.relevance.marks import placed
from labelgap_dictionaries.feature_tables import load_importance

WINDOW_WORDS = 80

_importance = cache(load_importance)


@dataclass(frozen=True, slots=True)
class BestPassage:
    start: int
    end: int
    # The sum of f * g: each mark's occurrences times its importance.
    weight: float


def best_passage(annotated: Annotated, drug: str) -> BestPassage:
    """A short text is its own passage. Otherwise a tie goes to a window that opens on something of weight."""
    text = annotated.text.text
    spans = annotated.parsed.sentences
    if not spans:
        return BestPassage(0, 0, 0.0)
    weights = _weights(annotated, drug, [start for start, _ in spans])
    sums = list(accumulate(weights, initial=0.0))
    windows = _windows([len(text[start:end].split()) for start, end in spans])
    first, stop = max(
        windows, key=lambda w: (sums[w[1]] - sums[w[0]], w[1] - w[0] == len(spans), weights[w[0]] > 0)
    )
    return BestPassage(spans[first][0], spans[stop - 1][1], sums[stop] - sums[first])


def _weights(annotated: Annotated, drug: str, starts: list[int]) -> list[float]:
    weights = [0.0] * len(starts)
    for start, marks in placed(annotated, drug, annotated.parsed.tokens):
        weights[bisect_right(starts, start) - 1] += sum(_importance().get(mark, 0.0) for mark in marks)
    return weights


def _windows(lengths: list[int]) -> Iterator[tuple[int, int]]:
    """From each sentence, up to the end of the one in which the window's last word falls."""
    stop = words = 0
    for first, length in enumerate(lengths):
        while stop < len(lengths) and words < WINDOW_WORDS:
            words += lengths[stop]
            stop += 1
        yield first, stop
        words -= length
