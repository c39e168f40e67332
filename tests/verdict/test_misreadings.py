"""Words on a label that look like an effect which they are not, and effects that are easily missed."""

import pytest

from labelgap.labels.choice import ConsultedLabels

LIVER = "Liver events include: elevated enzymes, increased bilirubin, hepatitis, jaundice, vomiting."


@pytest.mark.parametrize(
    ("text", "absent", "present"),
    [
        ("Abnormal bleeding has occurred.", "prolonged bleeding time", "bleeding"),
        ("Increased bleeding has occurred.", "prolonged bleeding time", "bleeding"),
        (LIVER, "raised creatine kinase", "raised liver enzymes"),
        (
            "Muscle events: cramps, myalgia, elevated enzymes, rash.",
            "raised troponin",
            "raised creatine kinase",
        ),
        ("Rash, elevated enzymes, nausea, cough.", "raised creatine kinase", "rash"),
        ("It did not cause sedation, but can cause rash.", "sedation", "rash"),
        ("It may result in delayed or absent orgasm.", "painful orgasm", "delayed orgasm"),
    ],
)
def test_a_sentence_names_one_effect_and_not_its_look_alike(judge, label, text, absent, present):
    statements = judge.statements(label(adverse_reactions=text))
    said = [statements.about(statements.vocabulary.matcher.get(term).id) for term in (absent, present)]
    assert [bool(each and each.named_as == "reaction") for each in said] == [False, True]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Atorvastatin calcium decreases cholesterol.", "unlisted"),
        ("With atorvastatin, calcium decreases have occurred.", "listed"),
    ],
)
def test_the_salt_in_a_drugs_name_is_no_electrolyte(judge, label, text, status):
    labels = ConsultedLabels.of([label({"ingredients": ("atorvastatin",)}, warnings=text)])
    assert judge.check(labels, ["low calcium"])[0].verdict.status == status


@pytest.mark.parametrize(
    ("lead", "status"),
    [
        (
            "All are shown except the following events, which had an incidence on placebo ≥ the drug:",
            "related",
        ),
        (
            "Events whose rate was equal to or less than placebo are omitted, but included the following:",
            "related",
        ),
        ("This list leaves out events at a rate equal to or less than placebo:", "listed"),
        ("The following events had an incidence greater than or equal to placebo:", "listed"),
    ],
)
def test_events_no_more_common_than_on_placebo_are_only_related(verdict, lead, status):
    found = verdict("flatulence", adverse_reactions=f"{lead} back pain, flatulence, malaise.")
    assert (found.status, "placebo" in found.reason) == (status, status == "related")
