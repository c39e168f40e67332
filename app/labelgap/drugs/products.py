"""Compile the rows of an FDA file into a directory of names."""

import datetime
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from labelgap.core.drug import drug_key
from labelgap.drugs.directory import Directory, Listing, pack
from labelgap.drugs.forms import form_length, product_key, without_forms
from labelgap_dictionaries.drug_tables import name_key, word_lists

_ASIDE = re.compile(r"\([^()]*\)")
_SHORTEST_NAME = 3


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    # The ingredients as the file spells them, and as labelgap does.
    generic: str
    ingredients: tuple[str, ...]
    routes: tuple[str, ...]
    classes: tuple[str, ...] = ()
    # Running text is searched for the ingredients of approved products and for prescription brands.
    # The rest is mostly store brands and cosmetics.
    approved: bool = True
    prescription: bool = True
    # A kit lists no substances, so its ingredients were read from its free-text generic name.
    kit: bool = False


def compile_directory(listed: Counter[Product]) -> Directory:
    """`listed` counts how often each product is in the file."""
    substances = {name for product in listed if not product.kit for name in product.ingredients}
    products = Counter(
        {one: count for one, count in listed.items() if substances.issuperset(one.ingredients)}
    )
    by_drug: dict[str, Counter[Product]] = defaultdict(Counter)
    for product, count in products.items():
        by_drug[drug_key(product.ingredients)][product] = count
    approved = {name for product in products if product.approved for name in product.ingredients}
    directory = Directory(
        imported="",
        digest="",
        names=_names(products),
        ingredients={name_key(name): name for name in sorted(substances) if _is_a_name(name)},
        medicines=sorted(filter(_is_a_name, approved)),
        brands={key: _brands(same) for key, same in by_drug.items() if any(one.prescription for one in same)},
        classes={key: classes for key, same in by_drug.items() if (classes := _classes(same))},
    )
    directory["digest"] = sha256(json.dumps(directory, sort_keys=True).encode()).hexdigest()
    directory["imported"] = datetime.date.today().isoformat()
    return directory


def _is_a_name(ingredient: str) -> bool:
    """Not a scrap of a long chemical name, such as "2" or "oral", which would pass for an ingredient."""
    words = name_key(ingredient).split()
    return len(ingredient) >= _SHORTEST_NAME and not all(form_length(words, at) for at in range(len(words)))


def _names(products: Counter[Product]) -> dict[str, str]:
    """Each product under its full name, and under that name without its forms."""
    named: dict[str, list[Product]] = defaultdict(list)
    for product in products:
        full = product_key(_ASIDE.sub(" ", product.name))
        for key in filter(None, dict.fromkeys((full, without_forms(full)))):
            named[key].append(product)
    return {key: pack(_listings(key, same, products)) for key, same in named.items()}


def _listings(key: str, named: list[Product], counts: Counter[Product]) -> list[Listing]:
    by_drug: dict[str, list[Product]] = defaultdict(list)
    for product in named:
        by_drug[drug_key(product.ingredients)].append(product)
    return [
        Listing(
            _shown(same[0].name, key),
            drug,
            tuple(sorted({route for product in same for route in product.routes})),
            sum(counts[product] for product in same),
        )
        for drug, same in by_drug.items()
    ]


def _brands(products: Counter[Product]) -> list[str]:
    counts: Counter[str] = Counter()
    for product, count in products.items():
        key = without_forms(product_key(_ASIDE.sub(" ", product.name)))
        if product.prescription and _is_brand(key, product):
            counts[_shown(product.name, key)] += count
    return [name for name, _ in counts.most_common()]


def _is_brand(key: str, product: Product) -> bool:
    """It opens with a word that is no ingredient, salt or form, and is not mere initials."""
    words = key.split()
    if not words or form_length(words, 0) or max(map(len, words)) < (5 if len(words) > 1 else 4):
        return False
    generic = name_key(" ".join((product.generic, *product.ingredients))).split()
    return words[0] not in generic and words[0] not in word_lists("salts")["salt"]


def _classes(products: Iterable[Product]) -> list[str]:
    return sorted({name for product in products for name in product.classes})


def _shown(name: str, key: str) -> str:
    """The part of a name that a key covers, out of capitals: "ADDERALL XR 10" may be "Adderall XR"."""
    words = _ASIDE.sub(" ", name).split()
    ends = (end for end in range(1, len(words)) if product_key(" ".join(words[:end])) == key)
    shown = " ".join(words[: next(ends, len(words))])
    if product_key(shown) != key:
        shown = key.upper()
    if not (shown.isupper() or shown.islower()):
        return shown
    return re.sub(r"[^\W\d_]+(?:'\w)?", _capitalised, shown)


def _capitalised(word: re.Match[str]) -> str:
    initials = len(word[0]) <= 2 or word[0].lower() in word_lists("forms")["release"] | {"hct"}
    return word[0].upper() if initials else word[0].capitalize()
