"""In what capacity a label names an effect."""

import pytest

from labelgap.core.label import Label, Section, SectionKind
from labelgap.labels.choice import ConsultedLabels, given

LEAFLET = """What is Examplin?
Examplin is a medicine for people with gout.
What should I tell my doctor before taking Examplin?
Tell your doctor if you:
have seizures
have asthma
What are the possible side effects of Examplin?
Low salt in the blood. Symptoms may include:
confusion
Common side effects include:
dry mouth
trouble sleeping"""


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Creutzfeldt-Jakob disease may be transmitted.", "Creutzfeldt-Jakob disease"),
        ("Bell's palsy has been reported.", "Bell's palsy"),
        ("In patients with psoriasis, nausea and rash were reported.", "nausea"),
        ("Patients with asthma developed pneumonia.", "pneumonia"),
        ("No deaths occurred, but seizures were reported.", "seizures"),
        ("Do not restart in patients who develop pancreatitis.", "pancreatitis"),
        ("Rash with or without fever may occur.", "fever"),
        ("Reactions in patients with asthma:\nnausea\nrash", "rash"),
        ("The rate of dizziness was 4%.", "dizziness"),
        ("Open mic sessions were missed because of dizziness.", "dizziness"),
        ("Tumors grew in rats. In patients, cataracts were reported.", "cataract"),
        ("Watch for signs of pancreatitis, such as vomiting.", "pancreatitis"),
        ("Fever, withdrawal syndrome, chills, alopecia.", "hair loss"),
        ("After abrupt discontinuation, withdrawal symptoms may occur.", "withdrawal syndrome"),
        ("Patients were 60% female and had asthma; some developed pneumonia.", "pneumonia"),
        ("Examplin caused nausea and patients stopped it.", "nausea"),
        ("Newly diagnosed diabetes has been reported.", "diabetes"),
        ("Cases of new-onset diabetes have been reported.", "diabetes"),
        ("Heart failure has been reported rarely.", "heart failure"),
        ("Examplin may aggravate preexisting asthma.", "asthma"),
        ("Treated patients had a higher incidence of arthralgia.", "joint pain"),
        ("Stridor, hypotension, shock and laryngospasm have occurred after the first dose.", "shock"),
        ("Injection site reactions (redness, swelling) and itching were common.", "itching"),
        ("Reactions leading to discontinuation were nausea and rash.", "nausea"),
    ],
)
def test_warnings_list_reactions(verdict, text, term):
    assert verdict(term, warnings=text).status == "listed"


@pytest.mark.parametrize(
    ("text", "term", "why"),
    [
        ("No cases of hepatitis or pancreatitis were seen.", "pancreatitis", "deny"),
        ("Examplin was not associated with weight gain.", "weight gain", "deny"),
        ("Alopecia was not observed.", "hair loss", "deny"),
        ("Cataracts developed in dogs.", "cataract", "animals"),
        ("Cataracts developed in guinea pigs.", "cataract", "animals"),
        ("Rats were dosed for a year. Alopecia was seen at all doses.", "hair loss", "animals"),
    ],
)
def test_denials_and_animal_findings_leave_an_effect_unlisted(verdict, text, term, why):
    found = verdict(term, warnings=text)
    assert (found.status, found.match) == ("unlisted", None)
    assert why in found.reason
    assert found.nearest.text in text


@pytest.mark.parametrize(
    ("kind", "text", "term", "why"),
    [
        ("overdose", "Coma may occur.", "coma", "overdose"),
        ("interactions", "With warfarin, nosebleeds occurred.", "nosebleed", "interactions"),
        ("warnings", "Signs of hyponatremia include headache and amnesia.", "memory loss", "sign of"),
        ("warnings", "DRESS presents with fever and rash.", "rash", "sign of"),
        ("adverse_reactions", "Some had injection site reactions (redness, itching).", "itching", "injected"),
        ("warnings", "Abrupt discontinuation can cause vertigo.", "vertigo", "stopping"),
        ("warnings", "Fatal hepatitis has occurred.", "death", "outcome"),
    ],
)
def test_other_capacities_are_related(verdict, kind, text, term, why):
    found = verdict(term, **{kind: text})
    assert (found.status, found.match.text) == ("related", text)
    assert why in found.reason


@pytest.mark.parametrize(
    "text",
    [
        "The population was 18 to 70 years old; 40% male, 55% White, and had either gout (30%) or asthma.",
        "Symptomatic Gout and Psoriasis Trials",
        "Table 2: Adverse reactions in newly diagnosed gout",
    ],
)
def test_the_illness_of_a_trials_participants_is_no_reaction(verdict, text):
    found = verdict("gout", adverse_reactions=text)
    assert (found.status, "already had" in found.reason) == ("unlisted", True)


@pytest.mark.parametrize(
    ("term", "status"),
    [
        ("gout", "unlisted"),
        ("seizures", "unlisted"),
        ("asthma", "unlisted"),
        ("confusion", "related"),
        ("dry mouth", "listed"),
        ("insomnia", "listed"),
    ],
)
def test_a_leaflet(verdict, term, status):
    assert verdict(term, patient_text=LEAFLET).status == status


