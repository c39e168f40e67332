"""Open the database, bring it up to date, and hand out transactions."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError

from app.core.errors import StoreError

# The newest migration. Knowing it here spares each command the import of alembic.
REVISION = "0004"
LOCK_WAIT_SECONDS = 30

Item = TypeVar("Item")


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": LOCK_WAIT_SECONDS},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        with self.reading() as connection:
            current = _revision(connection) == REVISION
        if not current:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        # Taking the write lock first makes a second writer wait. Upgrading a read lock would fail at once.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def verify(self) -> None:
        """Reads every page and tries a write. Raises StoreError."""
        with self.reading() as connection:
            outcome = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        if outcome != "ok":
            raise StoreError(f"The database {self._path} is damaged. Restore a backup of it.")
        with self.writing() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = version_num")

    def overwrite_deleted(self) -> bool:
        """Leaves no deleted bytes in the file or its log. False if a reader is still using the log."""
        # Rows that moved between pages leave copies that `secure_delete` does not reach, so VACUUM too.
        with self._transaction("VACUUM") as connection:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except DatabaseError as error:
            raise StoreError(f"The database {self._path} cannot be used: {error.orig}.") from error

    def _migrate(self) -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", str(files("app.store") / "migrations").replace("%", "%%"))
        with self.writing() as connection:
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise StoreError(f"A newer labelgap wrote {self._path}. Upgrade to open it.") from error


def chunks(items: Sequence[Item], size: int = 5_000) -> Iterator[Sequence[Item]]:
    """Slices that fit in one statement's parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    # The driver must not open transactions by itself, since `_transaction` chooses their kind.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
