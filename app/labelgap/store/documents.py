"""Add, fetch and count the stored documents."""

import datetime
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from ahocorasick_rs import AhoCorasick
from pydantic import TypeAdapter
from sqlalchemy import Row, bindparam, func, or_, select
from sqlmodel import Field, SQLModel

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.masking import masked
from labelgap.core.paper import PaperDetails
from labelgap.core.same_paper import completed, is_keyed_as_paper
from labelgap.store.blocks import unblocked
from labelgap.store.database.connection import Repository, chunks
from labelgap.store.word_index import WordIndex

IMPORTED = "imported"
# Starts the `row` value that migration 0006 gave to two documents that came from one imported row.
TWINS = "twins:"


class DocumentRow(SQLModel, table=True):
    __tablename__ = "document"
    # Ids are never reused, so the highest one tells whether anything was added.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)
    # "imported", or the online source that first brought it.
    origin: str = Field(index=True)
    kind: str
    text: str
    title: str | None
    url: str | None
    doi: str | None = Field(index=True)
    date: datetime.date | None
    product: str | None = Field(index=True)
    condition: str | None
    author: str | None
    reporter: str | None
    study_type: str | None
    collection: str | None
    row: str | None = Field(index=True)
    person: str | None
    # `PaperDetails` as JSON.
    paper: str | None


_TABLE = SQLModel.metadata.tables[DocumentRow.__tablename__]
_FIELDS = [field.name for field in fields(Document)]
_values = attrgetter(*_FIELDS)
_PAPER = TypeAdapter(PaperDetails)
_SCANNED = select(*_TABLE.c["key", "origin", "product", "text"]).execution_options(yield_per=1_000)
_COMPLETED = ("text", "study_type", "doi", "date")


class Completions(NamedTuple):
    """Columns by document key: their new values, and the earlier ones of those that differ."""

    changes: dict[str, dict[str, Any]]
    former: dict[str, dict[str, Any]]


