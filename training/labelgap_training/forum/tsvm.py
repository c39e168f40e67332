"""Joachims's transductive SVM (1999), over any of scikit-learn's support vector machines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelgap.reading.relations.kernel import Numbers

# 1 or -1, and UNLABELLED for an example whose class is to be inferred.
Labels = NDArray[np.int64]
UNLABELLED = 0
# What an unlabelled example weighs against a labelled one, round by round.
_WEIGHTS = (0.03, 0.1, 0.3)
_MOST_REFITS = 5


def transduce(svm: Any, features: Any, labels: Labels) -> Labels:
    """Fit `svm`, and return `labels` with the unlabelled ones filled in.

    A plain SVM guesses them first, which fixes how many are positive. Then the guesses are given more and
    more weight, and opposite guesses are swapped wherever that widens the margin.
    """
    unknown = np.flatnonzero(labels == UNLABELLED)
    _fit_labelled(svm, features, labels)
    guessed = labels.copy()
    if len(unknown):
        guessed[unknown] = svm.predict(features[unknown])
        for weight in _WEIGHTS:
            _settle(svm, features, guessed, unknown, weight)
    return guessed


def _fit_labelled(svm: Any, features: Any, labels: Labels) -> None:
    # Not a weight of 0: libsvm drops such rows, and then misreads the columns of a precomputed kernel.
    weights = np.where(labels == UNLABELLED, 1e-9, 1.0)
    svm.fit(features, np.where(labels > 0, 1, -1), sample_weight=weights)


def _settle(svm: Any, features: Any, guessed: Labels, unknown: Labels, weight: float) -> None:
    weights = np.ones(len(guessed))
    weights[unknown] = weight
    for _ in range(_MOST_REFITS):
        svm.fit(features, guessed, sample_weight=weights)
        swapped = _swaps(guessed[unknown], svm.decision_function(features[unknown]))
        if not len(swapped):
            return
        guessed[unknown[swapped]] *= -1


def _swaps(guesses: Labels, scores: Numbers) -> Labels:
    """Pairs of opposite guesses that are both inside the margin, and whose slacks add up to more than 2."""
    slack = 1 - guesses * scores
    worst_first = np.argsort(-slack, kind="stable")
    positive, negative = (worst_first[(guesses == side)[worst_first]] for side in (1, -1))
    pairs = np.stack([positive[: len(negative)], negative[: len(positive)]])
    swapped: Labels = pairs[:, (slack[pairs] > 0).all(axis=0) & (slack[pairs].sum(axis=0) > 2)].ravel()
    return swapped
