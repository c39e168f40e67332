"""Spell out list items that share words: "muscle and joint pain" holds "muscle pain" too."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from labelgap.labels.statements.words import Chunk, Word, label_grammar

# How many chunks can share words, and how many words each can give to a phrase.
_MOST_CHUNKS = 16
_MOST_WORDS = 3


class ListExpander:
    """Takes a sentence's chunks, and the spans of the effects already found in them.

    A chunk shares its words only if they name an effect or a direction, or if they close a pair.
    """

    def __init__(self, chunks: Sequence[Chunk], spans: Iterable[tuple[int, int]]) -> None:
        self._chunks = chunks
        self._directions = label_grammar().directions
        self._end_of = dict(spans)
        self._start_of = {end: start for start, end in self._end_of.items()}

    def phrases(self) -> Iterator[Sequence[Word]]:
        """Every phrase that the list may mean. The caller keeps those that name an effect."""
        for at, chunk in enumerate(self._chunks):
            if chunk.core:
                yield from self._with_shared_beginning(at)
                yield from self._with_shared_ending(at)
                yield from self._inverted(at)

    def _with_shared_beginning(self, at: int) -> Iterator[list[Word]]:
        """In "swelling of the face, lips", finds "swelling of the lips"."""
        later = self._chunks[at + 1 : at + _MOST_CHUNKS]
        if not later or later[0].separator == ";" or not (head := self._closing_effect(self._chunks[at])):
            return
        for distance, chunk in enumerate(later):
            if chunk.separator == ";" or not chunk.core:
                return
            if self._takes_beginning(chunk, distance, head):
                for own in _own_words(chunk, lambda words, length: words[:length]):
                    yield from ([*head[:count], *own] for count in range(1, len(head)))
            elif len(chunk.core) > 1 or distance:
                return
            if len(chunk.core) > _MOST_WORDS:
                return

    def _takes_beginning(self, chunk: Chunk, distance: int, head: list[Word]) -> bool:
        """True for the "weakness" of "muscle pain or weakness", false for that of "muscle pain, weakness"."""
        first = chunk.core[0]
        if first.start not in self._end_of and chunk.words[0].start not in self._end_of:
            return True
        # "Decreased appetite and cough" does not say that cough decreased.
        if head[0].form in self._directions:
            return False
        return chunk.separator == "and" and distance <= 1 and self._end_of.get(first.start) == first.end

    def _with_shared_ending(self, at: int) -> Iterator[list[Word]]:
        """In "increased or decreased appetite", finds "increased appetite"."""
        separator = self._chunks[at].separator
        if separator == ";" or not (tail := self._opening_effect(self._chunks[at]) or self._closing_pair(at)):
            return
        # After a mere comma, as in "lips or tongue, chest pain", only a direction is shared.
        if separator != "and" and tail[-1].form not in self._directions:
            return
        for chunk in reversed(self._chunks[max(0, at - _MOST_CHUNKS) : at]):
            is_short = len(chunk.core) < _MOST_WORDS
            if not chunk.core or chunk.core[-1].end in self._start_of or not (is_short or separator == "and"):
                return
            for own in _own_words(chunk, lambda words, length: words[-length:]):
                yield from ([*own, *tail[count:]] for count in range(1, len(tail)))
            if chunk.separator == ";" or not is_short:
                return

    def _closing_pair(self, at: int) -> list[Word]:
        """The "absent orgasm" of "delayed or absent orgasm", which shares its noun though it is unknown."""
        chunk = self._chunks[at]
        return chunk.core if chunk.separator == "and" and len(chunk.words) == len(chunk.core) == 2 else []

    def _inverted(self, at: int) -> Iterator[list[Word]]:
        """Joins "edema, peripheral" or "phosphorus (low)" into one phrase."""
        chunk = self._chunks[at]
        if chunk.separator == "," and len(chunk.words) == 1 and chunk.core[0].start not in self._end_of:
            before = self._chunks[at - 1].core
            if 0 < len(before) < _MOST_WORDS:
                yield [*before, *chunk.core]

    def _closing_effect(self, chunk: Chunk) -> list[Word]:
        """The words of the effect that a chunk ends with, or else its last words from a direction on."""
        if (start := self._start_of.get(chunk.core[-1].end)) is not None:
            return [word for word in chunk.core if word.start >= start]
        last = chunk.core[-_MOST_WORDS:]
        return next((last[n:] for n, word in enumerate(last) if word.form in self._directions), [])

    def _opening_effect(self, chunk: Chunk) -> list[Word]:
        """The words of the effect that a chunk begins with, or else its first words up to a direction."""
        if end := self._end_of.get(chunk.words[0].start) or self._end_of.get(chunk.core[0].start):
            return [word for word in chunk.core if word.end <= end]
        first = chunk.core[:_MOST_WORDS]
        return next((first[: n + 1] for n, word in enumerate(first) if word.form in self._directions), [])


def _own_words(chunk: Chunk, cut: Callable[[list[Word], int], list[Word]]) -> Iterator[list[Word]]:
    """The words that a chunk may keep, the most first. "Blood pressure" needs its optional word."""
    for words in (chunk.core, chunk.words) if len(chunk.core) < len(chunk.words) else (chunk.core,):
        yield from (cut(words, length) for length in range(min(len(words), _MOST_WORDS), 0, -1))
