"""Look for a word in all that the test's home holds."""

from sqlalchemy import select
from sqlmodel import SQLModel

from labelgap.core.settings import load_settings
from labelgap.store import caches, results
from labelgap.store.store import Store


def places_with(word):
    """The names of the tables and files that have the word. Compressed values are unpacked."""
    settings = load_settings()
    database = Store(settings).database
    tables = {
        table.name
        for table in SQLModel.metadata.sorted_tables
        if any(word in _plain(table.name, row) for row in database.rows(select(table)))
    }
    database.close()
    files = (file for file in settings.home.rglob("*") if file.is_file())
    return tables | {file.name for file in files if word.encode() in file.read_bytes()}


def _plain(table, row):
    if table == "result":
        return str(results.unpacked(row.data))
    unpacked = caches._expanded(row.data) if table in ("derived", "reading", "wording") else ""
    return f"{tuple(row)} {unpacked}"
