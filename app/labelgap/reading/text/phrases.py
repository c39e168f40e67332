"""Find listed phrases in a text, by whole words.

Effects are matched by their folded words, so "rashes" finds "rash". Cue words are matched as written,
because folding would take "note" for "not", "rate" for "rat" and "quite" for "quit".
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, starmap
from sys import intern
from typing import Generic, NamedTuple, TypeVar

from ahocorasick_rs import AhoCorasick, MatchKind

from labelgap.reading.text.blocks import BLOCK_CHARACTERS, PackedSpans, blocks
from labelgap_dictionaries.folding import TOKEN, fold, phrase_key
from labelgap_dictionaries.tables import rows, shipped, values

Value = TypeVar("Value")

_AROUND_TOKENS = re.compile(f"({TOKEN.pattern})")


@dataclass(frozen=True)
class Tokens:
    """A text's words and punctuation marks, without fillers such as "the". Any matcher can search it."""

    written: list[str]
    folded: list[str]
    spans: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> "Tokens":
        if len(text) <= BLOCK_CHARACTERS:
            return cls._of(text, 0)
        spans = PackedSpans()
        whole = cls([], [], spans)
        for part in starmap(cls._of, blocks(text)):
            # Interned, since most words come again and again.
            whole.written.extend(map(intern, part.written))
            whole.folded.extend(part.folded)
            spans.extend(part.spans)
        return whole

    @classmethod
    def _of(cls, text: str, offset: int) -> "Tokens":
        # Gaps and tokens alternate. Adding up their lengths is much faster than making match objects.
        parts = _AROUND_TOKENS.split(text)
        edges, folded = list(accumulate(map(len, parts), initial=offset)), list(map(fold, parts[1::2]))
        spans = list(compress(zip(edges[1::2], edges[2::2], strict=False), folded))
        return cls(list(compress(parts[1::2], folded)), list(filter(None, folded)), spans)

    @cached_property
    def written_line(self) -> tuple[str, Sequence[int]]:
        return _line(_plain(" ".join(self.written)).split(" "))

    @cached_property
    def folded_line(self) -> tuple[str, Sequence[int]]:
        return _line(self.folded)


class Phrase(NamedTuple, Generic[Value]):
    """A match: characters `start` to `end`, tokens `first` up to `last` inclusive."""

    start: int
    end: int
    first: int
    last: int
    value: Value


class PhraseMatcher(Generic[Value]):
    """Finds phrases and gives the value listed with each. Of two entries for one phrase, the later wins."""

    def __init__(self, entries: Iterable[tuple[str, Value]], *, as_written: bool = False) -> None:
        """With `as_written`, only case and apostrophes are ignored. Otherwise words are folded."""
        self._as_written = as_written
        self._key = _written_key if as_written else phrase_key
        self._by_key = {key: value for phrase, value in entries if (key := self._key(phrase))}
        self._values = list(self._by_key.values())
        patterns = [f" {key.replace(' ', '  ')} " for key in self._by_key]
        self._automaton = AhoCorasick(patterns, matchkind=MatchKind.LeftmostLongest)

    def get(self, phrase: str) -> Value | None:
        """The value of this whole phrase, if it is listed."""
        return self._by_key.get(self._key(phrase))

    def find(self, tokens: Tokens) -> list[Phrase[Value]]:
        """The matches in text order. Of two that overlap, the earlier wins, and then the longer."""
        line, offsets = tokens.written_line if self._as_written else tokens.folded_line
        spans, found = tokens.spans, []
        for index, begin, end in self._automaton.find_matches_as_indexes(line):
            first, last = bisect_left(offsets, begin), bisect_left(offsets, end) - 1
            found.append(Phrase(spans[first][0], spans[last][1], first, last, self._values[index]))
        return found


def cue_matcher(file_name: str, kinds: Container[str]) -> PhraseMatcher[str]:
    """Finds these kinds of phrase from a cue file, as written. The value of a match is its kind."""
    table = rows(shipped("cues", file_name), 2)
    entries = ((phrase, kind) for kind, phrases in table if kind in kinds for phrase in values(phrases))
    return PhraseMatcher(entries, as_written=True)


def _plain(text: str) -> str:
    return text.lower().replace("'", "").replace("’", "")


def _written_key(phrase: str) -> str:
    return _plain(" ".join(filter(fold, TOKEN.findall(phrase))))


def _line(words: list[str]) -> tuple[str, Sequence[int]]:
    """The words as one string to search, and where each starts in it."""
    # Each word has a space of its own on both sides, so neighbouring matches never share a character.
    return f" {'  '.join(words)} ", array("q", accumulate([len(word) + 2 for word in words], initial=0))
