"""Statuses, proofs and the choice among labels."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labelgap.core.label import Label, Quote, Section, SectionKind
from labelgap.core.mention import Effect
from labelgap.labels.choice import ConsultedLabels

ALOPECIA = "Alopecia was reported."
ORAL = {"ingredients": ("examplin",), "routes": ("oral",), "maker": "First Maker"}


def test_a_listed_effect_quotes_the_label(verdict):
    found = verdict("hair loss", heading="6.2 Postmarketing", adverse_reactions=ALOPECIA)
    assert found.match == Quote(ALOPECIA, "6.2 Postmarketing", "Examplin", "3")
    assert found.reason == "The label lists “Alopecia”."


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Ataxia", "falls"),
        ("Akathisia", "restless legs"),
        ("Headache", "migraine"),
        ("Arthralgia", "arthritis"),
        ("Swelling of the face", "edema"),
        ("Rash", "fixed drug eruption"),
        ("Sleep disturbance", "narcolepsy"),
    ],
)
def test_a_neighbour_that_does_not_cover_an_effect_is_its_nearest_term(verdict, text, term):
    found = verdict(term, adverse_reactions=text)
    assert (found.status, found.nearest.text) == ("unlisted", text)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Urticaria", "palpitations"),
        ("Chest pain", "heart attack"),
        ("Infection", "tuberculosis"),
        ("Pain", "gout"),
    ],
)
def test_a_far_or_vague_term_neither_covers_nor_is_nearest(verdict, text, term):
    found = verdict(term, adverse_reactions=text)
    assert (found.status, found.nearest, "nearest" in found.reason) == ("unlisted", None, False)


def test_a_neighbour_that_is_only_a_sign_covers_nothing(verdict):
    assert verdict("fatigue", warnings="Signs of hyponatremia include weakness.").status == "unlisted"


def test_a_long_list_is_quoted_around_the_match(verdict):
    text = "nausea, rash, " * 60 + "alopecia, " + "fever, chills, " * 60
    quote = verdict("hair loss", adverse_reactions=text).match.text
    assert "alopecia" in quote and quote in text and len(quote) < 250


def test_an_unlisted_effect_shows_the_nearest_reaction(verdict):
    found = verdict("weight gain", adverse_reactions="Tinnitus\t2\t1\nWeight decreased\t3\t1")
    assert (found.status, found.match, found.nearest.text) == ("unlisted", None, "Weight decreased 3 1")
    assert found.reason.endswith("Its nearest term is “Weight decreased”.")


@pytest.mark.parametrize(
    ("text", "term", "graver"),
    [
        ("Vomiting.", "nausea", False),
        ("Transaminases increased.", "liver failure", True),
        ("Migraine.", "headache", False),
        ("Peripheral neuropathy.", "numbness", False),
        ("Platelet counts were abnormal.", "low platelets", False),
        ("Rash, pillrolling motion, fever, chills.", "parkinsonism", False),
        ("Hepatic failure.", "liver injury", False),
        ("Hypersensitivity.", "anaphylaxis", True),
        ("Anaphylaxis.", "allergic reaction", False),
    ],
)
def test_neighbours_are_related(verdict, text, term, graver):
    found = verdict(term, adverse_reactions=text)
    assert (found.status, found.match.text, found.graver) == ("related", text, graver)


@pytest.mark.parametrize(
    "labels",
    [
        [],
        [Label("Empty", ())],
        [Label("Blank", (Section(SectionKind.ADVERSE_REACTIONS, "Reactions", " \n"),))],
        [Label("Uses only", (Section(SectionKind.INDICATIONS, "Uses", "For gout."),))],
    ],
)
def test_without_a_safety_section_nothing_is_unlisted(judge, vocabulary, labels):
    assert judge.check(ConsultedLabels.of(labels), ["rash"])[0][1].status == "no_label"
    assert judge.verdicts(ConsultedLabels.of(labels), [vocabulary.effect("rash")])[0].status == "no_label"


@pytest.mark.parametrize(
    ("about", "said"),
    [
        ({"maker": "Second Maker"}, "another maker's label (Second Maker)"),
        ({"routes": ("topical",)}, "(topical)"),
    ],
)
def test_the_reason_says_when_only_another_label_has_it(judge, label, about, said):
    consulted = ConsultedLabels.of([label(ORAL), label(ORAL | about, adverse_reactions=ALOPECIA)])
    elsewhere, everywhere = (found.verdict for found in judge.check(consulted, ["hair loss", "hiccups"]))
    assert elsewhere.status == "listed" and said in elsewhere.reason
    assert everywhere.reason.startswith("The label lists")


@pytest.mark.parametrize(
    ("own", "said"), [(("examplin", "otherol"), "ingredient otherol"), (("examplin",), "defers")]
)
def test_the_reason_names_a_borrowed_label(judge, label, own, said):
    borrowed = label({"ingredients": ("otherol",)}, adverse_reactions=ALOPECIA)
    found = judge.check(ConsultedLabels((label({"ingredients": own}),), (borrowed,)), ["hair loss"])[0][1]
    assert found.status == "listed" and said in found.reason


def test_borrowed_labels_alone_never_give_unlisted(judge, label):
    found = judge.check(ConsultedLabels((), (label(),)), ["hiccups", "hair loss"])
    assert [verdict.status for _, verdict, _ in found] == ["listed", "no_label"]


def test_an_effect_that_no_dictionary_knows(judge, label):
    effect = Effect("words:glimmerfoot", "glimmerfoot")
    silent, naming = label(), label(warnings="Glimmerfoot has occurred.")
    assert judge.verdicts(ConsultedLabels.of([silent]), [effect])[0].status == "unlisted"
    assert judge.verdicts(ConsultedLabels.of([naming]), [effect])[0].status == "listed"


WORDS = "pain muscle increased no rats and or in of rash Before ALT symptoms include"
PIECES = [*WORDS.split(), *",;:.()[]\n\t/<>?-•İ5"]


@settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join), st.sampled_from(SectionKind))
def test_any_text_gets_a_verdict_in_its_own_words(judge, label, text, kind):
    consulted = ConsultedLabels.of([label(heading="Part", **{kind.name: text})])
    for _, found, _ in judge.check(consulted, ["myalgia", "rash", text]):
        assert found.reason
        assert found.match is None or found.match.text in " ".join([*text.split(), "Hiccups were reported."])


def test_a_symptom_of_the_treated_illness_is_not_covered_by_it(verdict):
    assert verdict("chest pain", indications="Indicated to reduce the risk of angina.").status == "unlisted"


def test_a_term_that_only_the_encoder_understands_is_at_most_related(verdict):
    found = verdict("pillrolling motion", adverse_reactions="Parkinsonism.")
    assert (found.status, "similar" in found.reason) == ("related", True)


def test_a_change_covers_either_direction_unless_the_label_gives_the_other(verdict):
    assert verdict("weight gain", warnings="Weight changes occur.").status == "related"
    assert (
        verdict("weight gain", warnings="Weight changes occur. Weight loss was common.").status == "unlisted"
    )
