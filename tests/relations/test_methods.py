import json
import sys

import pytest

from labelgap.core.mention import DrugName
from labelgap.core.settings import load_settings
from labelgap.findings.request import RunRequest
from labelgap.models.kernel import load_path_finder
from labelgap.reading.relations.cooccurrence import cooccurring
from labelgap.run.resources import Resources
from labelgap.run.runner import background_basis
from tests.product import by_effect, find, import_rows, labelgap, serving


def read(folder, *rows):
    rows = [row if isinstance(row, dict) else {"text": row} for row in rows]
    (folder / "texts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return labelgap("read", folder / "texts.jsonl", "--json")


def roles(done):
    assert done.code == 0, done.err
    return [{m["effect"]: (m["role"], m["drug"]) for m in line["mentions"]} for line in done.lines]


@pytest.mark.parametrize(("gap", "near"), [(0, True), (20, True), (21, False)])
def test_cooccurrence_reaches_twenty_tokens_each_way(gap, near):
    text = "abc " + "so " * gap + "def"
    first, last = (0, 3), (len(text) - 3, len(text))
    assert any(cooccurring(text, [DrugName(*first, "abc")], [last])) is near
    assert any(cooccurring(text, [DrugName(*last, "def")], [first])) is near


def test_cooccurrence_blames_even_a_denied_effect(tmp_path, monkeypatch):
    text = "I take Lipitor and have had no nausea."
    assert roles(read(tmp_path, text))[0]["nausea"][0] == "negated"
    monkeypatch.setenv("LABELGAP_RELATION", "cooccurrence")
    assert roles(read(tmp_path, text)) == [{"nausea": ("adverse", "atorvastatin")}]


def test_the_kernel_with_its_filter(tmp_path, monkeypatch, path_finder):
    monkeypatch.setenv("LABELGAP_RELATION", "kernel")
    treated = {"text": "Zoloft caused insomnia.", "drug": "Zoloft", "condition": "Insomnia"}
    texts = ["Lipitor caused nausea.", "Lipitor never caused nausea.", "I take Lipitor. I have nausea.", ""]
    assert roles(read(tmp_path, *texts, treated)) == [
        {"nausea": ("adverse", "atorvastatin")},
        {"nausea": ("negated", "atorvastatin")},
        {"nausea": ("unrelated", None)},
        {},
        {"insomnia": ("indication", "sertraline")},
    ]


def test_faers_supplies_indications_and_the_term_filter(tmp_path, monkeypatch, path_finder):
    monkeypatch.setenv("LABELGAP_RELATION", "kernel")
    (tmp_path / "DRUG24Q1.txt").write_text("primaryid$drug_seq$drugname\n1$1$ZOLOFT\n2$1$SERTRALINE\n")
    (tmp_path / "INDI24Q1.txt").write_text("primaryid$indi_drug_seq$indi_pt\n1$1$Anxiety\n2$1$Anxiety\n")
    (tmp_path / "REAC24Q1.txt").write_text("primaryid$pt\n1$Nausea\n")
    before = Resources(load_settings()).versions
    assert labelgap("import", "faers", tmp_path).code == 0
    texts = [
        "Zoloft caused nausea.",
        "Zoloft caused anxiety.",
        "Zoloft caused diarrhea.",
        "Lipitor caused nausea.",
    ]
    found = [role for line in roles(read(tmp_path, *texts)) for role, _ in line.values()]
    assert found == ["adverse", "indication", "unrelated", "unrelated"]
    assert Resources(load_settings()).versions != before


def test_a_missing_parser_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELGAP_RELATION", "kernel")
    monkeypatch.setitem(sys.modules, "en_core_web_sm", None)
    load_path_finder.cache_clear()
    done = read(tmp_path, "Lipitor caused nausea.")
    assert done.code == 1
    assert "labelgap[parser]" in done.err


def test_an_unknown_method_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELGAP_RELATION", "guess")
    done = read(tmp_path, "Lipitor caused nausea.")
    assert done.code == 2
    assert "LABELGAP_RELATION" in done.err


def test_runs_and_backgrounds_are_kept_apart_by_method(tmp_path, monkeypatch):
    import_rows(tmp_path, ["It gave me nausea.", "This medicine causes constant nausea."])
    request = RunRequest(drug="Lipitor")
    basis = background_basis(Resources(load_settings()), request)
    assert "nausea" in by_effect(find("--offline"))
    monkeypatch.setenv("LABELGAP_RELATION", "cooccurrence")
    report = find("--offline")
    assert (report["models"]["relation"], report["findings"]) == ("cooccurrence", [])
    assert background_basis(Resources(load_settings()), request) != basis


def test_reporter_keeps_first_hand_reports(tmp_path):
    rows = [
        {"text": "It gave me nausea from the first dose on.", "role": "patient"},
        {"text": "I have had constant nausea since I started this drug.", "role": "patient"},
        {"text": "It gave my mother terrible nausea.", "role": "caregiver"},
    ]
    import_rows(tmp_path, rows)
    assert by_effect(find("--offline"))["nausea"]["reports"] == 3
    report = find("--offline", "--reporter", "patient")
    assert by_effect(report)["nausea"]["reports"] == 2
    assert report["sources"][0]["dropped"] == {"other reporter": 1}
    with serving() as client:
        url = "/api/drugs/Lipitor/unrecognized?offline=true&reporter="
        assert by_effect(client.get(url + "patient").json())["nausea"]["reports"] == 2
        assert by_effect(client.get(url + "patient&reporter=caregiver").json())["nausea"]["reports"] == 3
        assert client.get(url + "nobody").status_code == 422
