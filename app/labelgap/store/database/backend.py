"""What differs between the two kinds of database."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import Connection, Engine, Table

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

    Insert = sqlite.Insert | postgresql.Insert

LOCK_WAIT_SECONDS = 30


class Backend(Protocol):
    # For messages. It holds no password.
    name: str
    # Its driver opens no transaction by itself, so that the two statements below choose the kind.
    engine: Engine
    # Sees the database as it was at one moment.
    begin_reading: str
    # Waits for every other writer. So a writer may look before it writes, and ids appear in order.
    begin_writing: str

    def insert(self, table: Table) -> "Insert":
        """An insert that can say what to do on a conflict."""

    def is_sound(self, connection: Connection) -> bool: ...

    def overwrite_deleted(self, connection: Connection) -> bool:
        """Outside a transaction. True if no deleted bytes are left in the database's files."""

    def counters(self, connection: Connection) -> dict[str, int]:
        """The highest id that each table has ever given."""

    def set_counters(self, connection: Connection, counters: Mapping[str, int]) -> None: ...
