"""Rules that find people's names. The weaker the cue, the more the words after it must look like a name."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile

from labelgap.core.masking.details import Detail
from labelgap_dictionaries.name_tables import effect_wordings, everyday_words, given_names, never_names

Word = re.Match[str]

# An initial, or a word with its hyphens and apostrophes but without a closing "'s".
_WORD = r"(?:[^\W\d_]\.|[^\W\d_]{1,30}+(?:['’-](?!s\b)[^\W\d_]{1,30}+){0,2}+(?!\d))"
_CAPITALISED = rf"(?![a-zß-ÿ]){_WORD}"
_ANY_WORD = re.compile(_WORD)
_CAPITALISED_WORD = re.compile(rf"(?<!\w){_CAPITALISED}")

_PARTS = re.compile("['’-]")
# A dose shows that the word before it is a drug, even one that the tables lack.
_AFTER_DRUG = re.compile(r" (?:\d[\d.,/]* ?(?:mg|mcg|ml|iu|units?)|tablets?|capsules?)\b", re.IGNORECASE)
# Shorter words that end in "ing" or "ed" are as often names.
_LONG_PARTICIPLE = re.compile(r".{5,}(?:ing|ed)")

_PARTICLES = r"(?:(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|bin|al) ){0,2}"
_NAME = rf"{_CAPITALISED}(?:(?:,? |(?<=\.)){_PARTICLES}{_CAPITALISED}){{0,3}}"
_TOWN = rf",? (?i:of|from|(?:and )?(?:I )?liv(?:e|es|ing) in) ({_CAPITALISED}(?:,? {_CAPITALISED}){{0,2}})"
_AGE = r"(?i:aged? \d\d?|\d\d?[ -]?(?:y/?o|(?:yrs?|years?)[ -]old|[mf])\b)"
_BIRTH = r"(?i:d\.?o\.?b|date of birth|born|mrn)\b"
# A full stop ends a sentence, except after an abbreviation.
_GAP = r"(?:['’]s|(?i:(?<=pt|mr|ms)|(?<=mrs)|(?<=miss))\.)?"
_GAP += r"(?:[\s:;=,()\"“–-]{1,3}+|(?i:is|was|named|called)\b){0,4}"

_NAME_AFTER = re.compile(rf"{_GAP}(?<!\w)({_NAME})")
_WORDS_AFTER = re.compile(rf"{_GAP}(?<!\w)({_WORD}(?: {_WORD}){{0,2}})")
_NAME_BEFORE = re.compile(
    rf"(?<![\w'’-])({_NAME})(?:{_TOWN})?(?:[, (]{{1,3}}{_AGE})?(?: was)?[\s,;()/|–-]{{1,3}}\Z"
)
_TOWN_AFTER = re.compile(_TOWN)
_PARTICULARS_AFTER = re.compile(rf"[\s,;(–-]{{1,3}}(?:{_AGE}|{_BIRTH})")
_BIRTH_AFTER = re.compile(rf"(?: (?i:of|from) ({_WORD}(?: {_WORD})??))?[\s,(]{{1,3}}{_BIRTH}")
_BIRTH_NEARBY = re.compile(rf".{{0,80}}?\b{_BIRTH}")
_STATING = re.compile(r"['’]s |:| ?(?:is\b|[:=-])", re.IGNORECASE)
_FIELD_START = re.compile(r"(?:^|[.,;|(] ?|\t)\Z", re.MULTILINE)
_EPONYM = re.compile(r"[\w-]+(?: \w+)?(?:['’]s)? (?:syndrome|disease|palsy)\b", re.IGNORECASE)
_LOOK_BACK = 120


def name_before(text: str, start: int) -> Iterator[Detail]:
    """The name that ends just before `start`, as in "Family, Given (DOB …)"."""
    if found := _NAME_BEFORE.search(text, max(0, start - _LOOK_BACK), start):
        backwards = reversed([*_CAPITALISED_WORD.finditer(text, *found.span(1))])
        words = list(dropwhile(_is_effect, reversed([*takewhile(_can_be_name, backwards)])))
        if words and (_is_first_name(words[0]) or (len(words) > 1 and not all(map(_is_everyday, words)))):
            yield from _with_town(words)


def name_after(text: str, start: int, end: int, *, fewest: int = 2) -> Iterator[Detail]:
    """The name after `end`. It needs `fewest` words, unless an age, a birth date or a town follows."""
    words = _name_words(_NAME_AFTER.match(text, end))
    if not words or _is_effect(words[0]) or _has_dose(words[0]) or _EPONYM.match(text, words[0].start()):
        return
    first = words[0]
    # In a text that is all capitals, any two words would pass.
    is_rare = not _is_everyday(first) and (_is_initial(first) or not first[0].isupper())
    if _PARTICULARS_AFTER.match(text, words[-1].end()) or (_town(words) and not first[0].isupper()):
        is_name = len(words) > 1 or _is_first_name(first) or is_rare
    else:
        words = _one_name(words)
        is_name = len(words) >= fewest and (_is_first_name(first) or is_rare)
    if is_name:
        yield from _with_town(words)


def name_of_subject(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "Pt" or "I am". A name in lower case needs a birth date or record number after it."""
    yield from name_after(text, start, end)
    if _BIRTH_NEARBY.match(text, end) and (found := _WORDS_AFTER.match(text, end)):
        words = _name_words(found, _ANY_WORD)
        is_name = len(words) > 1 and (_is_first_name(words[0]) or not all(map(_is_everyday, words)))
        if is_name and not _is_effect(words[0]) and (rest := _BIRTH_AFTER.match(text, words[-1].end())):
            yield Detail(words[0].start(), words[-1].end(), "name")
            yield from [Detail(*rest.span(1), "address")] if rest[1] else []


