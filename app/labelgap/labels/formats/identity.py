"""Work out which drug a label is for, from its list of ingredients, its title or its text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from labelgap.core.drug import Drug
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import routes_in, without_forms
from labelgap.drugs.ingredients import biologic_family, ingredient_set
from labelgap.labels.formats.headings import label_phrases
from labelgap.labels.formats.raw import RawLabel
from labelgap_dictionaries.drug_tables import name_key, word_lists

_BRACKETED = re.compile(r"\(([^()]{4,150})\)")
_AFTER_BRAND = re.compile(r"(?:[(\[]|- )(.{4,150})")
_LONGEST_NAME = 4
_TITLE_CHARACTERS = 200
_NAME_WORDS = 24


def ingredients_of(raw: RawLabel, catalog: Catalog) -> tuple[str, ...]:
    """The sorted ingredients, from the file's own list or else from its names. Empty if nothing tells."""
    # The substances of a vaccine change with every season, and no two sources spell them alike.
    if branded := branded_biologic(raw, catalog):
        return branded[1].ingredients
    if listed := _without_accessories(ingredient_set(raw.substances)):
        known = catalog.lookup(" + ".join(listed))
        return known.ingredients if known else listed
    named = (ingredients_in_title(name, catalog) for name in raw.names)
    return next(filter(None, named), ()) or _active_in_product_data(raw.product_data, catalog)


def branded_biologic(raw: RawLabel, catalog: Catalog) -> tuple[str, Drug] | None:
    """The first of a label's names that begins with a biologic's brand, and that drug, or None."""
    opening = " ".join(raw.product_data.split()[:_LONGEST_NAME])
    for name in (*raw.names, opening):
        words = name_key(name[:_TITLE_CHARACTERS]).split()[:_LONGEST_NAME]
        for length in range(len(words), 0, -1):
            if (drug := catalog.lookup(" ".join(words[:length]))) and drug.product:
                return drug.product if name is opening else name, drug
    return None


def drug_counts(raw: RawLabel, catalog: Catalog) -> Counter[str]:
    """How often a label's text names each drug, by its key."""
    return Counter(key for part in raw.parts for key in named_drugs(part.text, catalog))


def ingredients_in_title(title: str, catalog: Catalog) -> tuple[str, ...]:
    """The ingredients in a product's name or a title line, also those that the catalog lacks."""
    if drug := catalog.lookup(title):
        return drug.ingredients
    known = {part for key in named_drugs(title, catalog) for part in key.split(" + ")}
    if not known and (biologic := _AFTER_BRAND.search(title)) and (family := biologic_family(biologic[1])):
        return (family,)
    bracket = _BRACKETED.search(title)
    # In "ZORVA (zorvatin) tablets" the form shows that the bracket holds the generic name.
    is_generic = bracket and (bracket[1].islower() or (not known and title[: bracket.start()].isupper()))
    if bracket and is_generic and routes_in(name_key(title[bracket.start() :]).split()):
        generic = without_forms(name_key(bracket[1].replace(",", " and ").replace("/", " and ")))
        if not known or (" and " in generic and any(named_drugs(generic, catalog))):
            return ingredient_set([generic])
    return tuple(sorted(known.union(_unknown_ingredients(title, catalog))))


def named_drugs(text: str, catalog: Catalog) -> Iterator[str]:
    """The key of each drug that a text names, in order."""
    names, words, at = _names(catalog), name_key(text).split(), 0
    while at < len(words):
        phrases = (" ".join(words[at : at + length]) for length in range(_LONGEST_NAME, 0, -1))
        name = next((phrase for phrase in phrases if phrase in names), None)
        if name:
            yield names[name]
        at += name.count(" ") + 1 if name else 1


def _unknown_ingredients(title: str, catalog: Catalog) -> Iterator[str]:
    """The parts of a combination that the catalog lacks: the second of "atorvastatin and zorvatin"."""
    parts = name_key(_BRACKETED.sub(" ", title)).split(" and ")
    if len(parts) > 1 and catalog.lookup(parts[0]) and len(parts[-1].split()) <= _LONGEST_NAME:
        for part in map(without_forms, parts[1:]):
            if not any(named_drugs(part, catalog)) and not routes_in(part.split()):
                yield from ingredient_set([part])


def _active_in_product_data(product_data: str, catalog: Catalog) -> tuple[str, ...]:
    """The active ingredients in openFDA's product data, which repeats them and not the inactive."""
    counts = Counter(named_drugs(product_data, catalog))
    opening = " ".join(product_data.split()[:_NAME_WORDS])
    early = _without_accessories(key for key in named_drugs(opening, catalog) if " + " not in key)
    most = max((counts[key] for key in early), default=0)
    found = {key for key in early if counts[key] >= max(2, 0.6 * most)}
    # Substance and moiety stand side by side, which also gives away an ingredient that the catalog lacks.
    for other in re.findall(r"\band ([a-z]{6,})", opening.lower()):
        if found and product_data.lower().count(other) > 2 and not any(named_drugs(other, catalog)):
            found.update(() if other in " ".join(found) else [other])
    return tuple(sorted(found))


def _without_accessories(ingredients: Iterable[str]) -> tuple[str, ...]:
    """Drops the swabs and diluent that a kit lists as active ingredients."""
    listed = tuple(ingredients)
    return tuple(name for name in listed if name not in label_phrases("accessory")) or listed


@lru_cache(maxsize=2)
def _names(catalog: Catalog) -> dict[str, str]:
    # A lone "calcium" or "sodium" is nearly always the salt of the name before it.
    unusable = word_lists("salts")["salt"] | word_lists("ordinary")["never"]
    keyed = {name_key(name): key for name, key in catalog.text_names().items()}
    return {name: key for name, key in keyed.items() if name not in unusable}
