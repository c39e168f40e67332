"""Keep other languages from the tagger, which would take their unknown words for effects.

Only positive signs count, since a terse English review ("nausea, insomnia") has no small words either.
"""

import re
from functools import cache

from labelgap.reading.text.sentences import sentences
from labelgap_dictionaries.tables import shipped, values_by_kind

# One Greek letter is a symbol. Scripts without spaces count a word for every few letters.
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]{2,6}")
# Fewer foreign words than this can be a name or a phrase, such as "de la Tourette".
_CLEAR = 3


def english_only(text: str) -> str:
    """The text with its foreign sentences blanked out, so that offsets hold."""
    foreign, english = _signs(text)
    if foreign < _CLEAR:
        return text
    # In a foreign text, a sentence with no sign either way is foreign too.
    least_lead = 0 if foreign > english else _CLEAR
    kept, done = [], 0
    for start, end in sentences(text):
        foreign, english = _signs(text[start:end])
        if foreign - english >= least_lead:
            kept += [text[done:start], " " * (end - start)]
            done = end
    return "".join([*kept, text[done:]])


def is_foreign(text: str) -> bool:
    """Whether none of a text will be read, because of its language."""
    return english_only(text).isspace() and not text.isspace()


def is_foreign_word(word: str) -> bool:
    """Whether it is one of the small words of another language, such as "del"."""
    return word.lower() in _small_words()["foreign"]


def _signs(text: str) -> tuple[int, int]:
    """How many words point to another language, and how many to English."""
    words, known = text.lower().split(), _small_words()
    foreign = sum(map(known["foreign"].__contains__, words))
    foreign += 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text))
    return foreign, sum(map(known["english"].__contains__, words))


@cache
def _small_words() -> dict[str, set[str]]:
    return {kind: set(words) for kind, words in values_by_kind(shipped("cues", "languages.txt")).items()}
