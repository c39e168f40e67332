"""A job that is killed, stopped, out of disk or cut off changes nothing, and says so."""

import json
import os
import signal
from itertools import count

import pytest

from labelgap.models.jobs import last_job
from labelgap.store.decisions import Subject
from tests.nightly.homes import FROZEN, OPEN, Home, night, train
from tests.product import labelgap

pytestmark = [
    pytest.mark.usefixtures("easy_gate"),
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and POSIX signals"),
]


def in_child(prepare, *options):
    """Runs a night in a process of its own. Gives its exit code, or minus its signal, and what it printed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        code = 99
        try:
            prepare()
            done = train("nightly", *options)
            os.write(writing, (done.out + done.err).encode())
            code = done.code
        finally:
            os._exit(code)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        printed = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), printed


def signalled_at_write(number, sent):
    """Each stage begins with a write, and each file is synced just before it takes its name."""

    def prepare():
        writes = count(1)
        os.fsync = lambda _: next(writes) == number and os.kill(os.getpid(), sent)

    return prepare


@pytest.fixture
def decided(home):
    home.review()
    home.decide(Subject.MERGE, "merged", effect_id="words:fog", effect="mind fog", target_id="confusion")
    history = home.store.decisions.history(OPEN)
    # A connection must not cross a fork.
    home.store.database.close()
    return history


def intact(decided):
    home = Home()
    home.store.database.verify()
    assert home.store.decisions.history(OPEN) == decided
    assert home.workspace.resources().relevance.significance
    home.store.database.close()
    return home.serving()


def test_killed_at_every_write(home, decided):
    stages, served = [], []
    for number in count(2):
        (home.path / "effects" / "reviewers.txt").unlink(missing_ok=True)
        code, _ = in_child(signalled_at_write(number, signal.SIGKILL), "--offline")
        assert code == -signal.SIGKILL
        report = last_job(home.path)
        assert report.summary == f"The job was stopped while {report.stage}. The next one starts over."
        stages.append(report.stage)
        served.append(intact(decided))
        if served[-1] != "shipped":
            break
    assert {"updating the dictionary", "labelling", "reading", "fitting", "comparing the models"} < {*stages}
    assert stages[-1] == "switching"
    [problem] = night()["problems"]
    assert problem.endswith("was killed while switching.")
    assert list((home.path / "models").glob(".*")) == []


def test_a_job_that_is_asked_to_stop_writes_its_report(home, decided):
    code, printed = in_child(signalled_at_write(5, signal.SIGTERM), "--offline", "--quiet")
    assert (code, intact(decided)) == (1, "shipped")
    assert printed.startswith(f"Interrupted. {last_job(home.path).summary}")


@pytest.mark.parametrize("room", [0, 50_000])
def test_a_full_disk(decided, room):
    import resource

    code, printed = in_child(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)), "--offline")
    assert (code, intact(decided)) == (1, "shipped")
    assert "cannot be" in printed
    assert night()["outcome"] == "promoted"


def test_with_every_source_down_it_learns_from_what_is_stored_and_exits_with_1(home, decided):
    for drug in (OPEN, FROZEN):
        home.label(drug)
    labelgap("watch", "add", OPEN)
    done = train("nightly", "--json")
    report = json.loads(done.out)
    assert (done.code, report["outcome"], intact(decided)) == (1, "promoted", "network-1")
    for name in ("Drugs@FDA", "lisinopril: ", "pubmed", "europepmc"):
        assert any(problem.startswith(name) for problem in report["problems"]), name
    assert "Searched for 1 drug: 0 new documents." in report["done"]


def test_a_quiet_night_without_trouble_prints_nothing(home):
    done = train("nightly", "--offline", "--quiet")
    assert (done.code, done.out, done.err) == (0, "", "")
