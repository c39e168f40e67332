"""Turn a text's marks into the network's inputs. A feature's name is its definition: "near symptom cause"."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from labelgap.relevance.places import Marks, Places, gaps

# Every measure is graded from 0 to 1 in a few steps, so that like texts fire the same neuron.
COUNTS = (0, 1, 2, 4, 9, 29, 99, 299, 999)
PAIRS = (0, 1, 3)
DISTANCES = (2, 5, 12, 40)
WORDS_PER_MARK = (8, 20, 50, 150)
FIRST_WORDS = (15, 100)
# Two marks this many words apart or fewer are a pair: about one sentence.
REACH = 15


class Features:
    def __init__(self, names: Sequence[str]) -> None:
        self._width = len(names)
        # A text has few of the marks, and a feature is 0 unless it has the first.
        self._by_mark: dict[str, list[tuple[int, Callable[[Places, Places], float], str]]] = defaultdict(list)
        for column, name in enumerate(names):
            measure, mark, *other = name.split()
            self._by_mark[mark].append((column, MEASURES[measure], other[0] if other else "word"))

    def rows(self, texts: Sequence[Marks]) -> NDArray[np.float64]:
        rows = np.zeros((len(texts), self._width))
        for row, marks in zip(rows, texts, strict=True):
            for mark, places in marks.items():
                for column, measure, other in self._by_mark.get(mark, ()):
                    if other in marks:
                        row[column] = measure(places, marks[other])
        return rows


def _grade(value: float, steps: Sequence[int]) -> float:
    return bisect_left(steps, value) / len(steps)


# A measure of one mark is given all the text's words as its second.
MEASURES: dict[str, Callable[[Places, Places], float]] = {
    "has": lambda places, words: 1.0,
    "count": lambda places, words: _grade(len(places), COUNTS),
    "density": lambda places, words: 1 - _grade(len(words) / len(places), WORDS_PER_MARK),
    "early": lambda places, words: 1 - _grade(places[0], FIRST_WORDS),
    "near": lambda places, others: 1 - _grade(min(gaps(places, others)), DISTANCES),
    "pairs": lambda places, others: _grade(sum(gap <= REACH for gap in gaps(places, others)), PAIRS),
}
