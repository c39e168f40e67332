"""The labels of real text, and the way from them to a network that can serve."""

from importlib.resources import files
from itertools import islice
from random import Random

import numpy as np
import pytest

from labelgap.core.mention import Answer, Text
from labelgap.models.second_reader import load_second_reader
from labelgap.models.tagger import shipped_tagger
from labelgap.reading.second import Candidate, Case, Lead
from labelgap.reading.second.inputs import POSITIONS, Inputs
from labelgap_dictionaries.concepts import load_concepts
from labelgap_dictionaries.tables import rows
from labelgap_training import labelled
from labelgap_training.relevance.texts import Scored
from labelgap_training.second_reader.calibration import logistic

VOCABULARY = (shipped_tagger() / "vocabulary.txt").read_text(encoding="utf-8").split("\n")


@pytest.fixture(scope="module")
def texts(data):
    return {name: list(labelled.labelled_texts(data, name)) for name in labelled.COLLECTIONS}


def test_every_label_still_fits_its_text(texts):
    for name, found in texts.items():
        assert len(found) == len(list(rows(files(labelled) / f"{name}.txt", 7))), name
        assert all(0 <= start < end <= len(t.source.text) for t in found for start, end, _ in t.labels), name


def test_nothing_that_is_scored_or_blind_is_learnt_from(texts, data):
    every, scored = [text for found in texts.values() for text in found], Scored(data / "cases")
    assert {
        t.source.id for t in every if t.split != "blind" and scored.holds(t.source.id, t.source.text)
    } == set()
    assert {text.split for text in texts["ozempic"]} == {"blind"}
    drugs = {split: {t.drug for t in texts["abstracts"] if t.split == split} for split in ("train", "blind")}
    assert len(drugs["blind"] - drugs["train"]) > 50


def test_a_long_text_is_cut_so_that_each_candidate_is_asked_once_on_its_own_words():
    text = "Lipitor is a statin. " + "The lake was calm, and then came a rash. " * 300
    spans = [(at, at + 4) for at in range(len(text)) if text.startswith("rash", at)]
    made = list(Inputs(VOCABULARY).of_text(Text(text), "atorvastatin", [], spans))
    assert len(made) > 1 and all(len(one.pieces) <= POSITIONS for one in made)
    asked = [[VOCABULARY[piece] for piece in one.pieces[a:b]] for one in made for a, b in one.questions]
    assert asked == [["rash"]] * 300


def test_calibration_recovers_the_odds_that_made_the_data():
    random = np.random.default_rng(0)
    signs = random.normal(size=(20_000, 2))
    truth = random.random(20_000) < 1 / (1 + np.exp(-signs @ [0.5, -2]))
    assert logistic(signs, truth, np.array([1, 0]), 1) == pytest.approx([0.5, -2], abs=0.08)


def test_a_network_learns_its_lessons_and_serves_from_its_files(tmp_path):
    torch = pytest.importorskip("torch")
    from labelgap_training.second_reader import network
    from labelgap_training.second_reader.forms import Forms
    from labelgap_training.tagger.network import WIDTH, Layer, Tagger

    torch.manual_seed(0)
    examples = list(islice(Forms(list(load_concepts().values()), ["alpha", "beta"], Random(0)), 6))
    lessons = [network.text_lesson(example, Inputs(VOCABULARY)) for example in examples]
    model = Tagger(0.05 * torch.randn(len(VOCABULARY), WIDTH), [Layer(4, 128), Layer(4, 128)], network.SHAPE)
    network.learn(model, lessons * 300, rate=3e-3)
    network.save(model, tmp_path)
    reader = load_second_reader(tmp_path)
    for one in examples:
        candidates = [Candidate(c.start, c.end, Lead.DICTIONARY) for c in one.candidates]
        opinions = reader.opinions(Case(Text(one.text, one.about), one.drug, one.names, candidates))
        assert [o.answer is Answer.HARM for o in opinions] == [
            Answer.HARM in c.answers for c in one.candidates
        ]
