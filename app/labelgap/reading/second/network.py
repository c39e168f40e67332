"""The second reader that ships: a small transformer, and a last layer that each home can refit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelgap.core.mention import Answer
from labelgap.reading.second import Candidate, Case, Lead, Opinion
from labelgap.reading.second.inputs import Input, Inputs

Matrix = NDArray[np.float32]

# The last layer's columns: a score for each answer, one for blame, and one for a name that fits.
ANSWERS = tuple(Answer)
ANSWER, BLAMED, SAME = slice(0, len(ANSWERS)), len(ANSWERS), len(ANSWERS) + 1
COLUMNS = SAME + 1
# A harm counts from this chance up. Chosen on the labelled texts that are kept for tuning.
LEAST_CHANCE = 0.5


@dataclass(frozen=True, slots=True)
class Head:
    weights: Matrix
    bias: Matrix
    # Turns a row of `signs` into the log odds of a harm. Fitted on texts that the network never learnt from.
    calibration: Matrix

    def scores(self, states: Matrix) -> Matrix:
        return states @ self.weights + self.bias

    def chances(self, states: Matrix, leads: Matrix) -> Matrix:
        odds = signs(self.scores(states), leads) @ self.calibration
        chances: Matrix = np.exp(-np.logaddexp(0, -odds))
        return chances


class NetworkReader:
    """Each input is scored alone, so an opinion depends on nothing but its own text."""

    def __init__(self, inputs: Inputs, network: Callable[[Input], Matrix], head: Head) -> None:
        self._inputs, self._network, self.head = inputs, network, head

    def opinions(self, case: Case) -> list[Opinion]:
        states = self.states(case)
        scores, chances = self.head.scores(states), self.head.chances(states, leads(case))
        return list(map(_opinion, case.candidates, scores, chances.tolist()))

    def states(self, case: Case) -> Matrix:
        """What the last layer is given: a row for each candidate."""
        spans = [(one.start, one.end) for one in case.candidates]
        inputs = self._inputs.of_text(case.text, case.drug, case.names, spans)
        return np.concatenate([self._pooled(one) for one in inputs])

    def name_chances(self, wording: str, names: Sequence[str]) -> list[float]:
        """The chance that the wording means each name. What is left to 1 is that it means none of them."""
        scores = self.head.scores(self._pooled(self._inputs.of_names(wording, names)))[:, SAME]
        return list(np.exp(scores - np.logaddexp.reduce([0, *scores])))

    def _pooled(self, one: Input) -> Matrix:
        by_piece = self._network(one)
        return np.array([by_piece[first:after].mean(axis=0) for first, after in one.questions])


def leads(case: Case) -> Matrix:
    """What the first reader thought of each candidate. It is to be trusted more in a review of the drug."""
    rows = np.zeros((len(case.candidates), 2, len(Lead), 2), np.float32)
    for row, one in zip(rows, case.candidates, strict=True):
        sure = min(max(one.confidence, 0.01), 0.99)
        row[int(case.text.drug == case.drug), one.lead.value - 1] = 1, np.log(sure / (1 - sure))
    return rows.reshape(len(rows), -1)


def signs(scores: Matrix, leads: Matrix) -> Matrix:
    """For each candidate, the network's log odds of a harm and then the first reader's leads."""
    odds = scores[:, 0] - np.logaddexp.reduce(scores[:, 1 : len(ANSWERS)], axis=1)
    return np.column_stack([odds, leads])


def _opinion(candidate: Candidate, scores: Matrix, chance: float) -> Opinion:
    # The first reader cannot tell species apart, so its view may not outweigh the network's.
    if ANSWERS[int(scores[ANSWER].argmax())] is Answer.ANIMAL:
        chance = min(chance, LEAST_CHANCE / 2)
    if chance >= LEAST_CHANCE:
        return Opinion(Answer.HARM, chance, blamed=True)
    answer = ANSWERS[1 + int(scores[ANSWER][1:].argmax())]
    both_blame = candidate.lead is Lead.BLAMED_ON_IT and bool(scores[BLAMED] > 0)
    return Opinion(answer, chance, both_blame and answer in (Answer.ANIMAL, Answer.PASSED_ON))
