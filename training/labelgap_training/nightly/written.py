"""The frozen texts that come with labelgap, or with a domain: `drug | condition | text with [effects]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from labelgap.core.errors import BadInput
from labelgap.core.mention import Text
from labelgap.run.resources import Resources
from labelgap_dictionaries.domains import FROZEN
from labelgap_dictionaries.tables import DictionaryError, rows

# What no correction can rightly overturn: each of these frames, with each of these effects.
_PLAIN = (
    *("It gave me [{}].", "This drug caused [{}].", "I got [{}] from this medicine.", "Side effects: [{}]."),
    *("It did not cause {}.", "I take it for {}."),
)
_COMMON = ("nausea", "headaches", "dizziness", "diarrhea", "insomnia", "heartburn", "itching", "anxiety")
_MARK = re.compile(r"\[([^\[\]]+)\]")


@dataclass(frozen=True, slots=True)
class Written:
    text: Text
    drug: str
    # Where it names the drug's side effects.
    effects: tuple[tuple[int, int], ...]


def written_texts(resources: Resources) -> list[Written]:
    """A text with a condition is a review of its drug. Any other must name the drug."""
    tables = sorted((files("labelgap_training.nightly") / "frozen").iterdir(), key=lambda file: file.name)
    if resources.domain:
        tables = [table for table in [resources.domain.folder / FROZEN] if table.is_file()]
    try:
        return [_written(resources, *row) for table in tables for row in rows(table, 3)]
    except DictionaryError as error:
        raise BadInput(str(error)) from error


def plain_statements(resources: Resources) -> list[Written]:
    """Wrong lessons can turn these and leave longer texts as they were, so they are a test of their own."""
    marked = (frame.format(effect) for frame in _PLAIN for effect in _COMMON)
    return [_written(resources, "amlodipine", "angina", text) for text in marked]


def _written(resources: Resources, name: str, condition: str, marked: str) -> Written:
    marked = marked.replace("\\n", "\n")
    text = resources.text(_MARK.sub(r"\1", marked), name if condition else None, condition or None)
    return Written(text, resources.drug_key(name) or name, tuple(_spans(marked)))


def _spans(marked: str) -> Iterator[tuple[int, int]]:
    for number, mark in enumerate(_MARK.finditer(marked)):
        start = mark.start() - 2 * number
        yield start, start + len(mark[1])
