"""Keeps a row that is imported again as one report, even when other columns are read this time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from labelgap.core.document import Document
from labelgap.core.masking import GAP, masked
from labelgap.store.documents import Documents

_FIELDS = ("date", "author", "url", "doi", "product", "condition", "reporter", "collection")
_imported_values = attrgetter("text", "kind", *_FIELDS)


@dataclass
class KnownRows:
    # The documents that still need storing.
    new: list[Document] = field(default_factory=list)
    # The keys of the stored documents that the others turned out to be, and how many of those changed one.
    keys: list[str] = field(default_factory=list)
    updated: int = 0
    # By key, the earlier values of the fields that were changed.
    former: dict[str, dict[str, Any]] = field(default_factory=dict)


def update_known_rows(incoming: Sequence[Document], documents: Documents) -> KnownRows:
    """Copies newly read fields into the stored documents of the same rows, which keep their keys."""
    by_row = defaultdict(list)
    for stored in documents.of_rows([document.row for document in incoming if document.row]):
        by_row[stored.row].append(stored)
    changes: dict[str, dict[str, Any]] = {}
    known = KnownRows()
    for document in incoming:
        of_row = by_row.get(document.row, [])
        if len(of_row) == 1 and _imported_values(of_row[0]) == _imported_values(document):
            known.keys.append(of_row[0].key)
            continue
        same = [stored for stored in map(masked, of_row) if _products_agree(stored, document)]
        changed = {stored.key: change for stored in same if (change := _changes(stored, document))}
        changes |= changed
        known.former |= {s.key: {n: getattr(s, n) for n in changed[s.key]} for s in same if s.key in changed}
        if twins := [s.key for s in same if _without_masks(s.text) == _without_masks(document.text)]:
            known.keys += twins
            known.updated += bool(changed)
        else:
            known.new.append(replace(document, **_missing_fields(document, same[0])) if same else document)
    documents.revise(changes)
    return known


def _products_agree(one: Document, other: Document) -> bool:
    """Rows that hold only "rash" have one hash, yet `--drug` may have given them different drugs."""
    return not (one.product and other.product) or _without_masks(one.product) == _without_masks(other.product)


def _changes(stored: Document, document: Document) -> dict[str, Any]:
    """The fields to update. None is emptied, and the kind changes only if no fewer columns were read."""
    names = _FIELDS if _missing_fields(document, stored) else (*_FIELDS, "kind")
    return {n: value for n in names if (value := getattr(document, n)) and value != getattr(stored, n)}


def _missing_fields(document: Document, other: Document) -> dict[str, Any]:
    """The fields that `other` has and `document` lacks."""
    return {n: value for n in _FIELDS if (value := getattr(other, n)) and not getattr(document, n)}


def _without_masks(text: str) -> str:
    """The same for a text whose personal details were removed and one where they are masked."""
    return GAP.sub("", text)
