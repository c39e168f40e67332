"""How labels and people word an effect."""

import pytest


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Increased or decreased appetite.", "increased appetite"),
        ("Increased or decreased appetite.", "loss of appetite"),
        ("Weight gain or loss.", "weight loss"),
        ("Muscle and joint pain.", "myalgia"),
        ("Muscle pain, tenderness, or weakness.", "muscle weakness"),
        ("Elevations of ALT, AST and bilirubin.", "hyperbilirubinemia"),
        ("Increased ALT (5%), creatinine (3%) and uric acid (1%).", "high uric acid"),
        ("Increased pulse and blood pressure.", "hypertension"),
        ("Amylase and lipase increased.", "raised amylase"),
        ("Swelling of the face, lips or tongue.", "swollen tongue"),
        ("Visual and auditory hallucinations.", "visual hallucinations"),
        ("Serum prolactin levels may be elevated.", "hyperprolactinaemia"),
        ("Edema, peripheral\t4\t1", "peripheral edema"),
        ("Phosphorus (low)\t12\t4", "hypophosphatemia"),
        ("Creatine kinase >10 x ULN\t2\t0", "raised CPK"),
        ("Lassitude, nausea and epistaxis.", "tiredness"),
        ("Diarrhoea and oedema.", "diarrhea"),
        ("Falls\t4\t2", "accidental fall"),
        ("Muscle spasms\t3\t1", "leg cramps"),
        ("Pain in extremity\t3\t1", "my legs hurt"),
        ("Hypoesthesia\t3\t1", "numbness in my left thigh"),
        ("Myalgia\t3\t1", "aching triceps"),
        ("Vomiting\t3\t1", "vomiting, which went away later"),
        ("Tremor\t3\t1", "tremor came back twice"),
        ("Cases of glimmerfoot syndrome have been reported.", "glimmerfoot syndrome"),
        ("Cases of ear, wing and tail disease have been reported.", "ear, wing and tail disease"),
    ],
)
def test_listed_in_other_words(verdict, text, term):
    assert verdict(term, adverse_reactions=text).status == "listed"


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Weight decreased\t3\t1", "weight gain"),
        ("Hypotension\t3\t1", "hypertension"),
        ("Hypertension\t3\t1", "tension"),
        ("Pulmonary hypertension was reported.", "hypertension"),
        ("Increased appetite, weight loss and nausea.", "weight gain"),
        ("Joint pain, weakness, rash.", "muscle weakness"),
        ("Thoracic disorders: oropharyngeal pain, cough.", "chest pain"),
        ("Below 50 kg, reduce the dose.", "weight loss"),
        ("Its low molecular weight increases clearance.", "weight gain"),
        ("Rash appeared on withdrawal of therapy.", "withdrawal syndrome"),
        ("Examine the marrow by aspiration before each cycle.", "aspiration"),
        ("Electric shock sensations were reported.", "shock"),
        ("Give steroids in times of stress.", "stress"),
        ("The platelet count fell.", "accidental fall"),
        ("It may lower the ability to fight infection.", "poor concentration"),
        ("Decreased concentrations of the metabolite were seen.", "poor concentration"),
        ("Cerebrospinal pressure may be increased.", "hypertension"),
        ("Swelling of the lips or tongue, chest pain.", "tongue pain"),
        ("These tumors had a very aggressive course.", "aggression"),
        ("Time to relapse was longer.", "relapse"),
        ("Levels rose with HIV protease inhibitors.", "HIV infection"),
        ("Eye disorders\nDry mouth\t3\t1", "eye disorder"),
    ],
)
def test_lookalikes_are_not_listed(verdict, text, term):
    assert verdict(term, adverse_reactions=text).status != "listed"


def test_an_ambiguous_word_counts_as_an_item_of_a_list(verdict):
    assert verdict("shock", adverse_reactions="Fever, shock, jaundice, rash.").status == "listed"


def test_a_term_takes_its_most_alarming_effect(verdict):
    assert verdict("hiccups and hair loss").status == "unlisted"
    assert verdict("hiccups and glimmerfoot syndrome").status == "unlisted"


@pytest.mark.parametrize(
    "term", ["side effects", "felt awful", "eye problem", "did not work", "went away", "?"]
)
def test_a_term_that_names_no_particular_effect_raises_no_alarm(verdict, term):
    assert verdict(term, warnings="Side effects are possible if it does not work.").status == "related"
