"""Stored labels, filed under drug keys."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, select
from sqlmodel import SQLModel

from labelgap.core.digest import digest
from labelgap.core.label import Label
from labelgap.store.database.connection import Database
from labelgap.store.tables import LabelRow

_TABLE = SQLModel.metadata.tables[LabelRow.__tablename__]


@dataclass(frozen=True, slots=True)
class StoredLabel:
    label: Label
    # How the user gave it, or the service that it came from.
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

    def add(self, drug: str, label: Label, origin: str) -> bool:
        """Store a label and say whether it is new. One that is known takes this time and origin."""
        # Left out when unset, so that a label has the digest that it had before these marks existed.
        unset = {mark for mark in ("cut", "assumed") if not getattr(label, mark)}
        data, now = self._json.dump_json(label, exclude=unset).decode(), time.time()
        row = {"drug": drug, "digest": digest(data), "origin": origin, "checked": now, "data": data}
        known = (_TABLE.c.drug == drug) & (_TABLE.c.digest == row["digest"])
        with self._database.writing() as connection:
            if connection.execute(_TABLE.update().where(known).values(checked=now, origin=origin)).rowcount:
                return False
            connection.execute(_TABLE.insert(), row)
        return True

    def of(self, drug: str) -> list[StoredLabel]:
        """Every stored version of every label of a drug, in the order they were stored."""
        return self._where(_TABLE.c.drug == drug)

    def get(self, label_id: int) -> StoredLabel | None:
        return next(iter(self._where(_TABLE.c.id == label_id)), None)

    def remove(self, label_ids: Sequence[int]) -> None:
        with self._database.writing() as connection:
            connection.execute(_TABLE.delete().where(_TABLE.c.id.in_(label_ids)))

    def drugs(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(select(_TABLE.c.drug).distinct()))

    def stamp(self, drugs: Sequence[str]) -> list[tuple[str, str]]:
        """Changes whenever one of these drugs gains or loses a label."""
        query = select(_TABLE.c.drug, _TABLE.c.digest).where(_TABLE.c.drug.in_(drugs)).order_by(_TABLE.c.id)
        with self._database.reading() as connection:
            return [(row.drug, row.digest) for row in connection.execute(query)]

    def _where(self, condition: ColumnElement[bool]) -> list[StoredLabel]:
        with self._database.reading() as connection:
            rows = connection.execute(select(_TABLE).where(condition).order_by(_TABLE.c.id)).all()
        return [
            StoredLabel(self._json.validate_json(row.data), row.origin, row.checked, row.id, row.drug)
            for row in rows
        ]
