"""Train the dependency-path classifier that ships as `kernel.npz`."""

from pathlib import Path

import numpy as np

from labelgap.drugs.catalog import Catalog
from labelgap.models.kernel import load_path_finder, save_classifier
from labelgap.reading.drugs.finder import DrugFinder
from labelgap_training.forum.instances import instances, training_examples
from labelgap_training.forum.learners import UNLABELLED, PathLearner
from labelgap_training.tagger.examples import Source


def fit_kernel(data: Path, out: Path) -> dict[str, int]:
    """Writes it to `out` and returns counts. BC5CDR has no labels on sentences, so it is used unlabelled."""
    finder = load_path_finder()
    found = list(instances(training_examples(data, DrugFinder(Catalog({}).text_names()))))
    labels = np.array([1 if instance.related else -1 for instance in found])
    labels[[instance.example.source is Source.BC5CDR for instance in found]] = UNLABELLED
    classifier = PathLearner(finder.paths([(i.example.text, i.pair) for i in found])).fit(labels)
    save_classifier(classifier, out)
    return {
        "labelled": int((labels != UNLABELLED).sum()),
        "unlabelled": int((labels == UNLABELLED).sum()),
        "support_vectors": sum(len(svm.weights) for svm in classifier.svms.values()),
    }
