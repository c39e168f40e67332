"""Which ingredients a label is for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from labelgap.core.drug import Drug
from labelgap.drugs.biologics import loose_name
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import routes_in, without_forms
from labelgap.drugs.ingredients import ingredient_set
from labelgap.labels.formats.draft import Draft
from labelgap.labels.formats.headings import cues
from labelgap_dictionaries.drug_tables import name_key, word_lists

_BRACKETED = re.compile(r"\(([^()]{4,150})\)")
_AFTER_BRAND = re.compile(r"(?:[(\[]|- )(.{4,150})")
_LONGEST_NAME = 4
_TITLE_CHARACTERS = 200
_NAME_WORDS = 24


def identify(draft: Draft, catalog: Catalog) -> tuple[str, ...]:
    """The sorted ingredients, from the file's own list or else from its names. Empty if nothing tells."""
    # The substances of a vaccine change with every season, and no two sources spell them alike.
    if branded := branded_biologic(draft, catalog):
        return branded[1].ingredients
    if listed := _without_accessories(ingredient_set(draft.substances)):
        known = catalog.lookup(" + ".join(listed))
        return known.ingredients if known else listed
    named = (titled_ingredients(name, catalog) for name in draft.names)
    return next(filter(None, named), ()) or _repeated(draft.product_data, catalog)


def branded_biologic(draft: Draft, catalog: Catalog) -> tuple[str, Drug] | None:
    """The first of a label's names that opens with a biologic's brand, and that product."""
    opening = " ".join(draft.product_data.split()[:_LONGEST_NAME])
    for name in (*draft.names, opening):
        words = name_key(name[:_TITLE_CHARACTERS]).split()[:_LONGEST_NAME]
        for length in range(len(words), 0, -1):
            if (drug := catalog.lookup(" ".join(words[:length]))) and drug.product:
                return drug.product if name is opening else name, drug
    return None


def named_in_text(draft: Draft, catalog: Catalog) -> Counter[str]:
    """How often a label's text names each drug, by its key."""
    return Counter(key for part in draft.parts for key in named_drugs(part.text, catalog))


def titled_ingredients(title: str, catalog: Catalog) -> tuple[str, ...]:
    """The ingredients in a product's name or a title line, also those that the catalog lacks."""
    if drug := catalog.lookup(title):
        return drug.ingredients
    known = {part for key in named_drugs(title, catalog) for part in key.split(" + ")}
    if not known and (biologic := _AFTER_BRAND.search(title)) and (loose := loose_name(biologic[1])):
        return (loose,)
    bracket = _BRACKETED.search(title)
    # In "ZORVA (zorvatin) tablets" the form shows that the bracket holds the generic name.
    is_generic = bracket and (bracket[1].islower() or (not known and title[: bracket.start()].isupper()))
    if bracket and is_generic and routes_in(name_key(title[bracket.start() :]).split()):
        generic = without_forms(name_key(bracket[1].replace(",", " and ").replace("/", " and ")))
        if not known or (" and " in generic and any(named_drugs(generic, catalog))):
            return ingredient_set([generic])
    return tuple(sorted(known.union(_unknown_partners(title, catalog))))


def named_drugs(text: str, catalog: Catalog) -> Iterator[str]:
    """The key of each drug that a text names, in order."""
    names, words, at = _names(catalog), name_key(text).split(), 0
    while at < len(words):
        phrases = (" ".join(words[at : at + length]) for length in range(_LONGEST_NAME, 0, -1))
        name = next((phrase for phrase in phrases if phrase in names), None)
        if name:
            yield names[name]
        at += name.count(" ") + 1 if name else 1


def _unknown_partners(title: str, catalog: Catalog) -> Iterator[str]:
    """ "Atorvastatin and zorvatin" is a combination, even when the catalog has never heard of zorvatin."""
    parts = name_key(_BRACKETED.sub(" ", title)).split(" and ")
    if len(parts) > 1 and catalog.lookup(parts[0]) and len(parts[-1].split()) <= _LONGEST_NAME:
        for part in map(without_forms, parts[1:]):
            if not any(named_drugs(part, catalog)) and not routes_in(part.split()):
                yield from ingredient_set([part])


def _repeated(product_data: str, catalog: Catalog) -> tuple[str, ...]:
    """An active ingredient is there as generic name, substance and moiety; an inactive one only once."""
    counts = Counter(named_drugs(product_data, catalog))
    opening = " ".join(product_data.split()[:_NAME_WORDS])
    early = _without_accessories(key for key in named_drugs(opening, catalog) if " + " not in key)
    most = max((counts[key] for key in early), default=0)
    found = {key for key in early if counts[key] >= max(2, 0.6 * most)}
    # Substance and moiety stand side by side, which also gives away an ingredient that the catalog lacks.
    for partner in re.findall(r"\band ([a-z]{6,})", opening.lower()):
        if found and product_data.lower().count(partner) > 2 and not any(named_drugs(partner, catalog)):
            found.update(() if partner in " ".join(found) else [partner])
    return tuple(sorted(found))


def _without_accessories(ingredients: Iterable[str]) -> tuple[str, ...]:
    """A kit's swabs and diluent are listed as active ingredients too."""
    listed = tuple(ingredients)
    return tuple(name for name in listed if name not in cues("accessory")) or listed


@lru_cache(maxsize=2)
def _names(catalog: Catalog) -> dict[str, str]:
    # A lone "calcium" or "sodium" is nearly always the salt of the name before it.
    unusable = word_lists("salts")["salt"] | word_lists("ordinary")["never"]
    keyed = {name_key(name): key for name, key in catalog.text_names().items()}
    return {name: key for name, key in keyed.items() if name not in unusable}
