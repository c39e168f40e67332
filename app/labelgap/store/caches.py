"""Values that are slow to work out, each stored under the version of the code and models that made it."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlmodel import Field, SQLModel

from labelgap.store.database.connection import Database, chunks

# PostgreSQL cannot index a much longer key. Its value is made again each time.
KEY_BYTES = 2_500
# A longer value is compressed, and marked by a first character that no JSON has.
PLAIN_BYTES, _COMPRESSED = 10_000, "z"

Value = TypeVar("Value")


class ReadingRow(SQLModel, table=True):
    """What one version of the reader found in a document."""

    __tablename__ = "reading"

    document: str = Field(primary_key=True, foreign_key="document.key", ondelete="CASCADE")
    version: str = Field(primary_key=True)
    data: str


class WordingRow(SQLModel, table=True):
    """The effects that one version of the dictionary and encoder gives a wording."""

    __tablename__ = "wording"

    version: str = Field(primary_key=True)
    wording: str = Field(primary_key=True)
    data: str


class DerivedRow(SQLModel, table=True):
    """Any other value that is slow to work out. Only its newest version is kept, and `forget` clears all."""

    __tablename__ = "derived"

    kind: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    version: str
    data: str


class Cache(Generic[Value]):
    """Values of one type, as JSON in a table with the columns `version`, `data` and `key`.

    `fixed` gives the values of any other columns, so that several caches can share a table.
    """

    def __init__(
        self, database: Database, row: type[SQLModel], key: str, value: type[Value], **fixed: str
    ) -> None:
        self._database = database
        self._table = SQLModel.metadata.tables[str(row.__tablename__)]
        self._key = key
        self._json = TypeAdapter(value)
        self._fixed = fixed

    def get(self, keys: Sequence[str], version: str) -> dict[str, Value]:
        columns = self._table.c
        query = select(columns[self._key], columns.data).filter_by(version=version, **self._fixed)
        found = {}
        with self._database.reading() as connection:
            for chunk in chunks(keys):
                for key, data in connection.execute(query.where(columns[self._key].in_(chunk))):
                    # A damaged value counts as missing, and so is made again.
                    with suppress(ValueError, zlib.error):
                        found[key] = self._json.validate_json(_expanded(data))
        return found

    def put(self, values: Mapping[str, Value], version: str) -> None:
        rows = [
            {
                self._key: key,
                "version": version,
                "data": _compact(self._json.dump_json(v, exclude_defaults=True)),
            }
            for key, v in values.items()
            if len(key.encode(errors="replace")) <= KEY_BYTES
        ]
        insert = self._database.insert(self._table).values(self._fixed)
        newest = {name: insert.excluded[name] for name in ("version", "data")}
        upsert = insert.on_conflict_do_update(index_elements=self._table.primary_key, set_=newest)
        if rows and not self._database.read_only:
            self._database.write(upsert, rows)

    def get_or_make(
        self, keys: Sequence[str], version: str, make: Callable[[list[str]], Sequence[Value]]
    ) -> dict[str, Value]:
        """`make` is given the keys that are missing, and returns their values in order."""
        known = self.get(keys, version)
        missing = [key for key in dict.fromkeys(keys) if key not in known]
        made = dict(zip(missing, make(missing), strict=True)) if missing else {}
        self.put(made, version)
        return known | made


def _compact(json: bytes) -> str:
    if len(json) <= PLAIN_BYTES:
        return json.decode()
    return _COMPRESSED + b64encode(zlib.compress(json)).decode()


def _expanded(data: str) -> str | bytes:
    return zlib.decompress(b64decode(data[1:])) if data.startswith(_COMPRESSED) else data
