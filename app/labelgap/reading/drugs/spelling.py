"""Match a misspelt word to the name of a well-known drug."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from labelgap_dictionaries.drug_tables import word_lists
from labelgap_dictionaries.name_tables import given_names

# How people misspell a name that they have only heard: by sound, and guessing at the vowels.
_SOUNDS = (
    (re.compile(r"ph"), "f"),
    (re.compile(r"^x|z|c(?=[eiy])"), "s"),
    (re.compile(r"ck|c|q"), "k"),
    (re.compile(r"(?<=[krt])h"), ""),
    (re.compile(r"(?<=...[^aeiou])e$"), ""),
    (re.compile(r"(?<=.)[aeiouy]"), "a"),
    (re.compile(r"(.)\1+"), r"\1"),
)
_SHORTEST = 5
_SHORTEST_BY_SOUND = 6
_SHORTEST_BY_SLIP = 7
_LONGEST = 30


class DrugSpeller:
    """`names` maps one-word names to drug keys. A word that is equally near two drugs matches neither."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        near = frozenset().union(*word_lists("near_words").values())
        self._not_typos = near | {f"{word}s" for word in near} | given_names()
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_initial[name[0]].append(name)

    def repair(self, word: str) -> str | None:
        """The drug key for any word that is one typo from a long name, or that sounds like a name."""
        if not _SHORTEST_BY_SOUND <= len(word) <= _LONGEST or word in self._not_typos:
            return None
        allowed = 1 if len(word) == _SHORTEST_BY_SOUND else 2
        near = [name for name in self._by_sound.get(_sound(word), ()) if OSA.distance(word, name) <= allowed]
        if len(word) >= _SHORTEST_BY_SLIP:
            slips = _within(word, self._by_initial.get(word[0], []), 1)
            near += [name for name in slips if len(name) >= _SHORTEST_BY_SLIP]
        return self._nearest(word, near)

    def repair_boldly(self, word: str) -> str | None:
        """Looser, for a word taken to be a drug. Not two typos: those make nimodipine nifedipine."""
        if not _SHORTEST <= len(word) <= _LONGEST or word in self._not_typos:
            return None
        slips = _within(word, self._by_initial.get(word[0], []), 1)
        sounds = _within(word, self._by_sound.get(_sound(word), []), min(3, (len(word) + 1) // 3))
        return self._nearest(word, slips + sounds)

    def _nearest(self, word: str, names: list[str]) -> str | None:
        least = min((OSA.distance(word, name) for name in names), default=0)
        drugs = {self._names[name] for name in names if OSA.distance(word, name) == least}
        return drugs.pop() if len(drugs) == 1 else None

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        by_sound = defaultdict(list)
        for name in self._names:
            by_sound[_sound(name)].append(name)
        return by_sound


def _within(word: str, names: list[str], edits: int) -> list[str]:
    return [found[0] for found in process.extract(word, names, scorer=OSA.distance, score_cutoff=edits)]


def _sound(word: str) -> str:
    for pattern, replacement in _SOUNDS:
        word = pattern.sub(replacement, word)
    return word
