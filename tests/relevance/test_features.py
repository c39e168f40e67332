from dataclasses import replace

import pytest

from labelgap.core.mention import Answer
from labelgap.models.network import load_network
from labelgap.relevance.features import MEASURES, Features
from labelgap.relevance.marks import find_marks
from labelgap.relevance.places import gaps, meeting
from labelgap_dictionaries.feature_tables import load_importance, load_joins, load_sections, load_terms
from labelgap_dictionaries.folding import phrase_key

EVERY_ROLE = (
    "[Zorva](drug) caused [liver failure](adverse) and [side effects](adverse), not [hives](negated). "
    "[Alpha](drug) gave me [nausea](adverse:alpha). I take it for [migraine](indication). "
    "Could it cause [acne](hypothetical)? I also have [asthma](unrelated)."
)


@pytest.fixture
def marks(marked, resources):
    return lambda source, asked="zorva", **known: find_marks(
        marked(source, **known), asked, resources.vocabulary
    )


def value(feature, marks):
    return Features([feature]).rows([marks])[0, 0]


def test_every_declared_feature_uses_marks_that_can_occur(marks, marked, resources):
    possible = {mark for _, own in load_terms() for mark in own} | {join.mark for join in load_joins()}
    possible |= {concept.system for concept in resources.vocabulary.concepts.values()}
    possible |= marks(EVERY_ROLE, drug="zorva", condition="migraine").keys()
    first = marked(EVERY_ROLE, drug="zorva")
    answered = [replace(first.reading.mentions[0], answer=answer) for answer in Answer]
    checked = first.revised(replace(first.reading, mentions=tuple(answered)), {})
    possible |= find_marks(checked, "zorva", resources.vocabulary).keys()
    possible |= {"by-caregiver", "by-hearsay", "by-literature", "blamed-nobody", "doubtful"}
    declared = [name.split() for section in load_sections() for name in section.features + section.context]
    joined = {
        word for join in load_joins() for _, *words in join.conditions for word in (join.source, *words)
    }
    used = {mark for _, *own in declared for mark in own} | joined | load_importance().keys()
    assert {measure for measure, *_ in declared} == MEASURES.keys()
    assert {mark for mark in used if not mark.isdigit()} <= possible


def test_no_phrase_has_two_marks():
    owners = {}
    assert [p for p, marks in load_terms() if owners.setdefault(phrase_key(p), marks) != marks] == []


def test_the_shipped_network_was_fitted_on_the_declared_features():
    declared = [(section.name, section.features + section.context) for section in load_sections()]
    assert [(section.name, section.features) for section in load_network().sections] == declared


def test_the_longest_phrase_wins(marks):
    found = marks("I had no side effects.", drug="zorva")
    assert "no-side-effect" in found
    assert not found.keys() & {"harm-word", "not"}


def test_nearness_falls_with_distance(marks):
    texts = [f"Toxicity: {'word ' * gap} nausea" for gap in (0, 3, 8, 30, 100)]
    assert [value("near symptom harm-word", marks(text)) for text in texts] == [1, 0.75, 0.5, 0.25, 0]


def test_a_lone_symptom_is_not_near_a_symptom(marks):
    assert value("near symptom symptom", marks("nausea")) == 0
    assert value("near serious-symptom symptom", marks("liver failure")) == 0
    assert value("near symptom symptom", marks("nausea and hives")) == 1


def test_gaps_look_both_ways():
    assert list(gaps([0, 5, 9, 20], [2, 9, 10])) == [2, 3, 1, 10]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("near a 2", [1]),
        ("clear a 2", [10]),
        ("nearer a b", [1]),
        ("near absent 9", []),
        ("nearer a absent", [1, 10]),
        ("with a", [1]),
        ("without a", [10]),
        ("follows a b", [1, 10]),
        ("follows a c", [1]),
        ("follows b a", []),
    ],
)
def test_conditions(condition, kept):
    assert meeting([1, 10], condition.split(), {"a": [0], "b": [12], "c": [4], "sentence": [0, 10]}) == kept


def test_blame_follows_the_drug_asked(marks):
    assert len(marks(EVERY_ROLE, drug="zorva")["blamed"]) == 1
    assert "blamed-serious" in marks(EVERY_ROLE, drug="zorva")
    assert "blamed-serious" not in marks(EVERY_ROLE, "alpha", drug="zorva")


def test_a_name_that_the_tables_lack_is_found_by_whole_words(marks):
    assert list(marks("Try KAVA ROOT, or kava roots.", "kava root")["drug"]) == [1, 5]
    assert "drug" not in marks("A kavalactone root.", "kava root")


def test_blame_on_part_of_a_literal_name_counts(marks):
    found = marks("The Z9 [vaccine](drug) caused [fever](adverse:vaccine).", "z9 vaccine")
    assert {"blamed", "drug"} <= found.keys()
    assert "other-drug" not in found
