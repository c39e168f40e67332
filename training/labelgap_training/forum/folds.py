"""Five-fold cross-validation as the paper did it: the fold under test is the unlabelled text."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from labelgap_training.forum.learners import PathLearner, WordLearner
from labelgap_training.forum.tsvm import UNLABELLED

FOLDS = 5


def cross_validated(
    learner: PathLearner | WordLearner, truth: Sequence[bool], tested: Sequence[str]
) -> list[bool]:
    """The verdicts on the learner's first examples, whose documents are `tested`. The rest always teach.

    A fold depends only on the document, so every method gets the same folds and no document is in two.
    """
    folds = np.array([crc32(text.encode()) % FOLDS for text in tested])
    said: dict[int, bool] = {}
    for fold in np.unique(folds):
        places = np.flatnonzero(folds == fold).tolist()
        labels = np.where(truth, 1, -1)
        labels[places] = UNLABELLED
        said.update(zip(places, learner.infer(labels, places), strict=True))
    return [said[place] for place in range(len(tested))]
