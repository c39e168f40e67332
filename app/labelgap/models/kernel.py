"""Load and save the classifier for `LABELGAP_RELATION=kernel`, and load the spaCy parser that it needs."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from labelgap.core.errors import ModelError
from labelgap.models.files import opened_arrays, read
from labelgap.reading.relations.kernel import PathClassifier, Svm
from labelgap.reading.relations.paths import PathFinder


@cache
def kernel_version() -> str:
    return sha256(read(_shipped())).hexdigest()[:12]


@cache
def load_path_finder() -> PathFinder:
    try:
        import en_core_web_sm
    except ImportError as error:
        raise ModelError(
            "The kernel method needs spaCy and its English model. "
            "Run: pip install 'labelgap[parser]' && python -m spacy download en_core_web_sm"
        ) from error
    return PathFinder(en_core_web_sm.load(exclude=["attribute_ruler", "lemmatizer", "ner", "senter"]))


def load_classifier(file: Traversable | None = None) -> PathClassifier:
    """Loads the shipped classifier, or a refitted one from `file`."""
    with opened_arrays(file or _shipped()) as content, np.load(content) as arrays:
        biases = zip(arrays["lengths"].tolist(), arrays["biases"].tolist(), strict=True)
        return PathClassifier(
            {n: Svm(arrays[f"supports{n}"], arrays[f"weights{n}"], bias) for n, bias in biases}
        )


def save_classifier(classifier: PathClassifier, path: Path) -> None:
    svms = classifier.svms
    arrays = {"lengths": np.array([*svms]), "biases": np.array([m.bias for m in svms.values()])}
    for length, svm in svms.items():
        arrays |= {f"supports{length}": svm.supports, f"weights{length}": svm.weights}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def _shipped() -> Traversable:
    return files("labelgap.models") / "kernel.npz"
