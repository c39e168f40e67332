"""Who loaded which file and when, with the documents and labels that came from it."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, func, select
from sqlmodel import Field, SQLModel

from labelgap.core.label import Label
from labelgap.store.database.connection import Database, Repository, chunks
from labelgap.store.documents import DocumentRow
from labelgap.store.labels import LabelRow, Labels


class UploadRow(SQLModel, table=True):
    """One import of documents, through the page or the command."""

    __tablename__ = "upload"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    name: str
    added_by: str
    created: float
    # The number of rows for each drug key, as JSON.
    drugs: str = "{}"
    added: int = 0
    known: int = 0


class UploadDocumentRow(SQLModel, table=True):
    """An upload holds a document. Several may hold the same one."""

    __tablename__ = "upload_document"

    # No foreign key, since a document that is revised is deleted and inserted again.
    document: str = Field(primary_key=True)
    upload: int = Field(primary_key=True, foreign_key="upload.id", ondelete="CASCADE", index=True)
    # It also came another way, such as by a search or a crawl, and so outlasts every upload.
    stays: bool
    # If the upload changed fields of a stored document: their values before, as JSON.
    former: str | None


class UploadLabelRow(SQLModel, table=True):
    __tablename__ = "upload_label"

    label: int = Field(primary_key=True, foreign_key="label.id", ondelete="CASCADE")
    name: str
    added_by: str
    created: float


_UPLOAD, _HELD, _GIVEN, _DOCUMENT, _LABEL = (
    SQLModel.metadata.tables[str(row.__tablename__)]
    for row in (UploadRow, UploadDocumentRow, UploadLabelRow, DocumentRow, LabelRow)
)
_OTHER = _HELD.alias("other")
_HELD_BY_OTHER = (_OTHER.c.document == _HELD.c.document) & (_OTHER.c.upload != _HELD.c.upload)


@dataclass(frozen=True, slots=True)
class StoredUpload:
    id: int
    name: str
    added_by: str
    created: float
    drugs: dict[str, int]
    added: int
    known: int


@dataclass(frozen=True, slots=True)
class LabelArrival:
    """How a stored label came. `name` and `added_by` are None if it was fetched, or they were not kept."""

    label: int
    drug: str
    created: float
    name: str | None
    added_by: str | None


class Uploads(Repository):
    def start(self, name: str, user: str) -> int:
        insert = _UPLOAD.insert().values(name=name, added_by=user, created=time.time())
        with self._database.writing() as connection:
            upload: int = connection.execute(insert.returning(_UPLOAD.c.id)).scalar_one()
        return upload

    def hold(self, upload: int, keys: Sequence[str], former: Mapping[str, Mapping[str, object]]) -> None:
        """Notes that the upload has these documents. Call it before the new ones among them are stored."""
        uploaded = exists().where(_HELD.c.document == _DOCUMENT.c.key, ~_HELD.c.stays)
        with self._database.writing() as connection:
            for chunk in chunks(keys):
                earlier = select(_DOCUMENT.c.key).where(_DOCUMENT.c.key.in_(chunk), ~uploaded)
                stays = set(connection.scalars(earlier))
                rows = [
                    {
                        "document": key,
                        "upload": upload,
                        "stays": key in stays,
                        "former": _json(former.get(key)),
                    }
                    for key in chunk
                ]
                connection.execute(self._database.insert(_HELD).on_conflict_do_nothing(), rows)

    def note_former(self, upload: int, former: Mapping[str, Mapping[str, object]]) -> None:
        """Notes further fields that the upload is about to change, in documents that it holds."""
        with self._database.writing() as connection:
            for key, fields in former.items():
                _set_former(connection, upload, key, {**fields, **_former(connection, upload, key)})

    def keep(self, keys: Sequence[str]) -> None:
        """Notes that these documents have come another way too, so that removing an upload leaves them."""
        for chunk in chunks(keys):
            self._database.write(_HELD.update().where(_HELD.c.document.in_(chunk)).values(stays=True))

    def count(self, upload: int, added: int, known: int, drugs: Mapping[str, int]) -> None:
        counts = {"added": added, "known": known, "drugs": json.dumps(drugs)}
        self._database.write(_UPLOAD.update().where(_UPLOAD.c.id == upload).values(counts))

    def all(self) -> list[StoredUpload]:
        """The newest first."""
        return list(map(_upload, self._database.rows(select(_UPLOAD).order_by(_UPLOAD.c.id.desc()))))

    def get(self, upload: int) -> StoredUpload | None:
        row = self._database.first(select(_UPLOAD).where(_UPLOAD.c.id == upload))
        return _upload(row) if row else None

    def documents(self, upload: int) -> dict[str, bool]:
        """The keys of an upload's stored documents, each with whether it would stay without the upload."""
        stored = _HELD.join(_DOCUMENT, _DOCUMENT.c.key == _HELD.c.document)
        query = select(_HELD.c.document, _HELD.c.stays | exists().where(_HELD_BY_OTHER)).select_from(stored)
        return {key: bool(stays) for key, stays in self._database.rows(query.where(_HELD.c.upload == upload))}

    def former_fields(self, upload: int) -> dict[str, dict[str, Any]]:
        """By key, what the upload changed in stored documents that no later upload holds."""
        later = exists().where(_HELD_BY_OTHER, _OTHER.c.upload > upload)
        query = select(_HELD.c.document, _HELD.c.former).where(_HELD.c.upload == upload, ~later)
        rows = self._database.rows(query.where(_HELD.c.former.is_not(None)))
        return {key: json.loads(former) for key, former in rows}

    def remove(self, upload: int) -> None:
        """Takes it off the list. A later upload of the same document becomes the one that changed it."""
        heirs = (
            select(_HELD.c.document, func.min(_OTHER.c.upload), _HELD.c.former)
            .join(_OTHER, _HELD_BY_OTHER & (_OTHER.c.upload > upload))
            .where(_HELD.c.upload == upload, _HELD.c.former.is_not(None))
            .group_by(_HELD.c.document, _HELD.c.former)
        )
        with self._database.writing() as connection:
            for key, heir, former in connection.execute(heirs).all():
                _set_former(connection, heir, key, _former(connection, heir, key) | json.loads(former))
            connection.execute(_UPLOAD.delete().where(_UPLOAD.c.id == upload))

    def labels_from(self, name: str, user: str) -> Labels:
        """The stored labels, for adding those of one file: each is noted with its name and the user's."""
        return _UploadedLabels(self._database, name, user)

    def label_arrivals(self) -> list[LabelArrival]:
        """One for every stored label, the newest first. No label's text is loaded."""
        created = func.coalesce(_GIVEN.c.created, _LABEL.c.checked)
        query = select(_LABEL.c.id, _LABEL.c.drug, created, _GIVEN.c.name, _GIVEN.c.added_by)
        query = query.select_from(_LABEL.outerjoin(_GIVEN)).order_by(_LABEL.c.id.desc())
        return [LabelArrival(*row) for row in self._database.rows(query)]


