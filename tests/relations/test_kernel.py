from math import prod

import numpy as np
import pytest

from labelgap.core.errors import ModelError
from labelgap.core.mention import DrugName
from labelgap.models.kernel import load_classifier, save_classifier
from labelgap.reading.relations.kernel import (
    PathClassifier,
    Svm,
    by_length,
    encoded,
    kernel_matrix,
    similarities,
)
from labelgap.reading.relations.pairs import Pair


def path(*steps):
    return tuple(tuple(step.split()) for step in steps)


X = path(
    "hypoglycemia NN Noun Event",
    "->",
    "cause VB Verb",
    "<-",
    "action NN Noun",
    "<-",
    "lantus NN Noun Treatment",
)
Y = path(
    "depression NN Noun Event",
    "->",
    "indicate VBP Verb",
    "<-",
    "effect NN Noun",
    "<-",
    "lantus NNP Noun Treatment",
)
SHORT = path("rash NN Noun Event", "<- from", "lantus NNP Noun Treatment")


def parsed(finder, sentence, effect, drug):
    text = f"First things first. {sentence}"
    spans = [(text.index(words), text.index(words) + len(words)) for words in (sentence, effect, drug)]
    [found] = finder.paths([(text, Pair(spans[0], DrugName(*spans[2], drug.lower()), spans[1]))])
    return found


def test_the_papers_worked_example_gives_18():
    assert kernel_matrix(encoded([X]), encoded([Y])).tolist() == [[18]]


def test_the_bulk_matrix_is_the_papers_formula_for_every_pair():
    random = np.random.default_rng(0)

    def word(*entity):
        return (*(f"{kind}{random.integers(2)}" for kind in ("word", "tag", "class")), *entity)

    def arrow():
        return (str(random.choice(["->", "<-"])), *["of", "for"][random.integers(3) :][:1])

    paths = [(word("Event"), arrow(), word(), arrow(), word("Treatment")) for _ in range(40)]
    formula = [[prod(len(set(a) & set(b)) for a, b in zip(x, y, strict=True)) for y in paths] for x in paths]
    assert kernel_matrix(encoded(paths), encoded(paths)).tolist() == formula
    assert np.allclose(similarities(encoded(paths), encoded(paths)).diagonal(), 1)


def test_paths_are_grouped_by_length():
    assert {n: places for n, (places, _) in by_length([X, SHORT, Y]).items()} == {7: [0, 2], 3: [1]}


def test_a_saved_classifier_gives_the_same_verdicts(tmp_path):
    classifier = PathClassifier({7: Svm(encoded([X, Y]), np.array([1.0, -1.0]), 0.0)})
    save_classifier(classifier, tmp_path / "model.npz")
    assert load_classifier(tmp_path / "model.npz").related([Y, SHORT, X]) == [False, False, True]


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "model.npz").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(ModelError, match=r"model\.npz is damaged"):
        load_classifier(tmp_path / "model.npz")


def test_the_papers_sentence_gives_the_papers_path(path_finder):
    sentence = "When this happens, the basal action of your Lantus could cause hypoglycemia."
    found = parsed(path_finder, sentence, "hypoglycemia", "Lantus")
    assert [step[0] for step in found] == [step[0] for step in X]
    assert (found[0][-1], found[2], found[5], found[6][-1]) == ("Event", X[2], ("<-", "of"), "Treatment")


def test_every_member_of_a_list_has_the_same_links(path_finder):
    sentence = "The aspirin caused a rash, a fever and a cough."
    first, last = (parsed(path_finder, sentence, effect, "aspirin") for effect in ("rash", "cough"))
    assert first[1:] == last[1:]


def test_a_run_on_still_has_a_path(path_finder):
    found = parsed(path_finder, "I took Lantus It was bad My head hurts I got a rash", "rash", "Lantus")
    assert (found[0][0], found[-1][0]) == ("rash", "lantus")


def test_a_name_and_an_effect_in_one_token_are_a_path_of_one_word(path_finder):
    assert len(parsed(path_finder, "I got aspirin_rash today.", "rash", "aspirin")) == 1
