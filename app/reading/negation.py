"""Which words a text denies, after NegEx: a cue reaches to the end of its clause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from app.reading.cues import cue_matcher
from app.reading.phrases import Phrase, PhraseMatcher, Tokens
from app.reading.sentences import LONGEST, sentences

# How many words back a cue such as "was ruled out" reaches.
_REACH_BACK = 5
# Folding makes these meet "not" and "none".
_LOOKALIKES = frozenset({"note", "notes", "non", "nile"})
_ANSWER = re.compile(r"[:=?–—-] {0,3}([A-Za-z][A-Za-z ]{1,11}?) {0,3}(?=[.,;!)\r\n]|\Z)")
_ITEM_START = re.compile(r"[^,;:.!?\n]{0,80}")


@dataclass(frozen=True, slots=True)
class Scope:
    """Characters `start` to `end` are denied by the words at `cue`."""

    start: int
    end: int
    cue: tuple[int, int]


def negation_cue(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The words that deny this span, if any do. A cue inside it, as in "no appetite", is part of it."""
    offset = max(0, start - LONGEST)
    cue = denying_cue(negation_scopes(text[offset : end + LONGEST]), start - offset, end - offset)
    return cue and (cue[0] + offset, cue[1] + offset)


def denying_cue(scopes: Sequence[Scope], start: int, end: int) -> tuple[int, int] | None:
    """Like `negation_cue`, for asking about many spans of one text."""
    cues = [
        s.cue for s in scopes if (s.start <= start < s.end if s.cue[1] <= start else s.start < end <= s.end)
    ]
    outside = [cue for cue in cues if cue[1] <= start or end <= cue[0]]
    return min(outside, key=lambda cue: abs(cue[0] - start), default=None)


def negation_scopes(text: str) -> list[Scope]:
    """Every denied stretch of a text."""
    scopes = list(_answered(text))
    for offset, end in sentences(text):
        for start, stop, cue in _denied(text[offset:end]):
            scopes.append(Scope(offset + start, offset + stop, (offset + cue.start, offset + cue.end)))
    return scopes


def _denied(sentence: str) -> Iterator[tuple[int, int, Phrase[str]]]:
    tokens = Tokens.of(sentence)
    cues = [cue for cue in _cues().find(tokens) if sentence[cue.start : cue.end].lower() not in _LOOKALIKES]
    for number, cue in enumerate(cues):
        if cue.value == "before":
            limit = next((later for later in cues[number:] if later.value in ("end", "reversal")), None)
            if not (limit and limit.value == "reversal") and not _is_answer(sentence, cue):
                yield cue.end, _clause_end(sentence, cue, limit), cue
        elif cue.value == "after":
            reach = 1 if sentence[cue.start : cue.end].lower() == "free" else _REACH_BACK
            limits = [earlier.end for earlier in cues[:number] if earlier.value == "end"]
            yield max([tokens.spans[max(0, cue.first - reach)][0], *limits]), cue.start, cue


def _clause_end(sentence: str, cue: Phrase[str], limit: Phrase[str] | None) -> int:
    end = limit.start if limit else len(sentence)
    marks = ";)" if sentence.rfind("(", 0, cue.start) > sentence.rfind(")", 0, cue.start) else ";"
    return min([end, *(place for mark in marks if (place := sentence.find(mark, cue.end, end)) >= 0)])


def _is_answer(sentence: str, cue: Phrase[str]) -> bool:
    """Whether this is the "no" of "Nausea: no, rash: yes", which says nothing of what follows."""
    return sentence[cue.end : cue.end + 1] == ","


def _answered(text: str) -> Iterator[Scope]:
    for answer in _ANSWER.finditer(text):
        before = text[max(0, answer.start() - 80) : answer.start()]
        if _answers().get(answer[1]) and (item := _ITEM_START.match(before[::-1])):
            yield Scope(answer.start() - len(item[0]), answer.start(), answer.span(1))


@cache
def _cues() -> PhraseMatcher[str]:
    return cue_matcher("negation.txt", {"before", "after", "false", "end", "reversal"})


@cache
def _answers() -> PhraseMatcher[str]:
    return cue_matcher("negation.txt", {"answer"})
