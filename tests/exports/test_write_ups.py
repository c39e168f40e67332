"""The dossier, an effect's assessment and one case's report, through the command, the server and Python."""

import csv
import datetime
import io
import re
import tarfile

import docx
import pytest
import rispy
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

import labelgap as api
from labelgap.findings.report import LabelSummary
from labelgap.review.export.staleness import why_out_of_date
from tests.faers.cases import quarter, some_cases
from tests.label_servers import Sample
from tests.product import find, import_rows, label_file, labelgap, serving, stock
from tests.review.staged import Stage
from tests.servers import PubMed, Record

PAPER = Record(
    "31",
    "Atorvastatin-induced alopecia: a case report",
    "A 38-year-old woman developed alopecia 6 weeks after starting atorvastatin 10 mg daily. "
    "Her hair loss resolved when atorvastatin was discontinued, and recurred on rechallenge.",
    doi="10.1/a",
    types=("Case Reports",),
    authors=("Placeholder, A", "Example, BC"),
    journal="Invented Hair Letters",
)
HAIR = ("--effect", "hair falling out", "--offline")
NOTE = "Three clear reports & <b>one</b> rechallenge."
HL7 = {"": "urn:hl7-org:v3"}


@pytest.fixture
def home(tmp_path):
    stock(tmp_path)
    (tmp_path / "paper.xml").write_text(f"<PubmedArticleSet>{PAPER.xml()}</PubmedArticleSet>")
    assert labelgap("import", "documents", tmp_path / "paper.xml").code == 0


@pytest.fixture
def exported(tmp_path):
    def export(suffix, *options):
        done = labelgap("export", "Lipitor", "-o", tmp_path / f"out.{suffix}", *options)
        assert done.code == 0, done.err
        return (tmp_path / f"out.{suffix}").read_bytes()

    return export


def decide(client, effect_id, choice, note="", subject="finding"):
    asked = {"subject": subject, "effect_id": effect_id, "choice": choice, "note": note}
    client.post("/api/drugs/Lipitor/decisions", json=asked).raise_for_status()


def page_text(content):
    return " ".join(LexborHTMLParser(content).css_first("main").text(separator=" ").split())


def word_text(content):
    paragraphs = docx.Document(io.BytesIO(content)).element.xpath("//w:p")
    return " ".join(" ".join(paragraph.text for paragraph in paragraphs).split())


def headings(content, level):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(content).css(level)]


def test_the_dossier_opens_with_the_decisions_and_writes_up_only_those(home, exported):
    run = find("--offline")["run"]
    assert "Nothing has been reviewed yet." in page_text(exported("html"))
    with serving() as client:
        decide(client, "hair-loss", "confirmed", NOTE)
    page = exported("html")
    text = page_text(page)
    assert (headings(page, "h2")[0], headings(page, "h3")) == ("Decisions", ["Hair loss"])
    assert text.index(NOTE) < text.index("Not yet reviewed") < text.index("nausea (2)")
    assert "1. Placeholder A, Example BC. Atorvastatin-induced alopecia: a case report. Invented Hair" in text
    assert not re.search(rf"`|labelgap [a-z]|--[a-z]|hash:|row:|pmid:|{run}|Out of date", text)
    assert headings(exported("html", "--unreviewed"), "h3") == ["Hair loss", "Nausea"]
    assert word_text(exported("docx")).replace(" ", "") == text.replace(" ", "")


def test_the_dossier_says_when_it_is_out_of_date(home, tmp_path):
    find("--offline")
    import_rows(tmp_path, ["It gave me hiccups."])
    made = api.export("Lipitor", format="html")
    assert "Out of date. Documents, labels or the program have changed" in page_text(made.content)
    assert "have changed" in made.warnings[0]

    now = datetime.datetime(2030, 3, 1, tzinfo=datetime.UTC)
    unknown = dict.fromkeys(("set_id", "version", "url", "maker")) | {"ingredients": [], "routes": []}
    old, new = (LabelSummary(title="L", date=datetime.date(year, 2, 3), **unknown) for year in (2020, 2029))
    assert list(why_out_of_date(now.replace(month=2), [old, new], now)) == []
    assert list(why_out_of_date(now.replace(month=1), [old], now)) == [
        "The search is 59 days old.",
        "The newest label that was read is of 3 Feb 2020, and may have been revised since.",
    ]


