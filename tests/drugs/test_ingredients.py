import pytest

from labelgap.drugs.forms import normal_route, routes_agree
from labelgap.drugs.ingredients import base_ingredient, ingredient_set


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("ATORVASTATIN CALCIUM TRIHYDRATE", "atorvastatin"),
        ("Lithium Carbonate", "lithium"),
        ("clorazepate dipotassium", "clorazepate"),
        ("dabigatran etexilate mesylate", "dabigatran"),
        ("DIVALPROEX SODIUM", "valproic acid"),
        ("sodium valproate", "valproic acid"),
        ("Paracetamol", "acetaminophen"),
        ("adalimumab-atto", "adalimumab"),
        ("INSULIN GLARGINE RECOMBINANT", "insulin glargine"),
        ("tenofovir alafenamide fumarate", "tenofovir alafenamide"),
        ("fluoxetine (as hydrochloride)", "fluoxetine"),
        ("", ""),
    ],
)
def test_salts_and_synonyms_fall_away(name, base):
    assert base_ingredient(name) == base


@pytest.mark.parametrize(
    "name",
    [
        "potassium chloride",
        "calcium carbonate",
        "calcium acetate",
        "ferrous sulfate",
        "isosorbide mononitrate",
        "dimethyl fumarate",
        "interferon beta-1a",
        "silver sulfadiazine",
    ],
)
def test_a_salt_that_is_the_drug_stays(name):
    assert base_ingredient(name.upper()) == name


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["VALSARTAN; AMLODIPINE BESYLATE"], ("amlodipine", "valsartan")),
        (["CARBIDOPA AND LEVODOPA", "levodopa"], ("carbidopa", "levodopa")),
        (["Butalbital, Aspirin and Caffeine"], ("aspirin", "butalbital", "caffeine")),
        (["abacavir, dolutegravir, and lamivudine"], ("abacavir", "dolutegravir", "lamivudine")),
        (["ezetimibe/simvastatin"], ("ezetimibe", "simvastatin")),
        (["ESTROGENS, CONJUGATED"], ("conjugated estrogens",)),
        (["NITROFURANTOIN; NITROFURANTOIN, MACROCRYSTALLINE"], ("nitrofurantoin",)),
        (["PANCRELIPASE (AMYLASE;LIPASE;PROTEASE)"], ("pancrelipase",)),
        (["", " ; "], ()),
    ],
)
def test_lists_are_split(names, expected):
    assert ingredient_set(names) == expected


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("by mouth", "oral"),
        ("ORAL-28", "oral"),
        ("Opht", "ophthalmic"),
        ("RESPIRATORY (INHALATION)", "inhalation"),
        ("SubQ", "subcutaneous"),
        ("sideways", None),
    ],
)
def test_routes_are_normalised(text, route):
    assert normal_route(text) == route


def test_injection_covers_the_routes_of_a_needle():
    assert routes_agree("injection", "intravenous")
    assert not routes_agree("injection", "oral")
    assert not routes_agree("intravenous", "subcutaneous")
