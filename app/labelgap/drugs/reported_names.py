"""Resolve drug names as FAERS has them: "AMLODIPINE BESYLATE\\BENAZEPRIL", "ZORVA /0132/ (ATORVASTATIN)"."""

import re

from labelgap.core.drug import Drug, drug_key
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.ingredients import base_ingredient
from labelgap_dictionaries.drug_tables import name_key, synonyms

_DICTIONARY_CODE = re.compile(r"/\d+/")
_BRACKETS = re.compile(r"\(([^()]*)\)")


def reported_key(name: str, catalog: Catalog) -> str:
    """The key of the drug that a name stands for. An ingredient that the tables lack keeps its own words."""
    # A backslash stands between the ingredients of a combination.
    parts = _DICTIONARY_CODE.sub(" ", name).split("\\")
    return drug_key(ingredient for part in parts for ingredient in _ingredients(part, catalog))


def name_pattern(drug: Drug, catalog: Catalog) -> str:
    """A regular expression that is found in each lower-case name of the drug, and in few others."""
    others = (name for ingredient in drug.ingredients for name in synonyms().get(ingredient, ()))
    names = (drug.name, *drug.ingredients, *drug.brands, *others, *catalog.search_names(drug))
    return "|".join(sorted({max(words, key=len) for name in names if (words := name_key(name).split())}))


def _ingredients(name: str, catalog: Catalog) -> tuple[str, ...]:
    if drug := catalog.lookup(name):
        return drug.ingredients
    # A foreign brand or a misspelling often has the ingredients beside it in brackets.
    pieces = [_BRACKETS.sub(" ", name), *_BRACKETS.findall(name)] if "(" in name else []
    found = {drug.ingredients for drug in map(catalog.lookup, pieces) if drug}
    return found.pop() if len(found) == 1 else (name.strip() if found else base_ingredient(name),)
