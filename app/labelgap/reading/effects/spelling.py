"""Correct misspelt words to words of the effects dictionary."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from labelgap.reading.effects.wordings import Words
from labelgap_dictionaries.folding import fold

# The letters that a word needs to have one typo repaired, and two, and the most that it may have.
_ONE_SLIP, _TWO_SLIPS, _LONGEST = 5, 7, 40
# A typo or two turns one of these prefixes into another, with a different meaning.
_PREFIXES = ("hyper", "hypo", "micro", "macro", "inter", "intra", "dys")
_SUFFIX = re.compile(r"(?<=....)(?:ness|ly|ish|ers?|less)$")
_VOWEL_OR_DOUBLE = re.compile(r"[aeiouy]|(.)(?=\1)")


class EffectSpeller:
    """`real_words` are other correctly spelt words, in folded form, which must be left alone."""

    def __init__(self, dictionary_words: Iterable[str], real_words: Container[str]) -> None:
        self._counts = Counter(dictionary_words)
        self._folded = set(map(fold, self._counts))
        self._real_words = real_words
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in self._counts:
            self._by_initial[word[0]].append(word)

    def repaired(self, words: Words) -> Words:
        return tuple(part for word in words for part in self._repair(word) or [word])

    def in_wordings(self, word: str) -> bool:
        return fold(word) in self._folded

    def _repair(self, word: str) -> Words:
        if not _ONE_SLIP <= len(word) <= _LONGEST or not word.isalpha() or self._is_real(word):
            return ()
        if found := self._nearest(word, 1) or self._run_together(word):
            return found
        # "Calmness" is in no list, but is no misspelling of "coldness".
        derived = self._is_real(_SUFFIX.sub("", word))
        return () if derived or len(word) < _TWO_SLIPS else self._nearest(word.removesuffix("s"), 2)

    def _is_real(self, word: str) -> bool:
        return self.in_wordings(word) or fold(word) in self._real_words

    def _nearest(self, word: str, slips: int) -> Words:
        """The best word within `slips` typos. People misspell vowels and doubled letters most."""
        choices = self._by_initial.get(word[0], [])
        found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
        ranked = sorted(
            (_consonant_slips(word, other), Indel.distance(word, other), -self._counts[other], other)
            for other, _, _ in found
            if not _changes_prefix(word, other)
        )
        return tuple(other for consonants, _, _, other in ranked[:1] if consonants <= 1)

    def _run_together(self, word: str) -> Words:
        """Splits a word such as "weightgain" into two common ones, if it can."""
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 3))
        return next((pair for pair in halves if all(self._counts[half] > 2 for half in pair)), ())


def _consonant_slips(word: str, other: str) -> int:
    return OSA.distance(_VOWEL_OR_DOUBLE.sub("", word), _VOWEL_OR_DOUBLE.sub("", other))


def _changes_prefix(word: str, other: str) -> bool:
    return word.startswith(_PREFIXES) and any(word.startswith(p) != other.startswith(p) for p in _PREFIXES)
