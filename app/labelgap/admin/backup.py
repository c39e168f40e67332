"""Back up a home into a zip file, and restore one. The zip holds the database as SQLite, whatever it was."""

import filecmp
import os
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import Connection, select
from sqlmodel import SQLModel

import labelgap.store.store  # noqa: F401  Importing it defines every table.
from labelgap.core.errors import BadInput, LabelgapError
from labelgap.core.settings import SAVED_FILE, Settings
from labelgap.store.database.connection import Database, open_database, require_database
from labelgap.store.database.sqlite import FILE, Sqlite
from labelgap.store.scratch import scratch_folder

# Few, since one row can hold a whole report.
_ROWS_AT_ONCE = 200


def back_up(settings: Settings, target: Path) -> dict[str, int]:
    """Writes the zip `target` and returns the row count of each table. labelgap may be in use meanwhile."""
    if target.exists():
        raise BadInput(f"{target} exists already. Give a new name, so that no backup is lost.")
    if target.resolve().is_relative_to(settings.home.resolve()):
        raise BadInput(f"{target} is inside LABELGAP_HOME, and would be lost with it. Choose another folder.")
    require_database(settings)
    try:
        with scratch_folder(settings.home, target.parent) as scratch:
            return _write(settings, scratch, target)
    except OSError as error:
        raise LabelgapError(f"The backup {target} cannot be written: {error.strerror}.") from None


def restore(settings: Settings, backup: Path) -> dict[str, int]:
    """Returns each table's row count. Refuses a database with rows, or to replace a file that differs."""
    with (
        closing(open_database(settings)) as database,
        scratch_folder(settings.home) as unpacked,
    ):
        _unpack(backup, unpacked)
        moves = {unpacked / name: settings.home / name for name in _files(unpacked)}
        with closing(Database(Sqlite(unpacked))) as saved, _copying(saved, database) as counts:
            for file, place in moves.items():
                if place.exists() and not filecmp.cmp(file, place, shallow=False):
                    raise BadInput(f"{place} differs from the backup's. Restore into a new LABELGAP_HOME.")
            for file, place in moves.items():
                place.parent.mkdir(parents=True, exist_ok=True)
                file.replace(place).chmod(0o600)
    return counts


def _write(settings: Settings, scratch: Path, target: Path) -> dict[str, int]:
    with (
        closing(open_database(settings)) as database,
        closing(Database(Sqlite(scratch))) as saved,
        _copying(database, saved) as counts,
    ):
        pass
    draft = scratch / "backup.zip"
    draft.touch(mode=0o600)
    with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.write(scratch / FILE, FILE)
        for name in _files(settings.home):
            archive.write(settings.home / name, name)
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    draft.replace(target)
    return counts


@contextmanager
def _copying(source: Database, target: Database) -> Iterator[dict[str, int]]:
    """Copies a snapshot of `source` and yields each table's row count. Commits when the block ends."""
    with source.reading() as origin, target.writing() as copy:
        tables = SQLModel.metadata.sorted_tables
        if any(copy.execute(select(table).limit(1)).first() for table in tables):
            raise BadInput(
                f"The database {target.backend.name} is not empty. "
                "Restore into a new LABELGAP_HOME, or a new PostgreSQL database."
            )
        counts = {table.name: _copy_rows(table.name, origin, copy) for table in tables}
        # Carry the id counters over, so that a deleted row's id is never given to a new row.
        target.backend.set_counters(copy, source.backend.counters(origin))
        yield counts


def _copy_rows(name: str, origin: Connection, copy: Connection) -> int:
    table, count = SQLModel.metadata.tables[name], 0
    query = select(table).execution_options(yield_per=_ROWS_AT_ONCE)
    for rows in origin.execute(query).mappings().partitions():
        copy.execute(table.insert(), list(map(dict, rows)))
        count += len(rows)
    return count


def _files(home: Path) -> Iterator[Path]:
    """The paths to back up: all but the database, hidden files, and the settings, which may hold keys."""
    for file in sorted(home.rglob("*")):
        name = file.relative_to(home)
        hidden = any(part.startswith(".") for part in name.parts)
        if file.is_file() and not (hidden or str(name).startswith((FILE, SAVED_FILE))):
            yield name


def _unpack(backup: Path, folder: Path) -> None:
    if not backup.is_file():
        raise BadInput(f"There is no file {backup}.")
    try:
        with ZipFile(backup) as archive:
            archive.getinfo(FILE)
            archive.extractall(folder)
    except (BadZipFile, EOFError, KeyError, zlib.error):
        raise BadInput(f"{backup} is damaged, or was not made by `labelgap backup`.") from None
