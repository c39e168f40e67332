"""What the words around an effect make of it: a reaction, a denial, an animal finding, an illness."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from labelgap.labels.statements.standing import Standing
from labelgap.labels.statements.terms import Term
from labelgap.reading.text.phrases import Phrase, PhraseMatcher, Tokens, cue_matcher
from labelgap_dictionaries.tables import rows, shipped, values

# Words that are no effect, allowed in a row between a cue and an effect of its list.
_MOST_STRAY_WORDS = 4
# A cue this early in its sentence, after a word such as "in", is part of an opening phrase.
_OPENING_WORDS = 6
_PAUSES = frozenset({",", "(", ")", "/", "and", "or", "nor"})


class Cue(NamedTuple):
    # None for a phrase that only looks like a cue.
    standing: Standing | None
    reach: str


class Cues:
    """The cue lists label-context.txt and label-terms.txt."""

    def __init__(self) -> None:
        self._entries = [
            (phrase, Cue(None if standing == "none" else Standing(standing), reach))
            for standing, reach, phrases in rows(shipped("cues", "label-context.txt"), 3)
            for phrase in values(phrases)
        ]
        self.forward = self._reaching("list", "rest", "examples", "self")
        self.back = self._reaching("back", "self")
        self.topic = self._reaching("topic", "self")
        self.heading = self._reaching("heading", "self")
        self.question = self._reaching("question")
        self.words = cue_matcher("label-terms.txt", {"item", "outcome"})
        self.aims = cue_matcher("label-terms.txt", {"treats", "whom", "aside"})
        self.stops = cue_matcher("label-terms.txt", {"verb", "stop"})
        self.examples = cue_matcher("label-terms.txt", {"examples"})

    def _reaching(self, *reaches: str) -> PhraseMatcher[Cue]:
        entries = ((phrase, cue) for phrase, cue in self._entries if cue.reach in reaches)
        return PhraseMatcher(entries, as_written=True)


def announced(matcher: PhraseMatcher[Cue], tokens: Tokens) -> Iterator[tuple[int, Standing]]:
    """The standings that a text's cues give, each with its place."""
    for start, _, _, _, (standing, _) in matcher.find(tokens):
        if standing and standing is not Standing.IGNORED:
            yield start, standing


class Context:
    """One sentence, with the effects found in it."""

    def __init__(self, cues: Cues, tokens: Tokens, terms: Sequence[Term]) -> None:
        self._cues = cues
        self.tokens = tokens
        self.terms = terms

    def standing(self, start: int, end: int) -> Standing | None:
        """What the sentence's own cues make of these characters. None when they say nothing."""
        masks = (cue for cue in self._forward if cue.value.standing is Standing.IGNORED)
        if any(cue.start < start < cue.end or (cue.start == start and end <= cue.end) for cue in masks):
            return Standing.IGNORED
        before = [cue for cue in self._forward if cue.end <= start and cue.value.reach != "self"]
        opened = next((cue.value.standing for cue in reversed(before) if self._reaches(cue, start)), None)
        return self._closed(end) or opened

    def _reaches(self, cue: Phrase[Cue], start: int) -> bool:
        if cue.value.reach == "examples":
            return any(cue.end <= p.start <= start for p in self._cues.examples.find(self.tokens))
        return cue.value.reach == "rest" or self._in_list(cue, start)

    def _in_list(self, cue: Phrase[Cue], start: int) -> bool:
        between = list(self._free_words(cue.end, start))
        if {";", ":"} & {*between} or between.count(")") > between.count("("):
            return False
        if _longest_run(between) > _MOST_STRAY_WORDS or self._first_stop(between):
            return False
        # "In patients with schizophrenia, nausea was reported": that comma ends the list.
        opens_clause = (
            "," in between and 0 < cue.first <= _OPENING_WORDS and cue.value.standing is not Standing.DENIED
        )
        return not (opens_clause and self._first_stop(self._free_words(start)) == "verb")

    def _closed(self, end: int) -> Standing | None:
        """The standing given by a cue that follows: "hepatitis was not observed", "migraine trials"."""
        cue = next((cue for cue in self._back if cue.start >= end), None)
        if cue is None or cue.value.reach != "back":
            return None
        between = list(self._free_words(end, cue.start))
        if cue.value.standing is not Standing.DENIED:
            return cue.value.standing if self._qualifies(cue, end, between) else None
        ended = ";" in between or any(self._cues.stops.get(word) == "stop" for word in between)
        # "Rash occurred and was not seen again": the first verb is the effect's own.
        ended = ended or self._first_stop(between[:-1]) is not None
        return None if ended or _longest_run(between) > 2 else Standing.DENIED

    def _qualifies(self, cue: Phrase[Cue], end: int, between: list[str]) -> bool:
        """Whether the effect only says what kind: "migraine clinical trials", "gout and asthma studies"."""
        before = self.tokens.spans[cue.first - 1][1]
        paired = between in (["and"], ["or"]) and any(term.end == before for term in self.terms)
        return before == end or between == ["clinical"] or paired

    def _free_words(self, start: int, end: int | None = None) -> Iterator[str]:
        return (word for place, word in self._free if start <= place and (end is None or place < end))

    def _first_stop(self, words: Iterable[str]) -> str | None:
        return next(filter(None, map(self._cues.stops.get, words)), None)

    @cached_property
    def _free(self) -> list[tuple[int, str]]:
        """The words that belong to no effect or set phrase, each with its place."""
        phrases = [cue[:2] for cue in self._forward if cue.value.reach == "self"]
        spans = (*phrases, *(term[:2] for term in self.terms))
        taken = {place for start, end in spans for place in range(start, end)}
        placed = zip(self.tokens.spans, self.tokens.written, strict=True)
        return [(start, word.lower()) for (start, _), word in placed if start not in taken]

    @cached_property
    def _forward(self) -> list[Phrase[Cue]]:
        return self._cues.forward.find(self.tokens)

    @cached_property
    def _back(self) -> list[Phrase[Cue]]:
        return self._cues.back.find(self.tokens)


def _longest_run(words: Sequence[str]) -> int:
    """The most words in a row without a pause."""
    longest = run = 0
    for word in words:
        run = 0 if word in _PAUSES else run + (not word.isdigit())
        longest = max(longest, run)
    return longest
