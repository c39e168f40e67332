"""What users stored with a release opens, whole, in this one."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from tests.product import by_effect, find, labelgap, serving

DRUG = "/drugs/Lipitor"


@pytest.fixture
def release(data):
    """A home and its backup. They hold 12 reviews, a label, a run, a watch, an account and 6 decisions."""
    folder = data.parent / "releases" / "c8e63c6"
    if not folder.is_dir():
        pytest.skip(f"needs the homes that earlier releases made (looked in {folder})")
    return folder


@pytest.fixture(params=["home", "backup"])
def opened(request, release, tmp_path):
    if request.param == "home":
        with tarfile.open(release / "home.tar.gz") as archive:
            archive.extractall(tmp_path, filter="data")
    else:
        assert labelgap("restore", release / "labelgap.backup").code == 0


def assert_decided(findings):
    assert (findings["hair loss"]["reports"], findings["sweating"]["reports"]) == (3, 2)
    decision = findings["hair loss"]["decision"]
    assert (decision["choice"], decision["note"]) == ("confirmed", "Three clear reports.")
    assert findings["sweating"]["decision"] is None
    assert findings["bleeding gums"]["status"] == "related"
    assert "dry mouth" not in findings


def test_the_stored_run_its_decisions_and_the_account_are_all_there(opened):
    with serving() as client:
        assert client.get(f"/api{DRUG}").status_code == 401
        client.post("/sign-in", data={"name": "pharmacy", "password": "release-test-password"})
        page = client.get(f"/api{DRUG}").json()
        assert_decided(by_effect(page))
        assert (page["overview"]["documents"]["found"], page["overview"]["narrowed"]) == (12, [])
        assert len(client.get(f"/api{DRUG}/history").json()["entries"]) == 6
        passages = client.get(f"/api{DRUG}/findings/hair-loss").json()["passages"]
        assert all("hair" in passage["excerpt"]["passage"] for passage in passages)
        assert "Too common to blame the drug." in client.get(f"{DRUG}/export.csv").text


def test_a_new_run_keeps_the_decisions_and_the_watch_goes_on(opened, tmp_path):
    report = find("--offline", "--refresh")
    assert_decided(by_effect(report))
    assert len(report["labels"]) == 1
    [checked] = labelgap("watch", "run", "--json").json
    assert (checked["status"], checked["baseline"], checked["changes"]) == ("ok", False, [])
    rows = labelgap("backup", tmp_path / "again.zip", "--json").json["rows"]
    assert [rows[table] for table in ("document", "label", "decision", "account")] == [12, 1, 6, 1]


def test_the_backup_restores_into_either_database(release, database):
    assert labelgap("restore", release / "labelgap.backup").code == 0
    assert_decided(by_effect(find("--offline")))


def test_a_narrowed_run_of_an_earlier_release_gives_the_page_back(release, tmp_path):
    with tarfile.open(release / "home.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "home" / "labelgap.db")) as old, old:
        report = json.loads(old.execute("SELECT report FROM run").fetchone()[0])
        report |= {
            "run": "later",
            "findings": [],
            "request": report["request"] | {"reporters": ["literature"]},
        }
        old.execute(
            "INSERT INTO run (id, drug, request, request_digest, status, created, lease, progress, report) "
            "SELECT 'later', drug, ?, 'other', status, created + 1, lease, progress, ? FROM run",
            (json.dumps(report["request"]), json.dumps(report)),
        )
    assert "Findings: 4" in labelgap("export", "Lipitor", "-o", tmp_path / "out.csv").err
    assert "narrowed" in labelgap("export", "Lipitor", "-o", tmp_path / "out.csv", "--run", "later").err


def test_the_newer_pages_and_exports_take_an_earlier_run(opened):
    hair = "effect=hair+loss"
    exports = ("csv", "xlsx", "docx", "html", *(f"{kind}?{hair}" for kind in ("docx", "xlsx", "html")))
    paths = [
        *(f"{DRUG}/export.{suffix}" for suffix in exports),
        f"{DRUG}/export.xml?{hair}&case=1",
        *(f"{DRUG}{page}" for page in ("", "/findings/hair-loss", "/passages", "/set-aside", "/rejected")),
        *(f"{DRUG}/{page}" for page in ("history", "dossier?unreviewed=true")),
        *("/labels", "/labels/1", "/labels?drug=Lipitor", "/upload/documents", "/upload/labels"),
        *("/inbox", "/models", f"/ask/export.xlsx?drug=Lipitor&{hair}&offline=true"),
    ]
    with serving() as client:
        client.post("/sign-in", data={"name": "pharmacy", "password": "release-test-password"})
        assert [path for path in paths if client.get(path).status_code != 200] == []
        assert "Three clear reports." in client.get(f"{DRUG}/assessment?{hair}").text
        assert client.delete("/api/uploads/labels/1").json()["changed"] == ["atorvastatin"]
