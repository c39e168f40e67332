"""Find the names of drugs in running text. Names are not stemmed, since "Tums" would then match "tum"."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from labelgap.core.drug import drug_key
from labelgap.core.limits import NAME_CHARACTERS
from labelgap.core.mention import DrugName
from labelgap.reading.drugs.context import is_meant_as_drug
from labelgap.reading.drugs.endings import past_devices, past_suffix
from labelgap.reading.drugs.spelling import DrugSpeller
from labelgap_dictionaries.drug_tables import WORD, name_key, starter_drugs, synonyms, word_lists

# Only the full stop of "St." lies inside a name.
_NEXT_WORD = re.compile(rf"(?i:(?<=\bst)\.|[®™]?(?:['’]s)?)[ \xa0#\-‐‑]{{0,3}}({WORD.pattern})")
_POSSESSIVE = re.compile(r"['’]s\b")
_COMBINING = re.compile(r" ?[/+\-–] ?")
_MOST_SALTS = 3


class DrugFinder:
    """`names` maps each known name to its drug key. `Catalog.text_names` returns such a mapping."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._ordinary = {name: kind for kind, listed in word_lists("ordinary").items() for name in listed}
        self._products = frozenset(names.values())
        single = {name: drug for name, drug in names.items() if " + " not in name}
        # A possessive is skipped in a text, so "cat's claw" is kept as "cat claw" and as "cats claw".
        keyed = {name_key(_POSSESSIVE.sub("", name)): drug for name, drug in single.items() if "'" in name}
        keyed |= {name_key(name): drug for name, drug in single.items()}
        self._drugs = {key: drug for key, drug in keyed.items() if self._ordinary.get(key) != "never"}
        self._beginnings = {key[: gap.start()] for key in self._drugs for gap in re.finditer(" ", key)}
        self._salts = word_lists("salts")["salt"] - {"n", "base"}
        self._endings = self._salts | word_lists("forms")["release"]
        repairable = _well_known_names() & self._drugs.keys() - self._ordinary.keys()
        self._speller = DrugSpeller(
            {name: self._drugs[name] for name in sorted(repairable) if name.isalpha()}
        )
        self._opens_name = lru_cache(maxsize=200_000)(self._can_open_name)

    def find(self, text: str) -> list[DrugName]:
        """Returns the drugs named, in order. A following salt, release mark or device is in the span."""
        found: list[DrugName] = []
        for word in WORD.finditer(text):
            if not self._opens_name(word[0]) or (found and word.start() < found[-1].end):
                continue
            if name := self._name_at(text, word):
                found.append(name)
                self._join_combination(text, found)
        return found

    def identify(self, words: str) -> str | None:
        """Returns the drug key for words already taken to be a drug's name, allowing more misspelling."""
        if len(words) > NAME_CHARACTERS:
            return None
        key = name_key(words)
        if key in self._drugs:
            return self._drugs[key]
        drugs = {name.drug for name in self.find(words)} or {
            drug
            for word in key.split()
            if (drug := self._drugs.get(word) or self._speller.repair_boldly(word))
        }
        together = drug_key(part for drug in drugs for part in drug.split(" + "))
        return together if together in self._products else None

    def name_end(self, text: str, end: int) -> int:
        """Where a name that runs to `end` stops, with its suffix, salts, release mark and device."""
        return past_devices(text, self._past_endings(text, past_suffix(text, end)))

    def _can_open_name(self, written: str) -> bool:
        word = name_key(written)
        return word in self._beginnings or self._one_word(word) is not None

    def _one_word(self, word: str) -> str | None:
        if word in self._drugs or word in self._ordinary:
            return self._drugs.get(word)
        return self._speller.repair(word)

    def _name_at(self, text: str, word: re.Match[str]) -> DrugName | None:
        key, end = self._longest_name(text, word)
        drug = self._drugs.get(key) or self._one_word(key)
        if drug is None or not is_meant_as_drug(self._ordinary.get(key), text, word.start(), end):
            return None
        return DrugName(word.start(), self.name_end(text, end), drug)

    def _longest_name(self, text: str, word: re.Match[str]) -> tuple[str, int]:
        longest = key, end = name_key(word[0]), word.end()
        while key in self._beginnings and (following := _NEXT_WORD.match(text, end)):
            key, end = f"{key} {following[1].lower()}", following.end()
            if key in self._drugs:
                longest = key, end
        return longest

    def _past_endings(self, text: str, end: int) -> int:
        for _ in range(_MOST_SALTS):
            following = _NEXT_WORD.match(text, end)
            if not following or following[1].lower() not in self._endings:
                break
            # In "lisinopril potassium chloride" the potassium starts another name.
            first = WORD.match(text, following.start(1))
            if first and " " in self._longest_name(text, first)[0]:
                break
            end = following.end()
        return end

    def _join_combination(self, text: str, found: list[DrugName]) -> None:
        """Joins the last names in `found` if they are one product: "lisinopril/HCTZ", not "Zoloft/Prozac"."""
        for first in range(max(0, len(found) - 4), len(found) - 1):
            run = found[first:]
            if all(_COMBINING.fullmatch(text, a.end, b.start) for a, b in pairwise(run)):
                key = drug_key(part for name in run for part in name.drug.split(" + "))
                if " + " in key and key in self._products:
                    found[first:] = [DrugName(run[0].start, run[-1].end, key)]
                    return


def _well_known_names() -> set[str]:
    names = [name for drug in starter_drugs() for name in (*drug.ingredients, *(b.name for b in drug.brands))]
    return {name.lower() for name in (*names, *(name for others in synonyms().values() for name in others))}
