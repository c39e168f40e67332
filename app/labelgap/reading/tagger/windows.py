"""Cut a text into the windows that the tagger sees, each with the context it needs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np

from labelgap.core.mention import Text
from labelgap.reading.text.pieces import Integers, Splitter

Span = tuple[int, int]

# Sizes in word pieces.
WINDOW = 160
SLACK = 24
LEAD = 24
SHORT_LINE = 14
HEADING_REACH = 400

# A piece's mark is the sum of these bits: what an uncased vocabulary would otherwise lose.
CAPITAL, ENDS_IN_CAPITAL, STARTS_LINE, OWN_DRUG, CONTEXT = 1, 2, 4, 8, 16
MARK_BITS = 5


@dataclass(frozen=True, slots=True)
class Window:
    """Word pieces and their marks. Those before `body` are context, and their tags are not used."""

    pieces: Integers
    marks: Integers
    body: int


@dataclass(frozen=True, slots=True)
class WindowedText:
    """A text's windows, whose bodies follow one another, and an entry per word in each array."""

    windows: list[Window]
    first_piece: Integers
    piece_count: Integers
    starts: Integers
    ends: Integers
    sentence: Integers

    def words(self, start: int, end: int) -> Span:
        """The first word that these characters touch, and the one after the last."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))

    def characters(self, words: Span) -> Span:
        return int(self.starts[words[0]]), int(self.ends[words[1] - 1])


class Cutter:
    """Turns texts into layouts, the same way in training and in reading."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._splitter = Splitter(vocabulary)
        self._starts_word = np.array([not piece.startswith("##") for piece in vocabulary])
        self._open, self._close = vocabulary.index("[CLS]"), vocabulary.index("[SEP]")
        self._about = lru_cache(maxsize=10_000)(self._header)

    def lay_out(
        self, text: Text, sentences: Sequence[Span], own_names: Sequence[Span]
    ) -> WindowedText | None:
        """`own_names` are the places that name the text's own drug. None for a text without words."""
        pieces, starts, ends = self._splitter.split(text.text)
        if not pieces.size:
            return None
        marks = piece_marks(text.text, starts, ends, own_names)
        first = self._starts_word[pieces].nonzero()[0]
        after = np.concatenate([first[1:], [len(pieces)]])
        openings = np.array([start for start, _ in sentences])
        outline = _Outline(text.text, ends, marks, [*starts.searchsorted(openings).tolist(), len(pieces)])
        windows = list(self._windows(text, pieces, outline))
        word_starts = starts[first]
        sentence = openings.searchsorted(word_starts, "right") - 1
        return WindowedText(windows, first, after - first, word_starts, ends[after - 1], sentence)

    def _windows(self, text: Text, pieces: Integers, outline: "_Outline") -> Iterator[Window]:
        known = f"{text.drug or ''} : {text.condition}" if text.condition else text.drug or ""
        about = self._about(known[:200])
        for start, end in outline.bodies():
            lead = outline.lead(start, with_title=text.drug is None)
            body = len(about) + len(lead)
            marks = np.concatenate(
                [np.zeros(len(about), np.int64), outline.marks[lead], outline.marks[start:end]]
            )
            marks[:body] |= CONTEXT
            yield Window(np.concatenate([about, pieces[lead], pieces[start:end]]), marks, body)

    def _header(self, known: str) -> Integers:
        return np.array([self._open, *self._splitter.split(known).ids[:LEAD], self._close])


@dataclass(frozen=True, slots=True)
class _Outline:
    """Where a text's sentences begin, counted in pieces. The last entry is the end of the text."""

    text: str
    ends: Integers
    marks: Integers
    openings: list[int]

    def bodies(self) -> Iterator[Span]:
        """Stretches of about equal length that end with a sentence wherever they can."""
        start, total = 0, self.openings[-1]
        while total - start > WINDOW + SLACK:
            aim = start + (total - start) // ceil((total - start) / WINDOW)
            place = bisect_left(self.openings, aim)
            near = [
                cut
                for cut in self.openings[max(0, place - 1) : place + 1]
                if LEAD < cut - start <= WINDOW + SLACK
            ]
            end = min(near, key=lambda cut: abs(cut - aim), default=aim)
            yield start, end
            start = end
        yield start, total

    def lead(self, start: int, *, with_title: bool) -> Integers:
        """The pieces of the title, of the heading above a list, and just before `start`."""
        chosen = set(range(max(0, start - LEAD), start))
        for number in (0 if with_title else None, self._heading(start)):
            if number is not None:
                first, after = self.openings[number : number + 2]
                chosen.update(range(first, min(after, first + LEAD, start)))
        return np.array(sorted(chosen), dtype=np.int64)

    def _heading(self, start: int) -> int | None:
        """Going up through short lines: the first with a colon at its end, or else the topmost."""
        topmost = None
        for number in reversed(range(bisect_left(self.openings, start))):
            first, after = self.openings[number : number + 2]
            if self.text[self.ends[after - 1] - 1] == ":":
                return number
            if (
                after - first > SHORT_LINE
                or start - first > HEADING_REACH
                or not self.marks[first] & STARTS_LINE
            ):
                break
            topmost = number
        return topmost


def piece_marks(text: str, starts: Integers, ends: Integers, own_names: Sequence[Span]) -> Integers:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    capital = (codes >= ord("A")) & (codes <= ord("Z"))
    marks: Integers = capital[starts] * CAPITAL + capital[ends - 1] * ENDS_IN_CAPITAL
    line_starts = starts.searchsorted((codes == ord("\n")).nonzero()[0])
    marks[line_starts[line_starts < len(marks)]] |= STARTS_LINE
    marks[0] |= STARTS_LINE
    for start, end in own_names:
        marks[starts.searchsorted(start) : starts.searchsorted(end)] |= OWN_DRUG
    return marks
