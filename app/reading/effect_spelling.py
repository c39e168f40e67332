"""Repair misspelt words, towards the words of the effects dictionary."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from app.reading.wordings import Words
from dictionaries.folding import fold

_SHORTEST, _LONG = 4, 7
# A slip or two turns each of these into another, with another meaning.
_PREFIXES = ("hyper", "hypo", "micro", "macro", "inter", "intra", "dys")


class EffectSpeller:
    """`real_words` holds folded words that are spelt right, though no wording has them."""

    def __init__(self, dictionary_words: Iterable[str], real_words: Container[str]) -> None:
        self._counts = Counter(dictionary_words)
        self._folded = set(map(fold, self._counts))
        self._real_words = real_words
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in self._counts:
            self._by_initial[word[0]].append(word)

    def repaired(self, words: Words) -> Words:
        return tuple(part for word in words for part in self._word(word))

    def _word(self, word: str) -> Words:
        if (
            len(word) < _SHORTEST
            or not word.isalpha()
            or fold(word) in self._folded
            or fold(word) in self._real_words
        ):
            return (word,)
        return (
            self._nearest(word, 1)
            or self._run_together(word)
            or self._nearest(word, 2 * (len(word) >= _LONG))
            or (word,)
        )

    def _nearest(self, word: str, slips: int) -> Words:
        choices = self._by_initial.get(word[0], [])
        found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
        near = [other for other, _, _ in found if not _changes_prefix(word, other)]
        return tuple(
            sorted(near, key=lambda other: (Indel.distance(word, other), -self._counts[other], other))[:1]
        )

    def _run_together(self, word: str) -> Words:
        """ "weightgain" is two words."""
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 3))
        return next((pair for pair in halves if all(self._counts[half] > 2 for half in pair)), ())


def _changes_prefix(word: str, other: str) -> bool:
    return word.startswith(_PREFIXES) and any(word.startswith(p) != other.startswith(p) for p in _PREFIXES)
