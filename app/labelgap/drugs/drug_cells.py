"""Read the drug column of an imported row, which may list drugs and doses: "Lipitor 20 mg QHS, ASA"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from labelgap.core.drug import Drug
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import JOINERS, form_length
from labelgap_dictionaries.drug_tables import name_key, starter_drugs, word_lists

_WORD = re.compile(r"(?:[a-z]\.){2,}|[^\W\d_]+(?:['’]s)?|\d+", re.IGNORECASE)
# Not in "1,000 mg", and not in brackets.
_LIST_MARK = re.compile(r"(?:[;|]|(?<!\d),|,(?!\d))(?![^()]*\))")
_WEAK_MARK = re.compile(r"[+&]| and |(?<!\d)/", re.IGNORECASE)
_HYPHENATED = re.compile(r"[^\W\d_]-[^\W\d_]")
_LONGEST_NAME_WORDS = 12
# Anything longer is a text that was taken for the drug column.
_LONGEST_CELL = 2_000


@dataclass(frozen=True, slots=True)
class DrugCell:
    """What a cell names."""

    # A drug's key, or else the cell's own words or those of its list, in lower case.
    key: str
    drugs: tuple[Drug, ...] = ()
    # The items that name no drug of the tables, or that could be several, as written.
    unknown: tuple[str, ...] = ()

    @property
    def listed(self) -> tuple[str, ...]:
        """The key or the words of each item, if there are several."""
        keys = (*(drug.key for drug in self.drugs), *(item.lower() for item in self.unknown))
        return keys if len(keys) > 1 else ()

    @property
    def keys(self) -> set[str]:
        """The drugs whose searches include the row."""
        return {self.key, *(drug.key for drug in self.drugs)}

    def routes_of(self, key: str) -> tuple[str, ...]:
        """Empty if the cell does not name this drug, or says nothing of its route."""
        return next((drug.routes for drug in self.drugs if drug.key == key), ())


class DrugCells:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._directions = frozenset().union(*word_lists("directions").values())
        self._after_name = self._directions | word_lists("forms")["unit"]
        self.read = lru_cache(maxsize=50_000)(self._read)

    def _read(self, cell: str) -> DrugCell:
        whole = self._catalog.lookup(cell)
        if whole and self._is_one_product(whole, cell):
            return DrugCell(whole.key, (whole,))
        found: dict[str, Drug] = {}
        unknown = []
        for item, drugs in self._items(cell if len(cell) <= _LONGEST_CELL else ""):
            found = {drug.key: drug for drug in drugs or ()} | found
            unknown += [item] if drugs is None else []
        if whole and (unknown or not found):
            return DrugCell(whole.key, (whole,))
        if not found:
            return DrugCell(cell.strip().lower(), (), (cell.strip(),))
        # "Amlodipine, benazepril" may also be the product that holds both.
        key = whole.key if whole and whole.key not in found else ", ".join([*sorted(found), *unknown]).lower()
        return DrugCell(key, tuple(found[each] for each in sorted(found)), tuple(unknown))

    def _items(self, cell: str) -> Iterator[tuple[str, list[Drug] | None]]:
        """Each item of a list, with its drugs. It splits at "and" only if the whole is no known name."""
        for item in map(str.strip, _LIST_MARK.split(cell)):
            if (drugs := self._item(item)) is not None:
                yield item, drugs
            else:
                yield from ((part.strip(), self._item(part)) for part in _WEAK_MARK.split(item))

    def _item(self, item: str) -> list[Drug] | None:
        """The drugs of one item of a list. None if a word that is no direction could be part of a name."""
        words = list(_WORD.finditer(item))
        keys = [name_key(word[0].replace(".", "")) for word in words]
        drugs: list[Drug] = []
        at, in_directions = 0, False
        while at < len(words):
            drug, end = self._name_at(item, words, at)
            if drug and not (in_directions and self._is_ordinary(keys[at])):
                # The FDA's files have a brand called "Coral", but "Coral Calcium" is no list.
                if drugs and not in_directions and any(map(_is_little_known, (drugs[-1], drug))):
                    return None
                drugs.append(drug)
                # "Tylenol PM" is another drug, but "Lipitor 20 mg PM" is not.
                in_directions = keys[end - 1] in self._after_name
            elif keys[at] == "and":
                in_directions = False
            elif keys[at] in self._directions:
                in_directions = True
            elif not (in_directions or keys[at] in JOINERS or form_length(keys, at)):
                return None
            at = end
        return drugs

    def _name_at(self, item: str, words: list[re.Match[str]], start: int) -> tuple[Drug | None, int]:
        """The longest name that starts at a word, with its strength and form, and the next word's place."""
        for end in range(min(len(words), start + _LONGEST_NAME_WORDS), start, -1):
            name = item[words[start].start() : words[end - 1].end()]
            if (drug := self._catalog.lookup(name)) and self._is_one_product(drug, name):
                return drug, end
        return None, start + 1

    def _is_one_product(self, drug: Drug, name: str) -> bool:
        """Whether a name is one real product. Any generic names side by side look like a combination."""
        if len(drug.ingredients) == 1:
            return True
        is_sold = drug.name != drug.key or _HYPHENATED.search(name) or drug.key in self._products
        return bool(is_sold) and not _LIST_MARK.search(name)

    def _is_ordinary(self, word: str) -> bool:
        """Whether a word may not be meant as a drug, though one is sold under it: "with water"."""
        lists = word_lists("ordinary").values()
        return word not in self._first_words or any(word in words for words in lists)

    @cached_property
    def _names(self) -> dict[str, str]:
        return self._catalog.text_names()

    @cached_property
    def _products(self) -> frozenset[str]:
        return frozenset(self._names.values())

    @cached_property
    def _first_words(self) -> frozenset[str]:
        return frozenset(name_key(name).partition(" ")[0] for name in self._names)


def _is_little_known(drug: Drug) -> bool:
    return drug.name != drug.key and drug.name not in _starter_brands()


@cache
def _starter_brands() -> frozenset[str]:
    return frozenset(brand.name for drug in starter_drugs() for brand in drug.brands)
