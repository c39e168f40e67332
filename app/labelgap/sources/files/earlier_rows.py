"""Recognises a row in a document that was stored without a hash of its cells.

Such a document's key is a hash of its fields and of the cells that were not read. So a row is its row, and no
stranger's, if leaving some of the row's cells unread gives that key.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from labelgap.core.document import KEY_DIGITS, Document
from labelgap.core.masking import private_id, private_url
from labelgap.sources.cleaning.authors import hashed_author
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.files.cells import cells_for_key
from labelgap.sources.files.records import (
    ID_CHARACTERS,
    ImportedDocument,
    key_digest,
    one_line,
    plain_id,
    product_name,
)
from labelgap.sources.files.rows import as_text

_NOT_A_WORD = re.compile(r"\W+")
# Each cell that may or may not have been read doubles the tries.
_MOST_IN_DOUBT = 10
_LONGEST_FIELD = 200
# What a cell such as "n/a" gives. It may have been read and left no trace.
_NOTHING = object()

_Content = tuple[object, ...]


def ending(text: str) -> str:
    """A text's last letters, which neither a title, a heading nor a post's cleaning changes."""
    return _NOT_A_WORD.sub("", text[-80:].rpartition("\n")[2].rpartition(": ")[2])[-30:]


def endings(row: ImportedDocument) -> set[str]:
    """How a text that was made of this row could end."""
    return set(map(ending, [*row.text.split("\n"), *(as_text(cell).strip() for cell in row.unread)]))


class EarlierRows:
    """`stored` are documents exactly as they were stored, and `collection` is that of the rows to come."""

    def __init__(self, stored: Iterable[Document], collection: str | None, secret: bytes) -> None:
        self._collection, self._secret = collection, secret
        # Thousands of rows may say "nausea", so those with the same fields are tried together.
        self._alike: dict[tuple[str, object], dict[_Content, list[Document]]] = defaultdict(dict)
        for d in stored:
            place = ending(d.text), _id(d) or next(iter(_fields(d)), None)
            self._alike[place].setdefault(_content(d), []).append(d)
        self._endings = {end for end, _ in self._alike}
        self._keys = {d.key[-KEY_DIGITS:]: d.key for c in self._alike.values() for s in c.values() for d in s}

    def keys_of(self, row: ImportedDocument) -> Iterator[str]:
        """The keys of the documents that were made of this row."""
        ends = endings(row) & self._endings
        meanings = [self._meanings(as_text(cell)) for cell in row.cells] if ends else []
        held = set().union(*meanings, _fields(row), [None])
        groups = (alike for e in ends for value in held for alike in self._alike.get((e, value), {}).values())
        for alike in (alike for alike in groups if held.issuperset(_fields(alike[0]))):
            if _id(alike[0]):
                yield from (
                    d.key for d in alike if d.product in (row.product, *held) and self._has_id_of(row, d)
                )
            else:
                yield from self._with_key_of(row, meanings, alike[0])

    def _has_id_of(self, row: ImportedDocument, stored: Document) -> bool:
        text, product, *fields = _content(stored)
        ids = (plain_id(cell) for cell in map(as_text, row.cells) if len(cell) <= _LONGEST_FIELD)
        digests = (key_digest([row_id, text, named, *fields]) for row_id in ids for named in (product, None))
        is_here = stored.key.startswith(f"row:{self._collection or 'import'}:")
        return (
            is_here
            and private_id(_id(row) or _id(stored)) == _id(stored)
            and stored.key[-KEY_DIGITS:] in digests
        )

    def _with_key_of(
        self, row: ImportedDocument, meanings: list[set[object]], stored: Document
    ) -> Iterator[str]:
        then, now = _read_in(stored) | {_NOTHING}, _read_in(row)
        # A cell may have been read if it shows in the stored document, or if reading it leaves no trace.
        in_doubt = [
            not meant.isdisjoint(then) or (cell not in row.unread and meant.isdisjoint(now))
            for cell, meant in zip(row.cells, meanings, strict=True)
        ]
        unread = cells_for_key(cell for cell, doubt in zip(row.cells, in_doubt, strict=True) if not doubt)
        others = cells_for_key(cell for cell, doubt in zip(row.cells, in_doubt, strict=True) if doubt)
        text, product, *fields = _content(stored)
        for count in range(len(others) + 1 if len(others) <= _MOST_IN_DOUBT else 3):
            # A post may have got its product from its title, after it got its key.
            for some, named in ((s, p) for s in combinations(others, count) for p in {product, None}):
                digest = key_digest([self._collection, text, named, *fields, *sorted([*unread, *some])])
                if digest in self._keys:
                    yield self._keys[digest]
                    return

    def _meanings(self, cell: str) -> set[object]:
        """What a cell gives when it is read as each of the fields."""
        meant: set[object] = {ending(cell.strip()), private_url(cell.strip())}
        if len(cell) <= _LONGEST_FIELD:
            meant |= {one_line(cell), product_name(cell), private_id((plain_id(cell) or "")[:ID_CHARACTERS])}
            meant.add(hashed_author(cell, self._secret) or _NOTHING)
            for day_first in (True, False):
                with suppress(ValueError):
                    meant.add(parse_date(cell, day_first) or _NOTHING)
        return meant


def _id(document: Document) -> str:
    return document.key.split(":", 2)[2].rpartition(":")[0] if document.key.startswith("row:") else ""


def _fields(d: Document) -> list[object]:
    """The likeliest to be its own first."""
    return list(filter(None, [d.author, d.date, d.url and private_url(d.url), d.condition]))


def _read_in(d: Document) -> set[object]:
    return set(filter(None, [*_fields(d), _id(d), d.product, *map(ending, d.text.split("\n"))]))


def _content(d: Document) -> _Content:
    return d.text, d.product, d.condition, d.author, d.url, d.date
