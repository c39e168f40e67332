"""A row that is imported again stays one report, whichever of its columns are read this time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from labelgap.core.document import Document
from labelgap.core.masking import GAP, masked
from labelgap.run.workspace import Workspace
from labelgap.sources.files.earlier_rows import EarlierRows, ending, endings
from labelgap.sources.files.records import ImportedDocument
from labelgap.store.documents import Documents

_FIELDS = ("date", "author", "url", "doi", "product", "condition", "reporter", "collection")
_as_read = attrgetter("text", "kind", *_FIELDS)


class RowLinker:
    """Gives a document that was stored without its row's hash that hash, when the row comes again."""

    def __init__(self, workspace: Workspace, collection: str | None) -> None:
        self._workspace = workspace
        self._documents = workspace.store.documents
        self._collection = collection

    def link(self, batch: Sequence[Document]) -> None:
        rows = (
            [row for row in batch if isinstance(row, ImportedDocument) and row.row] if self._by_ending else []
        )
        # A row that is read as it was then has the same key, and most texts end as no other does.
        links = {row.key: row.row for row in rows if self._by_ending.get(ending(row.text)) == [row.key]}
        rows = [row for row in rows if row.key not in links]
        ends = {end for row in rows for end in endings(row)}
        stored = self._documents.unmasked([key for end in ends for key in self._by_ending.get(end, ())])
        earlier = EarlierRows(stored.values(), self._collection, self._workspace.author_secret)
        self._documents.set_rows(links | {key: row.row for row in rows for key in earlier.keys_of(row)})

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key, text in self._documents.without_row():
            keys[ending(text)].append(key)
        return keys


def update_known_rows(incoming: Sequence[Document], documents: Documents) -> tuple[list[Document], int]:
    """Gives the stored documents of these rows what is now read of them, so decisions on them still hold.

    Returns the documents that bring a text of their own, and how many of the others changed a stored one.
    """
    by_row = defaultdict(list)
    for stored in documents.of_rows([document.row for document in incoming if document.row]):
        by_row[stored.row].append(stored)
    changes: dict[str, dict[str, Any]] = {}
    new, updated = [], 0
    for document in incoming:
        of_row = by_row.get(document.row, [])
        if len(of_row) == 1 and _as_read(of_row[0]) == _as_read(document):
            continue
        same = [stored for stored in map(masked, of_row) if _products_agree(stored, document)]
        changed = {stored.key: change for stored in same if (change := _changes(stored, document))}
        changes |= changed
        if any(_without_masks(stored.text) == _without_masks(document.text) for stored in same):
            updated += bool(changed)
        else:
            new.append(replace(document, **_missing_fields(document, same[0])) if same else document)
    documents.revise(changes)
    return new, updated


def _products_agree(one: Document, other: Document) -> bool:
    """Two lists that hold nothing but "rash" may be about two drugs."""
    return not (one.product and other.product) or _without_masks(one.product) == _without_masks(other.product)


def _changes(stored: Document, document: Document) -> dict[str, Any]:
    """A column that is not read this time takes nothing away, nor does the kind that follows from that."""
    names = _FIELDS if _missing_fields(document, stored) else (*_FIELDS, "kind")
    return {n: value for n in names if (value := getattr(document, n)) and value != getattr(stored, n)}


def _missing_fields(document: Document, other: Document) -> dict[str, Any]:
    return {n: value for n in _FIELDS if (value := getattr(other, n)) and not getattr(document, n)}


def _without_masks(text: str) -> str:
    """The same whether its details were removed or are masked."""
    return GAP.sub("", text)
