"""Which product a label is for. Fluzone and Fluarix are both "influenza vaccine", with different labels."""

import re
from collections.abc import Iterator, Sequence

from labelgap.core.drug import Drug, drug_key
from labelgap.core.errors import BadInput
from labelgap.core.label import Label, SectionKind
from labelgap.drugs.biologics import loose_name
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import form_length
from labelgap.drugs.products import Product
from labelgap.store.labels import StoredLabel
from labelgap_dictionaries.drug_tables import name_key

# "BRAND (generic name) tablets", or as DailyMed writes it, "BRAND- generic name tablet".
_BRAND = re.compile(r"((?:[^\s(\[]{1,40} ){0,3}?[^\s(\[]{1,40}?)(?: ?[(\[]|- )")
# A longer list is a vaccine's antigens or a homeopathic mixture, which no writer names one by one.
_MOST_INGREDIENTS = 4


def brand_in(title: str) -> str:
    """The words that a title has before its generic name, or "" if it has no such form."""
    found = _BRAND.match(title.replace("®", "").replace("™", ""))
    return found[1] if found and not loose_name(found[1]) else ""


def is_for(label: Label, drug: Drug) -> bool:
    """Whether a label of the drug's ingredients speaks for the product that was named."""
    return not drug.product or _telling_words(drug.product) <= set(name_key(label.title).split())


def own_labels(stored: Sequence[StoredLabel], drug: Drug) -> list[StoredLabel]:
    """Those for the product named. Gardasil 9's stand for "Gardasil" only when that has none of its own."""
    fitting = [item for item in stored if is_for(item.label, drug)]
    if not drug.product:
        return fitting
    asked = _telling_words(drug.product)
    return [item for item in fitting if _telling_words(brand_in(item.label.title)) == asked] or fitting


def product_notes(drug: Drug, stored: Sequence[StoredLabel], read: Sequence[Label]) -> Iterator[str]:
    """What a pharmacist must know when a name, or the stored labels, cover several biologics."""
    if drug.product and stored and not read:
        yield f"The stored labels of {drug.key} are other products', and say nothing of {drug.product}."
    elif not drug.product and read and loose_name(drug.key):
        yield (
            f"The products sold as {drug.key} differ, and each has its own label. "
            "Ask by brand for a verdict on one of them."
        )


def unknown_name_notes(name: str, labels: Sequence[Label]) -> Iterator[str]:
    """For a name that the tables lack, each label that doesn't bear it. Another biologic's is refused."""
    asked = set(name_key(name).split()[:1])
    for label in labels:
        key = drug_key(label.ingredients)
        if asked.issubset(name_key(f"{label.title} {key}").split()):
            continue
        if loose_name(key) and (brand := brand_in(label.title)):
            raise BadInput(f"It is a label for {brand}, not for {name[:80]}. Give that drug's own label.")
        yield f"Nothing shows that this label ({label.title}) is the one for {name[:80]}."


def new_product(label: Label, catalog: Catalog) -> Product | None:
    """What a prescription label adds to the drug tables. Store brands are mere phrases, and add nothing."""
    key = drug_key(label.ingredients)
    name = brand_in(label.title) or key
    is_prescription = any(section.kind is SectionKind.ADVERSE_REACTIONS for section in label.sections)
    if not key or label.assumed or not is_prescription or catalog.knows(name):
        return None
    return Product(
        name, key, label.ingredients, label.routes, approved=len(label.ingredients) <= _MOST_INGREDIENTS
    )


def _telling_words(name: str) -> set[str]:
    """Without forms, but with numbers: Prevnar 13 is not Prevnar 20."""
    words = name_key(name).split()
    return {word for at, word in enumerate(words) if word.isdigit() or not form_length(words, at)}
