"""Insulins, vaccines, supplements and the names of other countries."""

import pytest

from labelgap.reading.drugs.finder import DrugFinder
from labelgap_dictionaries.drug_tables import brands_abroad


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Toujeo DoubleStar U-300", "insulin glargine"),
        ("NovoMix 30 Penfill 100 units/ml", "insulin aspart"),
        ("Humalog Mix 75/25 KwikPen", "insulin lispro"),
        ("Insulatard InnoLet", "insulin human"),
        ("Humulin M3 cartridges", "insulin human"),
        ("Soliqua 100/33", "insulin glargine + lixisenatide"),
        ("Diamicron MR 60 mg", "gliclazide"),
        ("Adalat Retard", "nifedipine"),
        ("bendrofluazide", "bendroflumethiazide"),
        ("co-dydramol 10/500", "acetaminophen + dihydrocodeine"),
        ("Coversyl Plus", "indapamide + perindopril"),
        ("Somac", "pantoprazole"),
        ("Boostrix", "tdap vaccine"),
        ("RSV vaccine", "respiratory syncytial virus vaccine"),
        ("Vitamin D 1000 IU", "vitamin d"),
        ("creatine monohydrate", "creatine"),
        ("L-theanine", "theanine"),
        ("atorvastatin calcium", "atorvastatin"),
        ("magnesium citrate", "magnesium citrate"),
    ],
)
def test_a_name_resolves(starter, name, key):
    assert starter.resolve(name).key == key


def test_each_brand_abroad_means_its_drug_with_and_without_the_fdas_lists(starter, full):
    meant = [(brand.name, key) for key, brands in brands_abroad().items() for brand in brands]
    assert len(dict(meant)) == len(meant) > 500
    for catalog in (starter, full):
        assert [name for name, key in meant if catalog.resolve(name).key != key] == []
    assert "Sortis" in starter.search_names(starter.resolve("Lipitor"))


def test_two_vaccines_against_one_disease_are_two_products(starter):
    assert [starter.resolve(name).product for name in ("arexvy", "ABRYSVO")] == ["Arexvy", "Abrysvo"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("After Voltarol and Actrapid I took creatine.", ["diclofenac", "insulin human", "creatine"]),
        ("I inject Kirsty before meals.", ["insulin aspart"]),
        ("Kirsty said that my creatine kinase and low iron matter.", []),
        ("She rotated her prebiotics.", []),
    ],
)
def test_running_text(starter, text, keys):
    assert [name.drug for name in DrugFinder(starter.text_names()).find(text)] == keys