class Documents(Repository):
    def add(self, documents: Sequence[Document], origin: str) -> int:
        """Stores those that are new and not blocked, in one transaction, and returns how many they were."""
        with self._database.writing() as connection:
            allowed = unblocked(connection, documents)
            rows = [
                dict(zip(_FIELDS, _values(d), strict=True), origin=origin, paper=_json(d.paper))
                for d in allowed
            ]
            statement = self._database.insert(_TABLE).on_conflict_do_nothing()
            counted = statement.execution_options(preserve_rowcount=True)
            added = connection.execute(counted, rows).rowcount if rows else 0
        if added:
            WordIndex(self._database, _TABLE).update()
        return added

    def adopt(self, keys: Sequence[str]) -> None:
        """Marks documents that a search stored first as imported, so that every run reads them."""
        found = _TABLE.delete().where(_TABLE.c.origin != IMPORTED).returning(*_TABLE.c[tuple(_FIELDS)])
        with self._database.writing() as connection:
            for chunk in chunks(keys):
                # Deleted and inserted again, because stored runs notice new documents only by their ids.
                if rows := connection.execute(found.where(_TABLE.c.key.in_(chunk))).mappings().all():
                    connection.execute(_TABLE.insert(), [{**row, "origin": IMPORTED} for row in rows])

    def revise(self, changes: Mapping[str, Mapping[str, object]]) -> None:
        """Changes fields, given by document key; a text only at its end. They will be read again."""
        stored = _TABLE.delete().returning(*_TABLE.c[(*_FIELDS, "origin")])
        for chunk in chunks(list(changes)):
            with self._database.writing() as connection:
                # Deleted and inserted again, as in `adopt`.
                if rows := connection.execute(stored.where(_TABLE.c.key.in_(chunk))).mappings().all():
                    connection.execute(_TABLE.insert(), [{**row, **changes[row["key"]]} for row in rows])

    def completions(self, papers: Sequence[Document]) -> Completions:
        """What these records' details and further text would change in stored papers. `revise` does it."""
        records = [paper for paper in papers if paper.paper or is_keyed_as_paper(paper)]
        before = self.unmasked(list({record.key for record in records}))
        after = dict(before)
        for record in records:
            if record.key in after:
                after[record.key] = completed(after[record.key], record)
        found = Completions({}, {})
        for key, paper in after.items():
            if paper != before[key]:
                old, new = _completable(before[key]), _completable(paper)
                found.changes[key] = new
                found.former[key] = {name: value for name, value in old.items() if value != new[name]}
        return found

    def set_rows(self, rows: Mapping[str, str | None]) -> None:
        """Sets the `row` hash of each document, given by its key."""
        if rows:
            statement = _TABLE.update().where(_TABLE.c.key == bindparam("of")).values(row=bindparam("to"))
            self._database.write(statement, [{"of": key, "to": row} for key, row in rows.items()])

    def get(self, keys: Sequence[str]) -> dict[str, Document]:
        """Returns the stored documents among `keys`, by key, with any remaining personal details masked."""
        return {document.key: masked(document) for document in self._with("key", keys)}

    def unmasked(self, keys: Sequence[str]) -> dict[str, Document]:
        """Like `get`, but exactly as stored. Use it only to compare or erase documents."""
        return {document.key: document for document in self._with("key", keys)}

    def of_rows(self, rows: Sequence[str]) -> list[Document]:
        """Returns the documents that have these `row` hashes, unmasked."""
        return self._with("row", rows)

    def with_dois(self, dois: Sequence[str]) -> list[Document]:
        """Returns the documents that have these DOIs, unmasked."""
        return self._with("doi", dois)

    def without_row(self) -> Iterator[tuple[str, str]]:
        """Yields the key and unmasked text of each imported document that has no real `row` hash."""
        query = select(_TABLE.c.key, _TABLE.c.text).where(
            or_(_TABLE.c.row.is_(None), _TABLE.c.row.startswith(TWINS)),
            or_(*(_TABLE.c.key.startswith(start) for start in ("row:", "url:", "hash:"))),
        )
        with self._database.reading() as connection:
            yield from connection.execute(query.execution_options(yield_per=1_000))

    def has_authors(self) -> bool:
        query = select(_TABLE.c.id).where(_TABLE.c.author.is_not(None)).limit(1)
        return self._database.value(query) is not None

    def scan(self) -> Iterator[tuple[str, str, str | None, str]]:
        """The key, origin, product and text of each document, streamed."""
        with self._database.reading() as connection:
            yield from connection.execute(_SCANNED)

    def scan_for(
        self, sieve: AhoCorasick, is_wanted: Callable[[str], bool], after: int
    ) -> Iterator[tuple[str, str, str | None, str]]:
        """Like `scan`, for ids higher than `after`, and without most of the documents that don't matter.

        One matters if its product `is_wanted`, or if the sieve matches within a word of its lowered text.
        """
        index = WordIndex(self._database, _TABLE)
        index.update()
        with self._database.reading() as connection:
            for skipped in list(index.skippable(connection, after, sieve, is_wanted)):
                if after + 1 < skipped.start:
                    between = _TABLE.c.id.between(after + 1, skipped.start - 1)
                    yield from connection.execute(_SCANNED.where(between))
                after = max(after, skipped[-1])
            yield from connection.execute(_SCANNED.where(_TABLE.c.id > after))

    def stored_after(self, keys: Collection[str], newest_id: int) -> list[str]:
        """Those of the keys whose documents were stored, or stored anew, since `newest_id` was the newest."""
        query = select(_TABLE.c.key, _TABLE.c.id)
        with self._database.reading() as connection:
            found = (connection.execute(query.where(_TABLE.c.key.in_(some))) for some in chunks(list(keys)))
            return [key for rows in found for key, id_ in rows if id_ > newest_id]

    def count(self) -> int:
        return self._database.value(select(func.count()).select_from(_TABLE)) or 0

    def origins(self) -> list[str]:
        """Found by stepping from one to the next in their index, since DISTINCT would read all of it."""
        found: list[str] = []
        first = select(func.min(_TABLE.c.origin))
        with self._database.reading() as connection:
            while origin := connection.scalar(first.where(_TABLE.c.origin > found[-1]) if found else first):
                found.append(origin)
        return sorted(found)

    def product_counts(self) -> dict[str, int]:
        query = select(_TABLE.c.product, func.count()).where(_TABLE.c.product.is_not(None))
        return {row[0]: row[1] for row in self._database.rows(query.group_by(_TABLE.c.product))}

    def imported_after(self, newest_id: int) -> set[str]:
        """The keys of the documents that were imported since `newest_id` was the newest."""
        query = select(_TABLE.c.key).where(_TABLE.c.origin == IMPORTED, _TABLE.c.id > newest_id)
        return {row.key for row in self._database.rows(query)}

    def newest_id(self, origin: str | None = None) -> int:
        """The id of the last document added from this origin, or from any. 0 if there is none."""
        query = select(func.max(_TABLE.c.id))
        return self._database.value(query.where(_TABLE.c.origin == origin) if origin else query) or 0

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
    values.update(paper=row.paper and _PAPER.validate_json(row.paper))
    return Document(**values)


def _completable(paper: Document) -> dict[str, Any]:
    return {name: getattr(paper, name) for name in _COMPLETED} | {"paper": _json(paper.paper)}


def _json(paper: PaperDetails | None) -> str | None:
    return _PAPER.dump_json(paper, exclude_defaults=True).decode() if paper else None
