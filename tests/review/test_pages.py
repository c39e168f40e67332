"""The pages and their JSON twins, over a real socket."""

import time
from concurrent.futures import ThreadPoolExecutor

from selectolax.lexbor import LexborHTMLParser

from tests.product import LABEL, find, labelgap, serving, stock
from tests.review.staged import TEXTS
from tests.servers import PubMed

DRUG = "/drugs/Lipitor"
TABS = [f"{DRUG}{tab}" for tab in ("", "/passages", "/rejected", "/set-aside", "/history")]
PAGES = ["/", *TABS, f"{DRUG}/findings/hair-loss", "/document?key=a&start=3&end=900&drug=Lipitor"]


def page(client, path, status=200):
    reply = client.get(path, headers={"Accept": "text/html"})
    assert reply.status_code == status, reply.text
    return LexborHTMLParser(reply.text)


def texts(tree, selector):
    return [" ".join(node.text().split()) for node in tree.css(selector)]


def decide(client, subject, status=201, **asked):
    reply = client.post(f"/api{DRUG}/decisions", json={"subject": subject, **asked})
    assert reply.status_code == status, reply.text
    return reply.json()


def effects(client, query=""):
    return [finding["effect"] for finding in client.get(f"/api{DRUG}?{query}").json()["findings"]]


def test_every_page_has_a_json_twin_and_a_strict_policy(client):
    for path in PAGES:
        tree = page(client, path)
        assert client.get(tree.css_first("link[rel=alternate]").attributes["href"]).json()
        assert client.get(path).headers["content-security-policy"].startswith("default-src 'none'")
        for node in tree.css("script, link, img"):
            address = node.attributes.get("src") or node.attributes["href"]
            assert address.startswith(("/static/", "/api/")) and client.get(address).status_code == 200
        assert not tree.css("[style], style")


def test_a_finding_shows_its_highlights_the_label_and_its_rank(client):
    tree = page(client, f"{DRUG}/findings/hair-loss")
    marks = [(mark.attributes["class"], mark.text()) for mark in tree.css("#passage-1 mark")]
    assert {("drug", "Lipitor"), ("effect", "my hair fall out"), ("cue", "gave me")} <= set(marks)
    assert "Myalgia" in texts(tree, "#beside")[0] and "Reported in 3 of 7" in texts(tree, "#beside")[0]
    stored = page(client, tree.css_first("#passage-2 .links a").attributes["href"])
    assert texts(stored, "mark") == ["Terrible hair loss on this."]
    assert texts(page(client, f"{DRUG}/passages"), "#passage-1 .effect") == ["my hair fall out", "pimples"]


def test_filters_and_orders(client):
    decide(client, "finding", effect_id="acne", choice="monitor")
    decide(client, "finding", effect_id="hair-loss", choice="refuted")
    decide(client, "verdict", effect_id="words:head whistle", choice="listed")
    assert effects(client) == effects(client, "decision=monitor") == effects(client, "q=SKIN") == ["acne"]
    assert effects(client, "decision=refuted") == ["hair loss"]
    assert (
        effects(client, "verdict=all&decision=open") == effects(client, "verdict=listed") == ["head whistle"]
    )
    # An effect in the reporters' own words has no ratio, and so comes last.
    assert effects(client, "verdict=all&sort=ratio") == ["acne", "head whistle"]
    assert effects(client, "serious=true") == effects(client, "source=pubmed") == []
    assert texts(page(client, f"{DRUG}?q=nothing"), ".empty h2") == [
        "No effect in this search fits “nothing”"
    ]
    assert texts(page(client, f"{DRUG}?serious=true"), ".empty h2") == ["No finding passes these filters"]


def test_the_next_open_finding_goes_round_to_those_that_were_skipped(client):
    first, second, last = [finding["effect_id"] for finding in client.get(f"/api{DRUG}").json()["findings"]]
    decide(client, "finding", effect_id=first, choice="confirmed")
    place = client.get(f"/api{DRUG}/findings/{last}").json()["place"]
    assert place.pop("among") == "ranked"
    assert place == {"rank": 3, "of": 3, "open": 2, "previous": second, "next": None, "next_open": second}


def test_outside_text_stays_text(stage, client):
    nasty = "<script>alert(1)</script><img src=x onerror=alert(1)>'\""
    marked = f"{nasty} [{nasty}|words:{nasty}]"
    stage.run(TEXTS | {nasty: marked, "other": marked}, url="javascript:alert(1)")
    decide(client, "finding", effect_id=f"words:{nasty}", choice="unsure", note=nasty)
    link = next(a for a in page(client, DRUG).css("tbody a") if "script" in a.text()).attributes["href"]
    copy = page(client, link).css_first(".links a").attributes["href"]
    for path in (DRUG, f"{DRUG}/passages", f"{DRUG}/history", link, copy):
        tree = page(client, path)
        assert nasty in tree.body.text()
        assert not tree.css("body script, [onerror], [href^=javascript]")


