import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("scikit_learn")


def test_unlabelled_points_pull_the_boundary_into_the_gap():
    from sklearn.svm import SVC

    from labelgap_training.forum.learners import transduce

    # Two stripes, each labelled near one end only, so that the labels alone suggest a slanting boundary.
    # The search is local: with much longer stripes it stays near that boundary.
    along = np.linspace(-1.5, 1.5, 31)
    points = np.array([(1, 1), (-1, -1), *((x, 1) for x in along), *((x, -1) for x in along)])
    truth = np.sign(points[:, 1]).astype(int)
    labels = np.where(np.arange(len(points)) < 2, truth, 0)
    plain = SVC(kernel="linear", C=10).fit(points[:2], truth[:2])
    assert (plain.predict(points) != truth).sum() > 10
    assert transduce(SVC(kernel="linear", C=10), points, labels).tolist() == truth.tolist()
    assert transduce(SVC(kernel="precomputed", C=10), points @ points.T, labels).tolist() == truth.tolist()


def test_the_path_learner_generalises_through_word_classes():
    from labelgap_training.forum.learners import PathLearner

    def path(effect, link):
        return (effect, "NN", "Noun", "Event"), ("<-", link), ("drug", "NN", "Noun", "Treatment")

    paths = [path(effect, link) for effect in ("rash", "cough", "fever", "itch") for link in ("from", "for")]
    assert PathLearner(paths).infer(np.array([1, -1] * 3 + [0, 0]), [6, 7]) == [True, False]


def test_the_word_learner_tells_patients_from_hearsay():
    from labelgap_training.forum.learners import WordLearner

    texts = ["I got a rash", "my legs hurt and I stopped", "a study found harm", "the study reports a risk"]
    texts += ["I stopped my pills", "one study found risk"]
    assert WordLearner(texts).infer(np.array([1, 1, -1, -1, 0, 0]), [4, 5]) == [True, False]


def test_cross_validation_hides_the_labels_of_whole_documents():
    from labelgap_training.forum.learners import cross_validated

    documents = [f"document {number // 2}" for number in range(60)]
    hidden = []

    class Spy:
        def infer(self, labels, places):
            assert np.flatnonzero(labels == 0).tolist() == places
            hidden.append(places)
            return [place % 3 == 0 for place in places]

    assert cross_validated(Spy(), [True] * 70, documents) == [place % 3 == 0 for place in range(60)]
    assert len(hidden) == 5
    assert all(place ^ 1 in fold for fold in hidden for place in fold)


def test_the_papers_counts_give_its_figures():
    from labelgap_training.forum.tables import Score

    assert Score.of([True] * 762, [True] * 276 + [False] * 486).figures() == (36.2, 100.0, 53.2)


def test_spans_match_one_to_one():
    from labelgap_training.forum.evaluation import span_score
    from labelgap_training.forum.tables import Score

    assert span_score([([(0, 3), (4, 8), (20, 22)], [(0, 8), (10, 12)])]) == Score(right=1, wrong=2, missed=1)


def test_instances_pair_each_name_with_each_effect_of_its_sentence():
    from labelgap_training.forum.instances import instances
    from labelgap_training.tagger.written import parse

    marked = "[Abc](D) for [gout](I:1) and [Xyz](D) gave a [rash](A:2), no [itch](N:2). Then [fever](A:1)."
    example = parse(["patient", "", "", marked], str.lower)
    found = {(i.pair.name.drug, example.text[slice(*i.pair.effect)]): i for i in instances([example])}
    assert len(found) == 6
    assert [key for key, instance in found.items() if instance.adverse] == [("xyz", "rash")]
    assert [key for key, instance in found.items() if instance.related] == [("xyz", "rash"), ("xyz", "itch")]


def test_nothing_held_out_was_trained_on(data):
    from labelgap.reading.drugs.finder import DrugFinder
    from labelgap_training.forum.instances import held_out_examples, training_examples

    finder = DrugFinder({"lexapro": "escitalopram"})
    seen = training_examples(data, finder)
    unseen = held_out_examples(data, finder, seen)
    assert {example.source for example in unseen} == {"phee", "psytar", "bc5cdr"}
    assert len(unseen) > 1500
    assert not {example.text for example in seen} & {example.text for example in unseen}
