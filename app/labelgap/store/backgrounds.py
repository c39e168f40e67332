"""The background: how often each effect is reported for many drugs, to compare one drug's counts with."""

import time
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlmodel import Field, SQLModel

from labelgap.core.document import Kind
from labelgap.store.database.connection import Database


class BackgroundRow(SQLModel, table=True):
    """Counts over many drugs, against which one drug's reports stand out or don't."""

    __tablename__ = "background"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    created: float
    # A digest of the models and options that made the counts. A run uses only a background with its own.
    basis: str
    data: str


_TABLE = SQLModel.metadata.tables[BackgroundRow.__tablename__]


@dataclass(frozen=True, slots=True)
class EffectCounts:
    """How many independent documents report any effect, and how many report each effect id."""

    reporting: int
    effects: dict[str, int]


# One drug's counts, for each kind of document.
DrugCounts = dict[Kind, EffectCounts]
BY_DRUG = TypeAdapter(dict[str, DrugCounts])


@dataclass(frozen=True, slots=True)
class Background:
    version: int
    created: float
    drugs: dict[str, DrugCounts]


class Backgrounds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def extend(self, basis: str, drugs: dict[str, DrugCounts]) -> Background:
        """Stores and returns a new version: the newest, with these drugs' counts added or replaced."""
        earlier, now = self.newest(basis), time.time()
        drugs = (earlier.drugs if earlier else {}) | drugs
        row = {"created": now, "basis": basis, "data": BY_DRUG.dump_json(drugs).decode()}
        with self._database.writing() as connection:
            version = connection.execute(_TABLE.insert().returning(_TABLE.c.id), row).scalar_one()
        return Background(version, now, drugs)

    def newest_version(self, basis: str) -> int | None:
        return self._database.value(select(func.max(_TABLE.c.id)).where(_TABLE.c.basis == basis))

    def newest(self, basis: str) -> Background | None:
        query = select(_TABLE).where(_TABLE.c.basis == basis).order_by(_TABLE.c.id.desc()).limit(1)
        row = self._database.first(query)
        return Background(row.id, row.created, BY_DRUG.validate_json(row.data)) if row else None
