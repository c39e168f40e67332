"""Mend the edges of the tagger's spans, which now and then cut a word or a phrase in two."""

import re
from collections.abc import Iterable
from functools import cache

from labelgap.reading.effects.wordings import Grammar, words_of
from labelgap.reading.tagger.windows import Span
from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.name_tables import effect_wordings
from labelgap_dictionaries.tables import shipped, values_by_kind

_WORD_START = re.compile(r"\w+['’]?\Z")
_WORD_END = re.compile(r"['’]t\b|(?<=['’])t\b", re.IGNORECASE)
_NEXT_WORD = re.compile(r"(?: (?:not|barely|hardly|even)\b)* \w+", re.IGNORECASE)
_GAP_IN_TERM = re.compile(r"[ \xa0]{0,2}|-")
_QUOTING = '"“” '
# Characters looked at before a span.
_REACH = 24


class Edges:
    def __init__(self) -> None:
        lists = values_by_kind(shipped("cues", "span-edges.txt"))
        cues = {kind: "|".join(words).replace("'", "['’]") for kind, words in lists.items()}
        self._unable = re.compile(rf"\b(?:{cues['unable']}) ?\Z", re.IGNORECASE)
        self._loose = re.compile(rf"(?:[ ,]+(?:{cues['loose']}))+\Z|[ ,]+\Z")
        self._grammar = Grammar()

    def mended(self, text: str, spans: Iterable[Span]) -> list[Span]:
        """Spans that come to overlap are joined, and so are neighbours that make one term."""
        found: list[Span] = []
        for span in spans:
            start, end = self._with_inability(text, *_whole_words(text, *span))
            if found and start < found[-1][1]:
                start, end = min(start, found[-1][0]), max(end, found.pop()[1])
            found.append((start, end))
        trimmed = [_unquoted(text, start, self._trimmed(text, start, end)) for start, end in found]
        return self._joined(text, trimmed)

    def _joined(self, text: str, spans: list[Span]) -> list[Span]:
        # From the right, since a word such as "leg" more often belongs to the effect after it.
        found: list[Span] = []
        for start, end in reversed(spans):
            touching = found and _GAP_IN_TERM.fullmatch(text, end, found[-1][0])
            one = touching and self._one_term(text[start:end], text[slice(*found[-1])])
            found.append((start, found.pop()[1] if one else end))
        return found[::-1]

    def _one_term(self, first: str, second: str) -> bool:
        """True for "gingival bleeding", "bleeding gingival", "heart burn" and "severe elbow itching"."""
        if not first[0].isalnum() or first[-1] in ".,;:!?":
            return False
        if not self._grammar.without(self._grammar.core(words_of(first)), "site"):
            return True
        if _is_wording(first) and _is_wording(second):
            # Two effects in a list without commas, unless the dictionary has them in just this order.
            return _is_wording(f"{first} {second}")
        return any(map(_is_wording, (f"{first} {second}", f"{first}{second}", f"{second} {first}")))

    def _with_inability(self, text: str, start: int, end: int) -> Span:
        if self._unable.match(text, start, end) and (verb := _NEXT_WORD.match(text, end)):
            return start, verb.end()
        before = self._unable.search(text, max(0, start - _REACH), start)
        return before.start() if before and before[0].lower().strip() not in ("can", "could") else start, end

    def _trimmed(self, text: str, start: int, end: int) -> int:
        loose = self._loose.search(text, start + 1, end)
        return loose.start() if loose else end


def _is_wording(words: str) -> bool:
    return phrase_key(words) in _wording_keys()


@cache
def _wording_keys() -> frozenset[str]:
    return frozenset(map(phrase_key, effect_wordings()))


def _unquoted(text: str, start: int, end: int) -> Span:
    """The tagger may take in the quotation marks around an effect."""
    inner = text[start:end].strip(_QUOTING)
    first = text.index(inner, start)
    return (first, first + len(inner)) if inner else (start, end)


def _whole_words(text: str, start: int, end: int) -> Span:
    """The tagger takes "can't" for three words."""
    cut = any(mark in text[max(0, start - 1) : start + 1] for mark in "'’")
    opening = cut and _WORD_START.search(text, max(0, start - _REACH), start)
    closing = _WORD_END.match(text, end)
    return opening.start() if opening else start, closing.end() if closing else end
