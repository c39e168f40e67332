"""What runs found, compressed, and stored once however many runs found the same."""

import zlib
from hashlib import sha256
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from sqlalchemy import Connection
from sqlmodel import Field, SQLModel

from labelgap.store.database.connection import Database


class ResultRow(SQLModel, table=True):
    __tablename__ = "result"

    digest: str = Field(primary_key=True)
    # A report without its run's id and time. It refers to documents by key and offset, and holds no passages.
    data: bytes


TABLE = SQLModel.metadata.tables[ResultRow.__tablename__]


class Packed(NamedTuple):
    digest: str
    data: bytes


def packed(report: dict[str, Any]) -> Packed:
    """Two reports that differ only in their run's id and time give the same."""
    text = to_json({name: value for name, value in report.items() if name not in ("run", "created")})
    return Packed(sha256(text).hexdigest()[:32], zlib.compress(text))


def unpacked(data: bytes) -> dict[str, Any] | None:
    """None if the data is damaged, which zlib's checksum shows."""
    try:
        report: dict[str, Any] = from_json(zlib.decompress(data))
    except (zlib.error, TypeError, ValueError):
        return None
    return report


def save(database: Database, connection: Connection, result: Packed) -> None:
    """Stores a result, unless it is there already. A damaged copy of it is replaced."""
    insert = database.insert(TABLE).values(result._asdict())
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=[TABLE.c.digest],
            set_={"data": insert.excluded.data},
            where=TABLE.c.data != insert.excluded.data,
        )
    )
