"""`import faers`, and what a search makes of the imported cases."""

import csv
import gzip
import io
import os
import subprocess
from dataclasses import replace

import openpyxl
import pytest

import labelgap as api
from labelgap.core.settings import load_settings
from labelgap.run.faers_counts import from_imported
from labelgap.run.workspace import Workspace
from labelgap.sources.faers.kernel_terms import load_faers, terms_file
from labelgap.store.faers import cases_file, open_cases
from tests.faers.cases import (
    OURS,
    Case,
    cells,
    dashboard,
    plain_table,
    quarter,
    recount,
    some_cases,
    xml_quarter,
)
from tests.processes import command
from tests.product import by_effect, find, label_file, labelgap, serving, stock

CASES = some_cases()


def imported(*paths):
    return labelgap("import", "faers", *paths, "--json").json


def counted(drug="Lipitor", before=None):
    workspace = Workspace(load_settings())
    resources = workspace.resources()
    home = workspace.settings.home
    return from_imported(resources.catalog.resolve(drug), before, home, workspace.store, resources)


def table(effect_id):
    return cells(counted().events[effect_id].evidence.model_dump())


@pytest.mark.parametrize(
    "write",
    [
        lambda folder, cases: quarter(folder / "q.zip", cases, 2004),
        lambda folder, cases: quarter(folder / "q.zip", cases, 2012),
        lambda folder, cases: quarter(folder / "q.zip", cases, 2022),
        lambda folder, cases: xml_quarter(folder / "1_ADR22Q4.xml", cases),
        lambda folder, cases: plain_table(folder / "cases.csv", cases),
    ],
    ids=["2004", "2012", "2022", "XML", "plain"],
)
def test_every_layout_gives_the_tables_of_a_plain_recount(tmp_path, write):
    cases = [replace(case, version=2) for case in CASES]
    earlier = [Case(case.id, OURS[:1], ("Hiccups",)) for case in cases[:30]]
    assert imported(write(tmp_path, [*cases, *earlier]))["cases"] == len(cases)
    faers = counted()
    hair_loss = faers.events["hair-loss"].evidence
    # A case with both of the effect's terms counts once.
    assert cells(hair_loss.model_dump()) == recount(cases, "Alopecia", "Hair loss")
    assert cells(faers.events["hiccups"].evidence.model_dump()) == recount(cases, "Hiccups")
    own = [c for c in cases if c.suspects[0] in OURS and {"Alopecia", "Hair loss"} & set(c.events)]
    assert (hair_loss.serious_outcomes, hair_loss.deaths, hair_loss.dechallenges) == (
        sum(bool(case.outcome) for case in own),
        sum(case.outcome == "DE" for case in own),
        sum(case.dechallenge == "Y" for case in own),
    )
    assert faers.indications == {"gout"}


def test_the_last_version_stands_and_deleted_cases_go_whatever_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr("labelgap.store.faers._ROWS_AT_ONCE", 1_000)
    later = [Case(case.id, OURS[:1], ("Hiccups",), version=10) for case in CASES[:20]]
    old = quarter(tmp_path / "old.zip", [replace(case, version=9) for case in CASES], 2012)
    new = quarter(tmp_path / "new.zip", later, deleted=[case.id for case in CASES[-25:]])
    right = recount([*later, *CASES[20:-25]], "Hiccups")
    imported(old)
    imported(new)
    assert table("hiccups") == right
    imported(old)
    assert table("hiccups") == right


@pytest.mark.parametrize("write", [dashboard, plain_table])
def test_a_selection_gives_counts_and_never_a_ratio(tmp_path, write):
    ours = [replace(case, id=case.id + 5000) for case in CASES if case.suspects[0] in OURS]
    assert "no ratios" in imported(write(tmp_path / "lipitor.csv", ours))["notes"][0]
    imported(write(tmp_path / "other.csv", [Case(1, ("WARFARIN",), ("Rash",))]))
    report = find("--offline")
    assert (report["faers"]["reports"], report["faers"]["background"]) == (len(ours), None)
    assert "FAERS signals are unknown" in labelgap("find", "Lipitor", "--offline").out
    evidence = counted().events["hiccups"].evidence
    assert (evidence.reports, evidence.disproportion) == (recount(ours, "Hiccups")[0], None)
    assert counted("Zoloft").summary.reports is None
    imported(quarter(tmp_path / "q.zip", CASES))
    assert table("hiccups") == recount(CASES, "Hiccups")


