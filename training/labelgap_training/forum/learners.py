"""Liu and Chen's classifiers: transductive SVMs (Joachims 1999), which learn from unlabelled data too."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC, LinearSVC

from labelgap.reading.relations.kernel import Codes, Numbers, PathClassifier, Svm, by_length, similarities
from labelgap.reading.relations.paths import DependencyPath

FOLDS = 5
# 1 or -1, and UNLABELLED for an example whose class is to be inferred.
Labels = NDArray[np.int64]
UNLABELLED = 0
# What an unlabelled example weighs against a labelled one, round by round.
_WEIGHTS = (0.03, 0.1, 0.3)
_MOST_REFITS = 5
# Both costs were chosen on a fifth of the training sets.
PATH_COST, WORD_COST = 3.0, 0.1


class PathLearner:
    """Classifies dependency paths, with one SVM for each length, since the kernel is 0 between lengths."""

    def __init__(self, paths: Sequence[DependencyPath]) -> None:
        self._paths = paths
        self._blocks = {
            length: (places, codes, similarities(codes, codes))
            for length, (places, codes) in sorted(by_length(paths).items())
        }

    def fit(self, labels: Labels) -> PathClassifier:
        return PathClassifier(
            {
                length: _svm(codes, matrix, labels[places])
                for length, (places, codes, matrix) in self._blocks.items()
                if (labels[places] > 0).any()
            }
        )

    def infer(self, labels: Labels, places: Sequence[int]) -> list[bool]:
        return self.fit(labels).related([self._paths[place] for place in places])


class WordLearner:
    """Classifies texts as bags of words. Pronouns are kept, as they say who is speaking."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._bags = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True).fit_transform(texts)

    def infer(self, labels: Labels, places: Sequence[int]) -> list[bool]:
        svm = LinearSVC(C=WORD_COST, random_state=0)
        transduce(svm, self._bags, labels)
        return [bool(score > 0) for score in svm.decision_function(self._bags[places])]


def cross_validated(
    learner: PathLearner | WordLearner, truth: Sequence[bool], tested: Sequence[str]
) -> list[bool]:
    """Predicts the learner's first examples, from the texts `tested`, in five folds. The rest only train.

    As in the paper, the fold under test is the unlabelled data. A text always falls in the same fold.
    """
    folds = np.array([crc32(text.encode()) % FOLDS for text in tested])
    said: dict[int, bool] = {}
    for fold in np.unique(folds):
        places = np.flatnonzero(folds == fold).tolist()
        labels = np.where(truth, 1, -1)
        labels[places] = UNLABELLED
        said.update(zip(places, learner.infer(labels, places), strict=True))
    return [said[place] for place in range(len(tested))]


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


def _svm(codes: Codes, matrix: Numbers, labels: Labels) -> Svm:
    if not (labels < 0).any():
        return Svm(codes[:0], np.zeros(0), 1.0)
    svm = SVC(C=PATH_COST, kernel="precomputed")
    transduce(svm, matrix, labels)
    return Svm(codes[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0]))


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
    """The indexes of pairs of opposite guesses, both inside the margin, whose slacks sum to more than 2."""
    slack = 1 - guesses * scores
    worst_first = np.argsort(-slack, kind="stable")
    positive, negative = (worst_first[(guesses == side)[worst_first]] for side in (1, -1))
    pairs = np.stack([positive[: len(negative)], negative[: len(positive)]])
    swapped: Labels = pairs[:, (slack[pairs] > 0).all(axis=0) & (slack[pairs].sum(axis=0) > 2)].ravel()
    return swapped
