"""Recognises rows that an earlier release stored without the hash of their cells (`Document.row`).

Such a document's key hashes its fields and the cells that were not read. A row may come again with other
columns named, so it matches if leaving some of its cells unread gives that key. The document then gets the
row's hash, and `known_rows` treats it like any other.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from labelgap.core.document import ID_CHARACTERS, KEY_DIGITS, Document
from labelgap.core.masking import private_id, private_url
from labelgap.sources.cleaning.authors import hashed_author
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.files.cells import cells_for_key
from labelgap.sources.files.records import ImportedDocument, key_digest, one_line, plain_id, product_name
from labelgap.sources.files.rows import as_text
from labelgap.store.documents import Documents

_NOT_A_WORD = re.compile(r"\W+")
# Each cell that may or may not have been read doubles the keys to try. Past this, only pairs are tried.
_MOST_UNCERTAIN = 10
_LONGEST_FIELD = 200
# Stands for a cell such as "n/a", which leaves no trace in a document when it is read.
_NO_TRACE = object()


class RowLinker:
    """Serves one import, whose rows belong to `collection`. `secret` is the key for hashing authors."""

    def __init__(self, documents: Documents, collection: str | None, secret: bytes) -> None:
        self._documents, self._collection, self._secret = documents, collection, secret
        self._keys_by_ending = defaultdict(list)
        for key, text in documents.without_row():
            self._keys_by_ending[_ending(text)].append(key)

    def link(self, batch: Sequence[Document]) -> None:
        """Gives the hash of each row in the batch to the stored documents that were made of that row."""
        if not self._keys_by_ending:
            return
        rows = [row for row in batch if isinstance(row, ImportedDocument) and row.row]
        # The usual case: the row has the same key as before, and no other text ends as it does.
        links = {row.key: row.row for row in rows if self._keys_by_ending.get(_ending(row.text)) == [row.key]}
        rows = [row for row in rows if row.key not in links]
        ends = {end for row in rows for end in _possible_endings(row)}
        stored = self._documents.unmasked([key for end in ends for key in self._keys_by_ending.get(end, ())])
        matcher = _Matcher(stored.values(), self._collection, self._secret)
        self._documents.set_rows(links | {key: row.row for row in rows for key in matcher.keys_of(row)})


class _Matcher:
    def __init__(self, stored: Iterable[Document], collection: str | None, secret: bytes) -> None:
        self._collection, self._secret = collection, secret
        # Thousands of rows may say "nausea", so they are indexed by their ending and by one more value.
        # Those whose keys differ only in the unread cells or the id form a group, which is tried once.
        self._groups: dict[tuple[str, object], dict[object, list[Document]]] = defaultdict(dict)
        self._keys_by_digest = {}
        for document in stored:
            place = _ending(document.text), _row_id(document) or next(iter(_particulars(document)), None)
            self._groups[place].setdefault(_hashed_fields(document), []).append(document)
            self._keys_by_digest[document.key[-KEY_DIGITS:]] = document.key
        self._endings = {end for end, _ in self._groups}

    def keys_of(self, row: ImportedDocument) -> Iterator[str]:
        """The keys of the stored documents that were made of this row."""
        ends = _possible_endings(row) & self._endings
        readings = [self._readings(as_text(cell)) for cell in row.cells] if ends else []
        values = set().union(*readings, _particulars(row), [None])
        groups = (g for end in ends for value in values for g in self._groups.get((end, value), {}).values())
        for group in (group for group in groups if values.issuperset(_particulars(group[0]))):
            if _row_id(group[0]):
                yield from (d.key for d in group if self._same_id(row, d, values))
            elif key := self._find_key(row, readings, group[0]):
                yield key

    def _same_id(self, row: ImportedDocument, stored: Document, values: set[object]) -> bool:
        """Whether one of the row's cells, taken as its id, gives the stored key."""
        ids = (plain_id(cell) for cell in map(as_text, row.cells) if len(cell) <= _LONGEST_FIELD)
        return (
            stored.key.startswith(f"row:{self._collection or 'import'}:")
            and stored.product in (row.product, *values)
            and private_id(_row_id(row) or _row_id(stored)) == _row_id(stored)
            and any(stored.key[-KEY_DIGITS:] in _digests(row_id, stored, []) for row_id in ids)
        )

    def _find_key(self, row: ImportedDocument, readings: list[set[object]], stored: Document) -> str | None:
        """For a row without an id: tries each choice of unread cells, until one gives a stored key."""
        then, now = _values_read(stored) | {_NO_TRACE}, _values_read(row)
        unread, uncertain = list[str](), list[str]()
        for cell, values in zip(row.cells, readings, strict=True):
            # It may have been read then if it shows in the stored document, or is read now and doesn't show.
            maybe_read = values & then or (cell not in row.unread and not values & now)
            (uncertain if maybe_read else unread).extend(cells_for_key([cell]))
        for count in range(len(uncertain) + 1 if len(uncertain) <= _MOST_UNCERTAIN else 3):
            for some in combinations(uncertain, count):
                for digest in _digests(self._collection, stored, sorted([*unread, *some])):
                    if digest in self._keys_by_digest:
                        return self._keys_by_digest[digest]
        return None

    def _readings(self, cell: str) -> set[object]:
        """What the cell becomes when it is read as a text, a URL, a drug, an id, an author or a date."""
        values: set[object] = {_ending(cell.strip()), private_url(cell.strip())}
        if len(cell) <= _LONGEST_FIELD:
            values |= {one_line(cell), product_name(cell), private_id((plain_id(cell) or "")[:ID_CHARACTERS])}
            values.add(hashed_author(cell, self._secret) or _NO_TRACE)
            for day_first in (True, False):
                with suppress(ValueError):
                    values.add(parse_date(cell, day_first) or _NO_TRACE)
        return values


def _digests(first: str | None, stored: Document, unread: list[str]) -> list[str]:
    """As `records` ends a key, with and without the product: a post may get that later, from its title."""
    text, product, *others = _hashed_fields(stored)
    return [key_digest([first, text, each, *others, *unread]) for each in {product, None}]


def _hashed_fields(d: Document) -> tuple[object, ...]:
    return d.text, d.product, d.condition, d.author, d.url, d.date


def _ending(text: str) -> str:
    """A text's last letters, which stay the same when it gains a title or is cleaned as a post."""
    return _NOT_A_WORD.sub("", text[-80:].rpartition("\n")[2].rpartition(": ")[2])[-30:]


def _possible_endings(row: ImportedDocument) -> set[str]:
    return set(map(_ending, [*row.text.split("\n"), *(as_text(cell).strip() for cell in row.unread)]))


def _row_id(document: Document) -> str:
    return document.key.split(":", 2)[2].rpartition(":")[0] if document.key.startswith("row:") else ""


def _particulars(d: Document) -> list[object]:
    """The fields that tell rows with one text apart, the most telling first."""
    return list(filter(None, [d.author, d.date, d.url and private_url(d.url), d.condition]))


def _values_read(d: Document) -> set[object]:
    return set(filter(None, [*_particulars(d), _row_id(d), d.product, *map(_ending, d.text.split("\n"))]))
