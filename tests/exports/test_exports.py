"""Exports, read back by other libraries than those that wrote them."""

import csv
import datetime
import io

import openpyxl
import pytest
import rispy
from selectolax.lexbor import LexborHTMLParser

from labelgap.core.label import Status
from labelgap.core.settings import load_settings
from labelgap.review.decisions import FindingChoice, PassageChoice
from labelgap.review.recording import DecisionRecorder
from labelgap.review.results import ResultRepository
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace
from tests.product import by_effect, find, import_rows, labelgap, serving, stock
from tests.servers import PubMed, Record

FORMULA = '=HYPERLINK("https://example.org","tinnitus")'
MARKUP = "<r><script>alert(1)</script> & more</r>"
PAPER = Record(
    "31", "Atorvastatin-induced alopecia", "A woman developed alopecia after atorvastatin.", doi="10.1/a"
)


@pytest.fixture
def found(tmp_path):
    stock(tmp_path)
    return by_effect(find("--offline", "--all"))


def recorder(note=""):
    results = ResultRepository(Runner(Workspace(load_settings())))
    return DecisionRecorder(results.workspace, results.latest("atorvastatin"), "pharmacy", note)


@pytest.fixture
def exported(tmp_path):
    def export(suffix, *options):
        path = tmp_path / f"export.{suffix}"
        done = labelgap("export", "Lipitor", "--output", path, *options)
        assert done.code == 0, done.err
        return path.read_bytes()

    return export


def rows(content):
    return {
        row["Effect"]: row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    }


def sheet(book, name):
    headings, *values = book[name].values
    return [dict(zip(headings, row, strict=True)) for row in values]


def test_csv_holds_decisions_and_keeps_what_was_refuted(found, exported):
    recorder('Seen in clinic, "twice".\nWas 5 µg – ward’s dose.').decide(
        found["hair loss"]["effect_id"], FindingChoice.CONFIRMED
    )
    recorder().decide(found["nausea"]["effect_id"], FindingChoice.REFUTED)
    content = exported("csv")
    assert content.startswith(b"\xef\xbb\xbfDrug,")
    hair, nausea = rows(content).values()
    assert (hair["Decision"], hair["Decided by"], hair["Reports"]) == ("confirmed", "pharmacy", "3")
    assert hair["Note"] == 'Seen in clinic, "twice".\nWas 5 µg – ward’s dose.'
    assert (nausea["Decision"], nausea["Standing"], nausea["Rank"]) == ("refuted", "refuted", "")


def test_listed_effects_come_when_asked_for_or_judged(found, exported):
    assert set(rows(exported("csv", "--all"))) - set(rows(exported("csv"))) == {"muscle pain"}
    recorder("Under another name.").overrule(found["nausea"]["effect_id"], Status.LISTED)
    nausea = rows(exported("csv"))["nausea"]
    assert (nausea["Verdict"], nausea["Verdict before overruling"]) == ("listed", found["nausea"]["status"])


def test_a_decision_outlasts_corrections_that_take_its_finding_below_the_floor(found, exported):
    nausea = found["nausea"]
    recorder().decide(nausea["effect_id"], FindingChoice.MONITOR)
    recorder().judge_passage(nausea["effect_id"], nausea["evidence"][0]["document"], PassageChoice.DENIED)
    row = rows(exported("csv"))["nausea"]
    assert (row["Reports"], row["Decision"], row["Standing"]) == ("1", "monitor", "too few reports to rank")


def test_the_workbook_has_every_passage_and_typed_cells(found, exported):
    recorder("Check it.").decide(found["hair loss"]["effect_id"], FindingChoice.MONITOR)
    book = openpyxl.load_workbook(io.BytesIO(exported("xlsx")))
    hair = sheet(book, "Findings")[0]
    assert (hair["Effect"], hair["Reports"], hair["Note"]) == ("hair loss", 3, "Check it.")
    assert isinstance(hair["Decided (UTC)"], datetime.datetime)
    assert [row["Effect"] for row in sheet(book, "Passages")] == ["hair loss"] * 3 + ["nausea"] * 2
    assert [(row["Who"], row["Decision"]) for row in sheet(book, "History")] == [("pharmacy", "monitor")]
    assert {"Label", "Source: imported", "Reader"} <= {row["Item"] for row in sheet(book, "Search log")}


