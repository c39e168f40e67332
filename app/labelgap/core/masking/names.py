"""The names that a text introduces. The less a cue says, the more the words after it must look like a name.

Each rule is given the text and the place of its cue.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile

from labelgap.core.masking.detail import Detail
from labelgap.core.masking.name_words import (
    ANY_WORD,
    CAPITALISED,
    CAPITALISED_WORD,
    WORD,
    Word,
    can_be_name,
    has_dose,
    is_effect,
    is_everyday,
    is_given,
    is_initial,
    is_never_name,
    name_words,
    plain,
)

_PARTICLES = r"(?:(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|bin|al) ){0,2}"
_NAME = rf"{CAPITALISED}(?:(?:,? |(?<=\.)){_PARTICLES}{CAPITALISED}){{0,3}}"
_TOWN = rf",? (?i:of|from|(?:and )?(?:I )?liv(?:e|es|ing) in) ({CAPITALISED}(?:,? {CAPITALISED}){{0,2}})"
_AGE = r"(?i:aged? \d\d?|\d\d?[ -]?(?:y/?o|(?:yrs?|years?)[ -]old|[mf])\b)"
_BIRTH = r"(?i:d\.?o\.?b|date of birth|born|mrn)\b"
# A full stop ends a sentence, except after an abbreviation.
_GAP = r"(?:['’]s|(?i:(?<=pt|mr|ms)|(?<=mrs)|(?<=miss))\.)?"
_GAP += r"(?:[\s:;=,()\"“–-]{1,3}+|(?i:is|was|named|called)\b){0,4}"

_NAME_AFTER = re.compile(rf"{_GAP}(?<!\w)({_NAME})")
_WORDS_AFTER = re.compile(rf"{_GAP}(?<!\w)({WORD}(?: {WORD}){{0,2}})")
_NAME_BEFORE = re.compile(
    rf"(?<![\w'’-])({_NAME})(?:{_TOWN})?(?:[, (]{{1,3}}{_AGE})?(?: was)?[\s,;()/|–-]{{1,3}}\Z"
)
_TOWN_AFTER = re.compile(_TOWN)
_PARTICULARS_AFTER = re.compile(rf"[\s,;(–-]{{1,3}}(?:{_AGE}|{_BIRTH})")
_BIRTH_AFTER = re.compile(rf"(?: (?i:of|from) ({WORD}(?: {WORD})??))?[\s,(]{{1,3}}{_BIRTH}")
_BIRTH_NEARBY = re.compile(rf".{{0,80}}?\b{_BIRTH}")
_STATING = re.compile(r"['’]s |:| ?(?:is\b|[:=-])", re.IGNORECASE)
_FIELD_START = re.compile(r"(?:^|[.,;|(] ?|\t)\Z", re.MULTILINE)
_EPONYM = re.compile(r"[\w-]+(?: \w+)?(?:['’]s)? (?:syndrome|disease|palsy)\b", re.IGNORECASE)
_REACH = 120


def name_before(text: str, start: int) -> Iterator[Detail]:
    """The owner of a birth date or a record number: "Family, Given (DOB …)"."""
    if found := _NAME_BEFORE.search(text, max(0, start - _REACH), start):
        backwards = reversed([*CAPITALISED_WORD.finditer(text, *found.span(1))])
        words = list(dropwhile(is_effect, reversed([*takewhile(can_be_name, backwards)])))
        if words and (is_given(words[0]) or (len(words) > 1 and not all(map(is_everyday, words)))):
            yield from _with_town(words)


def name_after(text: str, start: int, end: int, *, fewest: int = 2) -> Iterator[Detail]:
    """Capitalised words. A birth date, an age or a town after them shows that they are a name."""
    found = _NAME_AFTER.match(text, end)
    words = name_words(CAPITALISED_WORD, found) if found else []
    if not words or is_effect(words[0]) or has_dose(words[0]) or _EPONYM.match(text, words[0].start()):
        return
    first = words[0]
    # In a text that is all capitals, any two words would pass.
    is_rare = not is_everyday(first) and (is_initial(first) or not first[0].isupper())
    if _PARTICULARS_AFTER.match(text, words[-1].end()) or (_town(words) and not first[0].isupper()):
        is_name = len(words) > 1 or is_given(first) or is_rare
    else:
        words = _one_name(words)
        is_name = len(words) >= fewest and (is_given(first) or is_rare)
    if is_name:
        yield from _with_town(words)


def name_of_subject(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "Pt" or "I am". Without capitals to go by, only a birth date or the like shows a name."""
    yield from name_after(text, start, end)
    if _BIRTH_NEARBY.match(text, end) and (found := _WORDS_AFTER.match(text, end)):
        words = name_words(ANY_WORD, found)
        is_name = len(words) > 1 and (is_given(words[0]) or not all(map(is_everyday, words)))
        if is_name and not is_effect(words[0]) and (rest := _BIRTH_AFTER.match(text, words[-1].end())):
            yield Detail(words[0].start(), words[-1].end(), "name")
            yield from [Detail(*rest.span(1), "address")] if rest[1] else []


