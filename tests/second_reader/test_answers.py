"""What `read` and `find` count, after both readers."""

import json
import re
import shutil

import pytest

from labelgap.core.errors import ModelError
from labelgap.models.second_reader import load_second_reader, shipped_second_reader
from labelgap.reading.second.network import NetworkReader
from tests.label_servers import Sample
from tests.product import by_effect, find, import_rows, label_file, labelgap, serving
from tests.resources import shared_resources  # noqa: F401

MARK = re.compile(r"\[(.*?)\]\((.*?)\)")
RATS = (
    "Motor effects of haloperidol in the rat.\nMale Wistar rats were given haloperidol for three weeks. "
    "Haloperidol induced [tremor](animal) in most animals."
)


def read(folder, rows, *options):
    file = folder / "texts.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return labelgap("read", file, "--json", *options).lines


def at(result, text, words, drug):
    start = text.index(words)
    return [
        m
        for m in result["mentions"]
        if m["start"] < start + len(words) and start < m["end"] and m["drug"] == drug
    ]


@pytest.mark.parametrize(
    ("field", "drug", "marked"),
    [
        ("query", "haloperidol", RATS),
        (
            "query",
            "minocycline",
            "A 23-year-old woman with [acne](illness) developed [vertigo](harm) two days after starting "
            "minocycline.",
        ),
        (
            "query",
            "sertraline",
            "In this trial of 310 outpatients, [nausea](harm) was more frequent with sertraline than with "
            "placebo. The rate of [insomnia](no more than the comparator) did not differ between the groups.",
        ),
        ("drug", "lisinopril", "[Dizziness](denied): No\n[Dry mouth](harm): Yes"),
        (
            "drug",
            "lisinopril",
            "Since day one - [rash](denied):never, [cough](harm):nightly, [fever](denied):none",
        ),
        ("drug", "lisinopril", "No [nausea](denied) - yes, really, none"),
        (
            "query",
            "amiodarone",
            "From these scans we cannot rule out amiodarone-related [pneumonitis](harm).",
        ),
    ],
)
def test_says_what_is_a_harm_and_why_the_rest_is_not(tmp_path, field, drug, marked):
    text = MARK.sub(r"\1", marked)
    [result] = read(tmp_path, [{"text": text, field: drug}])
    said = [
        (w, m["answer"], m["counted"]) for w, _ in MARK.findall(marked) for m in at(result, text, w, drug)
    ]
    assert said == [(words, answer, answer == "harm") for words, answer in MARK.findall(marked)]


def test_what_a_slimming_drug_is_taken_for_is_not_counted(tmp_path):
    [result] = read(
        tmp_path, [{"text": "I lost 20 pounds, but the dry mouth is awful.", "drug": "phentermine"}]
    )
    assert [m["effect"] for m in result["mentions"] if m["counted"]] == ["dry mouth"]


def test_a_text_without_a_drug_is_judged_for_each_that_it_names(tmp_path):
    text = "Zoloft gave me diarrhea, so I stopped it. Now I am on Remeron, and Remeron makes me drowsy."
    [result] = read(tmp_path, [{"text": text}])
    counted = [(m["text"], m["drug"]) for m in result["mentions"] if m["counted"]]
    assert counted == [("diarrhea", "sertraline"), ("drowsy", "mirtazapine")]
    [result] = read(tmp_path, [{"text": text, "query": "Zoloft"}])
    assert [(m["text"], m["counted"]) for m in result["mentions"]] == [("diarrhea", True), ("drowsy", None)]


def test_fast_is_the_first_reader_alone_in_each_interface(tmp_path, monkeypatch):
    import labelgap as api

    monkeypatch.delattr(NetworkReader, "opinions")
    row = {"text": "It gave me a rash.", "drug": "Lipitor"}
    [result] = read(tmp_path, [row], "--fast")
    with serving() as client:
        [posted] = client.post("/api/read", json={"texts": [row], "fast": True}).json()
    assert [(m["answer"], m["counted"]) for m in result["mentions"]] == [(None, True)]
    assert posted["mentions"] == result["mentions"] == api.read([row], fast=True)[0].model_dump()["mentions"]


