"""Which words can be part of a person's name."""

import re
from itertools import takewhile

from labelgap_dictionaries.name_tables import effect_wordings, everyday_words, given_names, never_names

Word = re.Match[str]

# An initial, or a word with its hyphens and apostrophes but without a closing "'s".
WORD = r"(?:[^\W\d_]\.|[^\W\d_]{1,30}+(?:['’-](?!s\b)[^\W\d_]{1,30}+){0,2}+(?!\d))"
CAPITALISED = rf"(?![a-zß-ÿ]){WORD}"
ANY_WORD = re.compile(WORD)
CAPITALISED_WORD = re.compile(rf"(?<!\w){CAPITALISED}")

_PARTS = re.compile("['’-]")
# What follows a drug that the tables lack.
_AFTER_DRUG = re.compile(r" (?:\d[\d.,/]* ?(?:mg|mcg|ml|iu|units?)|tablets?|capsules?)\b", re.IGNORECASE)
# Shorter words with these endings are as often names.
_LONG_PARTICIPLE = re.compile(r".{5,}(?:ing|ed)")


def name_words(pattern: re.Pattern[str], found: re.Match[str]) -> list[Word]:
    """The words of the first group, up to one that is no part of a name."""
    return list(takewhile(can_be_name, pattern.finditer(found.string, *found.span(1))))


def plain(word: Word) -> str:
    return word[0].lower().rstrip(".")


def is_initial(word: Word) -> bool:
    return len(plain(word)) == 1


def is_given(word: Word) -> bool:
    return plain(word).partition("-")[0] in given_names()


def is_effect(word: Word) -> bool:
    return plain(word) in effect_wordings() and not is_given(word)


def is_everyday(word: Word) -> bool:
    """Such a word can be a surname, but is no sign of one."""
    return not is_initial(word) and bool(
        plain(word) in everyday_words() or _LONG_PARTICIPLE.fullmatch(word[0])
    )


def has_dose(word: Word) -> bool:
    return bool(_AFTER_DRUG.match(word.string, word.end()))


def is_never_name(word: Word) -> bool:
    first, *others = _PARTS.split(plain(word))
    return first in never_names() or any(len(part) > 2 and part in never_names() for part in others)


def can_be_name(word: Word) -> bool:
    """An initial can, unless it opens "D.O.B.", and so can a first name that a drug has too."""
    if word[0].endswith("."):
        return not word.string.startswith(("D.O.B", "d.o.b"), word.start())
    return is_given(word) or not is_never_name(word)
