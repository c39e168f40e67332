import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from app.core.document import Document, Kind
from app.core.errors import StoreError
from app.store import runs
from app.store.database import REVISION
from app.store.runs import RunStatus
from app.store.store import Store


def test_the_migrations_make_exactly_the_tables_and_end_at_the_known_revision(tmp_path):
    with Store(tmp_path).database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, SQLModel.metadata) == []


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    Store(tmp_path).database.close()
    with closing(sqlite3.connect(tmp_path / "labelgap.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer labelgap"):
        Store(tmp_path)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "labelgap.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match=r"labelgap\.db cannot be used"):
        Store(tmp_path)


def test_stored_text_never_changes(tmp_path):
    documents = Store(tmp_path).documents
    assert documents.add([Document("pmid:1", Kind.PAPER, "First.")], "pubmed") == 1
    assert documents.add([Document("pmid:1", Kind.PAPER, "Second.")], "imported") == 0
    assert documents.get(["pmid:1"])["pmid:1"].text == "First."


def test_of_many_askers_exactly_one_gets_the_run(tmp_path):
    store = Store(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: store.runs.start_or_join("aspirin", "{}", "same"), range(16)))
    assert len({run_id for run_id, _ in claims}) == 1
    assert sum(mine for _, mine in claims) == 1


def test_a_run_whose_lease_ran_out_has_failed_and_is_not_joined(tmp_path, monkeypatch):
    store = Store(tmp_path)
    monkeypatch.setattr(runs, "LEASE_SECONDS", -1)
    dead, _ = store.runs.start_or_join("aspirin", "{}", "same")
    assert store.runs.get(dead).status is RunStatus.FAILED
    assert store.runs.start_or_join("aspirin", "{}", "same")[1]
