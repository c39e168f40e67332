"""Stored labels, by drug key. Every version is kept."""

import re
import time
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, select
from sqlmodel import Field, SQLModel, UniqueConstraint

from labelgap.core.digest import digest
from labelgap.core.label import Label, Section
from labelgap.store.database.connection import Database

Answer = TypeVar("Answer")


class LabelRow(SQLModel, table=True):
    """One version of a label. Older versions stay, because stored runs name them."""

    __tablename__ = "label"
    __table_args__ = (UniqueConstraint("drug", "digest"), {"sqlite_autoincrement": True})

    id: int | None = Field(default=None, primary_key=True)
    drug: str
    digest: str
    origin: str
    # Seconds since the epoch, like every time in the store.
    checked: float
    data: str


_TABLE = SQLModel.metadata.tables[LabelRow.__tablename__]


@dataclass(frozen=True, slots=True)
class StoredLabel:
    label: Label
    # Where it came from: an import, or the name of a service.
    origin: str
    # When it was last stored or found unchanged, in seconds since the epoch.
    checked: float
    # Both are empty for a label that is used without being stored.
    id: int = 0
    drug: str = ""


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._json = TypeAdapter(Label)
        self._answers: dict[tuple[str, Hashable], tuple[list[tuple[Any, ...]], object]] = {}

    def add(self, drug: str, label: Label, origin: str, checked: float | None = None) -> bool:
        """Stores a label and returns whether it is new. A known one only gets the new time and origin."""
        data, now = self._data(label), checked or time.time()
        row = {"drug": drug, "digest": digest(data), "origin": origin, "checked": now, "data": data}
        same = (_TABLE.c.digest == row["digest"]) | (_TABLE.c.id == self.id_of(drug, label))
        known = (_TABLE.c.drug == drug) & same
        with self._database.writing() as connection:
            if connection.execute(_TABLE.update().where(known).values(checked=now, origin=origin)).rowcount:
                return False
            connection.execute(_TABLE.insert(), row)
        return True

    def id_of(self, drug: str, label: Label) -> int | None:
        """The id of this label, also if an earlier release stored it with its tables laid out otherwise."""
        own = _TABLE.c.drug == drug
        same = select(_TABLE.c.id).where(own & (_TABLE.c.digest == digest(self._data(label))))
        if rows := self._database.rows(same):
            return int(rows[0].id)
        version = self._json.dump_json(label, include={"set_id", "version", "date"}).decode()[1:-1]
        alike = self._where(own & _TABLE.c.data.contains(version, autoescape=True))
        return next((item.id for item in alike if _is_laid_out_anew(item.label, label)), None)

    def of(self, drug: str) -> list[StoredLabel]:
        """Every stored version of every label of a drug, in the order they were stored."""
        return self._where(_TABLE.c.drug == drug)

    def remembered(
        self, drug: str, question: Hashable, work: Callable[[list[StoredLabel]], Answer]
    ) -> Answer:
        """What `work` makes of a drug's labels. It is called again for this question only once they change.

        A drug can have hundreds of labels, which take long to load. Answers stay in memory: keep them small.
        """
        query = select(_TABLE.c.id, _TABLE.c.origin, _TABLE.c.checked).where(_TABLE.c.drug == drug)
        state = [tuple(row) for row in self._database.rows(query.order_by(_TABLE.c.id))]
        known = self._answers.get((drug, question))
        if known is None or known[0] != state:
            known = self._answers[drug, question] = state, work(self.of(drug))
        return cast(Answer, known[1])

    def get(self, label_id: int) -> StoredLabel | None:
        return next(iter(self._where(_TABLE.c.id == label_id)), None)

    def remove(self, label_ids: Sequence[int]) -> None:
        self._database.write(_TABLE.delete().where(_TABLE.c.id.in_(label_ids)))

    def drugs(self) -> list[str]:
        return sorted(row.drug for row in self._database.rows(select(_TABLE.c.drug).distinct()))

    def stamp(self, drugs: Sequence[str]) -> list[tuple[str, int]]:
        """A value for cache keys, which changes whenever one of these drugs gains or loses a label."""
        query = select(_TABLE.c.drug, _TABLE.c.id).where(_TABLE.c.drug.in_(drugs)).order_by(_TABLE.c.id)
        return [(row.drug, row.id) for row in self._database.rows(query)]

    def _data(self, label: Label) -> str:
        # These two flags are left out when false, so that labels stored without them keep their digests.
        unset = {mark for mark in ("cut", "assumed") if not getattr(label, mark)}
        return self._json.dump_json(label, exclude=unset | {"id"}).decode()

    def _where(self, condition: ColumnElement[bool]) -> list[StoredLabel]:
        # A drug's labels are mostly copies, so they share their equal sections to save memory.
        sections: dict[Section, Section] = {}
        found = []
        with self._database.reading() as connection:
            for row in connection.execute(select(_TABLE).where(condition).order_by(_TABLE.c.id)):
                label = self._json.validate_json(row.data)
                shared = tuple(sections.setdefault(section, section) for section in label.sections)
                label = replace(label, sections=shared, id=row.id)
                found.append(StoredLabel(label, row.origin, row.checked, row.id, row.drug))
        return found


def _is_laid_out_anew(old: Label, new: Label) -> bool:
    """Whether two labels differ only in line breaks, or in the order of the words of their tables."""
    if replace(old, sections=(), id=None) != replace(new, sections=(), id=None):
        return False
    return [_words(section) for section in old.sections] == [_words(section) for section in new.sections]


def _words(section: Section) -> tuple[str, Collection[str]]:
    words = re.findall(r"\w+", section.text)
    # A merged header is now repeated over each of its columns.
    return section.title, set(words) if "\t" in section.text else words
