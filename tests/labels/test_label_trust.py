"""A verdict rests only on a whole label of the very product, and says which label that was."""

import csv
import io
import json
import sqlite3
import tarfile
from contextlib import closing

import openpyxl
import pytest

from labelgap.core.label import Label, Section, SectionKind
from labelgap.core.settings import load_settings
from labelgap.drugs.catalog import Catalog
from labelgap.labels.providers.files import read_labels
from labelgap.labels.repository import LabelRepository
from labelgap.sources.extract.pdf_text import pdf_text
from labelgap.store.store import Store
from tests.label_servers import DailyMed, OpenFda, Sample
from tests.labels.test_label_files import PAGE, pdf
from tests.product import LABEL, REVIEWS, by_effect, find, import_rows, label_file, labelgap, serving, stock
from tests.sources.online import run

CATALOG = Catalog({})
NAMELESS = "ADVERSE REACTIONS\nAlopecia and nausea were reported.\nHOW SUPPLIED\nBottles.\n"
WHOLE = """LIPITOR (atorvastatin calcium) tablets
5 WARNINGS AND PRECAUTIONS
Fainting has occurred.
6 ADVERSE REACTIONS
The following reactions were seen in trials:
Hiccups and gout were common.
Rhabdomyolysis was rare.
11 DESCRIPTION
A white tablet.
"""
LONG = WHOLE.replace("Fainting has occurred.\n", "Fainting has occurred in those who stood up.\n" * 80) + (
    "16 HOW SUPPLIED\nBottles of 30.\n17 PATIENT COUNSELING INFORMATION\nYawning may occur.\n"
    "Manufactured by Example Labs\n"
)
FORMATS = {
    "text": str,
    "page": lambda text: (
        f"<html><body>{''.join(f'<p>{line}</p>' for line in text.splitlines())}</body></html>"
    ),
    "pdf": lambda text: pdf(text.splitlines()),
}


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="label"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return saved


def statuses(drug, *terms):
    done = labelgap("check", drug, *terms, "--offline", "--json")
    assert done.code == 0, done.err
    return [line["status"] for line in done.lines]


def vaccine(brand, generic, reaction):
    title = f"{brand} ({generic}) suspension for intramuscular injection"
    return f"{title}\nADVERSE REACTIONS\n{reaction} was reported.\nHOW SUPPLIED\nVials.\n"


def store_as_the_last_release(title, *sections):
    """A label as it was stored before cuts and missing names were marked."""
    label = Label(title, tuple(Section(*section) for section in sections), ("atorvastatin",))
    Store(load_settings()).labels.add("atorvastatin", label, "given")


def test_a_file_that_names_no_drug_changes_no_verdict(tmp_path, saved):
    stock(tmp_path)
    refused = labelgap("find", "Lipitor", "--offline", "--label", saved(NAMELESS))
    assert (refused.code, "Nothing in it says" in refused.err) == (2, True)
    assert "names no drug" in labelgap("import", "labels", saved(NAMELESS), "--drug", "Lipitor").err
    assert by_effect(find("--offline"))["hair loss"]["status"] == "unlisted"


def test_a_file_taken_on_the_users_word_is_flagged_on_each_result(saved):
    labelgap("import", "labels", saved(NAMELESS), "--drug", "Lipitor")
    for options in ([], ["--label", saved(NAMELESS)]):
        answer = labelgap("check", "Lipitor", "nausea", "--offline", "--json", *options).json
        assert answer["label_match"]["label"] == "Untitled label, given for Lipitor"
        assert "which drug it is for" in answer["notes"][0]


def test_an_untitled_text_belongs_to_the_drug_that_it_speaks_of(saved):
    path = saved(NAMELESS.replace("Alopecia", "Zoloft caused gout. " * 5 + "Alopecia"))
    assert "never Lipitor" in labelgap("import", "labels", path, "--drug", "Lipitor").err
    assert find("--offline", "--label", path, drug="Zoloft")["labels"][0]["title"] == "sertraline"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("end", ["trials:", "Hiccups and go", "were common.\n", "11 DESCRIPTION"])
def test_a_cut_label_never_gives_unlisted(saved, form, end):
    path = saved(FORMATS[form](WHOLE[: WHOLE.index(end) + len(end)]))
    assert statuses("Lipitor", "fainting", "hair loss", "--label", path) == ["listed", "no_label"]