def test_a_newly_found_harm_gets_its_course(tmp_path):
    text = (
        "Filler about the weather.\n" * 400
        + "Lipitor 40 mg: after two weeks, cramps. I stopped and they went away."
    )
    [result] = read(tmp_path, [{"text": text, "query": "Lipitor"}])
    [cramps] = at(result, text, "cramps", "atorvastatin")
    assert (cramps["dose"], cramps["onset"], cramps["dechallenge"]) == ("40 mg", "after two weeks", True)


def test_a_name_that_the_look_up_missed_is_chosen_and_a_wrong_one_is_not(tmp_path):
    rows = [
        {
            "text": "We report a man in whom dexamethasone caused intractable hiccups.",
            "query": "dexamethasone",
        },
        {"text": "It works, but I can't eat greens any more.", "drug": "warfarin"},
    ]
    hiccups, greens = ([m["effect"] for m in r["mentions"] if m["counted"]] for r in read(tmp_path, rows))
    assert hiccups == ["hiccups"]
    assert not any("appetite" in effect for effect in greens)


def test_an_answer_does_not_depend_on_the_other_texts(tmp_path):
    rows = [
        {"id": 1, "text": MARK.sub(r"\1", RATS)},
        {"id": 2, "text": "Weird buzzy legs.", "drug": "Lipitor"},
    ]
    assert read(tmp_path, rows) == [read(tmp_path, [row])[0] for row in rows]


def test_a_damaged_network_is_named(tmp_path):
    folder = shutil.copytree(shipped_second_reader(), tmp_path / "second")
    (folder / "reader.onnx").write_bytes(b"cut")
    with pytest.raises(ModelError, match=r"reader\.onnx is damaged"):
        load_second_reader(folder)


@pytest.fixture
def asked(monkeypatch):
    """The texts that the second reader has been given."""
    texts, opinions = [], NetworkReader.opinions
    monkeypatch.setattr(
        NetworkReader, "opinions", lambda self, case: texts.append(case.text.text) or opinions(self, case)
    )
    return texts


def test_find_checks_only_what_the_label_lacks_and_only_once(tmp_path, asked):
    listed, new = "It gave me diarrhea.", ["It gave me hiccups.", "Since I began it I get hiccups every day."]
    import_rows(tmp_path, [listed, *new])
    report = find("--offline", "--label", label_file(tmp_path))
    assert sorted(asked) == new
    assert [evidence["verified"] for evidence in by_effect(report)["hiccups"]["evidence"]] == [True, True]

    import_rows(tmp_path, [more := "Terrible hiccups after each dose."])
    assert by_effect(find("--offline"))["hiccups"]["reports"] == 3
    assert sorted(asked) == [*new, more]


def test_a_review_is_checked_once_a_new_label_lacks_its_effect(tmp_path, asked):
    import_rows(tmp_path, ["It gave me diarrhea."])
    find("--offline", "--label", label_file(tmp_path))
    [stored] = labelgap("label", "list", "--json").json
    assert (asked, labelgap("label", "remove", stored["id"]).code) == ([], 0)
    find("--offline", "--label", label_file(tmp_path, Sample(reactions="Myalgia and rash were reported.")))
    assert asked == ["It gave me diarrhea."]


def test_find_sets_animals_aside_and_says_so(tmp_path):
    texts = [
        f"Rats were fed atorvastatin for {n} weeks. Atorvastatin induced cataracts in the rats."
        for n in (4, 9)
    ]
    import_rows(tmp_path, texts, drug="")
    report = find("--offline", "--label", label_file(tmp_path))
    assert report["findings"] == report["lone_serious"] == []
    assert [(entry["effect"], entry["reason"]) for entry in report["set_aside"]] == [
        ("cataract", "animal study")
    ]