def test_ris_invents_no_day_and_is_never_empty(home, exported, tmp_path):
    (paper,) = rispy.loads(exported("ris", *HAIR).decode().replace("\r", ""))
    assert (paper["date"], paper["authors"], paper["journal_name"]) == (
        "2020",
        list(PAPER.authors),
        PAPER.journal,
    )
    done = labelgap("export", "Lipitor", "--effect", "nausea", "--offline", "-o", tmp_path / "none.ris")
    assert (done.code, "No paper" in done.err, (tmp_path / "none.ris").exists()) == (2, True, False)
    with serving() as client:
        reply = client.get("/drugs/Lipitor/export.ris?effect=nausea")
    assert (reply.status_code, "No paper" in reply.json()["detail"]) == (404, True)


def test_an_assessment_is_the_same_everywhere(home, exported, tmp_path):
    sibling = Sample(brand="Zocor", substances=("simvastatin",), reactions="Alopecia was reported.")
    assert labelgap("import", "labels", label_file(tmp_path, sibling)).code == 0
    assert labelgap("import", "faers", quarter(tmp_path / "q.zip", some_cases(), 2022)).code == 0
    find("--offline")
    with serving() as client:
        decide(client, "hair-loss", "monitor", NOTE)
        decide(client, "hair-loss", "unsure", "Lawsuits?", subject="signal")
        served = client.get("/drugs/Lipitor/export.html", params={"effect": "hair falling out"}).content
    page = exported("html", *HAIR)
    assert page == served == api.export("Lipitor", effect="hair falling out", offline=True).content
    text = page_text(page)
    expected = [
        "Hair loss with Lipitor (atorvastatin)",
        "No literature search was made.",
        NOTE,
        "Lawsuits?",
        "Found Not on the label; a FAERS signal",
        "Not listed.",
        "4 cases: 1 from the literature; 3 from patients",
        "Placeholder 2020, case report [1] 38 F 10 mg daily",
        "6 weeks after starting atorvastatin positive positive –",
        "A signal.",
        "Listed for simvastatin",
        "Invented Hair Letters. 2020. doi:10.1/a. PMID: 31.",
    ]
    assert [part for part in expected if part not in text] == []
    assert word_text(exported("docx", *HAIR)).replace(" ", "") == text.replace(" ", "")
    rows = list(csv.DictReader(io.StringIO(exported("csv", *HAIR).decode("utf-8-sig"))))
    assert [(row["No."], row["Age"]) for row in rows] == [("1", "38"), ("2", ""), ("3", ""), ("4", "")]


def test_a_study_names_the_other_drugs_that_it_blames(tmp_path, exported):
    trial = Record(
        "32",
        "A randomized trial of atorvastatin with ezetimibe",
        "Atorvastatin and ezetimibe caused alopecia in six patients.",
        types=("Randomized Controlled Trial",),
    )
    (tmp_path / "trial.xml").write_text(f"<PubmedArticleSet>{trial.xml()}</PubmedArticleSet>")
    assert labelgap("import", "documents", tmp_path / "trial.xml").code == 0
    assert "Also blames ezetimibe." in word_text(exported("docx", *HAIR))


def test_any_effect_can_be_written_up_without_an_earlier_search(tmp_path, monkeypatch, exported):
    stock(tmp_path)
    listed = page_text(exported("html", "--effect", "myalgia", "--offline"))
    assert "Listed." in listed and "Myalgia, diarrhea and vomiting were reported." in listed
    assert "None of the 9 documents" in page_text(exported("html", "--effect", "tinnitus", "--offline"))
    with PubMed([PAPER]) as pubmed:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", pubmed.url)
        searched = page_text(exported("html", "--effect", "alopecia"))
    assert "PMID: 31" in searched and "The search is incomplete" in searched
    assert re.search(
        r"PubMed For this effect, on .*alopecia.*Europe PMC For this effect, on .* Failed", searched
    )


def test_the_pages_lead_to_the_write_up_and_on_to_a_case(home):
    find("--offline")

    def link(path, words):
        page = LexborHTMLParser(client.get(path).raise_for_status().text)
        return next(a.attributes["href"] for a in page.css("a") if a.text().strip() == words)

    with serving() as client:
        write_up = link("/drugs/Lipitor/findings/hair-loss", "Write it up")
        assert "4 cases" in word_text(client.get(link(write_up, "Download for Word")).content)
        assert link("/ask?drug=Lipitor&effect=hair+loss&offline=true", "Write it up") == write_up
        assert link(write_up, "Search the literature") == "/ask?drug=Lipitor&effect=hair+loss"
        sheet = link(write_up, "Draft a report")
        assert "Judge each criterion of seriousness." in client.get(sheet).text
        report = client.get(link(sheet, "Download as E2B(R3)"))
    assert "38-year-old woman" in report.text
    assert 'filename="labelgap-lipitor-hair-loss-case-1-' in report.headers["content-disposition"]


