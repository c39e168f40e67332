"""The copies that a killed backup, restore or upload leaves."""

import shutil
import signal
import socket
import subprocess

import pytest

from labelgap.core.settings import load_settings
from labelgap.store.scratch import scratch_folder
from tests.processes import command, server, until
from tests.product import import_rows, labelgap

ROW = {"text": "It gave me a rash while I was in Quibbleton.", "author": "nightowl17"}
KILL_AT = "import os, {0}; {0}.{1} = lambda *_, **__: os.kill(os.getpid(), 9)"


@pytest.fixture
def backups(tmp_path):
    """A folder that is neither in the home nor beside it."""
    import_rows(tmp_path, [ROW])
    (tmp_path / "rows.csv").unlink()
    (tmp_path / "far" / "backups").mkdir(parents=True)
    return tmp_path / "far" / "backups"


def killed(*arguments, at):
    done = subprocess.run(command(*arguments, before=KILL_AT.format(*at)), capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


def copies(folder):
    """The files that hold the row, but for the home's own database."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.parent != load_settings().home)
    return [file for file in files if b"Quibbleton" in file.read_bytes()]


def forget():
    return labelgap("forget", "author", "nightowl17")


def test_forgetting_finds_the_copy_of_a_killed_backup(backups, tmp_path):
    killed("backup", backups / "saved.zip", at=("os", "fsync"))
    assert copies(backups)
    assert forget().code == 0
    assert (copies(tmp_path), list(backups.iterdir())) == ([], [])


@pytest.mark.parametrize("then", ["restore", "import"])
def test_the_copy_of_a_killed_restore_goes(backups, tmp_path, monkeypatch, then):
    labelgap("backup", backups / "saved.zip")
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "new"))
    killed("restore", backups / "saved.zip", at=("pathlib", "Path.replace"))
    assert copies(tmp_path / "new")
    if then == "restore":
        assert labelgap("restore", backups / "saved.zip").code == 0
    else:
        import_rows(tmp_path, [ROW])
        assert forget().code == 0
    assert copies(tmp_path / "new") == []


def test_forgetting_finds_the_file_of_a_killed_upload(backups, tmp_path):
    head = b"POST /api/uploads/documents?name=a.csv HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    with socket.socket() as link, server(tmp_path / "log") as client:
        link.connect((client.base_url.host, client.base_url.port))
        link.sendall(head + b"Content-Length: 999999\r\n\r\n" + b"Quibbleton\n" * 5_000)
        until(lambda: copies(tmp_path))
    assert forget().code == 0
    assert copies(tmp_path) == []


def test_the_unmarked_copies_of_the_last_release_go_and_other_folders_stay(backups, tmp_path):
    home = load_settings().home
    left = [home / ".k3x_9a0q", tmp_path / ".k3x_9a0q", backups / ".k3x_9a0q"]
    others = [tmp_path / ".labelgap", tmp_path / ".old_home", tmp_path / ".my-copy"]
    for folder in (*left, *others):
        folder.mkdir()
        shutil.copy(home / "labelgap.db", folder)
    for folder in (left[0], others[1]):
        shutil.copy(home / "author.key", folder)
    assert forget().code == 0
    assert [folder.exists() for folder in left] == [False, False, True]
    labelgap("backup", backups / "saved.zip")
    assert [folder.exists() for folder in (left[2], *others)] == [False, True, True, True]


def test_a_running_backup_keeps_its_folder_and_holds_forgetting_up(backups):
    with scratch_folder(load_settings().home, backups) as folder:
        assert labelgap("backup", backups / "saved.zip").code == 0
        done = forget()
        assert (done.code, "nothing was erased" in done.err, folder.exists()) == (1, True, True)
    assert forget().code == 0
