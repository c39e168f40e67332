"""A label's sentence as lists of members, each a run of word forms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from labelgap.reading.effects.wordings import Grammar
from labelgap_dictionaries.tables import shipped, values_by_kind

# The forms of a wording's words. It is the same for "increased appetite" and "appetite increases".
Bag = frozenset[str]

_PIECE = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[,;:.()\[\]/\t•*<>≤≥–—]|(?<= )-|-(?= )")
# Brackets that hold a figure or several words. The list around them goes on.
_ASIDE = re.compile(r"[(\[](?![A-Za-z -]{1,12}[)\]])[^()\[\]]{1,200}[)\]]")
_JOINTS = {"and": "and", "or": "and", "/": "and", ",": ",", "(": ",", ")": ","}
_COMPARISONS = {">": "increased", "≥": "increased", "<": "decreased", "≤": "decreased"}
# In a report they stand for weight. On a label they measure a dose.
_UNITS = frozenset({"kg", "lb", "lbs", "pounds", "kilograms"})
_MOST_WORDS = 5


class Word(NamedTuple):
    form: str
    start: int
    end: int
    # Intensity, timing or a word such as "serum", which a wording may do without.
    optional: bool


@dataclass(slots=True)
class Member:
    """The words between two marks or conjunctions."""

    # What parts it from the member before: "and" for any conjunction, "," for a pause, ";" for a break.
    joint: str
    words: list[Word] = field(default_factory=list)
    core: list[Word] = field(default_factory=list)
    # "increased" for the "ALT" of "ALT >3 x ULN".
    compared: str | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.words[0].start, self.words[-1].end


class Phrasing:
    """The cue list label-words.txt, on top of the grammar that reports are read with."""

    def __init__(self) -> None:
        self.grammar = Grammar()
        lists = values_by_kind(shipped("cues", "label-words.txt"))
        table = {name: set(map(self.grammar.form, words)) for name, words in lists.items()}
        self.general, self.course = frozenset(table.pop("general")), frozenset(table.pop("course"))
        self._optional = table.pop("optional")
        self._forms = {form: self.grammar.form(name) for name, forms in table.items() for form in forms}
        self.word = lru_cache(maxsize=100_000)(self._word)
        self.directions = frozenset(map(self.grammar.form, _COMPARISONS.values()))

    def bag(self, wording: str, *, core: bool = False) -> Bag:
        found = map(self.word, _PIECE.findall(wording.lower()))
        return frozenset([form for form, optional in found if form and not (core and optional)])

    def members(self, sentence: str) -> list[Member]:
        """Those of the main text, then those of each aside."""
        asides = [match.span() for match in _ASIDE.finditer(sentence)]
        main = _ASIDE.sub(lambda match: " " * len(match[0]), sentence) if asides else sentence
        found = self._members(main, 0, len(main))
        return found + [member for start, end in asides for member in self._members(sentence, start, end)]

    def _members(self, text: str, start: int, end: int) -> list[Member]:
        members = [Member(";")]
        for match in _PIECE.finditer(text, start, end):
            piece = match[0].lower()
            form, optional = self.word(piece)
            if form and not form.isdigit():
                members[-1].words.append(word := Word(form, *match.span(), optional))
                if not optional:
                    members[-1].core.append(word)
            elif piece in _JOINTS or not piece[0].isalpha():
                self._part(members, piece)
        return [member for member in members if member.words]

    def _part(self, members: list[Member], mark: str) -> None:
        joint, last = _JOINTS.get(mark, ";"), members[-1]
        if last.words:
            last.compared = self.grammar.form(_COMPARISONS[mark]) if mark in _COMPARISONS else None
            members.append(Member(joint))
        elif last.joint != ";" and joint != ",":
            last.joint = joint

    def _word(self, piece: str) -> tuple[str, bool]:
        """A word's form, empty for grammar and marks, and whether it is optional."""
        kind = self.grammar.kind(piece)
        if piece in _UNITS:
            return piece, False
        if kind in ("glue", "joiner") or not piece[0].isalnum():
            return "", False
        form = self.grammar.form(piece)
        return self._forms.get(form, form), kind == "detail" or form in self._optional


def bag_of(words: Iterable[Word]) -> Bag:
    return frozenset([word.form for word in words])


def runs(member: Member, forms: Bag) -> Iterator[Sequence[Word]]:
    """Every short stretch of two or more of these forms, with its optional words and without."""
    for words in (member.words, member.core) if len(member.core) < len(member.words) else (member.words,):
        streak = 0
        for end, word in enumerate(words, start=1):
            streak = min(streak + 1, _MOST_WORDS) if word.form in forms else 0
            for length in range(2, streak + 1):
                yield words[end - length : end]