@pytest.mark.parametrize("form", FORMATS)
def test_a_whole_short_label_does(saved, form):
    path = saved(FORMATS[form](WHOLE))
    assert statuses("Lipitor", "rhabdomyolysis", "hair loss", "--label", path) == ["listed", "unlisted"]


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        (LONG, False),
        (LONG[: LONG.index("16 HOW")], True),
        (LONG[: LONG.index("17 PATIENT")], True),
        (LONG[: LONG.index("Manufactured")], True),
        (LONG.replace("5 WARNINGS AND PRECAUTIONS\n", ""), True),
        (WHOLE.replace("common.", "common [see Clinical Studies (14)]."), True),
        (PAGE[: PAGE.index('<li><a href="#">INGREDIENTS')] + "</html>", True),
        (json.dumps({"openfda": {"brand_name": ["zorva"]}, "adverse_reactions": ["gout, rash"]}), False),
    ],
    ids=range(8),
)
def test_cuts_after_the_adverse_reactions_are_seen_too(saved, text, cut):
    assert [label.cut for label in read_labels(saved(text), CATALOG)] == [cut]


def test_a_cut_label_is_flagged_and_gives_way_to_a_whole_one(tmp_path, saved):
    import_rows(tmp_path, REVIEWS)
    cut = saved(WHOLE[: WHOLE.index("Rhabdo")])
    assert "stops before its end" in labelgap("import", "labels", cut, "--drug", "Lipitor").err
    report = find("--offline")
    assert {finding["status"] for finding in report["findings"]} == {"no_label"}
    assert any("stops before its end" in note for note in report["notes"])
    labelgap("import", "labels", label_file(tmp_path))
    report = find("--offline")
    assert (report["labels"][0]["maker"], by_effect(report)["hair loss"]["status"]) == (
        LABEL.maker,
        "unlisted",
    )


def test_a_cut_text_that_a_home_already_holds_gives_no_unlisted():
    title = "LIPITOR (atorvastatin calcium) tablets"
    store_as_the_last_release(
        title,
        (SectionKind.OTHER, "Untitled section", title),
        (SectionKind.ADVERSE_REACTIONS, "ADVERSE REACTIONS", "The most common were"),
    )
    assert statuses("Lipitor", "rhabdomyolysis") == ["no_label"]


def test_real_labels_are_whole_and_their_beginnings_are_not(data, saved):
    for path in data.glob("labels/pdf/*"):
        assert [label.cut for label in read_labels(path, CATALOG)] == [False]
        text = pdf_text(path.read_bytes()).text
        start, end = text.rindex("6.2 Post"), text.rindex("17 PATIENT COUNSELING INFORMATION") + 500
        for at in range(start, end, 4_000):
            assert [label.cut for label in read_labels(saved(text[:at]), CATALOG)] == [True], (path.name, at)


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("Revised: 9/2011\nRevised: 4/2025", "2011-09-01"),
        ("Rev. 03/09", "2009-03-01"),
        ("Revised: 05/03/2015", "2015-05-03"),
        ("Issued October 2014", "2014-10-01"),
        ("Last revised: 2016-02-03", "2016-02-03"),
        ("Revised: 13/2011 Rev. 1/2999", "None"),
    ],
)
@pytest.mark.parametrize("form", FORMATS)
def test_a_text_gives_its_date(saved, form, line, date):
    assert [str(label.date) for label in read_labels(saved(FORMATS[form](WHOLE + line)), CATALOG)] == [date]


@pytest.mark.parametrize(("line", "note"), [("Revised: 9/2011", "September 2011"), ("", "has no date")])
def test_check_says_how_old_a_label_file_is(saved, line, note):
    assert note in labelgap("check", "Lipitor", "gout", "--label", saved(WHOLE + line)).err


@pytest.mark.parametrize(
    ("own", "own_generic", "other", "other_generic"),
    [
        ("SHINGRIX", "Zoster Vaccine Recombinant, Adjuvanted", "ZOSTAVAX", "Zoster Vaccine Live"),
        ("FLUZONE", "Influenza Vaccine", "FLUARIX", "Influenza Vaccine"),
        ("PREVNAR 13", "Pneumococcal Conjugate Vaccine", "PREVNAR 20", "Pneumococcal Conjugate Vaccine"),
        ("PRIVIGEN", "immune globulin", "HIZENTRA", "immune globulin"),
        ("ZORVAX", "Moonpox Vaccine, Adjuvanted", "QUILVAX", "Moonpox Vaccine"),
    ],
)
def test_a_biologic_is_judged_on_its_own_label_only(saved, own, own_generic, other, other_generic):
    mine = saved(vaccine(own, own_generic, "Urticaria"), "own")
    theirs = saved(vaccine(other, other_generic, "Facial paralysis"), "other")
    labelgap("import", "labels", mine, theirs)
    assert statuses(own, "facial paralysis", "urticaria") == ["unlisted", "listed"]
    assert statuses(other, "facial paralysis") == ["listed"]
    assert "It is a label for" in labelgap("find", own, "--offline", "--label", theirs).err
    labelgap("label", "remove", 1)
    assert statuses(own, "facial paralysis") == ["no_label"]


