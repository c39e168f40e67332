"""The frozen texts that come with labelgap, or with a domain: `drug | condition | text with [effects]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from app.core.errors import BadInput
from app.core.mention import Text
from app.discovery.toolkit import Toolkit
from dictionaries.domains import FROZEN
from dictionaries.tables import DictionaryError, rows

_MARK = re.compile(r"\[([^\[\]]+)\]")


@dataclass(frozen=True, slots=True)
class Written:
    text: Text
    drug: str
    # Where it names the drug's side effects.
    effects: tuple[tuple[int, int], ...]


def written_texts(toolkit: Toolkit) -> list[Written]:
    """A text with a condition is a review of its drug. Any other must name the drug."""
    tables = sorted((files("training.nightly") / "frozen").iterdir(), key=lambda file: file.name)
    if toolkit.domain:
        tables = [table for table in [toolkit.domain.folder / FROZEN] if table.is_file()]
    try:
        return [_written(toolkit, *row) for table in tables for row in rows(table, 3)]
    except DictionaryError as error:
        raise BadInput(str(error)) from error


def _written(toolkit: Toolkit, name: str, condition: str, marked: str) -> Written:
    marked = marked.replace("\\n", "\n")
    text = toolkit.text(_MARK.sub(r"\1", marked), name if condition else None, condition or None)
    return Written(text, toolkit.drug_key(name) or name, tuple(_spans(marked)))


def _spans(marked: str) -> Iterator[tuple[int, int]]:
    for number, mark in enumerate(_MARK.finditer(marked)):
        start = mark.start() - 2 * number
        yield start, start + len(mark[1])
