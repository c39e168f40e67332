import re

import pytest

from labelgap.reading.drugs.finder import DrugFinder

MARK = re.compile(r"\[([^\]|]+)\|([^\]]+)\]")


@pytest.fixture(scope="module")
def finder(starter):
    chemicals = {name: name for name in ("potassium", "water", "oxygen", "glucose")}
    return DrugFinder(starter.text_names() | chemicals | {"Today": "nonoxynol-9"})


@pytest.mark.parametrize(
    "marked",
    [
        "[ZOLOFT|sertraline]'s effects beat [lexapro|escitalopram] 10mg and [Celexa|citalopram]20mg.",
        "İİ 💊 [Lipitor|atorvastatin]® then [Caduet|amlodipine + atorvastatin]",
        "She had [acetylsalicylic acid|aspirin] with [valproic acid|valproic acid].",
        "[Metoprolol succinate ER|metoprolol] and [Effexor-XR|venlafaxine]",
        "[lisinopril|lisinopril] [potassium chloride|potassium chloride]",
        "[Tylenol PM|acetaminophen + diphenhydramine] is not [Tylenol|acetaminophen].",
        "[Ortho Tri-Cyclen|ethinyl estradiol + norgestimate] or [interferon beta-1a|interferon beta-1a]",
        "I take [lisinopril/HCTZ|hydrochlorothiazide + lisinopril].",
        "[efavirenz/emtricitabine/tenofovir|efavirenz + emtricitabine + tenofovir disoproxil]",
        "Tried [Zoloft|sertraline]/[Prozac|fluoxetine].",
        "[lipator|atorvastatin], [seraquel|quetiapine]",
        "[Welbutrin XL|bupropion], [percocets|acetaminophen + oxycodone]",
        "[Levemir FlexTouch|insulin detemir], [Toujeo Max SoloStar pens|insulin glargine]",
        "[Humalog U-200 Kwik Pen|insulin lispro] and [Advair® Diskus|fluticasone + salmeterol]",
        "[infliximab-dyyb|infliximab], [Rituximab-abbs|rituximab] or an [infliximab|infliximab]-free year",
        "[Lipitor|atorvastatin] pending, [aspirin|aspirin]-only",
        "[St. John's wort|st. john's wort], [st johns wort|st. john's wort]",
        "[St.John’s Wort|st. john's wort]",
        "[Saint John's-wort|st. john's wort] with [cats claw|cat's claw] or [Cat’s Claw|cat's claw]",
        "[red yeast rice|red yeast rice], [Co-Q10|coenzyme q10], [gingko|ginkgo biloba]",
        "I took [Bayer|aspirin] daily.",
        "Bayer [aspirin|aspirin]",
        "Been on [yaz|drospirenone + ethinyl estradiol] a year.",
        "[Soma|carisoprodol] 350 mg at night",
        "[Allegra|fexofenadine] made me dizzy",
        "The medicine I like best is [Sonata|zaleplon].",
        "I take [potassium|potassium] for cramps.",
        "[Testosterone|testosterone] injections gave me acne.",
    ],
)
def test_names_are_found(finder, marked):
    text = MARK.sub(r"\1", marked)
    assert [(text[name.start : name.end], name.drug) for name in finder.find(text)] == MARK.findall(marked)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "bayer",
        "The drug is made by Bayer, and Bayer caused the delay.",
        "Today I took the first pill. I started Today.",
        "My daughter Allegra gave me the pills.",
        "Yasmin played a sonata in Soma.",
        "He is well versed in side effects.",
        "We need a plan B.",
        "Valeria drove to St. John's with a black cat.",
        "I eat fish. Oil is dear.",
        "My potassium was low, I am low on potassium, and glucose 90 mg/dl is fine.",
        "It was hard on my thyroid and my testosterone levels.",
        "I take water and was on oxygen.",
        "A singular ability to enable a precise concert program despite diabetes.",
        "My pancreas is actively making androgens.",
    ],
)
def test_ordinary_words_are_not_drugs(finder, text):
    assert finder.find(text) == []


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("soma", "carisoprodol"),
        ("Effexor XR 75mg", "venlafaxine"),
        ("zanax", "alprazolam"),
        ("hydroclorothiazid", "hydrochlorothiazide"),
        ("simbalta", "duloxetine"),
        ("oxycodone and acetaminophen", "acetaminophen + oxycodone"),
        ("Zoloft and Prozac", None),
        ("the medicine", None),
        ("today", None),
        ("nimodipine", None),
        ("zinc", "zinc"),
        ("", None),
    ],
)
def test_a_span_believed_to_be_a_drug_is_identified(finder, words, key):
    assert finder.identify(words) == key


def test_long_runs_are_read(finder):
    assert finder.find("a" * 100_000) == []
    assert len(finder.find("aspirin/" * 5_000)) == 5_000
