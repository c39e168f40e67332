"""One list of a text's drug names, from the tables, the tagger and the text's own abbreviations."""

import re
from collections.abc import Iterable, Sequence

from labelgap.core.mention import DrugName, Text
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger.windows import Span

_DEFINITION = re.compile(r" ?\(([A-Za-z0-9][A-Za-z0-9-]{1,9})[),;]")
_SHORTEST_NAME = 2


def listed_names(text: Text, finder: DrugFinder) -> list[DrugName]:
    """The names that the tables know, and that of the text's own drug even if they don't."""
    names = finder.find(text.text)
    if not text.drug or text.drug not in text.text.lower() or any(name.drug == text.drug for name in names):
        return names
    literal = _occurrences(text.text, {text.drug: text.drug}, re.IGNORECASE)
    return _merged(names, literal)


def all_names(
    text: str, listed: Sequence[DrugName], tagged: Iterable[Span], finder: DrugFinder
) -> list[DrugName]:
    """Where the tables and the tagger overlap, the tables decide."""
    unlisted = [
        DrugName(start, end, finder.identify(words) or " ".join(words.lower().split()))
        for start, end in tagged
        if not _overlaps(start, end, listed) and _could_be_name(words := text[start:end])
    ]
    names = _merged(listed, unlisted)
    return _merged(_occurrences(text, _abbreviations(text, names)), names)


def _could_be_name(words: str) -> bool:
    return len(words) >= _SHORTEST_NAME and any(map(str.isalpha, words))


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