def stated_name(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "my name is", one word is a name, even in lower case. Not so after "I can't sign my name"."""
    words = _name_words(_WORDS_AFTER.match(text, end), _ANY_WORD)
    if words and not _is_effect(words[0]) and (_STATING.match(text, end) or _is_first_name(words[0])):
        yield from _with_town(_one_name(words)[:2])
        yield from name_after(text, start, end)


def name_in_form(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "Name:", but not after "Brand name:"."""
    if _FIELD_START.search(text, max(0, start - 2), start):
        yield from name_after(text, start, end)


def name_with_title(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "Mr" or "Ms". "MR" and "MS" are also a scan and an illness, so they need two words."""
    return name_after(text, start, end, fewest=1 if text[start:end].istitle() else 2)


def name_of_relative(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "wife" or "son". One word must be a first name, since "I gave my son X" may name a drug."""
    words = _name_words(_NAME_AFTER.match(text, end))
    return name_after(text, start, end, fewest=1 if words and _is_first_name(words[0]) else 2)


def repeats(text: str, details: Iterable[Detail]) -> Iterator[Detail]:
    """Every other place where a word of one of these names stands."""
    words = (w for d in details if d.kind == "name" for w in _CAPITALISED_WORD.finditer(text, d.start, d.end))
    names = {w[0] for w in words if len(w[0]) > 2 and not (_is_everyday(w) or _is_never_name(w))}
    before = None
    for word in _CAPITALISED_WORD.finditer(text) if names else ():
        if word[0] in names:
            first = before if before and before.end() + 1 == word.start() and _is_first_name(before) else word
            yield Detail(first.start(), word.end(), "name")
        before = word


def _one_name(words: list[Word]) -> list[Word]:
    """The words up to one that may begin the report, as in "Pt Given Family Nausea"."""
    kept = words[:1]
    for word in words[1:]:
        is_surname = sum(not _is_initial(each) for each in kept) < 2 and word[0][0].isupper()
        is_next_item = word.string[kept[-1].end()] == "," and not (len(kept) == 1 and _is_first_name(word))
        if is_next_item or _is_effect(word) or ((_is_everyday(word) or _has_dose(word)) and not is_surname):
            break
        kept.append(word)
    return kept


def _with_town(words: list[Word]) -> Iterator[Detail]:
    """The name and any town after it. Nothing for initials alone, or for a drug such as "Allegra"."""
    if not all(_is_initial(word) or _is_never_name(word) for word in words):
        yield Detail(words[0].start(), words[-1].end(), "name")
        yield from _town(words)


def _town(name: list[Word]) -> list[Detail]:
    found = _TOWN_AFTER.match(name[-1].string, name[-1].end())
    words = _CAPITALISED_WORD.finditer(found.string, *found.span(1)) if found else ()
    place = list(takewhile(lambda w: _plain(w) == "new" or (_can_be_name(w) and not _is_effect(w)), words))
    return [Detail(place[0].start(), place[-1].end(), "address")] if place else []


def _name_words(found: re.Match[str] | None, word: re.Pattern[str] = _CAPITALISED_WORD) -> list[Word]:
    """The words in a match's first group, up to one that cannot be part of a name."""
    return list(takewhile(_can_be_name, word.finditer(found.string, *found.span(1)))) if found else []


def _plain(word: Word) -> str:
    return word[0].lower().rstrip(".")


def _is_initial(word: Word) -> bool:
    return len(_plain(word)) == 1


def _is_first_name(word: Word) -> bool:
    return _plain(word).partition("-")[0] in given_names()


def _is_effect(word: Word) -> bool:
    return _plain(word) in effect_wordings() and not _is_first_name(word)


def _is_everyday(word: Word) -> bool:
    """Whether it is an ordinary word, which can be a surname but is no sign of one."""
    return not _is_initial(word) and bool(
        _plain(word) in everyday_words() or _LONG_PARTICIPLE.fullmatch(word[0])
    )


def _has_dose(word: Word) -> bool:
    return bool(_AFTER_DRUG.match(word.string, word.end()))


def _is_never_name(word: Word) -> bool:
    first, *others = _PARTS.split(_plain(word))
    return first in never_names() or any(len(part) > 2 and part in never_names() for part in others)


def _can_be_name(word: Word) -> bool:
    """True of an initial unless it opens "D.O.B.", and of a first name even if a drug has it too."""
    if word[0].endswith("."):
        return not word.string.startswith(("D.O.B", "d.o.b"), word.start())
    return _is_first_name(word) or not _is_never_name(word)
