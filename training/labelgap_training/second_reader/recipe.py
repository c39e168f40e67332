"""The steps and sizes that make the shipped second reader."""

from itertools import islice
from pathlib import Path
from random import Random

import torch

from labelgap.models.second_reader import load_second_reader
from labelgap.reading.second.inputs import Inputs
from labelgap.run.resources import Resources
from labelgap_training.labelled import COLLECTIONS, labelled_texts
from labelgap_training.second_reader import lessons, names, network
from labelgap_training.second_reader.calibration import calibrated, save_head
from labelgap_training.second_reader.examples import Example
from labelgap_training.second_reader.forms import Forms
from labelgap_training.tagger import base

# How often a text of each source is drawn in a pass. "" is any other, mostly the written reviews.
SHARES = {"": 0.4, "psytar": 1, "phee": 0.7, "bc5cdr": 0.3, "posts (written)": 1, "pages (written)": 1}
SHARES |= dict.fromkeys(COLLECTIONS, 1)
PLAIN_SHARE, SHORTENED_SHARE = 0.35, 0.6
PASSES, RATE = 3, 2.5e-4
# Each pass also has so many of the dictionary's wordings, and of generated forms and comparisons.
DICTIONARY_WORDINGS, FORMS = 3_500, 3_500


class Curriculum:
    """Makes the lessons of each pass, with new variations each time."""

    def __init__(self, data: Path, resources: Resources, seed: int = 0) -> None:
        self._random, self._inputs = Random(seed), Inputs(base.vocabulary())
        self._examples = [
            *lessons.real_examples(data, "train"),
            *lessons.other_examples(data),
            *lessons.blame_examples(data),
        ]
        models = resources.normaliser, resources.vocabulary
        self._real_names = list(names.real_names(names.labelled_wordings(data, "train"), *models))
        self._dictionary = list(names.dictionary_names(*models, self._random))
        drugs = sorted({example.drug for example in self._examples if example.drug.isalpha()})
        self._forms = Forms(list(resources.vocabulary.concepts.values()), drugs, self._random)

    def one_pass(self) -> list[network.Lesson]:
        random = self._random
        texts = [*lessons.one_pass(self._examples, SHARES, PLAIN_SHARE, random), *islice(self._forms, FORMS)]
        made = [network.text_lesson(self._shown(example), self._inputs) for example in texts]
        wordings = self._real_names + random.sample(self._dictionary, DICTIONARY_WORDINGS)
        made += [network.name_lesson(wording, self._inputs, random) for wording in wordings]
        random.shuffle(made)
        return made

    def _shown(self, example: Example) -> Example:
        shorten = example.source in ("abstracts", "bc5cdr") and self._random.random() < SHORTENED_SHARE
        return lessons.shortened(example) if shorten else example


def train(data: Path, out: Path, resources: Resources) -> None:
    torch.manual_seed(0)
    curriculum, model = Curriculum(data, resources), network.untrained()
    network.learn(model, [lesson for _ in range(PASSES) for lesson in curriculum.one_pass()], RATE)
    network.save(model, out)
    calibrate(data, out, resources)


def calibrate(data: Path, folder: Path, resources: Resources) -> None:
    texts = [text for name in COLLECTIONS for text in labelled_texts(data, name) if text.split == "dev"]
    save_head(calibrated(load_second_reader(folder), texts, resources), folder)