def stated_name(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "my name is", one word is a name, even in lower case. Not so after "I can't sign my name"."""
    found = _WORDS_AFTER.match(text, end)
    words = name_words(ANY_WORD, found) if found else []
    if words and not is_effect(words[0]) and (_STATING.match(text, end) or is_given(words[0])):
        yield from _with_town(_one_name(words)[:2])
        yield from name_after(text, start, end)


def name_in_form(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "Name:", but not after "Brand name:"."""
    if _FIELD_START.search(text, max(0, start - 2), start):
        yield from name_after(text, start, end)


def name_with_title(text: str, start: int, end: int) -> Iterator[Detail]:
    """After "Mr" or "Ms". In capitals they are a scan and an illness."""
    return name_after(text, start, end, fewest=1 if text[start:end].istitle() else 2)


def name_of_relative(text: str, start: int, end: int) -> Iterator[Detail]:
    """One word must be a first name, because "I gave my son X" may name a drug that the tables lack."""
    found = _NAME_AFTER.match(text, end)
    words = name_words(CAPITALISED_WORD, found) if found else []
    return name_after(text, start, end, fewest=1 if words and is_given(words[0]) else 2)


def repeats(text: str, details: Iterable[Detail]) -> Iterator[Detail]:
    """Whoever was introduced is often named again by one word."""
    words = (w for d in details if d.kind == "name" for w in CAPITALISED_WORD.finditer(text, d.start, d.end))
    names = {w[0] for w in words if len(w[0]) > 2 and not (is_everyday(w) or is_never_name(w))}
    before = None
    for word in CAPITALISED_WORD.finditer(text) if names else ():
        if word[0] in names:
            first = before if before and before.end() + 1 == word.start() and is_given(before) else word
            yield Detail(first.start(), word.end(), "name")
        before = word


def _one_name(words: list[Word]) -> list[Word]:
    """Up to a word that may begin the report: "Pt Given Family Nausea", "Pt Given Family, Cramps"."""
    kept = words[:1]
    for word in words[1:]:
        is_surname = sum(not is_initial(each) for each in kept) < 2 and word[0][0].isupper()
        is_next_item = word.string[kept[-1].end()] == "," and not (len(kept) == 1 and is_given(word))
        if is_next_item or is_effect(word) or ((is_everyday(word) or has_dose(word)) and not is_surname):
            break
        kept.append(word)
    return kept


def _with_town(words: list[Word]) -> Iterator[Detail]:
    """Initials alone have been made anonymous already, and "Allegra" alone is the drug."""
    if not all(is_initial(word) or is_never_name(word) for word in words):
        yield Detail(words[0].start(), words[-1].end(), "name")
        yield from _town(words)


def _town(name: list[Word]) -> list[Detail]:
    found = _TOWN_AFTER.match(name[-1].string, name[-1].end())
    words = CAPITALISED_WORD.finditer(found.string, *found.span(1)) if found else ()
    place = list(takewhile(lambda w: plain(w) == "new" or (can_be_name(w) and not is_effect(w)), words))
    return [Detail(place[0].start(), place[-1].end(), "address")] if place else []
