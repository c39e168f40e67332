"""The groups of synonyms in a Consumer Health Vocabulary flat file, or in UMLS's MRCONSO.RRF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from labelgap.core.errors import BadInput
from labelgap.sources.cleaning.text import clean
from labelgap.sources.files.opening import open_text, read_line

_CONCEPT_ID = re.compile(r'"?C\d{7}"?[\t|]', re.IGNORECASE)
_CHV_COLUMNS, _MRCONSO_COLUMNS = 8, 17


@dataclass(frozen=True, slots=True)
class SynonymGroup:
    """The English terms of one UMLS concept, and those that are its preferred names."""

    terms: frozenset[str]
    preferred: frozenset[str]


class _Term(NamedTuple):
    concept: str
    words: str
    preferred: tuple[str, ...]


def read_synonyms(path: Path) -> Iterator[SynonymGroup]:
    """Yields each concept's terms as it reads, since MRCONSO has 17 million rows, sorted by concept."""
    found = False
    for _, group in groupby(_terms(path), attrgetter("concept")):
        terms, found = list(group), True
        preferred = frozenset(name for term in terms for name in term.preferred)
        yield SynonymGroup(preferred.union(term.words for term in terms), preferred)
    if not found:
        raise BadInput(
            f"{path} holds no English terms of the Consumer Health Vocabulary or of MRCONSO. "
            "Give CHV's tab-separated flat file or MRCONSO.RRF, unzipped or gzipped."
        )


def _terms(path: Path) -> Iterator[_Term]:
    with open_text(path) as file:
        while line := read_line(file):
            if start := _CONCEPT_ID.match(line):
                separator = start[0][-1]
                cells = line.rstrip("\r\n").split(separator)
                if term := _mrconso_term(cells) if separator == "|" else _chv_term(cells):
                    yield term


def _chv_term(cells: list[str]) -> _Term | None:
    """The term in a row, unless CHV marks it "disparaged", which means misspelt or misused."""
    if len(cells) < _CHV_COLUMNS:
        return None
    concept, words, lay_name, umls_name, _, _, _, disparaged = (
        clean(cell.strip('"')) for cell in cells[:_CHV_COLUMNS]
    )
    return None if disparaged.lower() == "yes" else _Term(concept, words, (lay_name, umls_name))


def _mrconso_term(cells: list[str]) -> _Term | None:
    if len(cells) < _MRCONSO_COLUMNS:
        return None
    (concept, language, status), words, suppressed = cells[:3], cells[14], cells[16]
    if language != "ENG" or suppressed != "N":
        return None
    return _Term(concept, words, (words,) if status == "P" else ())
