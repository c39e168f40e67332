"""Tell whether a text denies something ("no rash"), by the NegEx method. The words are in negation.txt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from labelgap.reading.text.phrases import Phrase, PhraseMatcher, Tokens, cue_matcher
from labelgap.reading.text.sentences import LONGEST, sentences

# How many words back a cue such as "was ruled out" reaches.
_REACH_BACK = 5
_ANSWER = re.compile(r"[:=?–—-] {0,3}([A-Za-z][A-Za-z ]{1,11}?) {0,3}(?=[.,;!)\r\n]|\Z)")
_ITEM_START = re.compile(r"[^,;:.!?\n]{0,80}")


@dataclass(frozen=True, slots=True)
class _Scope:
    """Characters `start` to `end` are denied by the words at `cue`."""

    start: int
    end: int
    cue: tuple[int, int]

    def denies(self, start: int, end: int) -> bool:
        if self.cue[1] <= start:
            return self.start <= start < self.end
        return self.start < end <= self.end


def negation_cue(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Where the words that deny `text[start:end]` are, or None. The "no" of "no appetite" is no denial."""
    offset = max(0, start - LONGEST)
    near, start, end = text[offset : end + LONGEST], start - offset, end - offset
    scopes = list(_denied_by_answers(near))
    for opening, close in sentences(near):
        if opening < end and start < close:
            scopes.extend(_denied_by_cues(near[opening:close], opening))
    cues = [scope.cue for scope in scopes if scope.denies(start, end)]
    cue = min(cues, key=lambda cue: abs(cue[0] - start), default=None)
    return cue and (cue[0] + offset, cue[1] + offset)


def _denied_by_cues(sentence: str, offset: int) -> Iterator[_Scope]:
    tokens = Tokens.of(sentence)
    cues = _cues().find(tokens)
    for number, cue in enumerate(cues):
        place = cue.start + offset, cue.end + offset
        if cue.value == "before":
            limit = next((later for later in cues[number:] if later.value in ("end", "reversal")), None)
            if not (limit and limit.value == "reversal") and not _is_answer(sentence, cue):
                yield _Scope(place[1], _clause_end(sentence, cue, limit) + offset, place)
        elif cue.value == "after":
            reach = 1 if sentence[cue.start : cue.end].lower() == "free" else _REACH_BACK
            limits = [earlier.end for earlier in cues[:number] if earlier.value == "end"]
            yield _Scope(max([tokens.spans[max(0, cue.first - reach)][0], *limits]) + offset, place[0], place)


def _clause_end(sentence: str, cue: Phrase[str], limit: Phrase[str] | None) -> int:
    end = limit.start if limit else len(sentence)
    marks = ";)" if sentence.rfind("(", 0, cue.start) > sentence.rfind(")", 0, cue.start) else ";"
    return min([end, *(place for mark in marks if (place := sentence.find(mark, cue.end, end)) >= 0)])


def _is_answer(sentence: str, cue: Phrase[str]) -> bool:
    """Whether this is the "no" of "Nausea: no, rash: yes", which says nothing of what follows."""
    return sentence[cue.end : cue.end + 1] == ","


def _denied_by_answers(text: str) -> Iterator[_Scope]:
    """The items of a form that are answered with no: "Nausea: none"."""
    for answer in _ANSWER.finditer(text):
        before = text[max(0, answer.start() - 80) : answer.start()]
        if _answers().get(answer[1]) and (item := _ITEM_START.match(before[::-1])):
            yield _Scope(answer.start() - len(item[0]), answer.start(), answer.span(1))


@cache
def _cues() -> PhraseMatcher[str]:
    return cue_matcher("negation.txt", {"before", "after", "false", "end", "reversal"})


@cache
def _answers() -> PhraseMatcher[str]:
    return cue_matcher("negation.txt", {"answer"})
