"""Complications of procedures, and a domain of the test's own, by dictionaries alone."""

import shutil

import pytest

from labelgap.sources.search import pubmed
from labelgap_dictionaries.concepts import load_concepts, problems
from labelgap_dictionaries.domains import load_domain
from labelgap_dictionaries.tables import shipped
from tests.nightly.homes import night
from tests.product import by_effect, find, import_rows, labelgap, serving
from tests.servers import PubMed, Record

POSTS = [
    "Since the operation I have had a loose implant, which is a nasty complication.",
    "My surgeon says that the implant came loose. This complication caused months of misery.",
    "The operation caused a constant clicking that everyone can hear.",
    "I developed a loud clunking after surgery, an annoying complication.",
    "It was done for osteoarthritis. I had no wound infection.",
    "It got rid of my knee pain, and the osteoarthritis. Does it cause numbness?",
    "I am worried about numbness. There was no wound infection.",
]


@pytest.fixture
def procedures(monkeypatch):
    monkeypatch.setenv("LABELGAP_DOMAIN", "procedures")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(shipped("domains", "procedures"), tmp_path / "own")
    monkeypatch.setenv("LABELGAP_DOMAIN", str(tmp_path / "own"))
    return tmp_path / "own"


def statuses(report):
    return {effect: finding["status"] for effect, finding in by_effect(report).items()}


def test_from_posts_to_unlisted_complications_in_the_terminal_and_over_http(procedures, tmp_path):
    import_rows(tmp_path, POSTS, drug="TKR")
    report = find("--offline", "--all", drug="knee arthroplasty")
    assert statuses(report) == {"implant clicking": "unlisted", "implant loosening": "listed"}
    assert by_effect(report)["implant loosening"]["label_match"]["section"] == "Known effects"
    with serving() as client:
        assert statuses(client.get("/api/drugs/TKR/unrecognized?offline=true").json()) == {
            "implant clicking": "unlisted"
        }
        assert client.get("/api/drugs/Lipitor/unrecognized").status_code == 404


def test_a_search_asks_in_the_domains_words_and_no_drug_service_is_asked(procedures, monkeypatch):
    papers = [
        Record("1", "Splenic injury is a rare complication of colonoscopy."),
        Record("2", "We report a man whose colonoscopy caused a splenic laceration, a serious complication."),
    ]
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    with PubMed(lambda query: papers if "complication" in query else []) as server:
        monkeypatch.setenv("LABELGAP_PUBMED_URL", server.url)
        report = find("--source", "pubmed", drug="colonoscopy")
    assert statuses(report) == {"splenic injury": "unlisted"}
    assert [
        note for note in report["notes"] if "FDA" in note or "MedlinePlus" in note or "fetched" in note
    ] == []


def test_the_table_is_the_label_and_an_edit_counts_at_once(folder):
    def status():
        return labelgap("check", "spinal tap", "tinnitus", "--json").lines[0]["status"]

    table, before = (folder / "known.txt").read_text(), status()
    (folder / "known.txt").write_text(table.replace("headache;", "headache; ringing in the ears;"))
    edited = status()
    (folder / "known.txt").write_text(table)
    assert [before, edited, status()] == ["unlisted", "listed", "unlisted"]


def test_a_domain_needs_nothing_medical(tmp_path, monkeypatch):
    files = {
        "subjects.txt": "Orbit Five | O5",
        "known.txt": "Orbit Five | overheating case |",
        "cues.txt": "side-effect | defect",
        "effects/faults.txt": "ghost-touch | ghost touch | | | | | phantom taps",
    }
    (tmp_path / "phones" / "effects").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "phones" / name).write_text(content)
    monkeypatch.setenv("LABELGAP_DOMAIN", str(tmp_path / "phones"))
    import_rows(
        tmp_path, ["One defect: it gave me phantom taps.", "I developed ghost touch, a known defect."], "O5"
    )
    assert statuses(find("--offline", drug="orbit five")) == {"ghost touch": "unlisted"}
    assert "no frozen.txt" in night()["summary"]


def test_a_night_labels_by_the_table_and_is_tried_on_the_domains_frozen_texts(procedures, tmp_path):
    import_rows(tmp_path, ["It caused ear pain.", "It was done for snoring."], drug="tonsillectomy")
    card = night()["candidate"]
    assert list(card["data"].values()) == [0, 0, 1, 1]
    assert card["trials"]["shipped documents"]["examples"] == 24


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("known.txt", "facelift | bruising |", "'facelift' must be the first name"),
        ("subjects.txt", "puncture | spinal tap", "the name of two subjects"),
        ("cues.txt", "harm | trouble", "'harm' is no mark"),
        ("subjects.txt", "facelift", "expected 2 fields"),
    ],
)
def test_a_fault_in_the_folder_is_named(folder, name, line, words):
    (folder / name).write_text(f"{(folder / name).read_text()}{line}\n")
    done = labelgap("find", "LASIK", "--offline")
    assert (done.code, words in done.err) == (2, True)


def test_a_misspelt_subject_gets_suggestions(procedures):
    assert "Did you mean: colonoscopy" in labelgap("find", "colonscopy", "--offline").err


def test_the_examples_effects_fit_the_shipped_dictionary():
    effects = load_domain(shipped("domains", "procedures")).effects
    assert list(problems([*load_concepts().values(), *effects])) == []
