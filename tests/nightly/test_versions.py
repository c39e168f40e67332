"""Switching models under a running server, and the Models page."""

import pytest

from labelgap.models.jobs import training_lock
from labelgap.models.versions import ModelKind
from labelgap.reading.tagger.reader import TaggerReader
from tests.nightly.homes import HARMS, OPEN, night, train
from tests.product import labelgap, serving

pytestmark = pytest.mark.usefixtures("easy_gate")

FIND = f"/api/drugs/{OPEN}/unrecognized?offline=true"


def states():
    return {version["name"]: version["state"] for version in train("models", "list", "--json").json}


def test_a_running_server_switches_without_reading_again_and_old_runs_keep_their_model(home, monkeypatch):
    home.review()
    with serving() as client:
        before = client.get(FIND).json()
        assert night()["outcome"] == "promoted"
        monkeypatch.setattr(TaggerReader, "read", lambda *_: pytest.fail("A document was read again."))
        after = client.get(FIND).json()
        assert after["models"]["network"].startswith("network-1 ")
        assert after["models"] | {"network": before["models"]["network"]} == before["models"]
        assert before["models"]["network"] in client.get(f"/api/runs/{before['run']}").text
        assert train("models", "rollback").out == "Serving: network shipped.\n"
        assert client.get(FIND).json()["models"] == before["models"]


def test_versions_are_listed_promoted_and_rolled_back(home):
    home.review(each=14)
    night()
    home.judge(HARMS[14], relevant=True)
    night()
    assert states() == {"network-1": "replaced", "network-2": "serving"}
    assert "learnt from 15 reviewers' relevant" in train("models", "list").out
    train("models", "rollback")
    assert states() == {"network-1": "serving", "network-2": "rolled back"}
    assert night()["outcome"] == "skipped"
    train("models", "promote", "network-2")
    assert home.serving() == "network-2"
    train("models", "rollback", "--shipped")
    assert home.serving() == "shipped"
    assert [train("models", *words).code for words in (["rollback"], ["promote", "../network-1"])] == [2, 2]


def test_a_damaged_version_is_named_can_be_rolled_back_and_is_not_promoted(home):
    home.review()
    night()
    (home.path / "models" / "network-1" / "network.npz").write_bytes(b"half")
    assert "models rollback" in labelgap("doctor", "--offline").out
    assert train("models", "rollback").code == 0
    assert "is damaged" in train("models", "promote", "network-1").err
    assert home.serving() == "shipped"


def test_after_an_upgrade_the_new_shipped_model_serves_and_is_retrained(home, monkeypatch):
    home.review()
    night()
    monkeypatch.setattr(ModelKind, "shipped_version", lambda _: "upgraded")
    assert train("models", "list").out.endswith(
        "Serving: network shipped, tagger shipped, second reader shipped.\n"
    )
    assert states() == {"network-1": "outdated"}
    assert night()["candidate"]["rival"] == "shipped"


def test_nothing_changes_the_models_while_a_job_holds_the_lock(home):
    with training_lock(home.path):
        tried = [train("nightly", "--offline"), train("models", "rollback")]
    assert [(done.code, "Another training job" in done.err) for done in tried] == [(1, True)] * 2


def test_the_models_page_shows_the_night_and_takes_judgements_of_the_least_sure(home):
    home.review()
    keys = [home.add(f"<b>Hm</b>, maybe {word}.") for word in ("tired", "fine", "a cough", "nothing")]
    with serving() as client:
        assert "No job has run yet" in client.get("/models").text
        client.get(FIND)
        night()
        shown, html = client.get("/api/models").json(), client.get("/models").text
        assert (shown["serving"]["network"], shown["jobs"][0]["outcome"]) == ("network-1", "promoted")
        assert list(shown["features"].values()) == sorted(shown["features"].values(), reverse=True)
        assert sorted(one["passage"]["excerpt"]["document"] for one in shown["unsure"]) == sorted(keys)
        assert ("<circle" in html, "<b>Hm" in html, "&lt;b&gt;Hm" in html) == (True, False, True)
        first = shown["unsure"][0]["passage"]["excerpt"]["document"]
        client.post(
            f"/api/drugs/{OPEN}/decisions", json={"subject": "page", "document": first, "choice": "relevant"}
        )
        assert client.get("/api/models").json()["unsure"][0]["passage"]["excerpt"]["judgement"] == "relevant"
