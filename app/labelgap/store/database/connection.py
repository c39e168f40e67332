"""Open the database, bring it up to date, and hand out transactions."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Connection, Executable, Row, Table, exc, inspect

from labelgap.core.errors import BadInput, StoreError
from labelgap.core.settings import Settings
from labelgap.store.database.backend import Backend
from labelgap.store.database.sqlite import FILE, Sqlite

if TYPE_CHECKING:
    from labelgap.store.database.backend import Insert

# The newest migration. Knowing it here spares each command the import of alembic.
REVISION = "0011"

Value = TypeVar("Value")


def require_database(settings: Settings) -> None:
    if not (settings.database_url or (settings.home / FILE).exists()):
        raise BadInput(f"{settings.home} holds no database. Check LABELGAP_HOME.")


def open_database(settings: Settings) -> "Database":
    # The home holds people's texts about their health, so only its owner may read it.
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not settings.database_url:
        return Database(Sqlite(settings.home))
    from labelgap.store.database.postgres import Postgres

    return Database(Postgres(settings.database_url.get_secret_value()))


class Database:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.read_only = backend, backend.read_only
        # Also as the process ends, since only closing moves SQLite's log into the database file.
        weakref.finalize(self, backend.engine.dispose)
        with self.reading() as connection:
            current = _revision(connection) == REVISION
        if not current:
            self._migrate()

    def reading(self) -> AbstractContextManager[Connection]:
        return self._connection(self.backend.begin_reading)

    def writing(self) -> AbstractContextManager[Connection]:
        if self.read_only:
            raise StoreError(
                f"The database {self.backend.name} cannot be written: it or its folder is read-only."
            )
        return self._connection(self.backend.begin_writing)

    def rows(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        """All the rows of a query, in a transaction of its own."""
        with self.reading() as connection:
            return connection.execute(query).all()

    def first(self, query: Executable) -> Row[*tuple[Any, ...]] | None:
        with self.reading() as connection:
            return connection.execute(query).first()

    def value(self, query: Executable) -> Any | None:
        """The first value of a query's first row, or None if it has no rows."""
        return row[0] if (row := self.first(query)) else None

    def write(self, statement: Executable, rows: Sequence[Mapping[str, Any]] | None = None) -> int:
        """Runs one statement in a transaction of its own, and returns how many rows it changed."""
        with self.writing() as connection:
            return connection.execute(statement, rows).rowcount

    def insert(self, table: Table) -> "Insert":
        return self.backend.insert(table)

    def check_revision(self) -> None:
        """Raises StoreError if the database doesn't answer, or another release has changed its tables."""
        with self.reading() as connection:
            if _revision(connection) != REVISION:
                raise self._too_new()

    def verify(self) -> None:
        """Raises StoreError if the database is damaged or cannot be written."""
        with self.reading() as connection:
            if not self.backend.is_sound(connection):
                raise StoreError(f"The database {self.backend.name} is damaged. Restore a backup of it.")
        with self.writing() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = version_num")

    def overwrite_deleted(self) -> bool:
        """Wipes deleted rows from disk. Returns False if some may be left in the database's log."""
        with self._connection(None) as connection:
            return self.backend.overwrite_deleted(connection)

    def close(self) -> None:
        self.backend.engine.dispose()

    @contextmanager
    def _connection(self, begin: str | None) -> Iterator[Connection]:
        try:
            with self.backend.engine.begin() as connection:
                if begin:
                    connection.exec_driver_sql(begin)
                yield connection
        except exc.DataError as error:
            raise BadInput(f"The database cannot hold a value that was given: {_cause(error)}.") from None
        except exc.DBAPIError as error:
            raise StoreError(f"The database {self.backend.name} cannot be used: {_cause(error)}.") from None
        except exc.TimeoutError:
            raise StoreError(f"Every connection to the database {self.backend.name} is busy.") from None

    def _migrate(self) -> None:
        from alembic import command, config, util

        if self.read_only:
            raise StoreError(
                f"Another release of labelgap wrote {self.backend.name}. It is read-only, so it cannot be "
                "upgraded. Copy the home to a folder that you can write in."
            )
        settings = config.Config()
        settings.set_main_option(
            "script_location", str(files("labelgap.store") / "migrations").replace("%", "%%")
        )
        with self.writing() as connection:
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                raise self._too_new() from error

    def _too_new(self) -> StoreError:
        return StoreError(f"A newer labelgap wrote {self.backend.name}. Upgrade to open it.")


class Repository:
    """Base of the classes that hold the queries on one table, or on a few that belong together."""

    def __init__(self, database: Database) -> None:
        self._database = database


def chunks(items: Sequence[Value], size: int = 5_000) -> Iterator[Sequence[Value]]:
    """Splits a sequence into slices that are small enough to be one SQL statement's parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _cause(error: exc.DBAPIError) -> str:
    """The first line of a driver's message. The later lines may quote a row."""
    cause = str(error.orig).partition("\n")[0].rstrip(".")
    # SQLite says no more than this when a disk or a quota fills in the middle of a write.
    return f"{cause}. Check whether its disk is full" if cause == "disk I/O error" else cause


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
