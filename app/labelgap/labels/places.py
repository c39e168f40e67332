"""Find where a quote, some words or an effect stand in a label's text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from labelgap.core.label import Label, Section
from labelgap.labels.statements.named_as import SECTION_DEFAULTS, NamedAs
from labelgap.labels.statements.reader import LabelStatements
from labelgap.labels.statements.sentences import LabelSentence
from labelgap.labels.verdict.closeness import Closeness
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens

PATH_SEPARATOR = " > "


class Place(NamedTuple):
    """Characters `start` to `end` of a section's text, or of its title. They sort in reading order."""

    section: int
    in_text: bool
    start: int
    end: int


class EffectPlace(NamedTuple):
    place: Place
    closeness: Closeness
    # None in a section that verdicts don't read, such as dosing.
    named_as: NamedAs | None


def place_of_quote(sections: Sequence[Section], title: str, quote: str) -> Place | None:
    """Where a quote from the section of this title stands. A line of its own is preferred."""
    words = r"\s+".join(map(re.escape, quote.split()))
    numbers = [number for number, section in enumerate(sections) if section.title == title and words]
    for in_text, pattern in ((True, rf"(?m)^\W*({words})$"), (False, f"({words})$"), (True, f"({words})")):
        for number in numbers:
            if found := re.search(pattern, sections[number].text if in_text else title):
                return Place(number, in_text, *found.span(1))
    return None


def places_of_words(label: Label, words: str) -> Iterator[Place]:
    """Each place where a word begins with these words, in any case: "myasth" finds "Myasthenia"."""
    pattern = re.compile(r"(?<!\w)" + r"[\s-]+".join(map(re.escape, words.split())) + r"\w*", re.IGNORECASE)
    for number, section in enumerate(label.sections if words.strip() else ()):
        in_title = pattern.finditer(section.title, heading_start(label.sections, number))
        yield from (Place(number, False, *found.span()) for found in in_title)
        yield from (Place(number, True, *found.span()) for found in pattern.finditer(section.text))


def places_of_effects(
    statements: LabelStatements, near: Mapping[str, Closeness], vocabulary: Vocabulary
) -> Iterator[EffectPlace]:
    """Each place that names one of these effects, in any wording."""
    sections = statements.label.sections
    starts = _sentence_places(sections, statements.sentences)
    for id_, closeness in near.items():
        for sentence, span in statements.occurrences.get(id_, ()):
            named_as = statements.at(sentence, span).named_as
            if named_as is not NamedAs.IGNORED and (whole := starts.get(id(sentence))):
                place = whole._replace(start=whole.start + span.start, end=whole.start + span.end)
                yield EffectPlace(place, closeness, named_as)
    for number, section in enumerate(sections):
        if section.kind not in SECTION_DEFAULTS:
            for phrase in vocabulary.matcher.find(Tokens.of(section.text)):
                if (closeness := near.get(phrase.value.id, Closeness.ALIKE)) <= Closeness.VARIANT:
                    yield EffectPlace(Place(number, True, phrase.start, phrase.end), closeness, None)


def heading_start(sections: Sequence[Section], number: int) -> int:
    """Where a section's title goes on after the headings that it shares with the section before."""
    title, start = sections[number].title, 0
    before = sections[number - 1].title + PATH_SEPARATOR if number else ""
    for part in title.split(PATH_SEPARATOR)[:-1]:
        if not before.startswith(title[: start + len(part)] + PATH_SEPARATOR):
            break
        start += len(part) + len(PATH_SEPARATOR)
    return start


def _sentence_places(sections: Sequence[Section], sentences: Sequence[LabelSentence]) -> dict[int, Place]:
    """Each sentence's place, by its `id()`. They come in the label's order, each section's title first."""
    places: dict[int, Place] = {}
    keys, number, cursor = [(section.kind, section.title) for section in sections], -1, 0
    for sentence in sentences:
        key = sentence.section, sentence.section_title
        start = (
            sections[number].text.find(sentence.text, cursor) if number >= 0 and keys[number] == key else -1
        )
        if start >= 0:
            cursor = start + len(sentence.text)
            places[id(sentence)] = Place(number, True, start, cursor)
        elif sentence.is_title:
            if key in keys[number + 1 :]:
                number, cursor = keys.index(key, number + 1), 0
            end = len(sentence.section_title)
            places[id(sentence)] = Place(number, False, end - len(sentence.text), end)
    return places