def test_a_case_holds_what_the_text_gives_and_names_the_rest(home, tmp_path):
    done = labelgap("export", "Lipitor", *HAIR, "--case", "31", "-o", tmp_path / "case.xml")
    report = etree.parse(tmp_path / "case.xml")

    def value(name, part="value"):
        found = report.find(f".//code[@displayName='{name}']/../{part}", HL7)
        return found if found is None else dict(found.attrib) | {"text": "".join(found.itertext()).strip()}

    assert (value("age")["value"], value("age")["unit"]) == ("38", "a")
    assert report.find(".//administrativeGenderCode", HL7).get("code") == "2"
    assert dict(report.find(".//pauseQuantity", HL7).attrib) == {"value": "6", "unit": "wk"}
    assert (value("recurranceOfReaction")["code"], value("resultsInDeath")["nullFlavor"]) == ("1", "NI")
    assert report.findtext(".//kindOfProduct/name", namespaces=HL7) == "atorvastatin"
    assert "PMID: 31" in value("literatureReference", "bibliographicDesignationText")["text"]
    gaps = api.export("Lipitor", effect="alopecia", case=1, offline=True).to_fill_in
    assert [gap for gap in gaps if gap not in done.err or gap not in value("comment")["text"]] == []
    assert "E.i.3.2" in done.err and "D.5" not in done.err

    bare = api.export("Lipitor", effect="nausea", case=2, offline=True)
    report = etree.fromstring(bare.content)
    assert value("age") is None and report.find(".//administrativeGenderCode", HL7) is None
    assert any("identifiable patient" in gap for gap in bare.to_fill_in)


def test_every_case_validates_against_the_e2b_schema(home, tmp_path, data):
    with tarfile.open(data / "reference/e2b/schemas.tar.gz") as archive:
        archive.extractall(tmp_path / "schemas", filter="data")
    schema = etree.XMLSchema(file=str(next(tmp_path.rglob("multicacheschemas/MCCI_IN200100UV01.xsd"))))
    hostile = "I am a 70 year old man. Lipitor and Zetia caused hair loss ]]> --> &lt;/text&gt; & worse\x0b."
    import_rows(tmp_path, [{"text": hostile, "condition": 'A & "B" < C', "url": "https://example.org/?a&b"}])
    assert labelgap("import", "meddra", data / "services/meddra").code == 0
    reports = [api.export("Lipitor", effect="alopecia", case=n, offline=True).content for n in range(1, 6)]
    for report in map(etree.fromstring, reports):
        schema.assertValid(report)
    assert any(
        "]]> -->" in etree.fromstring(report).findtext(".//text", namespaces=HL7) for report in reports
    )
    report.remove(report.find("creationTime", HL7))
    assert not schema.validate(report)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("Lipitor", "--case", "1"), "Name the effect too"),
        (("Lipitor", *HAIR, "--case", "9"), "has 4 cases"),
        (("Lipitor", *HAIR, "--format", "xml"), "holds one case"),
        (("Lipitor", *HAIR, "--run", "abc"), "not from one run"),
        (("Lipitor", "--effect", " ", "--offline"), "The effect is empty"),
        (("statins", *HAIR), "names several"),
    ],
)
def test_what_cannot_be_exported_says_why(home, options, said):
    done = labelgap("export", *options)
    assert (done.code, done.out, said in done.err) == (2, "", True), done.err


def test_a_finding_in_words_that_cannot_be_asked_about_is_written_up_too(tmp_path):
    Stage(tmp_path).run(dict.fromkeys("ab", "It gave me [zzqux|words:zzqux] at night."))
    assert "2 cases" in page_text(api.export("Lipitor", effect="zzqux", offline=True).content)
    with pytest.raises(api.BadInput, match="cannot be read as an effect"):
        api.export("Lipitor", effect="qqzux", offline=True)


def test_a_long_line_listing_is_cut_and_says_so(tmp_path):
    Stage(tmp_path).run({f"r{n}": "It gave me [zzqux|words:zzqux] at night." for n in range(14)})
    short, whole = (api.export("Lipitor", effect="zzqux", offline=True, all=every) for every in (False, True))
    assert [page_text(made.content).count("It gave me") for made in (short, whole)] == [12, 14]
    assert "14 cases from patients or caregivers, unverified. The 12 that tell most" in page_text(
        short.content
    )
