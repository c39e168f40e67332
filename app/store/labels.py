"""Stored labels, filed under drug keys."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlmodel import SQLModel

from app.core.digest import digest
from app.core.label import Label
from app.store.database import Database
from app.store.tables import LabelRow

_TABLE = SQLModel.metadata.tables[LabelRow.__tablename__]


@dataclass(frozen=True, slots=True)
class StoredLabel:
    label: Label
    # How the user gave it, or the service that it came from.
    origin: str
    # When it was last stored or found unchanged, in seconds since the epoch.
    checked: float


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._json = TypeAdapter(Label)

    def add(self, drug: str, label: Label, origin: str) -> bool:
        """Store a label and say whether it is new. One that is known takes this time and origin."""
        data, now = self._json.dump_json(label).decode(), time.time()
        row = {"drug": drug, "digest": digest(data), "origin": origin, "checked": now, "data": data}
        known = (_TABLE.c.drug == drug) & (_TABLE.c.digest == row["digest"])
        with self._database.writing() as connection:
            if connection.execute(_TABLE.update().where(known).values(checked=now, origin=origin)).rowcount:
                return False
            connection.execute(_TABLE.insert(), row)
        return True

    def of(self, drug: str) -> list[StoredLabel]:
        """Every stored version of every label of a drug, in the order they were stored."""
        query = select(_TABLE).where(_TABLE.c.drug == drug).order_by(_TABLE.c.id)
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        return [StoredLabel(self._json.validate_json(row.data), row.origin, row.checked) for row in rows]

    def drugs(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(select(_TABLE.c.drug).distinct()))

    def newest_id(self, drugs: Sequence[str]) -> int:
        """Grows whenever one of these drugs gets a new label."""
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(_TABLE.c.id)).where(_TABLE.c.drug.in_(drugs))) or 0
