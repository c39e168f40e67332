"""The shortest-dependency-path kernel of Bunescu and Mooney 2005, and a classifier that uses it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from labelgap.reading.relations.paths import DependencyPath

# Paths of one length, as a number for each path, step and feature. 0 means that the step lacks it.
Codes = NDArray[np.uint32]
Numbers = NDArray[np.float64]
_CLASSES = 4


def by_length(paths: Sequence[DependencyPath]) -> dict[int, tuple[list[int], Codes]]:
    """Groups paths by length, as their indexes and codes. The kernel is 0 between different lengths."""
    places = defaultdict(list)
    for place, path in enumerate(paths):
        places[len(path)].append(place)
    return {length: (own, encoded([paths[place] for place in own])) for length, own in places.items()}


def encoded(paths: Sequence[DependencyPath]) -> Codes:
    return np.array([[_step_codes(step) for step in path] for path in paths], dtype=np.uint32)


def kernel_matrix(some: Codes, others: Codes) -> Numbers:
    """K(x, y) for paths of one length: the product, over their steps, of how many features they share."""
    product = np.ones((len(some), len(others)))
    for mine, theirs in zip(some.transpose(1, 2, 0), others.transpose(1, 2, 0), strict=True):
        shared = np.zeros(product.shape, np.uint8)
        for left, right in zip(mine, theirs, strict=True):
            if left.any():
                shared += (left[:, None] == right) & (right != 0)
        product *= shared
    return product


def similarities(some: Codes, others: Codes) -> Numbers:
    """The kernel scaled so that K(x, x) is 1. Unscaled, it triples with each word of the path."""
    scaled: Numbers = kernel_matrix(some, others) / _norms(some)[:, None] / _norms(others)
    return scaled


@dataclass(frozen=True, slots=True)
class Svm:
    """A fitted support vector machine for the paths of one length."""

    supports: Codes
    weights: Numbers
    bias: float


@dataclass(frozen=True, slots=True)
class PathClassifier:
    svms: Mapping[int, Svm]

    def related(self, paths: Sequence[DependencyPath]) -> list[bool]:
        """Whether each path links its drug to its effect. False for a length that has no SVM."""
        scores = np.zeros(len(paths))
        for length, (places, codes) in by_length(paths).items():
            if svm := self.svms.get(length):
                scores[places] = similarities(codes, svm.supports) @ svm.weights + svm.bias
        return [bool(score > 0) for score in scores]


def _step_codes(step: tuple[str, ...]) -> list[int]:
    return [crc32(value.encode(errors="replace")) for value in step] + [0] * (_CLASSES - len(step))


def _norms(codes: Codes) -> Numbers:
    norms: Numbers = np.sqrt(np.count_nonzero(codes, axis=2).prod(axis=1, dtype=np.float64))
    return norms