def test_erased_evidence_is_called_removed(stage, client):
    decide(client, "finding", effect_id="hair-loss", choice="confirmed")
    decide(client, "passage", effect_id="hair-loss", document="a", choice="right")
    stage.erase("a")
    for path in (f"{DRUG}/findings/hair-loss", f"{DRUG}/history", f"{DRUG}/passages"):
        shown = page(client, path).body.text()
        assert "Evidence removed" in shown and "my hair fall out" not in shown
    assert "Evidence removed" in page(client, "/document?key=a", 404).body.text()
    result = client.get(f"/api/runs/{stage.now.report.run}").json()["result"]
    assert [e["removed"] for e in result["findings"][0]["evidence"]] == [True, False, False]


def test_reviewers_at_once_lose_nothing(client):
    def confirm(number):
        return decide(client, "finding", effect_id="acne", choice="confirmed", note=str(number))

    with ThreadPoolExecutor(8) as pool:
        newest = max(pool.map(confirm, range(24)), key=lambda entry: entry["id"])
    entries = client.get(f"/api{DRUG}/history").json()["entries"]
    assert sorted(int(entry["note"]) for entry in entries) == list(range(24))
    assert client.get(f"/api{DRUG}/findings/acne").json()["finding"]["decision"]["id"] == newest["id"]


def test_a_decision_records_the_run_that_was_on_the_screen(stage, client):
    looked_at = stage.now.report.run
    stage.run(TEXTS | {"h": "More [acne|acne]."}, model="2")
    seen = decide(client, "finding", effect_id="acne", choice="unsure", run=looked_at)["seen"]
    assert (seen["reports"], seen["models"]) == (2, {"reader": "1"})


def test_a_decision_that_makes_no_sense_is_refused_with_the_reason(client):
    acne = {"effect_id": "acne", "status": 422}
    assert "no finding" in decide(client, "finding", 422, effect_id="gout", choice="unsure")["detail"]
    assert "no finished run" in decide(client, "finding", choice="unsure", run="none", **acne)["detail"]
    assert "no evidence" in decide(client, "passage", document="b", choice="right", **acne)["detail"]
    assert "not one effect" in decide(client, "merge", target="qwxz", **acne)["detail"]
    assert "10000" in decide(client, "finding", choice="unsure", note="x" * 10_001, **acne)["detail"]
    assert client.post("/api/decisions/1/undo").status_code == 404
    assert client.get(f"/api{DRUG}/history").json()["entries"] == []


def test_what_is_missing_gets_a_page_that_says_so(client):
    assert texts(page(client, "/drugs/Liptior", 404), "main button")[0] == "Lipitor"
    assert "not been searched" in page(client, "/drugs/Prilosec", 404).body.text()
    assert "no finding" in page(client, f"{DRUG}/findings/gout", 404).body.text()
    refused = client.post("/runs", data={"drug": "Liptior", "offline": "true"}, follow_redirects=True)
    assert refused.status_code == 404 and 'value="Liptior"' in refused.text


def test_names_are_suggested(client):
    assert client.get("/api/names/drugs?q=lipit").json()[0] == "Lipitor"
    assert "tinnitus" in client.get("/api/names/effects?q=ringing").json()


def test_decisions_show_in_the_command_and_the_api_and_outlast_a_new_run(tmp_path):
    stock(tmp_path)
    first = find("--offline")["findings"][0]
    with serving() as client:
        decide(client, "finding", effect_id=first["effect_id"], choice="refuted", note="Age")
        report = find("--offline", "--refresh")
        assert client.get(f"/api{DRUG}/unrecognized?offline=true").json() == report
        assert client.post("/runs", data={"drug": "Lipitor", "offline": "true"}).headers["location"] == DRUG
    assert first["effect"] not in [finding["effect"] for finding in report["findings"]]
    assert report["refuted"][0]["decision"]["note"] == "Age"
    assert f"{first['effect']}: refuted by" in labelgap("find", "Lipitor", "--offline").out


