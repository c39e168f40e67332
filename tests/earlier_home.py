"""Fills the test's home as the last release would have: details kept, and no hash of a row's cells."""

import json
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from sqlalchemy import text

from labelgap.core.settings import load_settings
from labelgap.ingest import documents as importing
from labelgap.ingest.known_rows import KnownRows
from labelgap.store import blocks
from labelgap.store.results import unpacked
from labelgap.store.store import Store

COLUMNS_SINCE = {
    "0009": ("run.result", "run.searched", "run.erasures", "run.kept"),
    "0007": ("document.paper",),
    "0005": ("document.collection", "document.row", "document.person"),
    "0003": ("run.coverage", "watch.stopped", "watch.since"),
}


def go_back_to(revision):
    """Takes the columns of later migrations away, so that the next command runs those."""
    database = Store(load_settings()).database
    with database.writing() as connection:
        if revision < "0011":
            connection.exec_driver_sql("DROP INDEX ix_document_doi")
        if revision < "0010":
            _unshare_results(connection)
        if revision < "0009":
            for table in ("upload_label", "upload_document", "upload", "watch_turn"):
                connection.exec_driver_sql(f"DROP TABLE {table}")
        if revision < "0006":
            connection.exec_driver_sql("DROP TABLE renamed")
            connection.exec_driver_sql("DROP TABLE derived")
            connection.exec_driver_sql("DROP INDEX ix_document_row")
        for name in (name for since, names in COLUMNS_SINCE.items() if since >= revision for name in names):
            connection.exec_driver_sql('ALTER TABLE {} DROP COLUMN "{}"'.format(*name.split(".")))
        connection.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{revision}'")
    database.close()


def _unshare_results(connection):
    connection.exec_driver_sql("ALTER TABLE run ADD COLUMN report VARCHAR")
    stored = connection.exec_driver_sql("SELECT id, searched, data FROM run JOIN result ON digest = result")
    for run, searched, data in stored.all():
        report = json.dumps(unpacked(data) | {"run": run, "created": searched})
        connection.execute(
            text("UPDATE run SET report = :report WHERE id = :run"), {"report": report, "run": run}
        )
    postgres = connection.dialect.name == "postgresql"
    for dropped in (
        "FUNCTION drop_word_block CASCADE" if postgres else "TRIGGER document_unindexed",
        *("TABLE word_block", "TABLE result", "INDEX ix_run_drug", "INDEX ix_run_result"),
    ):
        connection.exec_driver_sql(f"DROP {dropped}")


@contextmanager
def earlier_release():
    """What is imported, searched and decided within is in an older home afterwards."""
    with (
        patch("labelgap.run.selection.without_details", lambda document, _secret: document),
        patch("labelgap.store.documents.masked", lambda document: document),
        patch("labelgap.store.blocks.document_digests", _without_row(blocks.document_digests)),
        # That release had one reader, and a network that kept what it blamed on the drug.
        patch("labelgap.run.resources.Resources.reads_twice", False),
        patch("labelgap.relevance.judgement.LEAST_CHANCE", 0),
        patch.object(importing, "update_known_rows", lambda incoming, _documents: KnownRows(incoming)),
    ):
        yield
    go_back_to("0005")


def _without_row(document_digests):
    return lambda document: document_digests(replace(document, row=None))
