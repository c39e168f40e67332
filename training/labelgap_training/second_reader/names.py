"""Wordings beside the names that the encoder finds nearest, for learning which name is right."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import NamedTuple

from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.second.naming import NAMES_OFFERED
from labelgap_dictionaries.tables import rows, values
from labelgap_training.labelled import COLLECTIONS, Split

# How often a dictionary wording is shown without its own concept, so that "none of these" is learnt too.
WITHOUT_ITS_CONCEPT = 0.25


class Option(NamedTuple):
    name: str
    right: bool


class NameExample(NamedTuple):
    wording: str
    options: list[Option]


def labelled_wordings(data: Path, split: Split) -> list[tuple[str, set[str]]]:
    """Each with the ids of its right concepts. Those that only their context explains are left out."""
    table = [row for row in rows(files("labelgap_training.labelled") / "names.txt", 6) if row[2] == split]
    texts = {(name, text.id): text.text for name, read in COLLECTIONS.items() for text in read(data)}
    return [
        (texts[collection, id_][slice(*map(int, span.split("-")))].lower(), set(values(concepts)))
        for collection, id_, _, span, concepts, remark in table
        if remark != "context"
    ]


def real_names(
    wordings: Sequence[tuple[str, set[str]]], normaliser: Normaliser, vocabulary: Vocabulary
) -> Iterator[NameExample]:
    nearest = normaliser.nearest([wording for wording, _ in wordings], NAMES_OFFERED)
    for (wording, right), near in zip(wordings, nearest, strict=True):
        yield NameExample(wording, [Option(c.name, _is_among(c.id, right, vocabulary)) for c, _ in near])


def dictionary_names(normaliser: Normaliser, vocabulary: Vocabulary, random: Random) -> Iterator[NameExample]:
    wordings = [(w, c) for c in vocabulary.concepts.values() for w in c.wordings if w != c.name]
    nearest = normaliser.nearest([wording for wording, _ in wordings], 2 * NAMES_OFFERED)
    for (wording, own), near in zip(wordings, nearest, strict=True):
        # A broader concept is neither the answer nor wrong.
        options = [
            Option(c.name, _is_among(c.id, {own.id}, vocabulary)) for c, _ in near if c.id not in own.parents
        ]
        if random.random() < WITHOUT_ITS_CONCEPT:
            close = {vocabulary.concepts[id_].name for id_ in own.close}
            options = [option for option in options if not option.right and option.name not in close]
        if options:
            yield NameExample(wording, options[:NAMES_OFFERED])


def _is_among(concept_id: str, right: set[str], vocabulary: Vocabulary) -> bool:
    """Leg cramps and muscle cramp count for one finding, so either is right."""
    base = vocabulary.base(vocabulary.effect(concept_id))
    return any(vocabulary.base(vocabulary.effect(id_)) == base for id_ in right)