def test_a_name_that_the_tables_lack_is_compared_with_the_label_file(saved):
    theirs = saved(vaccine("QUILVAX", "Moonpox Vaccine", "Gout"))
    assert statuses("Quilvax", "gout", "--label", theirs) == ["listed"]
    assert labelgap("check", "Zorvax", "gout", "--label", theirs).code == 2
    assert "is the one for Zorva" in labelgap("check", "Zorva", "gout", "--label", saved(WHOLE)).err


def test_a_vaccine_borrows_no_other_vaccines_label(saved):
    pointing = vaccine("FLUZONE", "Influenza Vaccine", "See the package insert for Shingrix. Fever")
    labelgap("import", "labels", saved(pointing, "a"), saved(vaccine("SHINGRIX", "Zoster Vaccine", "Gout")))
    assert statuses("Fluzone", "gout") == ["unlisted"]


def test_each_vaccine_keeps_its_own_page_and_export(tmp_path, saved):
    import_rows(tmp_path, REVIEWS[1:3], drug="Fluzone")
    for brand, reaction in (("Fluzone", "Fever"), ("Fluarix", "Alopecia")):
        find("--offline", "--label", saved(vaccine(brand, "Influenza Vaccine", reaction)), drug=brand)
    labelgap("export", "Fluzone", "-o", tmp_path / "a.csv")
    assert "hair loss,unlisted" in (tmp_path / "a.csv").read_text(encoding="utf-8")
    with serving() as client:
        page = client.get("/api/drugs/Fluzone").json()
    assert (page["overview"]["own_page"], by_effect(page)["hair loss"]["status"]) == (True, "unlisted")
    assert "Ask by brand" in labelgap("check", "influenza vaccine", "gout", "--offline").err


@pytest.mark.parametrize("service", ["openfda", "unindexed", "dailymed"])
def test_a_vaccines_label_is_fetched_by_its_brand(service):
    strain = ("influenza a virus a/example/1/2020 antigen",)
    samples = [Sample("Fluzone", strain), Sample("Fluarix", strain)]
    records = [] if service == "dailymed" else [one.record(service == "openfda") for one in samples]
    repository = LabelRepository(Store(load_settings()).labels, CATALOG)
    with OpenFda(records) as openfda, DailyMed(samples if service == "dailymed" else []) as dailymed:
        for sample in samples:
            drug = CATALOG.resolve(sample.brand)
            urls = {"openfda_url": openfda.url, "dailymed_url": dailymed.url}
            run(lambda network, drug=drug: repository.refresh(network, drug), **urls)
            assert [label.set_id for label in repository.consult(drug).labels] == [sample.set_id]


@pytest.mark.parametrize(
    "command", ["import labels FILE", "import labels FILE --drug NAME", "find NAME --offline --label FILE"]
)
@pytest.mark.parametrize(
    ("brand", "generic"),
    [("COMIRNATY", "COVID-19 Vaccine, mRNA"), ("ZORVAX", "Moonpox Vaccine"), ("ZORVA", "Zorvatin")],
)
def test_a_label_teaches_a_name_that_the_tables_lack(saved, command, brand, generic):
    path = saved(vaccine(brand, generic, "Myocarditis"))
    done = labelgap(*({"FILE": path, "NAME": brand}.get(word, word) for word in command.split()))
    assert done.code == 0, done.err
    assert statuses(brand.title(), "myocarditis", "gout") == ["listed", "unlisted"]


def test_a_label_does_not_teach_a_name_that_is_not_on_it(saved):
    done = labelgap("import", "labels", saved(vaccine("ZORVA", "zorvatin", "Gout")), "--drug", "Lipiter")
    assert (done.code, "No drug is called" in done.err) == (2, True)


def test_a_quote_is_credited_to_the_label_that_it_came_from(tmp_path):
    stock(tmp_path)
    second = Sample("Atorvastatin", reactions="Alopecia.", maker="Second Maker", category="ANDA", version=7)
    labelgap("import", "labels", label_file(tmp_path, second))
    credit = "atorvastatin calcium, Second Maker, version 7, 2026-01-01"
    assert credit in labelgap("check", "Lipitor", "hair loss", "--offline").out
    assert f"REACTIONS; {credit})" in " ".join(labelgap("find", "Lipitor", "--offline", "--all").out.split())
    with serving() as client:
        card = client.get("/drugs/Lipitor/findings/hair-loss").text.partition("What the label says")[2]
        table, book, dossier = (
            client.get(f"/drugs/Lipitor/export.{suffix}?all=true") for suffix in ("csv", "xlsx", "html")
        )
    card = card.partition("</section>")[0]
    assert second.set_id in card and "version 7" in card and LABEL.maker not in card
    assert f"REACTIONS; {credit})" in dossier.text
    sheet = openpyxl.load_workbook(io.BytesIO(book.content))["Findings"].values
    for heading, *rows in (csv.reader(io.StringIO(table.text)), sheet):
        labels = {row[heading.index("Effect")]: row[heading.index("Label")] for row in rows}
        assert labels["hair loss"] == credit and LABEL.maker in labels["muscle pain"]


