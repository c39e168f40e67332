import datetime
import random
import string
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from labelgap.core.document import Document, Kind
from labelgap.core.errors import StoreError
from labelgap.core.settings import Settings
from labelgap.store import runs
from labelgap.store.crawls import CrawlTarget
from labelgap.store.database import backend
from labelgap.store.database.connection import REVISION
from labelgap.store.decisions import NewDecision, ReviewContext, Subject
from labelgap.store.documents import IMPORTED
from labelgap.store.runs import RunStatus
from labelgap.store.store import Store
from tests.postgres import PASSWORD
from tests.processes import command, started
from tests.product import labelgap, stock

DRAFT = NewDecision(
    user="first", drug="aspirin", subject=Subject.PAGE, choice="relevant", seen=ReviewContext("", {}, ())
)


@pytest.fixture
def store(database):
    return Store(Settings())


def test_the_migrations_make_exactly_the_tables_and_end_at_the_known_revision(store):
    with store.database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, SQLModel.metadata) == []


def test_a_database_from_a_newer_release_is_refused(store):
    with store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer labelgap"):
        Store(Settings())


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "labelgap.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match=r"labelgap\.db cannot be used"):
        Store(Settings(home=tmp_path))


def test_a_locked_database_is_named_and_can_still_be_read(database, monkeypatch):
    monkeypatch.setattr(backend, "LOCK_WAIT_SECONDS", 0.1)
    user_for, other = Store(Settings()), Store(Settings())
    with user_for.database.writing():
        with pytest.raises(StoreError, match=r"cannot be used: .*lock"):
            other.decisions.add(DRAFT)
        assert other.documents.count() == 0


@pytest.mark.parametrize(
    ("url", "code", "cause"),
    [
        (f"postgresql://me:{PASSWORD}@127.0.0.1:9/labelgap", 1, "127.0.0.1:9/labelgap cannot be used"),
        (f"postgresql://me:a@{PASSWORD}@127.0.0.1:9/labelgap", 2, "%40"),
        (f"mysql://me:{PASSWORD}@127.0.0.1:9/labelgap", 2, "must have the form"),
        (PASSWORD, 2, "must have the form"),
    ],
)
def test_a_bad_address_is_named_without_its_password(postgres, monkeypatch, url, code, cause):
    monkeypatch.setenv("LABELGAP_DATABASE_URL", url)
    done = labelgap("user", "list")
    assert (done.code, cause in done.err) == (code, True)
    assert PASSWORD not in done.err + labelgap("doctor", "--offline", "--json").out


def test_the_demo_stays_out_of_the_users_database(store):
    assert labelgap("demo", "--json").json["findings"]
    assert store.documents.count() == 0


def test_stored_text_never_changes(store):
    assert store.documents.add([Document("pmid:1", Kind.PAPER, "First.")], "pubmed") == 1
    again = [Document(f"pmid:{number}", Kind.PAPER, "Second.") for number in (1, 2, 2, 3)]
    assert store.documents.add(again, "imported") == 2
    assert store.documents.get(["pmid:1"])["pmid:1"].text == "First."


def test_values_too_long_for_an_index_cost_nothing_else(store):
    long = "".join(random.Random(0).choices(string.ascii_letters, k=20_000))
    assert store.documents.add([Document("a", Kind.REVIEW, "Text.", product=long)], "imported") == 1
    made = store.wordings.get_or_make([long, "short"], "1", lambda asked: [()] * len(asked))
    assert made == {long: (), "short": ()}


@pytest.mark.parametrize("change", ["UPDATE decision SET note = 'changed'", "DELETE FROM decision"])
def test_the_database_itself_refuses_to_change_a_decision(store, change):
    store.decisions.add(DRAFT)
    with pytest.raises(StoreError, match="append-only"), store.database.writing() as connection:
        connection.exec_driver_sql(change)


def test_a_crawl_goes_on_where_it_stopped(store):
    store.crawls.save("start", [CrawlTarget("http://a.example/1"), CrawlTarget("http://a.example/2")])
    store.crawls.save("start", [CrawlTarget("http://a.example/2", waiting=False)])
    assert store.crawls.next_waiting("start", []) == CrawlTarget("http://a.example/1")
    assert store.crawls.count_waiting("start") == 1


def test_a_forgotten_post_does_not_come_back(store, tmp_path):
    stock(tmp_path)
    key, *_ = [row[0] for row in store.documents.scan()]
    assert labelgap("forget", "post", key, "--json").json["documents"] == 1
    stock(tmp_path)
    assert store.documents.get([key]) == {}


def test_of_many_askers_exactly_one_gets_the_run(store):
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: store.runs.start_or_join("aspirin", "{}", "same"), range(16)))
    assert len({run_id for run_id, _ in claims}) == 1
    assert sum(mine for _, mine in claims) == 1


def test_a_run_that_finished_while_the_asker_looked_is_not_done_again(store):
    first, _ = store.runs.start_or_join("aspirin", "{}", "same")
    store.runs.finish(first, "{}", "inputs")
    assert store.runs.start_or_join("aspirin", "{}", "same", outdated=None) == (first, False)
    assert store.runs.start_or_join("aspirin", "{}", "same", outdated=first)[1]


def test_a_run_whose_lease_ran_out_has_failed_and_cannot_wake_up_beside_its_successor(store, monkeypatch):
    monkeypatch.setattr(runs, "LEASE_SECONDS", -1)
    dead, _ = store.runs.start_or_join("aspirin", "{}", "same")
    assert store.runs.get(dead).status is RunStatus.FAILED
    assert store.runs.start_or_join("aspirin", "{}", "same")[1]
    assert not store.runs.renew(dead, {})


def test_several_processes_can_open_a_new_database_at_once(database):
    # Each loads its modules, and then waits for the others.
    gate = "import alembic.command, labelgap.admin.accounts, labelgap.store.store; print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        all_ = [stack.enter_context(started(command("user", "list", before=gate), **pipes)) for _ in range(3)]
        for process in all_:
            process.stdout.readline()
        for process in all_:
            print(file=process.stdin, flush=True)
        errors = [process.communicate()[1] for process in all_]
    assert [process.returncode for process in all_] == [0, 0, 0], errors


def test_adopting_a_found_document_keeps_its_text_and_counts_as_an_import(store):
    paper = Document("pmid:1", Kind.PAPER, "As PubMed gave it.", date=datetime.date(2020, 1, 2))
    store.documents.add([paper], "pubmed")
    store.documents.add([Document("own", Kind.NOTE, "Imported later.")], IMPORTED)
    before = store.documents.newest_id(IMPORTED)
    store.documents.adopt(["pmid:1", "own"])
    assert (store.documents.origins(), store.documents.get(["pmid:1"])) == ([IMPORTED], {"pmid:1": paper})
    assert store.documents.newest_id(IMPORTED) == before + 1
