"""Tell brands apart by their labels. Fluzone and Fluarix are both "influenza vaccine", and differ."""

import re
from collections.abc import Iterator, Sequence

from labelgap.core.drug import Drug, drug_key
from labelgap.core.errors import BadInput
from labelgap.core.label import Label, SectionKind
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import form_length, product_key
from labelgap.drugs.ingredients import biologic_family
from labelgap.drugs.name_table import Product
from labelgap.store.labels import StoredLabel
from labelgap_dictionaries.drug_tables import name_key

# "BRAND (generic name) tablets", or as DailyMed writes it, "BRAND- generic name tablet".
_BRAND = re.compile(r"((?:[^\s(\[]{1,40} ){0,3}?[^\s(\[]{1,40}?)(?: ?[(\[]|- )")
# A longer list is a vaccine's antigens or a homeopathic mixture, which no writer names one by one.
_MOST_INGREDIENTS = 4


def brand_in(title: str) -> str:
    """The words that a title has before its generic name, or "" if it has no such form."""
    found = _BRAND.match(title.replace("®", "").replace("™", ""))
    return found[1] if found and not biologic_family(found[1]) else ""


def fits_brand(label: Label, drug: Drug) -> bool:
    """False only if the drug is one brand of a biologic, and the label's title lacks that brand."""
    return not drug.product or _brand_words(drug.product) <= set(name_key(label.title).split())


def is_label_of(label: Label, drug: Drug) -> bool:
    """Whether a label is for exactly the drug's ingredients, and for its brand if it is a biologic."""
    return label.ingredients == drug.ingredients and fits_brand(label, drug)


def own_labels(stored: Sequence[StoredLabel], drug: Drug) -> list[StoredLabel]:
    """The labels of the brand asked for. Gardasil 9's count for Gardasil only if that has none."""
    fitting = [item for item in stored if fits_brand(item.label, drug)]
    if not drug.product:
        return fitting
    asked = _brand_words(drug.product)
    return [item for item in fitting if _brand_words(brand_in(item.label.title)) == asked] or fitting


def product_notes(drug: Drug, stored: Sequence[StoredLabel], read: Sequence[Label]) -> Iterator[str]:
    """Notes for the pharmacist when a name, or the stored labels, cover several biologics."""
    if drug.product and stored and not read:
        yield f"The stored labels of {drug.key} are other products', and say nothing of {drug.product}."
    elif not drug.product and read and biologic_family(drug.key):
        yield (
            f"The products sold as {drug.key} differ, and each has its own label. "
            "Ask by brand for a verdict on one of them."
        )


def unknown_name_notes(name: str, labels: Sequence[Label]) -> Iterator[str]:
    """A note for each label whose title lacks this name. Raises BadInput if it is another biologic's."""
    asked = set(name_key(name).split()[:1])
    for label in labels:
        key = drug_key(label.ingredients)
        if asked.issubset(name_key(f"{label.title} {key}").split()):
            continue
        if biologic_family(key) and (brand := brand_in(label.title)):
            raise BadInput(f"It is a label for {brand}, not for {name[:80]}. Give that drug's own label.")
        yield f"Nothing shows that this label ({label.title}) is the one for {name[:80]}."


def new_product(label: Label, catalog: Catalog) -> Product | None:
    """The product on a prescription label, if the drug tables lack its name. Otherwise None."""
    key = drug_key(label.ingredients)
    name = brand_in(label.title) or key
    is_prescription = any(section.kind is SectionKind.ADVERSE_REACTIONS for section in label.sections)
    if not key or label.assumed or not is_prescription or catalog.knows(name):
        return None
    return Product(
        name, key, label.ingredients, label.routes, approved=len(label.ingredients) <= _MOST_INGREDIENTS
    )


def product_called(name: str, label: Label, catalog: Catalog) -> Product | None:
    """What a name that the tables lack stands for, if it leads the label's title. Otherwise None."""
    asked, product = product_key(name), new_product(label, catalog)
    if product and asked in map(product_key, (product.name, product.generic)):
        return product
    if label.ingredients and f"{product_key(label.title)} ".startswith(f"{asked} "):
        return Product(name.strip(), drug_key(label.ingredients), label.ingredients, label.routes)
    return None


def _brand_words(name: str) -> set[str]:
    """A name's words without its dose forms. Numbers stay: Prevnar 13 is not Prevnar 20."""
    words = name_key(name).split()
    return {word for at, word in enumerate(words) if word.isdigit() or not form_length(words, at)}
