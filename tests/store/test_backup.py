import zipfile

import pytest
from sqlalchemy import select
from sqlmodel import SQLModel

from labelgap.core.settings import load_settings, save_setting
from labelgap.core.user import Access, User
from labelgap.store.store import Store
from tests.product import find, import_rows, labelgap, serving, stock

DECISIONS = "/api/drugs/Lipitor/decisions"
CONFIRMED = {"subject": "finding", "effect_id": "hair-loss", "choice": "confirmed"}
SIGNED = {"text": "It gave me cramps.", "author": "reader17"}


@pytest.fixture
def saved(tmp_path):
    """A backup of a home with documents and a label."""
    stock(tmp_path)
    assert labelgap("backup", tmp_path / "saved.zip").code == 0
    return tmp_path / "saved.zip"


@pytest.fixture(params=["to sqlite", "to postgresql"])
def move(request, tmp_path, monkeypatch):
    """Call it to be in a new home, with an empty database."""

    def go(url):
        monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "new home"))
        monkeypatch.setenv("LABELGAP_DATABASE_URL", url)

    if request.param == "to sqlite":
        yield lambda: go("")
        return
    with request.getfixturevalue("postgres").new_database() as url:
        yield lambda: go(url)


def test_a_restored_home_gives_the_same_answers_and_goes_on_counting(database, move, tmp_path):
    stock(tmp_path)
    import_rows(tmp_path, [SIGNED])
    find("--offline")
    with serving() as client:
        decision = client.post(DECISIONS, json=CONFIRMED).raise_for_status().json()
        before = find("--offline")
        accounts = Store(load_settings()).accounts
        accounts.add(User("first", Access.REVIEWER), "hash")
        revoked = accounts.add_token("first", "digest", "", None)
        accounts.remove("first")
        rows = labelgap("backup", tmp_path / "saved.zip", "--json").json["rows"]
    assert (rows["document"], rows["decision"], rows["run"]) == (10, 1, 1)
    move()
    assert labelgap("restore", tmp_path / "saved.zip", "--json").json["rows"] == rows
    assert find("--offline") == before
    # The key of the authors' hashes came along, or this row would be a new one.
    assert import_rows(tmp_path, [SIGNED, "A new one."])["added"] == 1
    with serving() as client:
        assert client.post(DECISIONS, json=CONFIRMED).json()["id"] == decision["id"], "it still stands"
        assert client.post(DECISIONS, json=CONFIRMED | {"note": "Again."}).json()["id"] > decision["id"]
    accounts = Store(load_settings()).accounts
    accounts.add(User("first", Access.REVIEWER), "hash")
    assert accounts.add_token("first", "digest", "", None).id > revoked.id


def test_uploads_turns_and_the_word_index_come_along(database, move, tmp_path, monkeypatch):
    def rows():
        names = ("upload", "upload_document", "upload_label", "watch_turn", "word_block")
        database = Store(load_settings()).database
        return [set(database.rows(select(SQLModel.metadata.tables[name]))) for name in names]

    monkeypatch.setattr("labelgap.store.word_index.STRETCH_IDS", 1)
    monkeypatch.setattr("labelgap.store.word_index.STRETCHES", 4)
    stock(tmp_path)
    labelgap("watch", "add", "Lipitor", "--offline")
    Store(load_settings()).watch_turns.ask(["atorvastatin"])
    assert all(before := rows())
    labelgap("backup", tmp_path / "saved.zip")
    move()
    assert labelgap("restore", tmp_path / "saved.zip").code == 0
    assert rows() == before
    assert import_rows(tmp_path, ["A new one."])["added"] == 1
    assert [upload.id for upload in Store(load_settings()).uploads.all()] == [2, 1]


def test_a_backup_is_private_and_holds_no_key(tmp_path):
    stock(tmp_path)
    save_setting(load_settings(), "brave_key", "secret")
    labelgap("backup", tmp_path / "saved.zip")
    with zipfile.ZipFile(tmp_path / "saved.zip") as archive:
        assert sorted(archive.namelist()) == ["author.key", "labelgap.db"]
    assert (tmp_path / "saved.zip").stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten(saved, tmp_path, monkeypatch):
    assert "exists already" in labelgap("backup", saved).err
    assert "not empty" in labelgap("restore", saved).err
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "other"))
    assert "holds no database" in labelgap("backup", tmp_path / "empty.zip").err
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "author.key").write_text("its own")
    assert "author.key differs" in labelgap("restore", saved).err
    assert Store(load_settings()).documents.count() == 0


def test_a_damaged_backup_restores_nothing(saved, tmp_path, monkeypatch):
    whole = saved.read_bytes()
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "other"))
    for damaged in (whole[:-100], whole[:500] + bytes(20) + whole[520:]):
        saved.write_bytes(damaged)
        done = labelgap("restore", saved)
        assert (done.code, "damaged" in done.err) == (2, True)
    assert Store(load_settings()).documents.count() == 0
