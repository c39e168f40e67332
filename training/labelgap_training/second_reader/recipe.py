"""The steps and sizes that make the shipped second reader."""

from collections.abc import Iterable
from copy import deepcopy
from itertools import islice
from pathlib import Path
from random import Random

import torch

from labelgap.core.mention import Answer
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
SHARES = {"": 0.4, "psytar": 0.7, "phee": 0.6, "bc5cdr": 0.3, "posts (written)": 1, "pages (written)": 1}
SHARES |= dict.fromkeys(COLLECTIONS, 1)
PLAIN_SHARE, SHORTENED_SHARE = 0.35, 0.6
PASSES, RATE, DICTIONARY_WORDINGS = 2, 2.5e-4, 5_000
# Two gentler stages follow. Each sees a share of a pass and some forms. The first also sees each real text
# that has a harm among several drugs.
HARD_STAGE, LAST_STAGE = (0.15, 4_000), (0.12, 6_000)
GENTLE_RATE = 1.3e-4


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
        made = self._of_texts(lessons.one_pass(self._examples, SHARES, PLAIN_SHARE, random))
        wordings = self._real_names + random.sample(self._dictionary, DICTIONARY_WORDINGS)
        made += [network.name_lesson(wording, self._inputs, random) for wording in wordings]
        random.shuffle(made)
        return made

    def stage(self, share: float, forms: int, *, hard: bool = False) -> list[network.Lesson]:
        whole = self.one_pass()
        chosen = (e for e in self._examples if hard and e.source in COLLECTIONS and _is_hard(e))
        texts = [*(lessons.varied(example, self._random) for example in chosen), *islice(self._forms, forms)]
        made = whole[: int(share * len(whole))] + self._of_texts(texts)
        self._random.shuffle(made)
        return made

    def _of_texts(self, examples: Iterable[Example]) -> list[network.Lesson]:
        def shown(example: Example) -> Example:
            is_paper = example.source in ("abstracts", "bc5cdr")
            return (
                lessons.shortened(example)
                if is_paper and self._random.random() < SHORTENED_SHARE
                else example
            )

        return [network.text_lesson(shown(example), self._inputs) for example in examples]


def _is_hard(example: Example) -> bool:
    at_issue = any(one.answers & {Answer.HARM, Answer.OTHER_CAUSE} for one in example.candidates)
    return at_issue and any(name.drug != example.drug for name in example.names)


def train(data: Path, out: Path, resources: Resources) -> None:
    torch.manual_seed(0)
    curriculum, model = Curriculum(data, resources), network.untrained()
    network.learn(model, [lesson for _ in range(PASSES) for lesson in curriculum.one_pass()], RATE)
    before = deepcopy(model.state_dict())
    network.learn(model, curriculum.stage(*HARD_STAGE, hard=True), GENTLE_RATE)
    # Halfway back keeps what that stage taught, without its leaning towards harm.
    model.load_state_dict({name: (value + before[name]) / 2 for name, value in model.state_dict().items()})
    network.learn(model, curriculum.stage(*LAST_STAGE), GENTLE_RATE)
    network.save(model, out)
    calibrate(data, out, resources)


def calibrate(data: Path, folder: Path, resources: Resources) -> None:
    texts = [text for name in COLLECTIONS for text in labelled_texts(data, name) if text.split == "dev"]
    save_head(calibrated(load_second_reader(folder), texts, resources), folder)
