"""kill -9 at the worst moment, and a disk that fills."""

import shutil
import signal
import subprocess
import time

import psutil
import pytest

from labelgap.core.settings import load_settings
from labelgap.models import tagger
from labelgap.store import runs
from labelgap.store.runs import RunStatus
from labelgap.store.store import Store
from tests.earlier_home import go_back_to
from tests.processes import command, has_ended, started, until
from tests.product import REVIEWS, by_effect, find, import_rows, labelgap, stock

ROWS = [f"{review} That was in week {week}." for week in range(10) for review in REVIEWS]
SMALL_BATCHES = (
    "from labelgap.ingest import documents as importing\n"
    "from labelgap.run.workers import readers as workers\n"
    "importing.BATCH_CHARACTERS = workers.BATCH_CHARACTERS = 500\n"
)
# Inside a transaction, just after the statement has been carried out for the given time.
KILL = """
import itertools, os, sqlalchemy
seen = itertools.count(1)
@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if {statement!r} in statement and next(seen) == {time}:
        os.kill(os.getpid(), 9)
"""
# The system then refuses to let any file grow past this, as it does on a full disk.
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


def killed(*arguments, statement, time, before=""):
    before = SMALL_BATCHES + before + KILL.format(statement=statement, time=time)
    done = subprocess.run(command(*arguments, before=before), capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


def reopened():
    store = Store(load_settings())
    store.database.verify()
    return store


def table(path, rows):
    path.write_text("drug\ttext\n" + "".join(f"Lipitor\t{row}\n" for row in rows))
    return path


def readings(store):
    with store.database.reading() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM reading").scalar()


def test_a_command_that_ends_leaves_all_its_data_in_the_database_file(tmp_path):
    (tmp_path / "one.txt").write_text("Lipitor gave me a rash.")
    subprocess.run(command("import", "documents", tmp_path / "one.txt"), capture_output=True, check=True)
    assert [file.name for file in load_settings().home.glob("labelgap.db*")] == ["labelgap.db"]


def test_a_killed_import_keeps_its_whole_batches_and_goes_on(database, tmp_path):
    stock(tmp_path)
    killed("import", "documents", table(tmp_path / "a.tsv", ROWS), statement="INSERT INTO document", time=3)
    kept = reopened().documents.count() - len(REVIEWS)
    assert 0 < kept < len(ROWS)
    again = labelgap("import", "documents", tmp_path / "a.tsv", "--json").json
    assert (again["known"], again["added"]) == (kept, len(ROWS) - kept)


def test_a_killed_run_is_marked_failed_and_what_it_read_is_kept(database, tmp_path, monkeypatch):
    stock(tmp_path)
    import_rows(tmp_path, ROWS)
    killed("find", "Lipitor", "--offline", statement="INSERT INTO reading", time=3)
    store = reopened()
    (dead,) = store.runs.recent(1)
    assert 0 < readings(store) < len(ROWS)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + runs.LEASE_SECONDS)
    assert store.runs.get(dead.id).status is RunStatus.FAILED
    report = find("--offline")
    assert report["run"] != dead.id and "hair loss" in by_effect(report)
    assert readings(store) == len(ROWS) + len(REVIEWS)


def test_a_killed_migration_is_undone_whole_and_done_again(database, tmp_path):
    stock(tmp_path)
    with reopened().database.writing() as connection:
        for table in ("crawl", "block"):
            connection.exec_driver_sql(f"DROP TABLE {table}")
    go_back_to("0003")
    killed("user", "list", statement="CREATE TABLE block", time=1)
    store = reopened()
    assert (store.documents.count(), store.crawls.count_waiting("")) == (len(REVIEWS), 0)


def test_the_workers_of_a_killed_run_end_too(tmp_path, monkeypatch):
    import_rows(tmp_path, ROWS)
    monkeypatch.setenv("LABELGAP_WORKERS", "2")
    freeze = KILL.format(statement="INSERT INTO reading", time=1).replace(", 9)", f", {signal.SIGSTOP:d})")
    arguments = command(
        "find", "Lipitor", "--offline", before=f"{SMALL_BATCHES}workers.POOL_CHARACTERS = 0{freeze}"
    )
    with started(arguments, stderr=subprocess.DEVNULL) as run:
        until(lambda: psutil.Process(run.pid).status() == psutil.STATUS_STOPPED)
        children = psutil.Process(run.pid).children()
    assert len(children) >= 2
    until(lambda: all(map(has_ended, children)))


@pytest.mark.parametrize("job", ["import", "backup"])
def test_a_full_disk_is_named_and_loses_nothing(tmp_path, job):
    stock(tmp_path)
    big = table(tmp_path / "a.tsv", [f"{number} {ROWS[0]}" for number in range(5_000)])
    arguments = ("import", "documents", big) if job == "import" else ("backup", tmp_path / "saved.zip")
    done = subprocess.run(command(*arguments, before=FULL.format(60_000)), capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "disk is full" in done.stderr
    assert reopened().documents.count() == len(REVIEWS)
    assert not (tmp_path / "saved.zip").exists()
    assert labelgap(*arguments).code == 0


def test_a_damaged_model_stops_a_run_with_its_name(tmp_path, monkeypatch):
    stock(tmp_path)
    damaged = shutil.copytree(tagger.shipped_tagger(), tmp_path / "tagger")
    with (damaged / tagger.GRAPH).open("r+b") as file:
        file.seek(100_000)
        file.write(b"damage")
    monkeypatch.setattr(tagger, "shipped_tagger", lambda: damaged)
    done = labelgap("find", "Lipitor", "--offline")
    assert (done.code, "tagger.onnx is damaged" in done.err) == (1, True)
