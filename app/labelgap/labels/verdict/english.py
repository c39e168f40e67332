"""Tell whether a term is English. That a label lacks "Kopfschmerzen" or "asdfgh" shows nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from labelgap.labels.formats.headings import label_phrases
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.language import is_foreign_word
from labelgap.reading.text.phrases import Tokens
from labelgap_dictionaries.folding import fold

_WORD = re.compile(r"[^\W\d_]+(?:['’]s\b)?")
# These say nothing of a language: the "β" of "β-thalassemia", and initials such as "QTc".
_NEUTRAL = re.compile(r"[α-ω]|[A-Z]{2,4}[a-z]?")
# An unknown word is taken for a medical one if it is this long, ends as several known words do,
# and shares most of its runs of four letters with known words.
_SHORTEST_COINED, _LEAST_ENDINGS, _LEAST_FAMILIAR, _RUN = 7, 3, 0.7, 4


class EnglishDetector:
    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser) -> None:
        self._vocabulary = vocabulary
        self._normaliser = normaliser
        self._words = normaliser.known_words()
        self._runs = {run for word in self._words for run in _runs(word)}
        self._endings = Counter(word[-_RUN:] for word in self._words if len(word) > _RUN)

    def is_english(self, term: str) -> bool:
        """True if it holds an effect of the dictionary, or most of its words are English or medical ones."""
        written = _WORD.findall(unicodedata.normalize("NFC", term))
        words = [word for word in written if not _NEUTRAL.fullmatch(word)] or written
        if not all(fold(word).isascii() for word in words):
            return False
        if any(self._holds_effect(wording) for wording in (term, self._normaliser.respelt(term))):
            return True
        is_eponym = (
            bool(words) and words[-1].lower() in label_phrases("eponym") and all(map(_has_vowel, words))
        )
        return is_eponym or 2 * sum(map(self._is_word, words)) > len(words)

    def _holds_effect(self, wording: str) -> bool:
        return any(True for _ in self._vocabulary.matcher.find(Tokens.of(wording)))

    def _is_word(self, word: str) -> bool:
        form = fold(word)
        if not form or form in self._words:
            return not is_foreign_word(word)
        runs = list(_runs(form))
        return (
            word.isascii()
            and len(form) >= _SHORTEST_COINED
            and self._endings[form[-_RUN:]] >= _LEAST_ENDINGS
            and sum(run in self._runs for run in runs) >= _LEAST_FAMILIAR * len(runs)
        )


def _runs(word: str) -> Iterator[str]:
    marked = f"^{word}$"
    return (marked[at : at + _RUN] for at in range(len(marked) - _RUN + 1))


def _has_vowel(word: str) -> bool:
    return re.search("[aeiouy]", fold(word)) is not None