def test_the_pages_and_exports_keep_the_whole_search_after_a_narrowed_one(tmp_path):
    stock(tmp_path)
    whole = find("--offline")["run"]
    assert not find("--offline", "--before", "2001-01-01")["findings"]
    assert find("--offline")["run"] == whole
    labelgap("export", "Lipitor", "-o", tmp_path / "findings.csv")
    assert "hair loss" in (tmp_path / "findings.csv").read_text(encoding="utf-8")
    narrowed = find("--offline", "--reporter", "caregiver")["run"]
    with serving() as client:
        assert "caregiver reports only" in texts(page(client, f"{DRUG}?run={narrowed}"), ".basis")[0]
        assert client.post("/runs", data={"drug": "Lipitor", "offline": "true"}).headers["location"] == DRUG
        assert client.get(f"/api{DRUG}").json()["overview"]["run"] == whole


def test_an_effect_below_the_floor_can_be_opened_judged_and_merged(stage, client):
    aside = page(client, f"{DRUG}/set-aside?reason=below+the+floor")
    [link] = [a.attributes["href"] for a in aside.css(".fold a") if "/findings/" in a.attributes["href"]]
    assert texts(page(client, link), "h1") == ["Tinnitus"]
    decide(client, "passage", effect_id="tinnitus", document="e", choice="right")
    decide(client, "merge", effect_id="tinnitus", target="head whistle")
    assert stage.counts["words:head whistle"] == 3
    decide(client, "finding", 422, effect_id="tinnitus", choice="confirmed")
    page(client, f"{DRUG}/findings/gout", 404)


def test_a_cancelled_run_stops_and_never_becomes_the_result(stage, monkeypatch):
    with PubMed() as pubmed:
        pubmed.routes = dict.fromkeys(pubmed.routes, pubmed.hang)
        monkeypatch.setenv("LABELGAP_PUBMED_URL", pubmed.url)
        before = stage.now.report.run
        with serving() as client:
            progress = client.post("/runs", data={"drug": "Lipitor", "source": "pubmed"}).headers["location"]
            while "PubMed" not in texts(page(client, progress), ".steps span"):
                time.sleep(0.1)
            assert client.post(f"/api{progress}/cancel").json()["cancelled"]
            assert texts(page(client, progress), "#run h2") == ["Cancelled"]
            assert client.post(f"/api/runs/{before}/cancel").json()["status"] == "done"
    run_id = progress.rpartition("/")[2]
    stage.store.runs.finish(run_id, "{}", "late")
    assert not stage.store.runs.renew(run_id, {}) and stage.now.report.run == before


def test_a_source_that_failed_says_so_while_the_run_goes_on(stage, monkeypatch):
    with PubMed() as pubmed:
        pubmed.routes = dict.fromkeys(pubmed.routes, pubmed.hang)
        monkeypatch.setenv("LABELGAP_PUBMED_URL", pubmed.url)
        with serving() as client:
            asked = {"drug": "Lipitor", "source": ["pubmed", "europepmc"]}
            progress = client.post("/runs", data=asked).headers["location"]
            steps = {}
            while steps.get("europepmc", {}).get("total") != 0:
                time.sleep(0.1)
                steps = client.get(f"/api{progress}").json()["progress"]
            shown = texts(page(client, progress), ".steps .right")
            client.post(f"/api{progress}/cancel")
    assert {name: step["failed"] for name, step in steps.items()} == {"pubmed": False, "europepmc": True}
    assert sorted(shown) == ["Failed", "Working"]


def upload(client, kind, body, name="mine.csv", **options):
    return client.post(f"/api/uploads/{kind}", params={"name": name, **options}, content=body)


def test_a_preview_stores_nothing_and_an_upload_stores_each_row_once(stage, client):
    table = b"Said,When\nIt gave me a rash.,2024-01-31\nNo trouble.,soon\n"
    detail = upload(client, "preview", table).json()["detail"]
    assert detail.startswith("mine.csv has no") and "'Said', 'When'" in detail and "--" not in detail
    options = {"column": ["text=Said", "date=When"], "drug": "Lipitor"}
    newest = stage.store.documents.newest_id()
    shown = upload(client, "preview", table, **options).json()
    assert [d["date"] for d in shown["documents"]] == ["2024-01-31", None]
    assert shown["problems"][0].startswith("mine.csv, row 3")
    assert stage.store.documents.newest_id() == newest
    counts = [upload(client, "documents", table, **options).json() for _ in range(2)]
    assert [(each["added"], each["known"], each["undated"]) for each in counts] == [(2, 0, 1), (0, 2, 1)]


def test_labels_are_uploaded(client):
    assert upload(client, "labels", LABEL.xml().encode(), "label.xml").json()["known"] == 1
    assert upload(client, "labels", b"<no/>", "label.xml").json()["passed_over"] == 1


def test_a_file_name_is_only_a_name(client):
    for name in ("../up.csv", "..", "", "a\0.csv", "x" * 300):
        assert upload(client, "documents", b"text\nHello", name).status_code == 422
