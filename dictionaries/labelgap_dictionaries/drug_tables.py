"""Load the files in `drugs/`: the built-in table of common drugs, and the words that surround drug names."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources.abc import Traversable

from labelgap_dictionaries.tables import rows, shipped, values, values_by_kind

# Letters and digits are separate words, so that "10mg" equals "10 mg", and "B12" equals "B-12".
WORD = re.compile(r"[^\W\d_]+|\d+")
_UNWRITTEN = re.compile(r"['’®™\u0300-\u036f]")
# The four meaningless letters that the FDA adds to a biologic's name: "adalimumab-atto".
_BIOLOGIC_SUFFIX = re.compile(
    r"(mab|cept|stim|alfa|beta|ase|gine|spro|aspart|pegol|tin|can|tox|toxin[ab]|cum|-2b|min|pin|tan|fusp)-[a-z]{4}\b"
)


@dataclass(frozen=True, slots=True)
class Brand:
    name: str
    routes: tuple[str, ...]
    # True if the FDA files that the table is tested against lack it, as they do newer products.
    outside: bool


@dataclass(frozen=True, slots=True)
class StarterDrug:
    ingredients: tuple[str, ...]
    brands: tuple[Brand, ...]
    classes: tuple[str, ...]
    routes: tuple[str, ...]
    outside: bool


def name_key(name: str) -> str:
    """Returns a name without case, accents or punctuation. It is not stemmed: endings tell drugs apart."""
    plain = _UNWRITTEN.sub("", unicodedata.normalize("NFD", name.lower()))
    return " ".join(WORD.findall(plain))


def without_biologic_suffix(name: str) -> str:
    """A name in lower case, without the FDA's four letters: "adalimumab" for "adalimumab-atto"."""
    return _BIOLOGIC_SUFFIX.sub(r"\1", name.lower())


@cache
def starter_drugs() -> tuple[StarterDrug, ...]:
    return tuple(_starter_drug(row) for file in _files("starter") for row in rows(file, width=5))


@cache
def brands_abroad() -> dict[str, tuple[Brand, ...]]:
    """The brands of other countries, by the drug's ingredients as its key joins them."""
    listed = rows(shipped("drugs", "brands_abroad.txt"), width=2)
    return {key: tuple(_brand(brand, ()) for brand in values(brands)) for key, brands in listed}


@cache
def word_lists(name: str) -> dict[str, frozenset[str]]:
    """Loads `drugs/<name>.txt`, whose lines are `kind | words`, as each kind's set of name keys."""
    lists = values_by_kind(shipped("drugs", f"{name}.txt"))
    return {kind: frozenset(map(name_key, words)) for kind, words in lists.items()}


@cache
def synonyms() -> dict[str, tuple[str, ...]]:
    """Each ingredient's other names."""
    return {name: values(others) for name, others in rows(shipped("drugs", "synonyms.txt"), width=2)}


@cache
def route_words() -> dict[str, str]:
    """Maps the name key of each word for a route to that route."""
    return {name_key(word): route for route, words, _ in _routes() for word in (route, *values(words))}


@cache
def form_routes() -> dict[str, str]:
    """Maps each dose form that implies a route to that route."""
    return {form: route for route, _, forms in _routes() for form in values(forms)}


@cache
def tables_digest() -> str:
    return sha256(b"".join(file.read_bytes() for file in (*_files(), *_files("starter")))).hexdigest()


def _files(*folder: str) -> list[Traversable]:
    found = (file for file in shipped("drugs", *folder).iterdir() if file.name.endswith(".txt"))
    return sorted(found, key=lambda file: file.name)


def _routes() -> list[list[str]]:
    return list(rows(shipped("drugs", "routes.txt"), width=3))


def _starter_drug(row: list[str]) -> StarterDrug:
    ingredients, brands, classes, routes, mark = row
    return StarterDrug(
        ingredients=tuple(sorted(ingredients.split(" + "))),
        brands=tuple(_brand(brand, values(routes)) for brand in values(brands)),
        classes=values(classes),
        routes=values(routes),
        outside=mark == "outside",
    )


def _brand(written: str, routes: tuple[str, ...]) -> Brand:
    name, _, own = written.partition(" (")
    return Brand(name.rstrip("*"), tuple(own.rstrip(")").split(", ")) if own else routes, name.endswith("*"))
