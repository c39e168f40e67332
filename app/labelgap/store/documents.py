"""Stored documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from sqlalchemy import Row, bindparam, func, or_, select
from sqlmodel import SQLModel

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.masking import masked
from labelgap.store.blocks import unblocked
from labelgap.store.database.connection import Database, chunks
from labelgap.store.tables import DocumentRow

IMPORTED = "imported"
# Begins the `row` of documents that were found to be one row without its cells at hand.
TWINS = "twins:"

_TABLE = SQLModel.metadata.tables[DocumentRow.__tablename__]
_FIELDS = [field.name for field in fields(Document)]
_values = attrgetter(*_FIELDS)


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, documents: Sequence[Document], origin: str) -> int:
        """Store the documents that are new and not blocked, in one transaction, and say how many were."""
        with self._database.writing() as connection:
            allowed = unblocked(connection, documents)
            rows = [dict(zip(_FIELDS, _values(d), strict=True), origin=origin) for d in allowed]
            statement = self._database.insert(_TABLE).on_conflict_do_nothing()
            counted = statement.execution_options(preserve_rowcount=True)
            return connection.execute(counted, rows).rowcount if rows else 0

    def adopt(self, keys: Sequence[str]) -> None:
        """Makes documents that a search brought first the user's own, which every run reads."""
        found = _TABLE.delete().where(_TABLE.c.origin != IMPORTED).returning(*_TABLE.c[tuple(_FIELDS)])
        with self._database.writing() as connection:
            for chunk in chunks(keys):
                # Stored anew, since only a new id tells the stored runs that they lack something.
                if rows := connection.execute(found.where(_TABLE.c.key.in_(chunk))).mappings().all():
                    connection.execute(_TABLE.insert(), [{**row, "origin": IMPORTED} for row in rows])

    def revise(self, changes: Mapping[str, Mapping[str, object]]) -> None:
        """Gives the documents with these keys new values of any field but the text. They are read again."""
        stored = _TABLE.delete().returning(*_TABLE.c[(*_FIELDS, "origin")])
        for chunk in chunks(list(changes)):
            with self._database.writing() as connection:
                # Stored anew, as in `adopt`.
                if rows := connection.execute(stored.where(_TABLE.c.key.in_(chunk))).mappings().all():
                    connection.execute(_TABLE.insert(), [{**row, **changes[row["key"]]} for row in rows])

    def set_rows(self, rows: Mapping[str, str | None]) -> None:
        """`rows` gives each key the hash of the row that its document was made of."""
        if rows:
            statement = _TABLE.update().where(_TABLE.c.key == bindparam("of")).values(row=bindparam("to"))
            with self._database.writing() as connection:
                connection.execute(statement, [{"of": key, "to": row} for key, row in rows.items()])

    def get(self, keys: Sequence[str]) -> dict[str, Document]:
        """With any personal details that they still hold masked, so that nothing reads or shows them."""
        return {document.key: masked(document) for document in self._with("key", keys)}

    def unmasked(self, keys: Sequence[str]) -> dict[str, Document]:
        """Exactly as they were stored. Only for comparing and erasing."""
        return {document.key: document for document in self._with("key", keys)}

    def of_rows(self, rows: Sequence[str]) -> list[Document]:
        """Those made of the rows with these hashes, unmasked."""
        return self._with("row", rows)

    def without_row(self) -> Iterator[tuple[str, str]]:
        """The key and the unmasked text of each imported row that lacks the hash of its cells, streamed."""
        query = select(_TABLE.c.key, _TABLE.c.text).where(
            or_(_TABLE.c.row.is_(None), _TABLE.c.row.startswith(TWINS)),
            or_(*(_TABLE.c.key.startswith(start) for start in ("row:", "url:", "hash:"))),
        )
        with self._database.reading() as connection:
            yield from connection.execute(query.execution_options(yield_per=1_000))

    def has_authors(self) -> bool:
        query = select(_TABLE.c.id).where(_TABLE.c.author.is_not(None)).limit(1)
        with self._database.reading() as connection:
            return connection.scalar(query) is not None

    def scan(self, after: int = 0) -> Iterator[tuple[str, str, str | None, str]]:
        """The key, origin, product and text of each document whose id is higher than `after`, streamed."""
        query = select(_TABLE.c.key, _TABLE.c.origin, _TABLE.c.product, _TABLE.c.text)
        with self._database.reading() as connection:
            yield from connection.execute(query.where(_TABLE.c.id > after).execution_options(yield_per=1_000))

    def count(self) -> int:
        with self._database.reading() as connection:
            return connection.execute(select(func.count()).select_from(_TABLE)).scalar_one()

    def origins(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(select(_TABLE.c.origin).distinct()))

    def product_counts(self) -> dict[str, int]:
        query = select(_TABLE.c.product, func.count()).where(_TABLE.c.product.is_not(None))
        with self._database.reading() as connection:
            return {row[0]: row[1] for row in connection.execute(query.group_by(_TABLE.c.product))}

    def imported_after(self, newest_id: int) -> set[str]:
        """The keys of the documents that were imported since `newest_id` was the newest."""
        query = select(_TABLE.c.key).where(_TABLE.c.origin == IMPORTED, _TABLE.c.id > newest_id)
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def newest_id(self, origin: str | None = None) -> int:
        """Grows whenever a document is added from this origin, or from any."""
        query = select(func.max(_TABLE.c.id))
        with self._database.reading() as connection:
            return connection.scalar(query.where(_TABLE.c.origin == origin) if origin else query) or 0

    def _with(self, column: str, values: Sequence[str]) -> list[Document]:
        query = select(*(_TABLE.c[name] for name in _FIELDS))
        with self._database.reading() as connection:
            return [
                _document(row)
                for chunk in chunks(values)
                for row in connection.execute(query.where(_TABLE.c[column].in_(chunk)))
            ]


def _document(row: Row[Any]) -> Document:
    values = dict(zip(_FIELDS, row, strict=True))
    values.update(kind=Kind(row.kind), reporter=row.reporter and Reporter(row.reporter))
    return Document(**values)
