import pickle

import pytest

from labelgap.core.errors import LimitExceeded, UnknownDrug


@pytest.mark.parametrize(
    ("name", "shown", "key", "routes"),
    [
        ("LIPITOR", "Lipitor", "atorvastatin", ("oral",)),
        (" Lipitor® 20mg tablets ", "Lipitor", "atorvastatin", ("oral",)),
        ("Atorvastatin Calcium", "atorvastatin", "atorvastatin", ()),
        ("atorvastatin (Lipitor)", "Lipitor", "atorvastatin", ("oral",)),
        ("Caduet", "Caduet", "amlodipine + atorvastatin", ("oral",)),
        ("atorvastatin + amlodipine", "amlodipine + atorvastatin", "amlodipine + atorvastatin", ()),
        ("escitalopram oxalate", "escitalopram", "escitalopram", ()),
        ("Seroquel XR Oral", "Seroquel", "quetiapine", ("oral",)),
        ("Adderall XR Oral", "Adderall", "amphetamine + dextroamphetamine", ("oral",)),
        ("Chantix Continuing Month Pak Oral", "Chantix", "varenicline", ("oral",)),
        ("Children's Motrin", "Motrin", "ibuprofen", ("oral",)),
        ("Tylenol PM", "Tylenol PM", "acetaminophen + diphenhydramine", ("oral",)),
        ("Tylenol #3", "Tylenol 3", "acetaminophen + codeine", ("oral",)),
        ("Mucinex D", "Mucinex D", "guaifenesin + pseudoephedrine", ("oral",)),
        ("Zantac 360", "Zantac 360", "famotidine", ("oral", "intravenous")),
        ("Flonase", "Flonase", "fluticasone", ("nasal",)),
        ("Voltaren Top", "Voltaren", "diclofenac", ("topical",)),
        ("fentanyl patch", "fentanyl", "fentanyl", ("transdermal",)),
        ("ondansetron injection IV", "ondansetron", "ondansetron", ("intravenous",)),
        ("adalimumab-adaz", "adalimumab", "adalimumab", ()),
    ],
)
def test_names_resolve(starter, name, shown, key, routes):
    drug = starter.resolve(name)
    assert (drug.name, drug.key, drug.routes) == (shown, key, routes)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("hydrocodone-acetaminophen Oral", "acetaminophen + hydrocodone"),
        ("Hydrocodone Bitartrate and APAP 5/325", "acetaminophen + hydrocodone"),
        ("losartan potassium/HCTZ", "hydrochlorothiazide + losartan"),
        ("omeprazole sodium bicarbonate", "omeprazole + sodium bicarbonate"),
        ("acetylsalicylic acid", "aspirin"),
        ("divalproex sodium ER", "valproic acid"),
    ],
)
def test_generic_names_resolve(starter, name, key):
    assert starter.resolve(name).key == key


@pytest.mark.parametrize(
    ("typo", "meant"), [("cefuroxim", "cefuroxime"), ("Lipiter", "Lipitor"), ("serequel xr", "Seroquel")]
)
def test_a_misspelling_is_offered_a_name_and_never_swapped(starter, typo, meant):
    with pytest.raises(UnknownDrug, match=meant) as raised:
        starter.resolve(typo)
    assert raised.value.suggestions[0] == meant
    assert starter.lookup(typo) is None


def test_a_brand_is_answered_with_its_ingredient(starter):
    drug = starter.resolve("Advil")
    assert (drug.ingredients, drug.brands[0], drug.classes) == (("ibuprofen",), "Advil", ("NSAID",))


def test_a_name_of_two_drugs_asks_which(starter):
    with pytest.raises(UnknownDrug, match="several drugs") as raised:
        starter.resolve("Unisom")
    assert set(raised.value.suggestions) == {"diphenhydramine", "doxylamine"}


def test_salts_of_one_ingredient_are_one_drug(starter):
    assert {starter.resolve(name).key for name in ("heparin", "heparin sodium", "heparin calcium")} == {
        "heparin"
    }


@pytest.mark.parametrize(
    "name",
    ["", "  ", "Oral", "20 mg", "Lipitor PM", "Lipitor (simvastatin)", "potassium tartrate", "+", "\0"],
)
def test_a_name_with_words_unaccounted_for_is_unknown(starter, name):
    with pytest.raises(UnknownDrug):
        starter.resolve(name)


def test_the_name_limit(starter):
    with pytest.raises(LimitExceeded, match="200"):
        starter.resolve("Lipitor" + " " * 200)
    assert starter.lookup("Lipitor" + " " * 200) is None


def test_a_prefix_is_completed(starter):
    assert "atorvastatin" in starter.suggest("ator")
    assert starter.suggest("") == starter.suggest("qqqqqq") == []


def test_search_names_are_those_of_exactly_the_ingredient_set(starter):
    names = starter.search_names(starter.resolve("Tylenol"))
    assert names[:2] == ["acetaminophen", "paracetamol"]
    assert "Panadol" in names
    assert not {"Tylenol PM", "Percocet"} & set(names)
    assert "Bayer" not in starter.search_names(starter.resolve("aspirin"))
    assert {"Hyzaar", "losartan/hctz"} <= set(starter.search_names(starter.resolve("Hyzaar")))


def test_text_names_can_be_sent_to_a_worker(starter):
    assert pickle.loads(pickle.dumps(starter.text_names()))["Zoloft"] == "sertraline"


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Toujeo U-300 Max SoloStar", "insulin glargine"),
        ("St Johns Wort 300 mg", "st. john's wort"),
        ("Hypericum perforatum", "st. john's wort"),
    ],
)
def test_a_strength_a_device_or_another_spelling_leaves_the_drug_the_same(starter, name, key):
    assert starter.resolve(name).key == key
