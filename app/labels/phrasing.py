"""The ways that a label's sentence can word an effect: in any order, and shared across a list."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from app.reading.wordings import Grammar
from dictionaries.tables import rows, shipped, values

# The forms of a wording's words. It is the same for "increased appetite" and "appetite increases".
Bag = frozenset[str]

_PIECE = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[,;:.()\[\]/\t•*<>≤≥]")
_CONJUNCTIONS = frozenset({"and", "or", "/"})
_PAUSES = frozenset(",()[]:")
_COMPARISONS = {">": "increased", "≥": "increased", "<": "decreased", "≤": "decreased"}
_MOST_WORDS = 5
# How many members of a list can share words, and how many words they can share.
_MOST_MEMBERS = 8
_MOST_SHARED = 3


class Word(NamedTuple):
    form: str
    start: int
    end: int
    # Intensity or timing, which a wording may do without.
    detail: bool


@dataclass(slots=True)
class Member:
    """The words between two marks or conjunctions."""

    # What parts it from the member before: "and" for any conjunction, "," for a pause, else ";".
    joint: str
    words: list[Word] = field(default_factory=list)
    # "increased" for the "ALT" of "ALT >3 x ULN".
    compared: str | None = None


class Phrasing:
    def __init__(self) -> None:
        self.grammar = Grammar()
        table = rows(shipped("cues", "label-words.txt"), 2)
        form = self.grammar.form
        self._forms = {form(word): name and form(name) for name, words in table for word in values(words)}
        self._word = lru_cache(maxsize=100_000)(self._form_and_detail)

    def bag(self, wording: str, *, details: bool = True) -> Bag:
        found = (self._word(piece) for piece in _PIECE.findall(wording.lower()))
        return frozenset(form for form, detail in found if form and (details or not detail))

    def members(self, sentence: str) -> list[Member]:
        members = [Member(";")]
        for match in _PIECE.finditer(sentence):
            piece = match[0].lower()
            form, detail = self._word(piece)
            if form and not form[0].isdigit():
                members[-1].words.append(Word(form, match.start(), match.end(), detail))
            elif form or piece in _CONJUNCTIONS or not piece[0].isalpha():
                _part(members, piece)
        return [member for member in members if member.words]

    def _form_and_detail(self, piece: str) -> tuple[str, bool]:
        kind = self.grammar.kind(piece)
        if kind in ("glue", "joiner") or not piece[0].isalnum():
            return "", False
        form = self.grammar.form(piece)
        return self._forms.get(form, form), kind == "detail"


def _part(members: list[Member], mark: str) -> None:
    joint = "and" if mark in _CONJUNCTIONS else ";" if mark in ";\t•*" else ","
    last = members[-1]
    if last.words:
        last.compared = _COMPARISONS.get(mark)
        members.append(Member(joint))
    elif last.joint != ";" and joint != ",":
        last.joint = joint


def bag_of(words: Iterable[Word]) -> Bag:
    return frozenset([word.form for word in words])


def runs(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Every short stretch of two or more words, with its details and without."""
    core = [word for word in words if not word.detail]
    for kept in (words, core) if len(core) < len(words) else (words,):
        for first in range(len(kept) - 1):
            for end in range(first + 2, min(first + _MOST_WORDS, len(kept)) + 1):
                yield kept[first:end]


def pairs(members: Sequence[Member]) -> Iterator[tuple[int, int]]:
    """Each two members of one list that are near enough to share words."""
    for later in range(1, len(members)):
        for earlier in range(later - 1, max(later - _MOST_MEMBERS, 0) - 1, -1):
            if members[earlier + 1].joint == ";":
                break
            yield earlier, later
            if len(members[earlier].words) > _MOST_SHARED:
                break


def with_later_words(earlier: Sequence[Word], later: Sequence[Word]) -> Iterator[list[Word]]:
    """The "muscle" of "muscle and joint pain" with "pain"."""
    for own in range(1, min(len(earlier), _MOST_SHARED) + 1):
        for start in range(1, min(len(later), _MOST_SHARED + 1)):
            for end in range(start + 1, min(len(later), start + _MOST_SHARED) + 1):
                yield [*earlier[-own:], *later[start:end]]


def with_earlier_words(earlier: Sequence[Word], later: Sequence[Word]) -> Iterator[list[Word]]:
    """The "AST" of "elevations of ALT and AST" with "elevations"."""
    for own in range(1, min(len(later), _MOST_SHARED) + 1):
        for end in range(len(earlier) - 1, max(len(earlier) - _MOST_SHARED - 1, 0), -1):
            for start in range(end - 1, max(end - _MOST_SHARED, 0) - 1, -1):
                yield [*earlier[start:end], *later[:own]]
