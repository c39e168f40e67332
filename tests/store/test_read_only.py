"""A home that may only be read, such as a snapshot or another user's."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from labelgap.core.settings import load_settings
from labelgap.store.store import Store
from tests.earlier_home import go_back_to
from tests.processes import command
from tests.product import REVIEWS, import_rows, labelgap, stock

# Root may write anywhere, unless it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
pytestmark = pytest.mark.skipif(bool(AS_A_USER) and not shutil.which("setpriv"), reason="root needs setpriv")


@contextmanager
def read_only_home():
    home = load_settings().home
    modes = {path: path.stat().st_mode for path in (home, *home.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def run(*arguments):
    return subprocess.run([*AS_A_USER, *command(*arguments)], capture_output=True, text=True)


@pytest.fixture
def closed_home(tmp_path, monkeypatch):
    """A searched home that no process has open, and so has no log beside its database."""
    stock(tmp_path)
    assert labelgap("find", "Lipitor", "--offline").code == 0
    assert labelgap("backup", tmp_path / "first.zip").code == 0
    shutil.unpack_archive(tmp_path / "first.zip", tmp_path / "closed")
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "closed"))


def test_export_and_backup_work_and_a_change_is_refused(closed_home, tmp_path):
    with read_only_home():
        assert "hair loss" in run("export", "Lipitor").stdout
        assert f"documents: {len(REVIEWS)}" in run("backup", tmp_path / "saved.zip").stdout
        refused = run("find", "Lipitor", "--offline", "--refresh")
    assert (refused.returncode, "read-only" in refused.stderr) == (1, True)


def test_a_backup_holds_what_another_process_still_has_in_the_log(closed_home, tmp_path):
    server = Store(load_settings())
    import_rows(tmp_path, ["One more."])
    with read_only_home():
        assert f"documents: {server.documents.count()}" in run("backup", tmp_path / "saved.zip").stdout


def test_a_read_fails_if_the_database_is_written_under_it(closed_home):
    script = (
        "from labelgap.core.settings import load_settings; import os\n"
        "from labelgap.store.database.connection import open_database\n"
        "database = open_database(load_settings())\n"
        "with database.reading(): os.utime(database.backend.name, (0, 0))"
    )
    with read_only_home():
        done = subprocess.run([*AS_A_USER, sys.executable, "-c", script], capture_output=True, text=True)
    assert "changed while it was read" in done.stderr


def test_a_home_that_needs_upgrading_says_what_to_do(closed_home):
    go_back_to("0009")
    with read_only_home():
        assert "Copy the home" in run("export", "Lipitor").stderr