class _UploadedLabels(Labels):
    def __init__(self, database: Database, name: str, user: str) -> None:
        super().__init__(database)
        self._given = {"name": name, "added_by": user}

    def add(self, drug: str, label: Label, origin: str, checked: float | None = None) -> bool:
        now = checked or time.time()
        is_new = super().add(drug, label, origin, now)
        if label_id := self._database.value(select(_LABEL.c.id).filter_by(drug=drug, checked=now)):
            insert = self._database.insert(_GIVEN).values(label=label_id, created=now, **self._given)
            self._database.write(insert.on_conflict_do_nothing())
        return is_new


def _held(upload: int, key: str) -> ColumnElement[bool]:
    return (_HELD.c.upload == upload) & (_HELD.c.document == key)


def _former(connection: Connection, upload: int, key: str) -> dict[str, Any]:
    return dict(json.loads(connection.scalar(select(_HELD.c.former).where(_held(upload, key))) or "{}"))


def _set_former(connection: Connection, upload: int, key: str, fields: Mapping[str, object]) -> None:
    connection.execute(_HELD.update().where(_held(upload, key)).values(former=_json(fields)))


def _upload(row: Row[Any]) -> StoredUpload:
    return StoredUpload(**row._asdict() | {"drugs": json.loads(row.drugs)})


def _json(fields: Mapping[str, object] | None) -> str | None:
    return json.dumps(fields, default=str) if fields else None
