"""In what capacity a label names an effect."""

import pytest

from labelgap.labels.choice import ConsultedLabels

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
        ("contraindications", "Narrow-angle glaucoma.", "narrow-angle glaucoma", "contraindications"),
        ("warnings", "Signs of hyponatremia include headache and amnesia.", "memory loss", "sign of"),
        ("warnings", "Use with care in patients with a history of seizures.", "seizures", "already had"),
        (
            "warnings",
            "Risk factors for myopathy are age and hypothyroidism.",
            "hypothyroidism",
            "already had",
        ),
        ("warnings", "Abrupt discontinuation can cause vertigo.", "vertigo", "stopping"),
        ("warnings", "Fatal hepatitis has occurred.", "death", "outcome"),
        ("populations", "Neonates exposed late have had tremor.", "tremor", "infants"),
        (
            "adverse_reactions",
            "Patients had esophagitis (40%) or gastritis (60%).",
            "gastritis",
            "already had",
        ),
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
    assert (found.status, "already had" in found.reason) == ("related", True)


@pytest.mark.parametrize(
    ("term", "status"),
    [
        ("gout", "related"),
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
    assert found.status == "related"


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