def test_signals_need_no_document_and_leave_out_what_is_no_news(tmp_path):
    imported(quarter(tmp_path / "q.zip", CASES))
    report = find("--offline", "--label", label_file(tmp_path))
    signals = {signal["effect"]: signal for signal in report["faers_signals"]}
    assert {name: s["status"] for name, s in signals.items()} == {
        "hiccups": "unlisted",
        "hair loss": "unlisted",
    }
    assert (report["findings"], report["faers"]["indications"]) == ([], ["gout"])
    assert signals["hiccups"]["background"] == "400 imported FAERS cases"
    everything = api.find("Lipitor", offline=True, all=True).faers_signals
    assert [signal.effect for signal in everything] == [*signals, "muscle pain"]
    text = labelgap("find", "Lipitor", "--offline").out
    assert "hiccups" in text.partition("FAERS signals")[2] and "400 imported FAERS cases" in text
    assert find("--offline", "--before", "2022-08-01")["faers_signals"] == []


def test_duplicates_and_what_may_be_the_illness_come_last(tmp_path):
    copies = [Case(n, OURS[:1], ("Tinnitus", "Cough", "Rash")) for n in range(30)]
    illness = [Case(n, OURS[:1], ("Hyperuricaemia",)) for n in range(30, 60)]
    imported(quarter(tmp_path / "q.zip", [*CASES, *copies, *illness]))
    signals = find("--offline", "--label", label_file(tmp_path))["faers_signals"]
    assert {signal["effect"] for signal in signals[:2]} == {"hiccups", "hair loss"}
    by_term = {term: signal for signal in signals for term in signal["terms"]}
    assert (by_term["tinnitus"]["reports"], by_term["tinnitus"]["likely_duplicates"]) == (30, 29)
    assert by_term["hyperuricaemia"]["near_indication"] == "gout"


def test_an_import_beside_a_server_raises_a_finding_and_brings_signals_to_decide_and_export(tmp_path):
    stock(tmp_path)
    with serving() as client:
        before = client.get("/api/drugs/Lipitor/unrecognized?offline=true").json()
        assert "FAERS was not consulted" in client.get("/drugs/Lipitor/faers").text
        imported(quarter(tmp_path / "q.zip", CASES))
        assert client.get("/api/drugs/Lipitor").json()["overview"]["outdated"]
        after = client.get("/api/drugs/Lipitor/unrecognized?offline=true").json()
        assert after["faers_signals"] == find("--offline")["faers_signals"] != []
        old, new = by_effect(before), by_effect(after)
        assert new.keys() == old.keys() and new["nausea"]["score"] == old["nausea"]["score"]
        assert 1 < new["hair loss"]["score"] / old["hair loss"]["score"] <= 1.51
        assert "expected from 400 imported FAERS cases" in new["hair loss"]["why"]
        assert cells(new["nausea"]["faers_evidence"]) == recount(CASES, "Nausea")
        assert "FAERS, against 400 imported" in client.get("/drugs/Lipitor/findings/hair-loss").text

        asked = {"subject": "signal", "effect_id": "hair-loss", "choice": "refuted", "note": "=Lawsuits"}
        entry = client.post("/api/drugs/Lipitor/decisions", json=asked).json()
        assert client.post("/api/drugs/Lipitor/decisions", json=asked | {"effect_id": "nausea"}).is_error
        page = client.get("/api/drugs/Lipitor/findings/hair-loss").json()
        assert (page["finding"]["decision"], page["entries"]) == (None, [])
        exported = client.get("/drugs/Lipitor/export.faers.csv").content
        rows = list(csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))))
        assert [(r["Effect"], r["Note"]) for r in rows] == [("hiccups", ""), ("hair loss", "'=Lawsuits")]
        assert labelgap("export", "Lipitor", "-o", tmp_path / "a.faers.csv").code == 0
        assert (tmp_path / "a.faers.csv").read_bytes() == exported
        book = openpyxl.load_workbook(io.BytesIO(client.get("/drugs/Lipitor/export.xlsx").content))
        assert book["FAERS signals"].max_row == 3
        assert "=Lawsuits" in client.get("/drugs/Lipitor/dossier").text
        assert "FAERS signal hair loss: refuted" in client.get("/drugs/Lipitor/history").text
        client.post(f"/api/decisions/{entry['id']}/undo").raise_for_status()
        assert not any(s["decision"] for s in client.get("/api/drugs/Lipitor/faers").json()["signals"])


