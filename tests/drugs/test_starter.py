"""The starter table against itself, the FDA's files and the names on real reviews."""

import csv
import gzip
from collections import Counter

import pytest

from labelgap.core.drug import drug_key
from labelgap.drugs.forms import known_routes, product_key
from labelgap.drugs.ingredients import ingredient_set
from labelgap.drugs.name_table import read_fda_tables, unpack
from labelgap.reading.drugs.finder import DrugFinder
from labelgap_dictionaries.drug_tables import starter_drugs


@pytest.fixture(scope="module")
def listed(fda_home):
    return {
        (name, entry.key)
        for table in read_fda_tables(fda_home).values()
        for name, packed in table["names"].items()
        for entry in unpack(packed)
    }


def test_entries_are_well_formed(starter):
    keys = [drug_key(drug.ingredients) for drug in starter_drugs()]
    assert len(keys) == len(set(keys)) >= 800
    for key, drug in zip(keys, starter_drugs(), strict=True):
        assert ingredient_set([key]) == starter.resolve(key).ingredients == drug.ingredients
        assert drug.classes
        assert drug.routes
        assert set(drug.routes).union(*(brand.routes for brand in drug.brands)) <= set(known_routes())


def test_exactly_the_entries_that_the_fda_files_lack_are_marked(listed):
    keys = {key for _, key in listed}
    assert [drug for drug in starter_drugs() if (drug_key(drug.ingredients) in keys) == drug.outside] == []


def test_exactly_the_brands_that_the_fda_files_lack_are_marked(listed):
    wrong = [
        brand.name
        for drug in starter_drugs()
        for brand in drug.brands
        if ((product_key(brand.name), drug_key(drug.ingredients)) in listed)
        == (brand.outside or drug.outside)
    ]
    assert wrong == []


def test_importing_changes_the_meaning_of_no_starter_name(starter, full):
    changed = [name for name, key in starter.text_names().items() if full.resolve(name).key != key]
    assert changed == []


def test_no_other_drug_is_taken_for_a_misspelling(starter, full):
    finder = DrugFinder(starter.text_names())
    words = {name: key for name, key in full.text_names().items() if name.isalpha()}
    assert [name for name, key in words.items() if any(hit.drug != key for hit in finder.find(name))] == []


def test_store_brands_and_gases_are_not_found_in_text(full):
    text = "I took water, oxygen and alcohol for headache relief, and gold for Pain Relief on My Way home."
    assert DrugFinder(full.text_names()).find(text) == []


def test_most_reviews_name_a_known_product(data, starter, full):
    with gzip.open(data / "text" / "reviews.csv.gz", "rt", encoding="utf-8", newline="") as file:
        products = Counter(row["drug"] for row in csv.DictReader(file))
    for catalog, least in ((starter, 0.94), (full, 0.97)):
        share = sum(count for name, count in products.items() if catalog.lookup(name)) / products.total()
        print(f"{share:.1%} resolved")
        assert share > least
