"""A label's versions, from a fake of DailyMed."""

import zipfile
from dataclasses import replace
from io import BytesIO

import pytest

import labelgap as python
from labelgap.core.settings import load_settings
from labelgap.run.workspace import Workspace
from tests.label_servers import DailyMed, Sample
from tests.product import label_file, labelgap, serving
from tests.servers import Answer, replay

WITH = "Hiccups, nausea and alopecia were reported."
# The numbers have gaps. Alopecia came with version 21.
VERSIONS = [
    Sample(version=n, date=f"{1985 + n}0301", **({"reactions": WITH} if n >= 21 else {}))
    for n in range(1, 41, 2)
]
NEWEST = VERSIONS[-1]
HISTORY = f"/services/v2/spls/{NEWEST.set_id}/history.json"


class WithHistory(DailyMed):
    """Lists eight versions a page. `instead` has what it sends for some versions in place of their zip."""

    def __init__(self):
        super().__init__([NEWEST])
        self.instead, self.sent = {}, []
        self.route(HISTORY, self._history)
        self.route("/getFile.cfm", self._file)

    def _history(self, request):
        page = int(request.params["page"])
        rows = [{"spl_version": one.version, "published_date": f"Mar 09, {one.date[:4]}"} for one in VERSIONS]
        following = page + 1 if page * 8 < len(rows) else "null"
        return {
            "data": {"history": rows[::-1][page * 8 - 8 : page * 8]},
            "metadata": {"next_page": following},
        }

    def _file(self, request):
        self.sent.append(version := int(request.params["version"]))
        return self.instead.get(version) or zipped(next(one for one in VERSIONS if one.version == version))


def zipped(sample):
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr("label.xml", sample.xml())
        archive.writestr("box.jpg", b"picture")
    return Answer(content.getvalue())


@pytest.fixture
def dailymed(monkeypatch, tmp_path):
    monkeypatch.setattr("labelgap.labels.providers.dailymed._SECONDS_APART", 0)
    labelgap("import", "labels", label_file(tmp_path, NEWEST))
    with WithHistory() as server:
        monkeypatch.setenv("LABELGAP_DAILYMED_URL", server.url)
        yield server


def when(effect):
    return labelgap("label", "history", "Lipitor", "--effect", effect, "--json").json


def test_it_tells_when_an_effect_was_added_from_a_few_versions(dailymed):
    workspace = Workspace(load_settings())
    drug = workspace.resources().catalog.resolve("Lipitor")
    before = workspace.labels().version(drug)
    found = when("hair falling out")
    assert (found["last_without"]["version"], found["first_listed"]["date"]) == (19, "2006-03-09")
    assert (
        "was added in version 21 (9 March 2006)" in found["answer"] and found["label_match"]["text"] == WITH
    )
    assert len(found["versions"]) == 20 and len(dailymed.sent) <= 6
    assert workspace.labels().version(drug) == before
    dailymed.sent.clear()
    assert python.label_history(1, effect="hair falling out").model_dump(mode="json") == found
    assert dailymed.sent == []


def test_an_effect_that_was_always_or_never_listed(dailymed):
    always, never = when("hiccups"), when("gout")
    assert "already listed in version 1 " in always["answer"] and always["last_without"] is None
    assert "version 39 (9 March 2024), does not list" in never["answer"] and never["first_listed"] is None
    assert labelgap("label", "history", 1, "--effect", "Kopfschmerzen").code == 2


@pytest.mark.parametrize("sent", [Answer(status=404), Answer("<html>Sorry</html>"), zipped(NEWEST)])
def test_a_version_that_is_not_sent_widens_the_answer(dailymed, sent):
    dailymed.instead[21] = sent
    found = when("alopecia")
    assert "after version 19 (9 March 2004), and by version 23" in found["answer"]
    assert "did not send version 21" in found["notes"][-1]


def test_a_failure_is_never_an_answer(dailymed, monkeypatch):
    for answer, words in ((Answer(status=500), "server error"), (Answer("Sorry"), "no readable copy")):
        dailymed.instead = {one.version: answer for one in VERSIONS}
        done = labelgap("label", "history", 1, "--effect", "alopecia")
        assert (done.code, done.out, words in done.err) == (1, "", True), done.err
    dailymed.route(HISTORY, {"data": {"history": []}})
    assert "no history" in labelgap("label", "history", 1).err
    monkeypatch.setenv("LABELGAP_OFFLINE", "true")
    assert "offline" in labelgap("label", "history", 1).err


def test_an_old_version_can_be_fetched_and_compared_and_leaves_the_labels_due(dailymed):
    assert labelgap("label", "history", 1, "--fetch", 3, "--json").json["version"] == "3"
    assert labelgap("label", "history", 1, "--fetch", 4).code == 2
    with serving() as client:
        assert client.post("/labels/1/versions/3").headers["location"] == "/labels/diff?old=2&new=1"
        assert client.post("/labels/2/versions/39").headers["location"] == "/labels/diff?old=2&new=1"
        assert "was added in version 21" in client.get("/labels/1/history?effect=alopecia").text
        assert (
            client.get("/api/labels/1/history", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        )
    python.check("Lipitor", "gout")
    assert "dailymed" in [label.origin for label in python.label_list()]


def test_a_drug_without_a_stored_label_gets_one_first(dailymed):
    labelgap("label", "remove", 1)
    assert when("alopecia")["first_listed"]["version"] == 21


def test_recorded_replies_are_read(dailymed, data):
    recorded = data / "services/dailymed"
    dailymed.route(HISTORY, replay(recorded / "history_with_gap.json"))
    dates = [(one.version, str(one.date)) for one in python.label_history(1).versions]
    assert dates == [(1, "2018-12-06"), (3, "2019-05-02")]
    workspace = Workspace(load_settings())
    rogaine = replace(
        workspace.labels().get(1).label, set_id="1b5e2860-6855-4a65-8bbc-e064172a1adf", version="3"
    )
    workspace.store.labels.add("minoxidil", rogaine, "file")
    dailymed.route(
        f"/services/v2/spls/{rogaine.set_id}/history.json", replay(recorded / "history_with_gap.json")
    )
    dailymed.instead[1] = replay(recorded / "getFile_version1.zip")
    assert labelgap("label", "history", 2, "--fetch", 1, "--json").json["ingredients"] == ["minoxidil"]
