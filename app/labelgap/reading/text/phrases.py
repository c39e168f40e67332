"""Find dictionary phrases in text, by whole folded words."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import Generic, NamedTuple, TypeVar

from ahocorasick_rs import AhoCorasick, MatchKind

from labelgap_dictionaries.folding import TOKEN, fold, phrase_key
from labelgap_dictionaries.tables import rows, shipped, values

Value = TypeVar("Value")

_AROUND_TOKENS = re.compile(f"({TOKEN.pattern})")


@dataclass(frozen=True, slots=True)
class Tokens:
    """A text split and folded once, for any number of matchers."""

    words: list[str]
    spans: list[tuple[int, int]]
    joined: str
    offsets: list[int]

    @classmethod
    def of(cls, text: str) -> "Tokens":
        # Gaps and tokens by turns. Their lengths give the spans, far sooner than match objects would.
        parts = _AROUND_TOKENS.split(text)
        edges, folded = list(accumulate(map(len, parts))), list(map(fold, parts[1::2]))
        spans = list(compress(zip(edges[::2], edges[1::2], strict=False), folded))
        words = list(filter(None, folded))
        return cls(
            words, spans, _padded(words), list(accumulate([len(word) + 2 for word in words], initial=0))
        )


class Phrase(NamedTuple, Generic[Value]):
    """A match: characters `start` to `end`, tokens `first` up to `last` inclusive."""

    start: int
    end: int
    first: int
    last: int
    value: Value


class PhraseMatcher(Generic[Value]):
    """Maps phrases to values. Of two entries with the same folded words, the later wins."""

    def __init__(self, entries: Iterable[tuple[str, Value]], *, overlapping: bool = False) -> None:
        self._by_key = {key: value for phrase, value in entries if (key := phrase_key(phrase))}
        self._values = list(self._by_key.values())
        self._overlapping = overlapping
        kind = MatchKind.Standard if overlapping else MatchKind.LeftmostLongest
        self._automaton = AhoCorasick([_padded(key.split(" ")) for key in self._by_key], matchkind=kind)

    def get(self, phrase: str) -> Value | None:
        """The value of exactly this phrase."""
        return self._by_key.get(phrase_key(phrase))

    def find(self, tokens: Tokens) -> list[Phrase[Value]]:
        """The leftmost-longest matches, or all of them for an overlapping matcher."""
        found = []
        for index, begin, end in self._automaton.find_matches_as_indexes(tokens.joined, self._overlapping):
            first, last = bisect_left(tokens.offsets, begin), bisect_left(tokens.offsets, end) - 1
            found.append(
                Phrase(tokens.spans[first][0], tokens.spans[last][1], first, last, self._values[index])
            )
        return found


def _padded(words: list[str]) -> str:
    # Each word has a space of its own on both sides, so neighbouring matches never share a character.
    return f" {'  '.join(words)} "


def cue_matcher(file_name: str, kinds: Container[str]) -> PhraseMatcher[str]:
    """Maps each phrase of these kinds to its kind."""
    table = rows(shipped("cues", file_name), 2)
    return PhraseMatcher(
        (phrase, kind) for kind, phrases in table if kind in kinds for phrase in values(phrases)
    )
