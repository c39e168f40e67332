"""What a text states of an effect's course: dose, time to onset, and what stopping or restarting did."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby
from typing import TypeVar

from labelgap.core.mention import DrugName, Mention, Role
from labelgap.reading.tagger.windows import Span
from labelgap.reading.text.negation import negation_cue
from labelgap.reading.text.phrases import Phrase, PhraseMatcher, Tokens, cue_matcher
from labelgap.reading.text.sentences import sentences
from labelgap_dictionaries.folding import phrase_key

_DOSE = re.compile(
    r"(?<![\w.,/])(?:\d{1,6}(?:[.,/-]\d{1,4}){0,2}|\.\d{1,3}) ?"
    r"(?:mgs?|mcg|[µμu]g|g|grams?|milligrams?|micrograms?|ml|iu|units?)\b(?:/(?:kg|m2|day|d|week|hr?)\b){0,2}(?!/)",
    re.IGNORECASE,
)
_COUNT = (
    r"\d{1,3}(?:[.-]\d{1,2})?|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve"
    r"|(?:a )?few|several|a couple(?: of)?"
)
_ORDINAL = r"first|second|third|fourth|fifth|next|\d{1,2}(?:st|nd|rd|th)"
_UNIT = r"(?:minute|min|hour|hr|day|night|week|wk|month|mo|year|yr|dose|pill|injection|infusion|cycle)s?\b"
_ROUGHLY = r"(?:(?:about|around|only|just|almost|approximately|less than|the first) )?"
_ONSET = re.compile(
    rf"\b(?:(?:after|within) {_ROUGHLY}(?:(?:{_COUNT}) ?)?{_UNIT}"
    rf"|(?:{_COUNT}) ?{_UNIT} (?:after|into|later)\b"
    rf"|(?:on|by|after) (?:the|my) (?:very )?(?:{_ORDINAL}) {_UNIT}"
    rf"|(?:on|by) (?:day|week) (?:{_COUNT})\b)",
    re.IGNORECASE,
)
# How near, in characters, a dose is to the name it goes with, and a time to the event it dates.
_BESIDE = 16
# How many sentences back "I stopped and it went away" can refer.
_REFERS_BACK = 3
# A long text is taken in blocks of characters, each with a margin of context.
_BLOCK, _MARGIN = 8000, 600

Placed = TypeVar("Placed", Mention, DrugName)


def with_course(text: str, names: Sequence[DrugName], mentions: Sequence[Mention]) -> Iterator[Mention]:
    """The mentions of a text of any length, which are in order, each with its course."""
    for block, own in groupby(mentions, key=lambda mention: mention.start // _BLOCK):
        low, high = max(0, block * _BLOCK - _MARGIN), (block + 1) * _BLOCK + _MARGIN
        part, near = text[low:high], [_moved(mention, -low) for mention in own]
        named = [_moved(name, -low) for name in names if low <= name.start < high]
        course = Course(part, sentences(part), named, near)
        yield from (_moved(course.detailed(mention), low) for mention in near)


def _moved(span: Placed, by: int) -> Placed:
    return replace(span, start=span.start + by, end=span.end + by) if by else span


class Course:
    """The statements of one text, found once for all its mentions."""

    def __init__(
        self, text: str, sentences: Sequence[Span], names: Sequence[DrugName], mentions: Sequence[Mention]
    ) -> None:
        self._text, self._sentences, self._names = text, sentences, names
        self._openings = [start for start, _ in sentences]
        self._adverse = [mention for mention in mentions if mention.role is Role.ADVERSE]

    def detailed(self, mention: Mention) -> Mention:
        if mention.role is not Role.ADVERSE:
            return mention
        return replace(
            mention,
            dose=self._dose(mention),
            onset=self._onset(mention),
            dechallenge=not mention.withdrawal
            and any(self._concerns(at, mention) for at in self._recoveries),
            rechallenge=any(self._concerns(at, mention) for at in self._relapses),
        )

    def _dose(self, mention: Mention) -> str | None:
        """The drug's nearest dose in this sentence or the one before, or else its only dose."""
        doses = [dose for dose, drug in self._doses if drug in (None, mention.drug)]
        near = [dose for dose in doses if 0 <= self._apart(dose.start(), mention.start) <= 1]
        if near:
            return min(
                near, key=lambda d: (self._apart(d.start(), mention.start), abs(d.start() - mention.start))
            )[0]
        only = len({dose[0].lower().replace(" ", "") for dose in doses}) == 1
        return doses[0][0] if only and all(name.drug == mention.drug for name in self._names) else None

    def _onset(self, mention: Mention) -> str | None:
        first, last = self._sentences[self._sentence(mention.start)]
        # In "it went away after two days" the time is that of the ending.
        times = list(_ONSET.finditer(self._text, first, last))
        cues = self._cues if times else []
        near = [(cue.start - _BESIDE, cue.end + _BESIDE) for cue in cues if first <= cue.start < last]
        starts = [time for time in times if not any(a < time.end() and time.start() < b for a, b in near)]
        return min(starts, key=lambda time: abs(time.start() - mention.start))[0] if starts else None

    @cached_property
    def _doses(self) -> list[tuple[re.Match[str], str | None]]:
        """Each dose with the drug named beside it, if one is."""
        doses = []
        for dose in _DOSE.finditer(self._text):
            gaps = [
                (max(name.start - dose.end(), dose.start() - name.end), name.drug) for name in self._names
            ]
            gap, drug = min(gaps, default=(0, None))
            doses.append((dose, drug if gap <= _BESIDE else None))
        return doses

    @cached_property
    def _cues(self) -> list[Phrase[str]]:
        return _matcher().find(Tokens.of(self._text))

    @cached_property
    def _recoveries(self) -> set[int]:
        return self._outcomes("stopped", "improved")

    @cached_property
    def _relapses(self) -> set[int]:
        return self._outcomes("restarted", "returned")

    def _outcomes(self, action: str, outcome: str) -> set[int]:
        """The sentences that affirm the outcome, with the action in them or in the sentence before."""
        acted = {
            self._sentence(cue.start) + later for cue in self._cues if cue.value == action for later in (0, 1)
        }
        stated = (cue for cue in self._cues if cue.value == outcome and self._sentence(cue.start) in acted)
        return {
            self._sentence(cue.start) for cue in stated if not negation_cue(self._text, cue.start, cue.end)
        }

    def _concerns(self, sentence: int, mention: Mention) -> bool:
        """An outcome is about the effects that its sentence names, or else about those just before."""
        if sentence in self._named:
            return not self._named[sentence].isdisjoint(self._words(mention))
        return 0 <= sentence - self._sentence(mention.start) <= _REFERS_BACK

    @cached_property
    def _named(self) -> dict[int, set[tuple[str | None, str]]]:
        named: dict[int, set[tuple[str | None, str]]] = {}
        for mention in self._adverse:
            named.setdefault(self._sentence(mention.start), set()).update(self._words(mention))
        return named

    def _words(self, mention: Mention) -> set[tuple[str | None, str]]:
        words = phrase_key(self._text[mention.start : mention.end]).split()
        return {(mention.drug, word) for word in words if len(word) > 2 and word != "and"}

    def _apart(self, earlier: int, later: int) -> int:
        return self._sentence(later) - self._sentence(earlier)

    def _sentence(self, place: int) -> int:
        return bisect_right(self._openings, place) - 1


@cache
def _matcher() -> PhraseMatcher[str]:
    return cue_matcher("course.txt", {"stopped", "improved", "restarted", "returned"})