def test_drug_facts_stand_in_for_adverse_reactions(verdict):
    stop = {"heading": "Warnings > Stop use and ask a doctor if", "drug_facts": "dizziness occurs"}
    ask = {"heading": "Warnings > Ask a doctor before use if you have", "drug_facts": "glaucoma"}
    assert verdict("dizziness", **stop).status == "listed"
    assert verdict("glaucoma", **ask).status == "unlisted"


def test_a_heading_is_a_warning(verdict):
    assert (
        verdict("cataract", heading="WARNINGS > 5.4 Cataracts", warnings="Examine yearly.").status == "listed"
    )


def test_a_heading_among_populations_is_no_warning(verdict):
    found = verdict("kidney impairment", heading="8.6 Renal Impairment", populations="Halve the dose.")
    assert found.status == "unlisted"


def test_the_treated_illness_is_no_reaction(verdict):
    texts = {
        "indications": "Examplin is indicated for the treatment of leukemia.",
        "adverse_reactions": "Nausea was commonest when leukemia was advanced.",
    }
    found = verdict("leukaemia", **texts)
    assert (found.status, found.indication) == ("related", True)
    assert not verdict("nausea", **texts).indication


def test_the_treated_illness_can_also_be_listed(verdict):
    found = verdict("insomnia", indications="Indicated for insomnia.", adverse_reactions="Insomnia\t3\t1")
    assert (found.status, found.indication) == ("listed", True)


@pytest.mark.parametrize(
    ("term", "treated"), [("stroke", True), ("diabetes", False), ("obesity", False), ("death", False)]
)
def test_bystanders_in_the_indications_are_not_treated(verdict, term, treated):
    text = "Indicated to prevent death and stroke in patients with diabetes and risk factors such as obesity."
    assert verdict(term, indications=text).indication is treated


def test_text_on_stopping_lists_what_is_reported_on_stopping(judge, label, vocabulary):
    consulted = ConsultedLabels.of(
        [label(heading="WARNINGS > Discontinuation Syndrome", warnings="Vertigo occurs.")]
    )
    vertigo = vocabulary.effect("vertigo")
    assert judge.verdicts(consulted, [vertigo])[0].status == "related"
    assert judge.verdicts(consulted, [vertigo], {vertigo})[0].status == "listed"


@pytest.mark.parametrize(
    ("kind", "text", "term"),
    [
        ("contraindications", "Narrow-angle glaucoma.", "narrow-angle glaucoma"),
        ("warnings", "Use with care in patients with a history of seizures.", "seizures"),
        ("warnings", "Risk factors for myopathy are age and hypothyroidism.", "hypothyroidism"),
        (
            "warnings",
            "Stop in those at high risk of developing renal failure (e.g., sepsis; shock).",
            "sepsis",
        ),
        ("adverse_reactions", "There were no significant differences between groups in mortality.", "death"),
        ("warnings", "Stop if there is swelling or redness around a tendon.", "edema"),
        ("warnings", "Screen patients for bipolar disorder.", "bipolar disorder"),
        ("warnings", "Sexual problems are often a part of diabetes.", "diabetes"),
        ("warnings", "The dose should be halved in renal impairment.", "kidney impairment"),
        ("warnings", "Rash occurred [see Dependence (9.3)].", "dependence"),
        ("patient_text", "If they have gout, patients should tell their doctor.", "gout"),
        ("populations", "Neonates exposed late have had tremor.", "tremor"),
        ("populations", "The background risk of miscarriage is 15%.", "miscarriage"),
        ("interactions", "Levels rose in patients with a history of stroke.", "stroke"),
        (
            "dependence",
            "Watch for signs of misuse or abuse (e.g., development of tolerance).",
            "drug tolerance",
        ),
        ("adverse_reactions", "Patients had esophagitis (40%) or gastritis (60%).", "gastritis"),
    ],
)
def test_risk_factors_advice_and_background_leave_an_effect_unlisted(verdict, kind, text, term):
    assert verdict(term, **{kind: text}).status == "unlisted"


@pytest.mark.parametrize(
    "item",
    ["pulmonary hypertension of the newborn", "ketoacidosis in patients with impaired glucose metabolism"],
)
def test_a_remark_in_one_item_leaves_the_rest_of_a_list_alone(verdict, item):
    text = f"Anosmia, dyspnea, epistaxis, {item}, alopecia, cough."
    assert [verdict(term, adverse_reactions=text).status for term in ("anosmia", "alopecia")] == [
        "listed"
    ] * 2


def test_a_leaflets_signs_of_allergy_are_not_what_the_drug_is_for(verdict):
    text = """What is Examplin?
Do not take Examplin if you:
• are allergic to it. Get help if you have symptoms of a serious allergic reaction including:
o cough
• have gout"""
    assert "sign of" in verdict("cough", patient_text=text).reason
    assert verdict("gout", patient_text=text).status == "unlisted"


def test_drug_facts_alone_are_said_to_be_only_that(judge):
    facts = Label("Examplin", (Section(SectionKind.DRUG_FACTS, "Warnings", "Stop use if you get a rash."),))
    consulted = given([facts], ())
    assert "over-the-counter" in consulted.notes[0]
    assert judge.check(consulted, ["hair loss"])[0].verdict.reason.startswith("Only over-the-counter")
