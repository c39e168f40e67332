"""Cut a label's sentence into chunks at punctuation and conjunctions, and give each word a standard form."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from labelgap.reading.effects.wordings import Grammar
from labelgap_dictionaries.tables import shipped, values_by_kind

# The standard forms of a phrase's words. It is the same for "increased appetite" and "appetite increases".
WordSet = frozenset[str]

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[,;:.()\[\]/\t•*<>≤≥–—]|(?<= )-|-(?= )")
# Brackets that hold a figure or several words. The list around them goes on.
_ASIDE = re.compile(r"[(\[](?![A-Za-z -]{1,12}[)\]])[^()\[\]]{1,200}[)\]]")
_SEPARATORS = {"and": "and", "or": "and", "/": "and", ",": ",", "(": ",", ")": ","}
_COMPARISONS = {">": "increased", "≥": "increased", "<": "decreased", "≤": "decreased"}
# In a patient's report these mean body weight. On a label they measure a dose.
_UNITS = frozenset({"kg", "lb", "lbs", "pounds", "kilograms"})
_MOST_WORDS = 5


class Word(NamedTuple):
    form: str
    start: int
    end: int
    # The effect is the same without it: intensity, timing or a word such as "serum".
    optional: bool


@dataclass(slots=True)
class Chunk:
    """The words between two punctuation marks or conjunctions, such as one item of a list."""

    # What comes before it: "and" for any conjunction, "," for a comma or bracket, ";" for any other mark.
    separator: str
    words: list[Word] = field(default_factory=list)
    # Those that are not optional.
    core: list[Word] = field(default_factory=list)
    # "increased" for the "ALT" of "ALT >3 x ULN".
    compared: str | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.words[0].start, self.words[-1].end


class LabelGrammar(Grammar):
    """The word lists that reports are read with, plus those of label-words.txt."""

    def __init__(self) -> None:
        super().__init__()
        lists = values_by_kind(shipped("cues", "label-words.txt"))
        table = {kind: frozenset(map(self.form, words)) for kind, words in lists.items()}
        self.general, self.timing, self._optional = map(table.pop, ("general", "course", "optional"))
        self._synonyms = {form: self.form(usual) for usual, forms in table.items() for form in forms}
        self.word = lru_cache(maxsize=100_000)(self._word)
        self.directions = frozenset(map(self.form, _COMPARISONS.values()))

    def word_set(self, text: str, *, core: bool = False) -> WordSet:
        """The standard forms of a text's words. `core` leaves out the optional ones."""
        found = map(self.word, _TOKEN.findall(text.lower()))
        return frozenset([form for form, optional in found if form and not (core and optional)])

    def chunks(self, sentence: str) -> list[Chunk]:
        """The chunks of the main text, followed by those of each aside in brackets."""
        asides = [match.span() for match in _ASIDE.finditer(sentence)]
        main = _ASIDE.sub(lambda match: " " * len(match[0]), sentence) if asides else sentence
        found = self._chunks(main, 0, len(main))
        return found + [chunk for start, end in asides for chunk in self._chunks(sentence, start, end)]

    def _chunks(self, text: str, start: int, end: int) -> list[Chunk]:
        chunks = [Chunk(";")]
        for match in _TOKEN.finditer(text, start, end):
            token = match[0].lower()
            form, optional = self.word(token)
            if form and not form.isdigit():
                chunks[-1].words.append(word := Word(form, *match.span(), optional))
                if not optional:
                    chunks[-1].core.append(word)
            elif token in _SEPARATORS or not token[0].isalpha():
                self._end_chunk(chunks, token)
        return [chunk for chunk in chunks if chunk.words]

    def _end_chunk(self, chunks: list[Chunk], mark: str) -> None:
        separator, last = _SEPARATORS.get(mark, ";"), chunks[-1]
        if last.words:
            last.compared = self.form(_COMPARISONS[mark]) if mark in _COMPARISONS else None
            chunks.append(Chunk(separator))
        elif last.separator != ";" and separator != ",":
            last.separator = separator

    def _word(self, token: str) -> tuple[str, bool]:
        """A token's standard form, empty for "of" or a comma, and whether it is optional."""
        kind, form = self.kind(token), self.form(token)
        if token in _UNITS:
            return token, False
        if kind in ("glue", "joiner") or not token[0].isalnum():
            return "", False
        return self._synonyms.get(form, form), kind == "detail" or form in self._optional


label_grammar = cache(LabelGrammar)


def forms_of(words: Iterable[Word]) -> WordSet:
    return frozenset([word.form for word in words])


def word_runs(chunk: Chunk, forms: WordSet) -> Iterator[Sequence[Word]]:
    """Every run of two to five words that all have one of these forms, with optional words and without."""
    for words in (chunk.words, chunk.core) if len(chunk.core) < len(chunk.words) else (chunk.words,):
        streak = 0
        for end, word in enumerate(words, start=1):
            streak = min(streak + 1, _MOST_WORDS) if word.form in forms else 0
            for length in range(2, streak + 1):
                yield words[end - length : end]
