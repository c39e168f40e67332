"""Split text into sentences, as people really type them."""

import re
from collections.abc import Iterator
from functools import cache

from labelgap_dictionaries.tables import rows, shipped, values

# A longer stretch is a run-on, and is cut at its last pause.
LONGEST = 500

_STOP = re.compile(r"""[\n\r\u2028\u2029]|[.!?…]+["'’”)\]]*""")
_WORD_BEFORE = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]+\Z")
_NEXT = re.compile(r"\s{0,20}(\S?)")
_ADDRESS_GOES_ON = re.compile(r"(?:com|org|net|gov|edu|co|uk|html?|php|pdf)\b|[\w.-]{0,40}[/@]")
_TWO_LETTERS_OR_I = re.compile(r"[^\W\d_]{2}|[iIA][ '’]")
_PAUSES = ("; ", " but ", ", ", " and ", " ")


def sentences(text: str) -> list[tuple[int, int]]:
    """The span of each sentence, without the space around it. A line break always ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, stop):
            spans.extend(_pieces(text, start, stop.end()))
            start = stop.end()
    spans.extend(_pieces(text, start, len(text)))
    return spans


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0].isspace():
        return True
    following = match[1] if (match := _NEXT.match(text, stop.end())) else ""
    if following and following in ",;:":
        return False
    if stop[0] != ".":
        return stop[0][-1] not in ")]" or not following.islower()
    word = (
        match[0].lower()
        if (match := _WORD_BEFORE.search(text[max(0, stop.start() - 12) : stop.start()]))
        else ""
    )
    kind = _abbreviations().get(word)
    if kind == "never":
        return False
    if not text[stop.end() : stop.end() + 1].isspace():
        return _only_lacks_space(text, stop.end(), word)
    shortened = kind is not None or "." in word or len(word) == 1
    return following.isupper() or not shortened


def _only_lacks_space(text: str, position: int, word: str) -> bool:
    """True for "dizzy.Then", false for "2.5", "b.i.d" and "drugs.com"."""
    if len(word) == 1 or word == "www" or _ADDRESS_GOES_ON.match(text, position):
        return False
    return _TWO_LETTERS_OR_I.match(text, position) is not None


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end if end - start <= LONGEST else _last_pause(text, start)
        piece = text[start:cut]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start = cut


def _last_pause(text: str, start: int) -> int:
    places = (text.rfind(pause, start + LONGEST // 2, start + LONGEST) for pause in _PAUSES)
    return next((place + 1 for place in places if place >= 0), start + LONGEST)


@cache
def _abbreviations() -> dict[str, str]:
    table = rows(shipped("cues", "abbreviations.txt"), 2)
    return {word: kind for kind, words in table for word in values(words)}
