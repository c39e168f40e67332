"""Reading medication lists, files and the names of classes."""

import pytest
from xlsxwriter import Workbook

from labelgap.core.errors import BadInput, LimitExceeded, UnknownDrug
from labelgap.core.settings import load_settings
from labelgap.drugs.classes import DrugClasses
from labelgap.review.asking.drug_lists import entries_of_file, names_several, read_list
from labelgap.run.workspace import Workspace
from labelgap_dictionaries.tables import rows, shipped, values


@pytest.fixture
def resources():
    return Workspace(load_settings()).resources()


def keys(listed):
    return [drug.key for drug in listed.drugs]


def test_a_pasted_list_gives_each_drug_once_and_names_what_it_leaves_out(resources):
    pasted = """Current medications:
    1. Lipitor 20 mg PO qhs
    2) metformin 1,000 mg BID with meals
    - lisinopril/HCTZ 20/12.5 mg daily; Zolofft 50 mg
    • warfarin 5 mg on Mondays, 2.5 mg on other days, hold if bleeding
    omeprazole 20 mg, Zorvex 5 mg
    atorvastatin"""
    listed = read_list([pasted], resources)
    assert keys(listed) == [
        "atorvastatin",
        "metformin",
        "hydrochlorothiazide + lisinopril",
        "warfarin",
        "omeprazole",
    ]
    assert [entry.text for entry in listed.unrecognised] == ["Zolofft 50 mg", "Zorvex 5 mg"]
    assert "Zoloft" in listed.unrecognised[0].suggestions


def test_an_unknown_name_is_noticed_in_a_line_that_runs_on(resources):
    line = "Lipitor 20 mg nightly Zolofft 50 mg daily metoprolol succinate 50 mg for angina 25 mg"
    more = ["Tylenol tablets 500 mg, maximum 3 g", "amlodipine 5 mg/benazepril 10 mg"]
    listed = read_list([f"{line} folic acid 1 mg daily iron 65 mg", *more], resources)
    assert keys(listed)[:5] == [
        "atorvastatin",
        "metoprolol",
        "folic acid",
        resources.catalog.resolve("iron").key,
        "acetaminophen",
    ]
    assert [entry.text for entry in listed.unrecognised] == ["Zolofft 50 mg daily"]
    assert "benazepril" in " ".join(keys(listed))


@pytest.mark.parametrize(
    ("words", "member", "outsider"),
    [
        ("statins", "simvastatin", "amlodipine + atorvastatin"),
        ("SSRI's", "sertraline", "venlafaxine"),
        ("selective serotonin reuptake inhibitors", "fluoxetine", "bupropion"),
        ("antidepressants", "venlafaxine", "quetiapine"),
        ("PPIs", "omeprazole", "famotidine"),
        ("beta-blockers", "metoprolol", "lisinopril"),
        ("DOACs", "dabigatran", "warfarin"),
        ("SSRIs, SNRIs", "duloxetine", "bupropion"),
        ("warfarin and NSAIDs", "celecoxib", "apixaban"),
    ],
)
def test_a_class_stands_for_its_members(resources, words, member, outsider):
    listed = read_list([words], resources)
    assert member in keys(listed) and outsider not in keys(listed)
    assert listed.classes and not listed.unrecognised


def test_every_other_name_of_a_class_covers_classes_that_exist(resources):
    for name, others, parts in rows(shipped("drugs", "classes.txt"), width=3):
        assert set(values(parts)) <= resources.catalog.classes.keys(), name
        assert all(map(DrugClasses(resources.catalog).lookup, (name, *values(others)))), name


def test_a_list_without_a_known_drug_is_refused_with_suggestions(resources):
    with pytest.raises(UnknownDrug) as refusal:
        read_list(["statns"], resources)
    assert "statins" in refusal.value.suggestions
    with pytest.raises(BadInput, match="No drug is named"):
        read_list([" \n"], resources)
    with pytest.raises(LimitExceeded):
        read_list(["Lipitor\n" * 10_001], resources)


def test_one_drug_is_told_from_several(resources):
    several = ["statins", "amlodipine, benazepril", "Lipitor; Zolofft", "Lipitor 20 mg Zoloft 50 mg"]
    one = ["Lipitor", "Lipiter", "lisinopril/HCTZ", "amlodipine + atorvastatin", ""]
    assert [text for text in several + one if names_several(text, resources)] == several


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", b"Lipitor 20 mg\r\n\r\nZoloft\r\n"),
        ("list.txt", "Lipitor 20 mg\nZoloft".encode("utf-16")),
        ("list.csv", b"Tier,Drug Name,Notes\n1,Lipitor 20 mg,not with warfarin\n2,Zoloft,\n"),
    ],
)
def test_a_file_is_a_table_or_a_drug_on_each_line(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert entries_of_file(tmp_path / name) == ["Lipitor 20 mg", "Zoloft"]


def test_a_workbook_needs_a_drug_column(tmp_path):
    for heading in ("Medication", "Thing"):
        with Workbook(tmp_path / f"{heading}.xlsx") as book:
            book.add_worksheet().write_column(0, 0, [heading, "Lipitor\n20 mg"])
    assert entries_of_file(tmp_path / "Medication.xlsx") == ["Lipitor 20 mg"]
    with pytest.raises(BadInput, match="has no 'generic name' column"):
        entries_of_file(tmp_path / "Thing.xlsx")