def test_outside_text_stays_text(tmp_path, exported):
    stock(tmp_path)
    hostile = [
        {"text": f"{FORMULA} and this drug gave me tinnitus.", "url": "javascript:alert(1)"},
        {"text": "@SUM(1;-2) &lt;script&gt; it caused tinnitus too\x0b.", "date": "1899-01-01"},
    ]
    import_rows(tmp_path, hostile)
    found = by_effect(find("--offline"))
    notes = {"tinnitus": MARKUP, "hair loss": f"\x00\t {FORMULA}", "nausea": 'a;"=1+1\n+2\x1b[0m'}
    for effect, note in notes.items():
        recorder(note).decide(found[effect]["effect_id"], FindingChoice.UNSURE)

    table = rows(exported("csv"))
    assert (table["hair loss"]["Note"], table["nausea"]["Note"]) == (f"'{FORMULA}", "a;'\"=1+1\n'+2[0m")
    assert not [cell for row in table.values() for cell in row.values() if cell.startswith(tuple("=+-@\t\r"))]

    book = openpyxl.load_workbook(io.BytesIO(exported("xlsx")))
    cells = [cell for each in book for row in each for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {FORMULA, f" {MARKUP}"} <= {cell.value for cell in cells}

    page = LexborHTMLParser(exported("html").decode())
    assert not page.css("script, a:not([href^='https://']), [src], link")
    assert MARKUP in page.text()
    assert FORMULA in page.text()


def test_papers_reach_the_ris_file_and_queries_the_dossier(tmp_path, monkeypatch, exported):
    stock(tmp_path)
    with PubMed([PAPER]) as pubmed:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", pubmed.url)
        report = find()
    (paper,) = rispy.loads(exported("ris").decode().replace("\r", ""))
    assert (paper["title"], paper["abstract"], paper["doi"]) == (PAPER.title, PAPER.abstract, PAPER.doi)
    assert (paper["accession_number"], paper["year"]) == ("31", "2020")
    assert paper["keywords"] == ["atorvastatin", "hair loss"]
    assert labelgap("import", "documents", tmp_path / "export.ris", "--json").json["added"] == 0

    text = LexborHTMLParser(exported("html").decode()).text()
    queries = next(source["queries"] for source in report["sources"] if source["name"] == "pubmed")
    expected = [*queries, "version 1, 2026-01-01", "search of Europe PMC failed"]
    assert queries
    assert [part for part in expected if part not in text] == []
    log = sheet(openpyxl.load_workbook(io.BytesIO(exported("xlsx"))), "Search log")
    assert set(report["models"].values()) <= {row["Detail"] for row in log}


def test_the_server_gives_the_same_files(found, exported):
    with serving() as client:
        reply = client.get("/drugs/atorvastatin/export.csv")
        assert reply.content == exported("csv")
        assert reply.headers["content-disposition"].startswith('attachment; filename="labelgap-lipitor-')
        assert "muscle pain" in client.get("/drugs/Lipitor/export.csv?all=true").text
        assert client.get("/drugs/Lipitor/export.xlsx").content.startswith(b"PK")
        dossier = client.get("/drugs/Lipitor/dossier")
        assert dossier.headers["content-disposition"].startswith("inline")
        assert "style-src 'unsafe-inline'" in dossier.headers["content-security-policy"]
        assert client.get("/drugs/Lexapro/export.ris").status_code == 404


def test_a_failed_export_says_why_and_writes_nothing(found, tmp_path):
    for drug, name, said in [
        ("Lexapro", "out.csv", 'labelgap find "Lexapro"'),
        ("Lipitor", "out.pdf", ".csv, .xlsx, .ris, .html"),
        ("Lipitor", "nowhere/out.csv", "cannot be written"),
    ]:
        done = labelgap("export", drug, "-o", tmp_path / name)
        assert (done.code, said in done.err, (tmp_path / name).exists()) == (2, True, False)
