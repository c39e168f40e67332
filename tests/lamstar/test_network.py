import numpy as np
import pytest

from lamstar import Lamstar, Section

SECTIONS = [
    Section("pair", ("left", "right", "noise")),
    Section("size", ("size",), map_size=6),
]


def examples(count, seed=0):
    """The class is "big" by the continuous feature, and otherwise the exclusive-or of two binary ones."""
    random = np.random.default_rng(seed)
    bits = random.integers(2, size=(count, 3))
    size = random.choice([0.1, 0.9], size=count, p=[0.7, 0.3]) + random.normal(0, 0.03, count)
    labels = np.where(size > 0.5, "big", np.where(bits[:, 0] != bits[:, 1], "odd", "even"))
    return np.column_stack([bits, size]), list(labels)


@pytest.fixture
def network():
    return Lamstar(SECTIONS, ["even", "odd", "big"]).fit(*examples(1000))


def test_learns_three_classes_that_no_single_feature_separates(network):
    inputs, labels = examples(300, seed=1)
    assert network.predict(inputs) == labels


def test_a_missing_section_is_left_out_and_the_others_decide(network):
    inputs = [[1, 0, 0, np.nan], [np.nan, 0, 0, 0.9]]
    assert network.predict(inputs) == ["odd", "big"]
    assert not network.contributions(inputs)[0, 1].any()


def test_confidence_is_nil_without_evidence(network):
    sure, blind = network.confidence([[1, 0, 0, 0.1], [np.nan] * 4])
    assert sure > 0.8
    assert blind == 0


def test_a_neuron_grows_only_for_an_input_that_nothing_is_near():
    network = Lamstar([Section("point", ("x",), radius=1)], ["a", "b"]).fit([[0]] * 50, ["a"] * 50)
    network.partial_fit([[0.5]] * 5 + [[9]] * 50, ["a"] * 5 + ["b"] * 50, epochs=20)
    links = network.contributions([[0], [0.5], [9]])
    assert np.array_equal(links[0], links[1])
    assert network.predict([[0], [9], [8]]) == ["a", "b", "b"]


def test_a_few_contrary_examples_do_not_wipe_out_what_was_learnt(network):
    network.partial_fit([[1, 0, 0, 0.1]] * 5, ["even"] * 5)
    assert network.predict([[1, 0, 0, 0.1]]) == ["odd"]


def test_weights_decide_between_contrary_examples():
    network = Lamstar([Section("flag", ("flag",))], ["a", "b"])
    assert network.fit([[1]] * 4, ["a", "a", "a", "b"], weights=[1, 1, 1, 9]).predict([[1]]) == ["b"]


def test_pruning_drops_the_feature_that_tells_nothing(network):
    significance = network.significance()
    assert significance["noise"] < min(significance["left"], significance["right"], significance["size"]) / 5
    assert network.prune(2 * significance["noise"]) == ["noise"]
    inputs, labels = examples(300, seed=2)
    inputs[:, 2] = np.nan
    assert network.predict(inputs) == labels


def test_a_saved_network_answers_the_same_and_goes_on_learning(network, tmp_path):
    network.save(tmp_path / "network.npz")
    loaded = Lamstar.load(tmp_path / "network.npz")
    inputs, labels = examples(100, seed=3)
    for each in (network, loaded):
        each.partial_fit(inputs, labels)
    assert np.array_equal(loaded.predict_proba(inputs), network.predict_proba(inputs))


def test_batching_does_not_change_an_answer(network):
    inputs, _ = examples(50, seed=4)
    singly = np.vstack([network.predict_proba(row[None]) for row in inputs])
    assert np.array_equal(singly, network.predict_proba(inputs))


def test_wrong_shapes_and_labels_are_named(network):
    with pytest.raises(ValueError, match="4 columns"):
        network.predict([[1, 0]])
    with pytest.raises(ValueError, match="'huge' is not one of the classes"):
        network.partial_fit([[1, 0, 0, 0]], ["huge"])


def test_adapting_learns_a_new_region_and_keeps_the_remembered_one(tmp_path):
    random = np.random.default_rng(0)
    sections = [Section("place", ("x",)), Section("sign", ("y",))]
    old = np.column_stack([random.integers(2, size=2_000), random.integers(2, size=2_000)])
    labels = ["yes" if (y == 1) != (random.random() < 0.1) else "no" for _, y in old]
    rare = np.array([[2, 0], [2, 1]] * 4)
    inputs, weights = np.vstack([old, rare]), np.ones(2_008)
    fitted = Lamstar(sections, ["yes", "no"]).fit(inputs, labels + ["no", "yes"] * 4)
    fitted.remember(inputs, weights).save(tmp_path / "network.npz")
    lessons = np.vstack([np.tile([2, 0], (300, 1)), np.tile([0, 1], (20, 1))]), ["yes"] * 300 + ["no"] * 20
    adapted = Lamstar.load(tmp_path / "network.npz").adapt(*lessons, np.ones(320))
    assert fitted.predict([[2, 0]]) == ["no"]
    assert adapted.predict([[2, 0], [0, 0], [1, 0], [0, 1]]) == ["yes", "no", "no", "yes"]
    with pytest.raises(ValueError, match="remembers no inputs"):
        adapted.adapt(*lessons, np.ones(320))
