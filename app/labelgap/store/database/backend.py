"""The protocol that `sqlite.py` and `postgres.py` implement: all that differs between the two databases."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import Connection, Engine, Table

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

    Insert = sqlite.Insert | postgresql.Insert

LOCK_WAIT_SECONDS = 30


class Backend(Protocol):
    # The database's name in messages. It holds no password.
    name: str
    # Its driver opens no transaction by itself, so that the two statements below choose the kind.
    engine: Engine
    # The SQL that begins a read of a snapshot.
    begin_reading: str
    # The SQL that begins a write. Writers take turns, so one may read first, and ids appear in order.
    begin_writing: str
    # This user may only read it.
    read_only: bool

    def insert(self, table: Table) -> "Insert":
        """Returns an INSERT that supports ON CONFLICT."""

    def is_sound(self, connection: Connection) -> bool: ...

    def overwrite_deleted(self, connection: Connection) -> bool:
        """Wipes deleted rows from disk, and says if none is left. Call it outside a transaction."""

    def counters(self, connection: Connection) -> dict[str, int]:
        """The highest id that each table has ever given."""

    def set_counters(self, connection: Connection, counters: Mapping[str, int]) -> None: ...
