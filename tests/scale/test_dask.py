"""A real scheduler and real workers, each a process."""

import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from labelgap.core.errors import LabelgapError
from labelgap.core.settings import load_settings
from labelgap.findings.request import RunRequest
from labelgap.run.runner import Runner
from labelgap.run.workers import readers as workers
from labelgap.run.workspace import Workspace
from tests.postgres import free_port, require
from tests.processes import started
from tests.product import REVIEWS, import_rows, label_file, labelgap, stock

ROWS = [f"{review} That was in week {week}." for week in range(20) for review in REVIEWS]
QUIET = {"stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, stack, folder):
        from distributed import Client

        self._stack, self._folder, port = stack, folder, free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port))
        self.client = stack.enter_context(Client(self.address, timeout=120, set_as_default=False))

    def add_workers(self, count):
        options = [self.address, "--nthreads=1", "--no-nanny", f"--local-directory={self._folder}"]
        processes = {str(name): self._start("worker", *options, f"--name={name}") for name in range(count)}
        self.client.wait_for_workers(count, timeout=120)
        return processes

    def busiest_worker(self):
        """Both may be idle for a moment, since no batch is sent while the caller looks."""
        tasks = self.client.processing()
        address = max(tasks, key=lambda address: len(tasks[address]))
        return str(self.client.scheduler_info()["workers"][address]["name"])

    def _start(self, role, *options):
        arguments = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *LOOPBACK]
        return self._stack.enter_context(started(arguments, **QUIET))


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    require(find_spec("distributed"), "needs the `dask` extra")
    monkeypatch.setattr(workers, "BATCH_CHARACTERS", 200)
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


def findings(home, progress=lambda *_: None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABELGAP_HOME", str(home))
        import_rows(home.parent, ROWS)
        labelgap("import", "labels", label_file(home.parent))
        runner = Runner(Workspace(load_settings()))
        return runner.find(
            runner.plan(RunRequest(drug="Lipitor", offline=True, min_reports=1)), progress
        ).findings


def test_the_findings_are_the_same_although_a_worker_is_killed_midway(cluster, tmp_path, monkeypatch):
    alone = findings(tmp_path / "alone")
    processes, killed = cluster.add_workers(2), []

    def kill_one(step, done, total):
        if step == "reading" and done and not killed:
            processes[cluster.busiest_worker()].kill()
            killed.append(done / total)

    monkeypatch.setenv("LABELGAP_DASK_ADDRESS", cluster.address)
    assert findings(tmp_path / "spread", kill_one) == alone != []
    assert killed[0] < 0.5
    assert len(cluster.client.nthreads()) == 1


def test_a_cluster_that_cannot_do_the_work_says_why(cluster, tmp_path, monkeypatch):
    stock(tmp_path)
    monkeypatch.setenv("LABELGAP_DASK_ADDRESS", cluster.address)

    def failure(seconds):
        monkeypatch.setenv("LABELGAP_TIMEOUT_SECONDS", str(seconds))
        done = labelgap("find", "Lipitor", "--offline")
        assert done.code == 1
        return done.err

    assert "has no worker" in failure(3)
    cluster.add_workers(1)
    release = workers._release
    monkeypatch.setattr(workers, "_release", lambda: "99")
    assert "Install 99 there" in failure(60)
    monkeypatch.setattr(workers, "_release", release)
    monkeypatch.setenv("LABELGAP_TIMEOUT_SECONDS", "5")
    cluster.client.close()
    with pytest.raises(LabelgapError, match="dropped the work"):
        findings(
            tmp_path / "cut off",
            lambda step, done, _: step == "reading" and done and cluster.scheduler.kill(),
        )
    assert "cannot be reached" in failure(0.5)
