"""The transductive SVM with each of the paper's two kernels: dependency paths, and bags of words."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC, LinearSVC

from labelgap.reading.relations.kernel import Codes, Numbers, PathClassifier, Svm, by_length, similarities
from labelgap.reading.relations.paths import DependencyPath
from labelgap_training.forum.tsvm import Labels, transduce

# Both costs were chosen on a fifth of the training sets.
PATH_COST, WORD_COST = 3.0, 0.1


class PathLearner:
    """One SVM for each path length: the kernel is 0 between lengths, so they would share only a bias."""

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
    """The linear kernel on bags of words. Pronouns are kept, as they say who is speaking."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._bags = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True).fit_transform(texts)

    def infer(self, labels: Labels, places: Sequence[int]) -> list[bool]:
        svm = LinearSVC(C=WORD_COST, random_state=0)
        transduce(svm, self._bags, labels)
        return [bool(score > 0) for score in svm.decision_function(self._bags[places])]


def _svm(codes: Codes, matrix: Numbers, labels: Labels) -> Svm:
    if not (labels < 0).any():
        return Svm(codes[:0], np.zeros(0), 1.0)
    svm = SVC(C=PATH_COST, kernel="precomputed")
    transduce(svm, matrix, labels)
    return Svm(codes[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0]))
