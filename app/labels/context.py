"""What the words around an effect make of it: a reaction, a denial, an animal finding, an illness."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.labels.standing import Standing
from app.labels.terms import Term
from app.reading.cues import cue_matcher
from app.reading.phrases import Phrase, PhraseMatcher, Tokens
from dictionaries.tables import rows, shipped, values

# Words that are no effect, allowed between a cue and an effect in its list.
_MOST_STRAY_WORDS = 4
_MARKS = frozenset(",()/") | {"and", "or", "nor"}


class Cue(NamedTuple):
    # None for a phrase that only looks like a cue.
    standing: Standing | None
    reach: str


class Cues:
    """The cue lists named label-context.txt and label-terms.txt."""

    def __init__(self) -> None:
        table = rows(shipped("cues", "label-context.txt"), 3)
        entries = [
            (phrase, Cue(None if standing == "none" else Standing(standing), reach))
            for standing, reach, phrases in table
            for phrase in values(phrases)
        ]

        def reaching(*reaches: str) -> PhraseMatcher[Cue]:
            return PhraseMatcher((phrase, cue) for phrase, cue in entries if cue.reach in reaches)

        self.forward = reaching("list", "rest", "self")
        self.back = reaching("back", "self")
        self.topic = reaching("topic", "self")
        self.heading = reaching("heading", "self")
        self.question = reaching("question")
        self.words = cue_matcher("label-terms.txt", {"item", "outcome", "treats"})
        self.stops = cue_matcher("label-terms.txt", {"verb", "stop"})


def announced(matcher: PhraseMatcher[Cue], tokens: Tokens) -> list[Standing]:
    found = (phrase.value.standing for phrase in matcher.find(tokens))
    return [standing for standing in found if standing and standing is not Standing.IGNORED]


@dataclass(frozen=True, slots=True)
class Context:
    """One sentence, with the effects found in it."""

    cues: Cues
    tokens: Tokens
    terms: Sequence[Term]

    def standing(self, start: int, end: int) -> Standing | None:
        """What the sentence's own cues make of these characters. None when they say nothing."""
        cues = self.cues.forward.find(self.tokens)
        if any(c.value.standing is Standing.IGNORED and c.start <= start and end <= c.end for c in cues):
            return Standing.IGNORED
        before = [cue for cue in cues if cue.end <= start and cue.value.reach != "self"]
        opened = next((cue.value.standing for cue in reversed(before) if self._reaches(cue, start)), None)
        return self._closed(end) or opened

    def _reaches(self, cue: Phrase[Cue], start: int) -> bool:
        if cue.value.reach == "rest":
            return True
        between = list(self._free_words(cue.end, start))
        if ";" in between or self._stray(between) > _MOST_STRAY_WORDS or any(map(self._stop, between)):
            return False
        if between.count(")") > between.count("("):
            return False
        # "In patients with schizophrenia, nausea was reported": the comma ends the list.
        after = self._free_words(start, self.tokens.spans[-1][1])
        ending = next(filter(None, map(self._stop, after)), None)
        parted = ":" in between or ("," in between and ending == "verb" and cue.first > 0)
        return not parted or (cue.value.standing is Standing.DENIED and ":" not in between)

    def _closed(self, end: int) -> Standing | None:
        """The standing given by a cue that follows: "hepatitis was not observed"."""
        cue = next((cue for cue in self.cues.back.find(self.tokens) if cue.start >= end), None)
        if cue is None or cue.value.reach != "back":
            return None
        between = list(self._free_words(end, cue.start))
        if cue.value.standing is not Standing.DENIED:
            return cue.value.standing if set(between) <= {"clinical", "wer", "was"} else None
        ended = ";" in between or any(self._stop(word) == "stop" for word in between) or "and" in between[-2:]
        return None if ended or self._stray(between) > 2 else Standing.DENIED

    def _free_words(self, start: int, end: int) -> Iterator[str]:
        """The words between two places that belong to no effect."""
        for word, (first, last) in zip(self.tokens.words, self.tokens.spans, strict=True):
            if start <= first and last <= end and not any(t.start <= first < t.end for t in self.terms):
                yield word

    def _stop(self, word: str) -> str | None:
        return self.cues.stops.get(word)

    @staticmethod
    def _stray(words: Sequence[str]) -> int:
        """The longest run of words without a comma or conjunction."""
        longest = run = 0
        for word in words:
            run = 0 if word in _MARKS else run + (not word.isdigit())
            longest = max(longest, run)
        return longest