def test_a_failed_or_killed_import_changes_nothing_and_a_reader_keeps_its_cases(tmp_path):
    imported(quarter(tmp_path / "first.zip", CASES[:100]))
    home, more = load_settings().home, quarter(tmp_path / "more.zip", CASES[100:])
    stored = cases_file(home).read_bytes()
    (tmp_path / "ADR22Q4.xml").write_text("<ichicsr><safetyreport>")
    done = labelgap("import", "faers", more, tmp_path / "ADR22Q4.xml")
    assert (done.code, "cut short" in done.err, cases_file(home).read_bytes()) == (2, True, stored)
    killed = "import os, labelgap.ingest.faers as f; f.stored_background = lambda *_: os._exit(9)"
    assert subprocess.run(command("import", "faers", more, before=killed)).returncode == 9
    assert cases_file(home).read_bytes() == stored
    with open_cases(home) as reader:
        imported(more)
        assert (reader.count(selected=False), counted().summary.background_reports) == (100, 400)
    assert not list(home.glob(".labelgap-scratch-*"))


def test_a_backup_holds_the_cases_and_a_damaged_file_is_named(tmp_path, monkeypatch):
    imported(quarter(tmp_path / "q.zip", CASES))
    assert labelgap("backup", tmp_path / "backup.zip").code == 0
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "new"))
    assert labelgap("restore", tmp_path / "backup.zip").code == 0
    assert table("hiccups") == recount(CASES, "Hiccups")
    os.truncate(cases_file(tmp_path / "new"), 5_000)
    done = labelgap("find", "Lipitor", "--offline")
    assert (done.code, "cases.duckdb cannot be read" in done.err) == (1, True)


def test_the_terms_that_an_earlier_release_stored_are_kept(tmp_path):
    file = terms_file(load_settings().home)
    file.parent.mkdir(parents=True)
    file.write_text('{"drugs":["lisinopril"],"effects":["cough"],"indications":{"lisinopril":["acne"]}}')
    assert find("--offline")["faers"] is None
    imported(quarter(tmp_path / "q.zip", CASES))
    terms = load_faers(load_settings().home)
    assert {"lisinopril", "atorvastatin"} <= terms.drugs and terms.indications["lisinopril"] == {"acne"}


def test_real_quarters_equal_a_recount(data, tmp_path):
    with gzip.open(data / "reference/faers/2022q3.csv.gz", "rt", encoding="utf-8") as file:
        lines = [line for line, _ in zip(file, range(20_000), strict=False)]
    (tmp_path / "part.csv").write_text("".join(lines), encoding="utf-8")
    imported(tmp_path / "part.csv")
    rows = list(csv.reader(lines[1:]))
    every, with_event = {row[0] for row in rows}, {row[0] for row in rows if row[2] == "Myalgia"}
    with_drug = {row[0] for row in rows if row[1] in ("Lipitor", "Atorvastatin", "Atorvastatin calcium")}
    right = [with_drug & with_event, with_drug - with_event, with_event - with_drug]
    assert table("muscle-pain") == [*map(len, right), len(every - with_drug - with_event)]
    added = imported(*(data / "reference/faers").glob("*.zip"))
    assert (added["cases"] - len(every), added["bad_rows"]) == (200, 0)


def test_what_is_no_reaction_is_told_from_what_is(data):
    coded = Workspace(load_settings()).resources().coded_terms
    listed = (data / "reference/terms/non_reaction_events.txt").read_text().splitlines()
    # That list also has a few real reactions, such as a drug eruption.
    assert sum(map(coded.is_reaction, listed)) <= 0.05 * len(listed)
    with (data / "reference/terms/designated_medical_events.csv").open() as file:
        grave = [row[0] for row in csv.reader(file)][1:]
    assert [term for term in grave if not coded.is_reaction(term) and "product" not in term.lower()] == []
