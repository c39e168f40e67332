"""One list of a text's drug names, from the tables, the tagger and the text's own abbreviations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from labelgap.core.mention import DrugName, Text
from labelgap.reading.drugs.context import is_meant_as_drug, is_person
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger.windows import Span, WindowedText
from labelgap_dictionaries.drug_tables import name_key, without_biologic_suffix, word_lists
from labelgap_dictionaries.name_tables import given_names

_DEFINITION = re.compile(r" ?\(([A-Za-z0-9][A-Za-z0-9-]{1,9})[),;]")
_WORD_BEFORE = re.compile(r"\w+\Z")
_STRAY_MARKS = " .,:;/'’-"
_SHORTEST_NAME = 2
# Characters looked at before a name.
_REACH = 24


def listed_names(text: Text, finder: DrugFinder) -> list[DrugName]:
    """The names that the tables know, and that of the text's own drug even if they don't."""
    names = finder.find(text.text)
    if not text.drug or text.drug not in text.text.lower() or any(name.drug == text.drug for name in names):
        return names
    literal = _occurrences(text.text, {text.drug: text.drug}, re.IGNORECASE)
    return _merged(names, (replace(name, end=finder.name_end(text.text, name.end)) for name in literal))


def all_names(
    text: str, listed: Sequence[DrugName], tagged: Iterable[Span], layout: WindowedText, finder: DrugFinder
) -> list[DrugName]:
    """`tagged` are runs of the layout's words. Where the tables and the tagger overlap, the tables decide."""
    spans = (_whole_name(text, *layout.characters(words)) for words in tagged)
    unlisted = [
        DrugName(start, end, finder.identify(text[start:end]) or _spelt_plainly(text[start:end]))
        for start, end in spans
        if not _overlaps(start, end, listed) and _could_be_name(text, start, end)
    ]
    # One place that shows a word to be a drug speaks for its other places.
    believed = {name.drug for name in unlisted if _is_believable(text, name, layout, finder)}
    whole = (replace(name, end=finder.name_end(text, name.end)) for name in unlisted if name.drug in believed)
    names = _merged(listed, whole)
    return _merged(_occurrences(text, _abbreviations(text, names)), names)


def _whole_name(text: str, start: int, end: int) -> Span:
    """The tagger takes a hyphen for a word, so it may start a name there, or end one with a stray mark."""
    if text[start] == "-" and (opening := _WORD_BEFORE.search(text, max(0, start - _REACH), start)):
        start = opening.start()
    inner = text[start:end].strip(_STRAY_MARKS)
    start = text.index(inner, start)
    return start, start + len(inner)


def _spelt_plainly(words: str) -> str:
    """The key of a drug that the tables lack: its name, without a device or release mark after it."""
    name = without_biologic_suffix(words).split()
    while len(name) > 1 and name[-1] in word_lists("forms")["device"] | word_lists("forms")["release"]:
        name.pop()
    return " ".join(name)


def _could_be_name(text: str, start: int, end: int) -> bool:
    words = text[start:end]
    if len(words) < _SHORTEST_NAME or not any(map(str.isalpha, words)):
        return False
    return name_key(words) not in word_lists("forms")["device"] and not is_person(text, start, end)


def _is_believable(text: str, name: DrugName, layout: WindowedText, finder: DrugFinder) -> bool:
    """A first name or a common word is a drug only where the words around it say so."""
    written = text[name.start : name.end]
    words = name_key(written).split()
    if finder.identify(written):
        return True
    if words[0] in given_names():
        return is_meant_as_drug("word", text, name.start, name.end)
    # The tagger's vocabulary holds the common words of English whole, and others in pieces.
    common = layout.piece_count[slice(*layout.words(name.start, name.end))].max() == 1
    substances = word_lists("substances")["substance"] | word_lists("ordinary")["substance"]
    coded = any(map(str.isdigit, written))
    if not common or coded or not substances.isdisjoint(words):
        return True
    return is_meant_as_drug("substance", text, name.start, name.end)


def _abbreviations(text: str, names: Sequence[DrugName]) -> dict[str, str]:
    """The drug of each short form defined as in "doxorubicin (DOX)"."""
    defined = ((name, _DEFINITION.match(text, name.end)) for name in names)
    return {
        short[1]: name.drug
        for name, short in defined
        if short and _shortens(short[1], text[name.start : name.end])
    }


def _shortens(short: str, name: str) -> bool:
    letters = [letter for letter in short.lower() if letter.isalpha()]
    capitals = sum(map(str.isupper, short))
    shared = sum(letter in name.lower() for letter in letters)
    return capitals >= min(2, len(letters)) > 0 and len(short) < len(name) and 2 * shared > len(letters)


def _occurrences(text: str, drugs: dict[str, str], flags: int = 0) -> list[DrugName]:
    found = (
        DrugName(*match.span(), drug)
        for words, drug in drugs.items()
        for match in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text, flags)
    )
    return _merged([], found)


def _merged(first: Sequence[DrugName], others: Iterable[DrugName]) -> list[DrugName]:
    names = list(first)
    for name in others:
        if not _overlaps(name.start, name.end, names):
            names.append(name)
    return sorted(names, key=lambda name: name.start)


def _overlaps(start: int, end: int, names: Sequence[DrugName]) -> bool:
    return any(start < name.end and name.start < end for name in names)