@pytest.mark.parametrize(
    ("terms", "status"),
    [
        ("asdfgh; qwrtp zxcvb; 12345; ???; rash and xkcdqw; XQZT", None),
        ("头痛; головная боль; severe 头痛; Haarausfall; perte de cheveux; insuficiencia renal", None),
        ("onychomadesis; Kounis syndrome; palinopsia; β-thalassemia; shigella infection", "unlisted"),
        ("hair los; gained 5lbs; Ménière’s disease; hair loss and xkcdqw", "unlisted"),
        ("glimmerfoot; vagotonia", "listed"),
    ],
)
def test_only_terms_that_can_be_read_get_a_verdict(tmp_path, terms, status):
    path = label_file(tmp_path, Sample(reactions="Rash, glimmerfoot and vagotonia were reported."))
    done = labelgap("check", "Lipitor", *terms.split("; "), "--label", path, "--json")
    assert {line["term"]: line["status"] for line in done.lines} == dict.fromkeys(terms.split("; "), status)
    assert all(("cannot be checked" in line["reason"]) == (status is None) for line in done.lines)


def test_labels_are_listed_shown_and_removed(tmp_path, database):
    import_rows(tmp_path, REVIEWS)
    wrong = Sample("Atorvastatin", reactions="Alopecia.", maker="Second Maker", category="ANDA")
    labelgap("import", "labels", label_file(tmp_path, wrong), label_file(tmp_path))
    labelgap("import", "labels", label_file(tmp_path, Sample("Prilosec", ("omeprazole",))))
    assert "hair loss" not in by_effect(find("--offline"))
    leading, older = labelgap("label", "list", "Lipitor", "--json").json
    assert (leading["maker"], older["maker"], older["consulted"]) == (LABEL.maker, "Second Maker", True)
    assert len(labelgap("label", "list").out.splitlines()) == 3
    assert labelgap("label", "show", older["id"], "--json").json["sections"][1]["text"] == "Alopecia."
    assert LABEL.reactions in labelgap("label", "show", "Lipitor").out
    for unknown in (99, "Lipitor", 10**30):
        assert labelgap("label", "remove", older["id"], unknown).code == 2
    removed = labelgap("label", "remove", older["id"], "--json")
    assert [row["id"] for row in removed.json["removed"]] == [older["id"]]
    assert "out of date" in removed.err
    with serving() as client:
        assert client.get("/api/drugs/Lipitor").json()["overview"]["outdated"]
    assert by_effect(find("--offline"))["hair loss"]["status"] == "unlisted"


def test_label_commands_refuse_a_mistyped_home():
    assert labelgap("label", "list").code == 2


def test_a_wrong_label_in_a_home_of_the_last_release_can_be_removed(data, tmp_path):
    home = data.parent / "releases" / "c8e63c6" / "home.tar.gz"
    if not home.is_file():
        pytest.skip(f"needs the home that the last release made (looked for {home})")
    with tarfile.open(home) as archive:
        archive.extractall(tmp_path, filter="data")
    section = {"kind": "adverse reactions", "title": "ADVERSE REACTIONS", "text": "Alopecia."}
    wrong = json.dumps({"title": "atorvastatin", "sections": [section], "ingredients": ["atorvastatin"]})
    with closing(sqlite3.connect(tmp_path / "home" / "labelgap.db")) as old, old:
        columns = "drug, digest, origin, checked, data"
        old.execute(f"INSERT INTO label ({columns}) VALUES ('atorvastatin', 'a', 'given', 4e9, ?)", (wrong,))
    assert by_effect(find("--offline", "--all"))["hair loss"]["status"] == "listed"
    leading, _ = labelgap("label", "list", "--json").json
    assert labelgap("label", "remove", leading["id"]).code == 0
    finding = by_effect(find("--offline"))["hair loss"]
    assert (finding["status"], finding["decision"]["choice"]) == ("unlisted", "confirmed")
    assert labelgap("import", "labels", data / "labels/spl/lipitor-2014.xml", "--json").json["known"] == 1
