"""Look up drugs by name, in the small built-in starter table and in the FDA's files, once imported."""

import datetime
from collections.abc import Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from labelgap.core.drug import Drug, drug_key
from labelgap.core.errors import LimitExceeded, UnknownDrug
from labelgap.core.limits import NAME_CHARACTERS
from labelgap.drugs.forms import form_length, product_key, without_forms
from labelgap.drugs.ingredients import biologic_family, other_names
from labelgap.drugs.name_index import NameIndex, NameMatch
from labelgap.drugs.name_table import NameTable, read_fda_tables, read_label_table
from labelgap.drugs.own_names import read_own_names
from labelgap_dictionaries.drug_tables import (
    brands_abroad,
    name_key,
    starter_drugs,
    tables_digest,
    word_lists,
)

FDA_LISTS = ("Drugs@FDA", "NDC directory")
_SUGGESTIONS = 8
_LEAST_SIMILARITY = 0.65
# One wrong letter in six, or two in twelve.
_SLIP_SIMILARITY = 0.83
_LEAST_LETTERS = 2


def load_catalog(home: Path) -> "Catalog":
    """The starter table, with whichever FDA files, labels and names were imported into this home."""
    return Catalog(read_fda_tables(home), read_label_table(home), read_own_names(home))


class Catalog:
    def __init__(
        self,
        tables: dict[str, NameTable],
        from_labels: NameTable | None = None,
        own_names: Sequence[str] = (),
    ) -> None:
        """Each of `own_names` is a drug of its own, until a table has that name."""
        self._tables = [tables[name] for name in sorted(tables)]
        self._tables += [from_labels] if from_labels else []
        self._index = NameIndex(self._tables, from_labels)
        self._own = {_own_key(name): name for name in own_names if not self.knows(name)}
        self._starter = {drug_key(drug.ingredients): drug for drug in starter_drugs()}
        self._brands = lru_cache(maxsize=None)(self._find_brands)
        self.imported = {
            name: datetime.date.fromisoformat(found["imported"]) for name, found in tables.items()
        }
        digests = tables_digest() + "".join(found["digest"] for found in self._tables) + "\n".join(self._own)
        self.version = sha256(digests.encode()).hexdigest()[:12]

    def resolve(self, name: str) -> Drug:
        """The drug that a name stands for. Raises UnknownDrug, with suggestions, and never guesses."""
        if len(name) > NAME_CHARACTERS:
            message = f"A drug name has at most {NAME_CHARACTERS} characters, and this one has {len(name)}."
            raise LimitExceeded(message)
        matches = self._matches(name)
        if len(matches) == 1:
            return self._drug(matches[0])
        if matches:
            keys = [match.key for match in matches[:_SUGGESTIONS]]
            message = f"{name.strip()!r} is the name of several drugs. Ask for one of: {'; '.join(keys)}."
            raise UnknownDrug(message, keys)
        raise self._unknown(name.strip())

    def lookup(self, name: str) -> Drug | None:
        """Like `resolve`, with None for a name that is unknown, ambiguous or too long."""
        matches = self._matches(name) if len(name) <= NAME_CHARACTERS else []
        return self._drug(matches[0]) if len(matches) == 1 else None

    def knows(self, name: str) -> bool:
        """Whether the tables have a name, for one drug or for several. The user's own names don't count."""
        return len(name) <= NAME_CHARACTERS and bool(self._index.matches(name))

    def is_new(self, name: str) -> bool:
        """Whether a name could be that of a drug which the tables lack, and is no slip for a known one."""
        key = _own_key(name[:NAME_CHARACTERS])
        if len(name) > NAME_CHARACTERS or self._matches(name) or not name.isprintable():
            return False
        scorer = OSA.normalized_similarity
        slip = process.extractOne(key, list(self._suggestible), scorer=scorer, score_cutoff=_SLIP_SIMILARITY)
        return not slip and sum(map(str.isalpha, key)) >= _LEAST_LETTERS

    def suggest(self, prefix_or_typo: str) -> list[str]:
        """Names that start this way, then names spelled nearly so. The starter table's come first."""
        key = without_forms(product_key(prefix_or_typo[:NAME_CHARACTERS]))
        if not key:
            return []
        names = self._suggestible
        starting = [known for known in names if known.startswith(key)][:_SUGGESTIONS]
        # "Lipitor Plus" is unknown, but its first word is worth offering.
        near = self._near(key) or self._near(key.split()[0])
        return list(dict.fromkeys(names[known] for known in starting + near))[:_SUGGESTIONS]

    def text_names(self) -> dict[str, str]:
        """The drug key of each name worth looking for in running text. Store brands are left out."""
        keys = dict.fromkeys([*self._starter, *(key for found in self._tables for key in found["brands"])])
        names = {brand: key for key in keys for brand in self._brands(key)}
        medicines = [name for found in self._tables for name in found["medicines"]]
        for ingredient in (*(name for drug in starter_drugs() for name in drug.ingredients), *medicines):
            names.update(dict.fromkeys((ingredient, *other_names(ingredient)), ingredient))
        own = {key: key for key in self._own}
        return own | names | {key: key for key in keys if " + " in key}

    def search_names(self, drug: Drug) -> list[str]:
        """Every name by which a text may refer to exactly this ingredient set, the usual ones first."""
        names = dict.fromkeys([*_generic_names(drug.ingredients), *self._brands(drug.key)])
        ordinary = word_lists("ordinary")
        unusable = ordinary["never"] | ordinary["word"]
        return [name for name in names if name_key(name) not in unusable] or list(names)[:1]

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The ingredients in each class. A combination is in none, as it has other classes' effects too."""
        members: dict[str, list[str]] = {}
        listed = {key: names for found in self._tables for key, names in found["classes"].items()}
        for key, names in (listed | {key: drug.classes for key, drug in self._starter.items()}).items():
            for name in names if " + " not in key else ():
                members.setdefault(name, []).append(key)
        return members

    def _matches(self, name: str) -> list[NameMatch]:
        if found := self._index.matches(name):
            return found
        key = _own_key(name)
        return [NameMatch(self._own[key], key)] if key in self._own else []

    def _drug(self, match: NameMatch) -> Drug:
        starter = self._starter.get(match.key)
        listed = (name for found in self._tables for name in found["classes"].get(match.key, ()))
        return Drug(
            name=match.name,
            ingredients=tuple(match.key.split(" + ")),
            # A name in lower case, such as "co-codamol", is a convention and no brand.
            brands=tuple(name for name in self._brands(match.key) if not name.islower()),
            routes=match.routes,
            classes=starter.classes if starter else tuple(listed),
            product=match.name if match.name != match.key and biologic_family(match.key) else None,
        )

    def _find_brands(self, key: str) -> tuple[str, ...]:
        """The brands that mean this drug and no other."""
        starter = [brand.name for brand in self._starter[key].brands] if key in self._starter else []
        listed = (name for found in self._tables for name in found["brands"].get(key, ()))
        abroad = (brand.name for brand in brands_abroad().get(key, ()))
        brands: dict[str, str] = {}
        for name in (*starter, *filter(self._is_real_brand, listed), *abroad):
            indexed = product_key(name)
            matches = self._index.brand(indexed)
            if [match.key for match in matches] == [key] and indexed not in self._index.ingredients:
                brands.setdefault(indexed, matches[0].name)
        return tuple(brands.values())

    def _is_real_brand(self, brand: str) -> bool:
        """True for one word, or a brand plus more ("Pepcid Complete"). False for "Next Choice"."""
        first, *more = brand.split()
        if name_key(first) in word_lists("ordinary")["never"]:
            return False
        return not more or product_key(first) in self._index.starter_brands or self._is_listed(first)

    def _is_listed(self, word: str) -> bool:
        keys = (match.key for match in self._index.brand(product_key(word)))
        return any(word in found["brands"].get(key, ()) for key in keys for found in self._tables)

    def _near(self, key: str) -> list[str]:
        scorer = OSA.normalized_similarity
        found = process.extract(key, list(self._suggestible), scorer=scorer, score_cutoff=_LEAST_SIMILARITY)
        return [known for known, score, _ in found if score >= found[0][1] - 0.15]

    @cached_property
    def _suggestible(self) -> dict[str, str]:
        starter = [matches[0].name for matches in self._index.starter_brands.values()] + list(self._starter)
        names: dict[str, str] = {}
        for name in (*sorted(starter, key=len), *sorted(self.text_names(), key=len)):
            names.setdefault(product_key(name), name)
        return names

    def _unknown(self, name: str) -> UnknownDrug:
        if not name:
            return UnknownDrug("The drug name is empty. Give a brand or a generic name, such as Lipitor.")
        suggestions = self.suggest(name)
        message = f"No drug is called {name!r}."
        if suggestions:
            message += f" Did you mean: {'; '.join(suggestions)}?"
        if not self.imported:
            message += " Only the starter table is loaded: `labelgap update` adds the FDA's full lists."
        elif missing := [name for name in FDA_LISTS if name not in self.imported]:
            message += f" One of the FDA's lists is not loaded ({missing[0]}): `labelgap update` adds it."
        elif not suggestions:
            message += " Check the spelling, or give its ingredients."
        return UnknownDrug(message, suggestions)


def _own_key(name: str) -> str:
    """The same with and without a strength. A bare number stays, as it is part of a code such as "AB-123"."""
    words = product_key(name).split()
    while len(words) > 1 and not words[-1].isdigit() and form_length(words, len(words) - 1):
        is_unit = words.pop() in word_lists("forms")["unit"]
        if is_unit and len(words) > 1 and words[-1].isdigit():
            words.pop()
    return " ".join(words)


def _generic_names(ingredients: tuple[str, ...]) -> list[str]:
    if len(ingredients) == 1:
        return [ingredients[0], *other_names(ingredients[0])]
    if len(ingredients) > 2:
        return ["/".join(ingredients)]
    firsts, seconds = ([name, *other_names(name)] for name in ingredients)
    return [name for one in firsts for other in seconds for name in (f"{one}/{other}", f"{other}/{one}")]
