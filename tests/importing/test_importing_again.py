"""A row that comes again is one report, and a stranger's like words are another."""

from contextlib import nullcontext

import pytest

from labelgap.core.settings import load_settings
from labelgap.sources.files import ImportOptions, read_documents
from labelgap.store.store import Store
from tests.earlier_home import earlier_release
from tests.product import by_effect, find, labelgap, serving

SHEET = (
    "drug,Said,When,Who,Why,Where,Number,Heading,More,Age",
    "Lipitor,It gave me hair loss!!,2024-01-31,nightowl17,gout,https://a.invalid/1,7,So so,I may stop,61",
)
COLUMNS = ["date=When", "author=Who", "condition=Why", "url=Where", "id=Number", "title=Heading", "text=More"]
RELEASES = pytest.mark.parametrize("release", [nullcontext, earlier_release])


def naming(*columns):
    return [part for column in ("text=Said", *columns) for part in ("--column", column)]


@RELEASES
@pytest.mark.parametrize("column", COLUMNS)
def test_a_column_that_is_named_now_or_no_longer_adds_no_report(
    release, column, load, reports, monkeypatch, tmp_path
):
    for home, first, second in (("now", naming(), naming(column)), ("then", naming(column), naming())):
        monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / home))
        with release():
            load(*SHEET, options=first)
        load(*SHEET, options=second)
        assert reports() == 1, home


@RELEASES
def test_nor_does_any_series_of_imports(database, release, load, reports):
    with release():
        load(*SHEET, options=naming("author=Who", "condition=Why"))
    for options in (naming("date=When"), [*naming("id=Number"), "--kind", "post"], naming(*COLUMNS)):
        load(*SHEET, options=options)
    assert reports() == 1
    assert labelgap("forget", "post", "https://a.invalid/1").code == 0
    assert Store(load_settings()).documents.count() == 0
    assert load(*SHEET, options=naming("url=Where"))["blocked"] == 1


@RELEASES
def test_the_stored_row_gains_the_column_and_keeps_its_decision(release, load, reports):
    with release():
        load(*SHEET, options=naming())
        report = find("--offline", "--min-reports", 1)
        key = by_effect(report)["hair loss"]["evidence"][0]["document"]
        asked = {"subject": "passage", "effect_id": "hair-loss", "choice": "right", "run": report["run"]}
        with serving() as client:
            client.post("/api/drugs/Lipitor/decisions", json=asked | {"document": key}).raise_for_status()
    assert reports(options=("--before", "2025-01-01")) == 0
    counts = load(*SHEET, options=naming("date=When", "author=Who"))
    assert (counts["added"], counts["known"], counts["updated"]) == (0, 1, 1)
    assert load(*SHEET, options=naming())["updated"] == 0
    dated = by_effect(find("--offline", "--min-reports", 1, "--before", "2025-01-01"))["hair loss"]
    assert [(each["date"], each["judgement"]) for each in dated["evidence"]] == [("2024-01-31", "right")]
    assert labelgap("forget", "author", "nightowl17", "--json").json["documents"] == 1


@RELEASES
def test_a_sheet_that_was_saved_again_with_its_heading_renamed(release, load, reports):
    with release():
        load("drug,text,When,stars", "Lipitor,It gave me hair loss,2024-01-31,4.50")
    load("drug;text;date;stars", "Lipitor;It gave me hair loss;31.01.2024;4,5")
    assert reports() == 1


@RELEASES
def test_a_row_that_had_no_drug_gains_one(release, load, reports):
    with release():
        load("Medicine used,text", "Lipitor,Lipitor gave me hair loss")
    assert load(
        "Medicine used,text", "Lipitor,Lipitor gave me hair loss", options=("--column", "drug=Medicine used")
    )["updated"]
    assert reports() == 1


def test_a_row_with_an_id_may_gain_a_column(load, reports):
    load("id,drug,text", "7,Lipitor,It gave me hair loss")
    load("id,drug,text,date", "7,Lipitor,It gave me hair loss,2024-01-31")
    assert reports() == 1


@pytest.mark.parametrize("start", ["", "id,"])
@pytest.mark.parametrize("options", [(), ("--column", "date=When")])
def test_new_cleaning_rules_add_no_report(start, options, load, reports):
    row = "Lipitor,Pt Zorb Quibble DOB 04/12/1951 has hair loss,2024-01-31,"
    row += "https://a.invalid/?by=owl@example.org"
    sheet = (f"{start}drug,text,When,url", f"{start and 'MRN 551,'}{row}")
    with earlier_release():
        load(*sheet)
    assert (load(*sheet, options=options)["added"], reports()) == (0, 1)


@RELEASES
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("text", "{}"), ("text,date", "{},2024-01-31")),
        (("text,age", "{},40"), ("text,age", "{},41")),
        (("text,When", "{},2024-01-30"), ("text,date", "{},2024-01-31")),
        (("text,date", "{},2024-01-02"), ("text,date", "{},2024-02-01")),
        (("id,text,stars", "1,{},2"), ("id,text,stars", "2,{},1")),
        (("id,text,date", "1,{},2024-01-30"), ("id,text,date", "1,{},2024-01-31")),
        (("text,age,When", "{},40,2024-01-31"), ("text,age,date", "{},41,2024-01-31")),
    ],
)
def test_strangers_who_wrote_the_same_few_words_stay_apart(release, first, second, load, reports):
    with release():
        load(first[0], first[1].format("It gave me hair loss"), options=("--drug", "Lipitor"))
    load(second[0], second[1].format("It gave me hair loss"), options=("--drug", "Lipitor"))
    assert reports() == 2


def test_the_same_bare_words_about_another_drug_are_another_row(load, reports):
    for drug in ("Lipitor", "Zocor"):
        assert load("text", "It gave me hair loss", options=("--drug", drug))["added"] == 1
    assert (reports(), reports(drug="Zocor")) == (1, 1)


def test_a_sheet_that_an_earlier_release_stored_twice_counts_once(load, reports):
    sheet = (
        "drug,text,When",
        "Lipitor,It gave me hair loss,2024-01-31",
        "Lipitor,Fine,",
        "Lipitor,Good,2024-02-01",
    )
    with earlier_release():
        load(*sheet)
        load(*sheet, options=("--column", "date=When"))
        load("drug,text,date", "Lipitor,It gave me nausea,", "Lipitor,It gave me nausea,2024-03-01")
    assert (reports(), reports("nausea")) == (1, 2)


def test_keys_are_those_that_the_last_release_made(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,drug,author,site,age,text\n"
        ",Lipitor,Anonymous user,A,40,Patient ID 55123 itches\n07,Lipitor,,,,Fine\n"
    )
    keys = [document.key for document in read_documents([tmp_path / "a.csv"], ImportOptions(), b"secret")]
    assert keys == ["hash:fa652234a38543af2fb5", "row:import:7:b6646c8d06304b847487"]
