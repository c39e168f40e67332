"""Versioned counts of reports over many drugs."""

import time
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlmodel import SQLModel

from labelgap.store.database.connection import Database
from labelgap.store.tables import BackgroundRow

_TABLE = SQLModel.metadata.tables[BackgroundRow.__tablename__]


@dataclass(frozen=True, slots=True)
class DrugCounts:
    """A drug's independent documents that report any effect, and how many report each, by effect id."""

    reporting: int
    effects: dict[str, int]


@dataclass(frozen=True, slots=True)
class Background:
    version: int
    created: float
    drugs: dict[str, DrugCounts]


class Backgrounds:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._json = TypeAdapter(dict[str, DrugCounts])

    def extend(self, basis: str, drugs: dict[str, DrugCounts]) -> Background:
        """A new version: the newest one with these drugs' counts added or replaced."""
        earlier, now = self.newest(basis), time.time()
        drugs = (earlier.drugs if earlier else {}) | drugs
        row = {"created": now, "basis": basis, "data": self._json.dump_json(drugs).decode()}
        with self._database.writing() as connection:
            return Background(
                connection.execute(_TABLE.insert().returning(_TABLE.c.id), row).scalar_one(), now, drugs
            )

    def newest_version(self, basis: str) -> int | None:
        with self._database.reading() as connection:
            version: int | None = connection.scalar(
                select(func.max(_TABLE.c.id)).where(_TABLE.c.basis == basis)
            )
        return version

    def newest(self, basis: str) -> Background | None:
        query = select(_TABLE).where(_TABLE.c.basis == basis).order_by(_TABLE.c.id.desc()).limit(1)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return Background(row.id, row.created, self._json.validate_json(row.data)) if row else None
