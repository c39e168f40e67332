"""Take a product's name apart into brand, ingredients, salts and forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from labelgap.core.drug import drug_key
from labelgap.drugs.forms import JOINERS, form_length, product_key, routes_in
from labelgap.drugs.ingredients import base_ingredient, other_names
from labelgap.drugs.name_table import NameEntry, NameTable, unpack
from labelgap_dictionaries.drug_tables import brands_abroad, name_key, starter_drugs, synonyms, word_lists

_JOINING_MARKS = re.compile(r"[+;,&]|(?<!\d)/")
_BIOLOGIC = re.compile(r"[^\W_]+-[^\W_]{4}\b")
_LONGEST_INGREDIENT = 8
# The share of a brand's products that must agree for it to mean one drug.
_CLEAR_MAJORITY = 0.8


@dataclass(frozen=True, slots=True)
class NameMatch:
    """One drug that a name can stand for."""

    name: str
    key: str
    routes: tuple[str, ...] = ()


class NameIndex:
    """Finds the drugs that a name stands for: in the starter table, else the FDA's files, else abroad."""

    def __init__(self, tables: Sequence[NameTable], from_labels: NameTable | None = None) -> None:
        self._tables = tables
        self._from_labels = from_labels["names"] if from_labels else {}
        self.ingredients = {key: name for found in tables for key, name in found["ingredients"].items()}
        self.starter_brands: dict[str, list[NameMatch]] = defaultdict(list)
        for drug in starter_drugs():
            self.ingredients.update((name_key(name), name) for name in drug.ingredients)
            for brand in drug.brands:
                match = NameMatch(brand.name, drug_key(drug.ingredients), brand.routes)
                self.starter_brands[product_key(brand.name)].append(match)
        self._abroad = {
            product_key(brand.name): [NameMatch(brand.name, key, brand.routes)]
            for key, brands in brands_abroad().items()
            for brand in brands
        }
        for usual in synonyms():
            self.ingredients.update((name_key(name), usual) for name in (usual, *other_names(usual)))

    def matches(self, name: str) -> list[NameMatch]:
        """The drugs that account for every word of a name: none if it is unknown, several if ambiguous."""
        if all(self.ingredients.get(name_key(part)) == part for part in name.split(" + ")):
            key = drug_key(name.split(" + "))
            return [NameMatch(key, key)]
        words = name_key(_JOINING_MARKS.sub(" and ", _without_biologic_suffix(name))).split()
        plain = [word for word in words if word not in JOINERS]
        if " ".join(plain) not in self.starter_brands and (generic := self._as_generic(words)):
            return [generic]
        return self._as_brand(plain)

    def brand(self, key: str) -> list[NameMatch]:
        """What exactly this product key stands for."""
        if key in self.starter_brands:
            return self.starter_brands[key]
        # Labels and decisions are filed under this drug, so FDA files that come later don't change it.
        if key in self._from_labels:
            return _main_drugs(unpack(self._from_labels[key]))
        packed = (found["names"].get(key, "") for found in self._tables)
        listed = _main_drugs([entry for entries in packed for entry in unpack(entries)])
        return listed or self._abroad.get(key, [])

    def _as_generic(self, words: list[str]) -> NameMatch | None:
        parsed = self._parse(words)
        if not parsed or not parsed[0]:
            return None
        ingredients, forms = parsed
        return NameMatch(drug_key(ingredients), drug_key(ingredients), routes_in(forms))

    def _as_brand(self, words: list[str]) -> list[NameMatch]:
        """Finds the longest brand in a name whose other words agree with it: "atorvastatin (Lipitor)"."""
        spans = [(start, end) for start in range(min(len(words), 5)) for end in range(len(words), start, -1)]
        for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
            matches = self.brand(" ".join(words[start:end]))
            # "Baby" and "Extra Strength" are listed as brands too, and say nothing by themselves.
            if not matches or self._parse(words[start:end]) == (set(), words[start:end]):
                continue
            if fitting := self._consistent_with(matches, words[:start] + words[end:], words[start + 1 : end]):
                return fitting
        return []

    def _consistent_with(
        self, matches: list[NameMatch], around: list[str], inside: list[str]
    ) -> list[NameMatch]:
        parsed = self._parse(around)
        if parsed is None:
            return []
        ingredients, forms = parsed
        routes = routes_in(forms) or routes_in(inside)
        return [
            NameMatch(match.name, match.key, routes or match.routes)
            for match in matches
            if ingredients <= set(match.key.split(" + "))
        ]

    def _parse(self, words: list[str]) -> tuple[set[str], list[str]] | None:
        """The ingredients and the form words, or None if some word is neither."""
        ingredients: set[str] = set()
        forms: list[str] = []
        at = 0
        while at < len(words):
            ingredient, length = self._ingredient_at(words, at)
            if ingredient:
                ingredients.add(ingredient)
            elif length := form_length(words, at) or int(words[at] in JOINERS):
                forms += words[at : at + length]
            else:
                return None
            at += length
        return ingredients, forms

    def _ingredient_at(self, words: list[str], start: int) -> tuple[str | None, int]:
        """The longest ingredient that starts here, with its salts."""
        ingredient, end = self._bare_ingredient_at(words, start)
        while ingredient and end < len(words) and _is_salt_of(ingredient, words[end]):
            # In "omeprazole sodium bicarbonate" the sodium starts the next ingredient.
            if self._bare_ingredient_at(words, end)[1] > end + 1:
                break
            end += 1
        return ingredient, end - start

    def _bare_ingredient_at(self, words: list[str], start: int) -> tuple[str | None, int]:
        for end in range(min(len(words), start + _LONGEST_INGREDIENT), start, -1):
            if ingredient := self.ingredients.get(" ".join(words[start:end])):
                return ingredient, end
        return None, start


def _is_salt_of(ingredient: str, word: str) -> bool:
    lists = word_lists("salts")
    return word in lists["grade"] or (word in lists["salt"] and ingredient not in lists["whole"])


def _without_biologic_suffix(name: str) -> str:
    def stem(match: re.Match[str]) -> str:
        before = match[0][:-5]
        return before if base_ingredient(match[0]) == base_ingredient(before) else match[0]

    return _BIOLOGIC.sub(stem, name)


def _main_drugs(entries: list[NameEntry]) -> list[NameMatch]:
    """The one drug that a brand clearly means, or else all of them, most listed first."""
    counts: Counter[str] = Counter()
    for entry in entries:
        counts[entry.key] += entry.products
    ranked = counts.most_common()
    if ranked and ranked[0][1] >= _CLEAR_MAJORITY * counts.total():
        del ranked[1:]
    return [_merged([entry for entry in entries if entry.key == key]) for key, _ in ranked]


def _merged(entries: list[NameEntry]) -> NameMatch:
    routes = {route for entry in entries for route in entry.routes}
    return NameMatch(entries[-1].name, entries[0].key, tuple(sorted(routes)))
