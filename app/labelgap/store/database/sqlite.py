"""The SQLite backend, which is the default: one file in the home."""

import os
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, Table, create_engine, event
from sqlalchemy.dialects.sqlite import Insert, insert
from sqlalchemy.pool import ConnectionPoolEntry

from labelgap.core.errors import StoreError
from labelgap.store.database import backend

FILE = "labelgap.db"


class Sqlite:
    begin_reading = "BEGIN"
    # Taking the write lock first makes a second writer wait. Upgrading a read lock would fail at once.
    begin_writing = "BEGIN IMMEDIATE"

    def __init__(self, folder: Path) -> None:
        file = folder / FILE
        self.name = str(file)
        self.read_only = file.exists() and not (os.access(folder, os.W_OK) and os.access(file, os.W_OK))
        if self.read_only:
            self.engine = _reader_of(file)
            return
        self.engine = create_engine(
            URL.create("sqlite", database=self.name),
            connect_args={"timeout": backend.LOCK_WAIT_SECONDS},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)

    def insert(self, table: Table) -> Insert:
        return insert(table)

    def is_sound(self, connection: Connection) -> bool:
        return bool(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one() == "ok")

    def overwrite_deleted(self, connection: Connection) -> bool:
        # Rows that moved between pages leave copies that `secure_delete` does not reach.
        connection.exec_driver_sql("VACUUM")
        still_read = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        return not still_read

    def counters(self, connection: Connection) -> dict[str, int]:
        rows = connection.exec_driver_sql("SELECT name, seq FROM sqlite_sequence")
        return {row.name: row.seq for row in rows}

    def set_counters(self, connection: Connection, counters: Mapping[str, int]) -> None:
        connection.exec_driver_sql("DELETE FROM sqlite_sequence")
        for row in counters.items():
            connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", row)


def _reader_of(file: Path) -> Engine:
    """An engine that writes nothing in the file's folder.

    Readers lock through the files of SQLite's log. While no writer has made those, the database is read
    without a lock, and a transaction fails if the file changed under it.
    """

    engine = create_engine("sqlite://", poolclass=NullPool)

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, record: ConnectionPoolEntry, *_: object) -> sqlite3.Connection:
        written, has_log = file.stat().st_mtime_ns, Path(f"{file}-wal").exists()
        record.info["written"] = None if has_log else written
        address = f"{file.absolute().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
        return sqlite3.connect(address, timeout=backend.LOCK_WAIT_SECONDS, isolation_level=None, uri=True)

    @event.listens_for(engine, "commit")
    def require_unchanged(connection: Connection) -> None:
        if connection.info["written"] not in (None, file.stat().st_mtime_ns):
            raise StoreError(f"The database {file} changed while it was read. Try again.")

    return engine


def _use_log(connection: sqlite3.Connection) -> None:
    """Turns on WAL mode. It retries, since SQLite refuses at once if another process is doing the same."""
    deadline = time.monotonic() + backend.LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    _use_log(connection)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    # In kilobytes. An import writes all over two indexes, which the usual 2 MB would not hold.
    connection.execute("PRAGMA cache_size = -16000")
