"""No detail leaves by any way, whether it is imported today or an older home holds it."""

import io
import re
import zipfile
from contextlib import nullcontext

import pytest

from labelgap.core.settings import load_settings
from labelgap.store.store import Store
from tests.earlier_home import earlier_release
from tests.product import by_effect, find, import_rows, label_file, labelgap, serving

DRUG = "/drugs/Lipitor"
URL = "https://a.invalid/r?by=nightowl@example.org"
ROWS = [
    {"text": "Pt Zebulon Quibble DOB 04/12/1951 hair loss since Lipitor", "url": URL},
    {"text": "Patient ID 55123 has had terrible hair loss since starting it.", "title": "Mrs Flurp rang"},
    {"text": "I am Zorb Snorkel of Sampletown, born 3 March 1950, and it gave me hair loss."},
    {"title": "Hair loss", "abstract": "Pt Zorb Flurp developed hair loss due to Lipitor.", "pmid": "12"},
]
DETAIL = re.compile(
    r"zebulon|quibble|04/12/1951|\b55123|flurp|zorb|snorkel|sampletown|march 1950|nightowl", re.IGNORECASE
)


def decide(client, **asked):
    return client.post(f"/api{DRUG}/decisions", json=asked).raise_for_status()


def everything_shown(client, folder):
    """By way out. The stored run comes first, since a search replaces it."""
    passages = client.get(f"/api{DRUG}/findings/hair-loss").json()["passages"]
    pages = [f"{DRUG}{tab}" for tab in ("", "/findings/hair-loss", "/rejected", "/set-aside", "/history")]
    asked = [(f"{api}{page}", None) for page in [*pages, "/inbox"] for api in ("", "/api")]
    asked += [
        (f"{api}/document", {"key": p["excerpt"]["document"]}) for p in passages for api in ("", "/api")
    ]
    asked += [(f"{DRUG}/dossier", None), *((f"{DRUG}/export.{kind}", None) for kind in ("csv", "ris"))]
    shown = {
        f"{path} {query}": client.get(path, params=query).raise_for_status().text for path, query in asked
    }
    with zipfile.ZipFile(io.BytesIO(client.get(f"{DRUG}/export.xlsx").content)) as book:
        shown["xlsx"] = "".join(book.read(name).decode() for name in book.namelist())
    labelgap("export", "Lipitor", "-o", folder / "out.html")
    shown["export"] = (folder / "out.html").read_text(encoding="utf-8")
    shown["api"] = client.get(f"/api{DRUG}/unrecognized?offline=true").raise_for_status().text
    for command in ("find Lipitor --offline --set-aside", "find Lipitor --offline --json", "screen --json"):
        shown[command] = labelgap(*command.split()).out
    return shown


@pytest.mark.parametrize("release", [nullcontext, earlier_release])
def test_no_detail_is_shown_and_every_mark_is_in_its_place(database, release, tmp_path):
    with release():
        import_rows(tmp_path, ROWS)
        labelgap("import", "labels", label_file(tmp_path))
        evidence = by_effect(find("--offline"))["hair loss"]["evidence"]
        [linked] = [each["document"] for each in evidence if "a.invalid" in (each["url"] or "")]
        with serving() as client:
            decide(client, subject="finding", effect_id="hair-loss", choice="confirmed")
            decide(client, subject="passage", effect_id="hair-loss", document=linked, choice="right")
    with serving() as client:
        excerpts = [p["excerpt"] for p in client.get(f"/api{DRUG}/findings/hair-loss").json()["passages"]]
        shown = everything_shown(client, tmp_path)
    assert {way: DETAIL.findall(text) for way, text in shown.items() if DETAIL.search(text)} == {}
    marks = [e["passage"][e["start"] : e["end"]].lower().removeprefix("terrible ") for e in excerpts]
    assert marks == ["hair loss"] * 4
    assert [e["judgement"] for e in excerpts if "a.invalid" in (e["url"] or "")] == ["right"]
    assert all("hair loss" in shown[way].lower() for way in ("xlsx", "export", "api", "screen --json"))
    assert by_effect(find("--offline"))["hair loss"]["decision"]["choice"] == "confirmed"


def test_no_detail_reaches_the_database_or_the_preview(tmp_path):
    import_rows(tmp_path, ROWS)
    find("--offline")
    with serving() as client:
        body = (tmp_path / "rows.csv").read_bytes()
        preview = client.post("/api/uploads/preview?name=rows.csv", content=body).text
    stored = b"".join(file.read_bytes() for file in load_settings().home.glob("labelgap.db*"))
    assert "DOB [date]" in preview and b"DOB [date]" in stored
    assert DETAIL.findall(preview + stored.decode("latin-1")) == []


def test_a_name_that_an_older_run_took_for_an_effect_is_masked_and_keeps_its_decision(tmp_path):
    with earlier_release():
        import_rows(tmp_path, ["Pt Zorb Quibble DOB 04/12/1951. It gave me Quibble elbow syndrome."])
        [finding] = find("--offline", "--min-reports", 1)["findings"]
        run = find("--offline", "--min-reports", 1)["run"]
        assert "quibble" in finding["effect_id"] + finding["effect"]
        with serving() as client:
            decide(client, subject="finding", effect_id=finding["effect_id"], choice="monitor", run=run)
    with serving() as client:
        page, history = (client.get(f"/api{DRUG}{tab}", params={"run": run}) for tab in ("", "/history"))
    assert DETAIL.findall(page.text + history.text) == []
    assert [each["decision"]["choice"] for each in page.json()["findings"]] == ["monitor"]
    assert not DETAIL.search(labelgap("find", "Lipitor", "--offline", "--min-reports", 1, "--json").out)


@pytest.mark.parametrize("release", [nullcontext, earlier_release])
def test_two_patients_with_one_wording_stay_two_reports(release, load, reports):
    wording = "DOB 01/02/1950 reports hair loss since starting Lipitor"
    with release():
        load(
            "drug,text",
            f"Lipitor,Pt Zorb Quibble {wording}",
            f"Lipitor,Pt Zeb Flurp {wording}".replace("01/02/1950", "05/06/1962"),
        )
    assert reports() == 2


def test_a_key_gives_no_way_to_guess_the_detail(load, tmp_path, monkeypatch):
    keys = set()
    for home in ("one", "other"):
        monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / home))
        load("drug,text", "Lipitor,Patient ID 55123 itches", "Lipitor,It itches")
        keys |= {key for key, *_ in Store(load_settings()).documents.scan()}
    assert len(keys) == 3


@pytest.mark.parametrize("release", [nullcontext, earlier_release])
@pytest.mark.parametrize("url", [URL, "https://a.invalid/r?by=[email]"])
def test_a_row_is_forgotten_by_either_form_of_its_address_and_stays_away(release, url, tmp_path):
    with release():
        import_rows(tmp_path, ROWS[:1])
    assert labelgap("forget", "post", url, "--json").json["documents"] == 1
    assert import_rows(tmp_path, ROWS[:1])["blocked"] == 1


def test_what_an_earlier_release_forgot_stays_blocked_under_the_new_rules(tmp_path):
    with earlier_release():
        import_rows(tmp_path, ROWS[:1])
        labelgap("forget", "post", URL)
    assert import_rows(tmp_path, ROWS[:1])["blocked"] == 1
