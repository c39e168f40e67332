"""Fit the weights that turn both readers' views into a chance. It needs only the base install."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from io import BytesIO
from pathlib import Path

import numpy as np

from labelgap.core.files import write_whole
from labelgap.models.second_reader import HEAD
from labelgap.reading.second import Candidate, Case, Lead
from labelgap.reading.second.cases import case_of
from labelgap.reading.second.network import Head, Matrix, NetworkReader, leads, signs
from labelgap.run.resources import Resources
from labelgap_training.labelled import HARMS, UNSCORED, LabelledText

# The network's own odds, and nothing of the first reader's.
UNCALIBRATED = np.array([1, *[0] * 4 * len(Lead)], np.float32)
STIFFNESS = 3
_NEWTON_STEPS = 25


def calibrated(reader: NetworkReader, texts: Sequence[LabelledText], resources: Resources) -> Head:
    """`texts` must be ones that the network never learnt from."""
    rows, truth = [], []
    for case, harms in labelled_cases(texts, resources):
        own = signs(reader.head.scores(reader.states(case)), leads(case))
        rows += [row for row, harm in zip(own, harms, strict=True) if harm is not None]
        truth += [harm for harm in harms if harm is not None]
    calibration = logistic(np.array(rows), np.array(truth, np.float32), UNCALIBRATED, STIFFNESS)
    return replace(reader.head, calibration=calibration)


def labelled_cases(
    texts: Sequence[LabelledText], resources: Resources
) -> Iterator[tuple[Case, list[bool | None]]]:
    """What `find` would ask about each text, and whether each candidate is a harm. None is unscored."""
    given = [resources.text(t.source.text, t.source.product, t.source.condition) for t in texts]
    read = dict(zip(dict.fromkeys(given), resources.annotate(list(dict.fromkeys(given))), strict=True))
    for labelled, text in zip(texts, given, strict=True):
        drug, (low, high) = resources.drug_key(labelled.drug) or "", labelled.passage
        case = case_of(read[text].about(drug), drug, resources.vocabulary)
        if inside := [one for one in case.candidates if low <= one.start < high]:
            yield case._replace(candidates=inside), [_is_harm(one, labelled) for one in inside]


def _is_harm(candidate: Candidate, text: LabelledText) -> bool | None:
    letters = {
        letter for start, end, letter in text.labels if start < candidate.end and candidate.start < end
    }
    return True if letters & {*HARMS} else None if letters <= {*UNSCORED} else False


def logistic(
    rows: Matrix, truth: Matrix, start: Matrix, stiffness: float, offset: Matrix | float = 0
) -> Matrix:
    """Logistic regression with weights held near to `start`. `offset` is added to each row's log odds."""
    weights = start.astype(float)
    for _ in range(_NEWTON_STEPS):
        chances = np.exp(-np.logaddexp(0, -(rows @ weights + offset)))
        slope = rows.T @ (chances - truth) + stiffness * (weights - start)
        # The floor keeps a step short where the model is sure and wrong.
        curve = (rows.T * np.maximum(chances * (1 - chances), 0.02)) @ rows + stiffness * np.eye(len(start))
        weights -= np.linalg.solve(curve, slope)
    return weights.astype(np.float32)


def save_head(head: Head, folder: Path) -> None:
    np.savez(content := BytesIO(), **asdict(head))
    write_whole(folder / HEAD, content.getvalue())
