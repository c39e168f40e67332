"""Copy one database into another of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select
from sqlmodel import SQLModel

import app.store.store  # noqa: F401  Importing it defines every table.
from app.core.errors import BadInput
from app.store.database import Database

# Few, since one row can hold a whole report.
_ROWS_AT_ONCE = 200


@contextmanager
def copying(source: Database, target: Database) -> Iterator[dict[str, int]]:
    """Copies the source as it is at one moment, and gives the rows by table. The block's end commits."""
    with source.reading() as origin, target.writing() as copy:
        tables = SQLModel.metadata.sorted_tables
        if any(copy.execute(select(table).limit(1)).first() for table in tables):
            raise BadInput(
                f"The database {target.backend.name} is not empty. "
                "Restore into a new LABELGAP_HOME, or a new PostgreSQL database."
            )
        counts = {table.name: _copy_rows(table.name, origin, copy) for table in tables}
        # An id that was ever given must not come to mean another row.
        target.backend.set_counters(copy, source.backend.counters(origin))
        yield counts


def _copy_rows(name: str, origin: Connection, copy: Connection) -> int:
    table, count = SQLModel.metadata.tables[name], 0
    query = select(table).execution_options(yield_per=_ROWS_AT_ONCE)
    for rows in origin.execute(query).mappings().partitions():
        copy.execute(table.insert(), list(map(dict, rows)))
        count += len(rows)
    return count
