"""`ask` and `screen` through the command and Python."""

import csv
import io
import shutil

import pytest
from openpyxl import load_workbook

import labelgap as api
from labelgap.core.settings import load_settings
from labelgap.review.asking.topic import topic_of
from labelgap.run.workspace import Workspace
from tests.asking.home import about, ask
from tests.faers.cases import quarter, some_cases
from tests.label_servers import Sample
from tests.product import by_effect, find, import_rows, label_file, labelgap
from tests.servers import Answer

OFFLINE = "--offline"


def sheets(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in load_workbook(path)}


def cells(grid, effect):
    [row] = [row for row in grid["rows"] if row["effect"] == effect]
    return {column["drug"]: cell for column, cell in zip(grid["drugs"], row["cells"], strict=True)}


def test_one_drug_needs_no_run_and_counts_as_find_does(stocked):
    answer = ask("Lipitor", "--effect", "hair falling out", OFFLINE)
    [own] = answer["drugs"]
    assert (answer["effect"], own["status"], own["reports"], own["literature"]) == (
        "hair loss",
        "unlisted",
        3,
        None,
    )
    assert "not searched" in answer["notes"][0]
    assert [(entry["reason"], entry["evidence"][0]["passage"][:7]) for entry in own["set_aside"]] == [
        ("negated", "Luckily")
    ]
    assert own["listed_in_class"] == ["pravastatin", "simvastatin"]
    assert {each["drug"]: each["status"] for each in own["class_labels"]}["rosuvastatin"] == "no_label"
    assert labelgap("export", "Lipitor").code == 2
    assert own["evidence"] == by_effect(find(OFFLINE))["hair loss"]["evidence"]
    assert about("atorvastatin 10 mg daily", "alopecia", OFFLINE)["evidence"] == own["evidence"]
    assert about("Lipitor", "hiccups", OFFLINE)["reports"] == 1


def test_a_narrower_effect_counts_and_the_boxed_warning_is_quoted(stocked):
    own = about("Coumadin", "bleeding", OFFLINE)
    assert (own["reports"], own["includes"]) == (1, ["nosebleed"])
    assert [mention["place"] for mention in own["label_mentions"]] == ["boxed warning"]
    assert own["why"].startswith("Boxed warning")


def test_a_list_is_ranked_with_reasons_and_an_unknown_entry_spoils_no_other(stocked, tmp_path):
    (tmp_path / "list.txt").write_text(
        "Lipitor 20 mg qhs\nZocor\namlodipine 5 mg\nlisinopril 10 mg\nZolofft 50 mg"
    )
    options = "--file", tmp_path / "list.txt", "--effect", "coughing", OFFLINE
    done = labelgap("ask", *options, "--json", "--output", tmp_path / "answer.xlsx")
    assert done.code == 2 and "Did you mean: Zoloft" in done.err
    why = {each["drug"]: each["why"] for each in done.lines[0]["drugs"]}
    assert list(why) == ["lisinopril", "Zocor", "amlodipine", "Lipitor"]
    assert "7.5% on the drug against 1.0% on placebo" in why["lisinopril"]
    assert "Postmarketing" in why["Zocor"] and "no commoner than on placebo" in why["amlodipine"]
    written = sheets(tmp_path / "answer.xlsx")
    assert [row[0] for row in written["Drugs"][1:]] == list(why)
    assert written["Not recognised"][1][0] == "Zolofft 50 mg"
    text = labelgap("ask", *options).out
    assert text.index("1. lisinopril") < text.index("4. Lipitor")


def test_a_drugs_documents_do_not_depend_on_the_others_in_the_list(stocked, tmp_path, monkeypatch):
    rows = [{"drug": "Zoloft", "text": "I took simvastatin and then Lipator 20 mg, which gave me hair loss."}]
    import_rows(tmp_path, rows)
    shutil.copytree(tmp_path / "home", tmp_path / "copy")
    alone = about("Lipitor", "hair loss", OFFLINE)
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "copy"))
    together = {
        each["drug"]: each for each in ask("Zocor", "Lipitor", "--effect", "hair loss", OFFLINE)["drugs"]
    }
    assert (together["Lipitor"]["documents"], together["Zocor"]["documents"]) == (alone["documents"], 1)


def test_a_list_can_be_pasted_on_standard_input(stocked, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Zocor 20 mg\nlisinopril 10 mg\n")))
    assert ask("-", "--effect", "cough", OFFLINE)["names"] == ["Zocor", "lisinopril"]


def test_a_class_gives_a_grid_that_marks_what_one_label_lacks(stocked):
    grid = ask("statins", "lisinopril", OFFLINE)["grid"]
    hair = cells(grid, "hair loss")
    assert grid["rows"][0]["effect"] == "hair loss"
    assert hair["atorvastatin"] == {"status": "unlisted", "reports": 3, "gap": True}
    # Another class's label, a missing label, and an effect that only one sibling lists are no gaps.
    assert [drug for drug, cell in hair.items() if cell["gap"]] == ["atorvastatin"]
    assert (hair["lisinopril"]["status"], hair["rosuvastatin"]["status"]) == ("unlisted", "no_label")
    tinnitus = ask("statins", "--effect", "ringing in the ears", OFFLINE)["grid"]
    assert not any(cell["gap"] for cell in cells(tinnitus, "tinnitus").values())
    assert "GAP 3" in labelgap("ask", "statins", OFFLINE).out
    assert "atorvastatin (3)" in labelgap("ask", "statins", "ACE inhibitors", OFFLINE, "--top", "200").out


def test_the_silence_of_drug_facts_is_no_gap_and_is_named_as_such(tmp_path):
    for label in (
        Sample("Nexium", ("esomeprazole",), "Tinnitus was reported."),
        Sample("Protonix", ("pantoprazole",), "Rash was reported."),
        Sample(
            "Prilosec", ("omeprazole",), warnings="Stop use and ask a doctor if you get a rash.", otc=True
        ),
    ):
        file = label_file(tmp_path, label)
        if label.otc:
            file.write_text(label.xml().replace("<effectiveTime", '<code code="34390-5"/><effectiveTime'))
        assert labelgap("import", "labels", file).code == 0
    asked = "--effect", "tinnitus", OFFLINE
    row = cells(ask("PPIs", *asked)["grid"], "tinnitus")
    assert [drug for drug, cell in row.items() if cell["gap"]] == ["pantoprazole"]
    whole = " ".join(labelgap("ask", "PPIs", *asked).out.split())
    assert "Listed for esomeprazole. Not listed for pantoprazole. No label is at hand for" in whole
    assert "Only an OTC label, which names few effects, is at hand for omeprazole." in whole
    assert "omeprazole (OTC label" in labelgap("ask", "Protonix", *asked).out
    assert b"omeprazole (OTC label" in api.export("Protonix", effect="tinnitus", offline=True).content


def test_a_sentence_can_say_that_its_reports_are_postmarketing(tmp_path):
    reactions = (
        "Tinnitus has been reported during post-marketing surveillance. "
        "Cough was reported in clinical trials and in postmarketing use."
    )
    assert labelgap("import", "labels", label_file(tmp_path, Sample(reactions=reactions))).code == 0
    for effect, place in (("tinnitus", "postmarketing"), ("cough", "adverse reactions")):
        assert [each["place"] for each in about("Lipitor", effect, OFFLINE)["label_mentions"]] == [place]


def test_words_that_are_no_known_effect(stocked, tmp_path):
    assert ask("Lipitor", "--effect", "alopeica", OFFLINE)["effect"] == "hair loss"
    import_rows(tmp_path, ["This drug caused severe onychomadesis within a month."])
    unknown = ask("Lipitor", "--effect", "onychomadesis", OFFLINE)
    assert unknown["drugs"][0]["reports"] == 1
    near = ask("Lipitor", "--effect", "my hair feels odd", OFFLINE)
    assert any("hair" in name for name in near["suggestions"])
    with pytest.raises(api.UnknownEffect) as refusal:
        api.ask("Lipitor", "xzcough", offline=True)
    assert "cough" in refusal.value.suggestions


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["Lipitor"], "Name an effect"),
        (["--effect", "rash"], "No drug is named"),
        (["Lipiter", "--effect", "rash"], "Did you mean: Lipitor"),
        (["Lipitor", "--effect", "Kopfschmerzen"], "cannot be read as an effect"),
        (["Lipitor", "--effect", "a" * 1001], "at most 1,000 characters"),
        (["antidepressants", "opioids", "NSAIDs", "statins", "--effect", "rash"], "at most 60 drugs"),
        (["--file", "missing.txt", "--effect", "rash"], "missing.txt"),
        (["statins", "--output", "grid.pdf"], ".xlsx or .csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(words, cause):
    done = labelgap("ask", *words, OFFLINE)
    assert (done.code, done.out) == (2, "") and cause in done.err


def test_the_pair_is_searched_for_once_in_a_new_home(world):
    own = about("Lipitor", "hair falling out")
    assert {paper["document"]: paper["counted"] for paper in own["literature"]["papers"]} == {
        "pmid:5": True,
        "pmid:6": False,
    }
    assert (own["status"], own["incomplete"], own["listed_in_class"]) == (
        "unlisted",
        [],
        ["pravastatin", "simvastatin"],
    )
    assert "1 case report" in own["why"] and "a FAERS signal" in own["why"]
    assert '"alopecia"' in own["literature"]["sources"][0]["queries"][0] and "7" not in world.pubmed.fetched
    calls = len(world.pubmed.requests) + len(world.openfda.requests)
    assert about("Lipitor", "hair falling out") == about("Lipitor", "hair falling out", OFFLINE) == own
    assert len(world.pubmed.requests) + len(world.openfda.requests) == calls
    cut = about("Lipitor", "hair falling out", "--pages", "1")
    assert any("cut at its limit: read 1 of 2" in note for note in cut["notes"])


def test_the_search_has_technical_narrower_and_british_wordings():
    resources = Workspace(load_settings()).resources()
    assert {"hemorrhage", "haemorrhage", "nosebleed"} <= set(topic_of("bleeding", resources).search_terms)
    assert {"hepatotoxicity", "liver failure"} <= set(topic_of("liver damage", resources).search_terms[:10])


def test_a_failed_search_is_never_silence_and_is_tried_again(world, stocked, monkeypatch):
    world.pubmed.route("/esearch.fcgi", Answer(status=500))
    text = " ".join(labelgap("ask", "Lipitor", "--effect", "tinnitus").out.split())
    assert "INCOMPLETE: PubMed" in text and "The search of the literature failed" in text
    assert "rule it out" not in text
    world.pubmed.route("/esearch.fcgi", world.pubmed._search)
    assert about("Lipitor", "tinnitus")["incomplete"]
    monkeypatch.setattr("labelgap.review.asking.lookups.INCOMPLETE_RUN_SECONDS", 0)
    mended = about("Lipitor", "tinnitus")
    assert (mended["incomplete"], mended["reports"]) == ([], 1)


def test_imported_faers_cases_count_offline(stocked, tmp_path):
    assert labelgap("import", "faers", quarter(tmp_path / "22q1.zip", some_cases())).code == 0
    own = about("Lipitor", "hiccups", OFFLINE)
    [signal] = [signal for signal in find(OFFLINE)["faers_signals"] if signal["effect"] == "hiccups"]
    assert own["faers_evidence"]["disproportion"] == signal["disproportion"] and "FAERS signal" in own["why"]


def test_python_follows_new_and_erased_documents(database, stocked, tmp_path):
    first = api.ask("Lipitor", "alopecia", offline=True)
    assert first.model_dump(mode="json") == ask("Lipitor", "--effect", "alopecia", OFFLINE)
    erased = first.drugs[0].evidence.pop()
    assert len(api.ask("Lipitor", "alopecia", offline=True).drugs[0].evidence) == 3
    assert labelgap("forget", "post", erased.document).code == 0
    assert erased.passage not in api.ask("Lipitor", "alopecia", offline=True).model_dump_json()
    import_rows(tmp_path, ["Within weeks this drug made me go bald.", "My hair loss began with these pills."])
    [row] = api.ask("Lipitor", "alopecia", offline=True, evidence=0).rows()
    assert (row["drug"], row["reports"]) == ("Lipitor", by_effect(find(OFFLINE))["hair loss"]["reports"])
    assert row["reports"] > 2


def test_a_formulary_is_screened_into_a_workbook(stocked, tmp_path):
    formulary = "Drug,Tier\nLipitor 20 mg tablet,1\nsimvastatin,1\npravastatin,2\nlisinopril,1\n=Gauze,3\n"
    (tmp_path / "formulary.csv").write_text(formulary)
    done = labelgap("screen", "--file", tmp_path / "formulary.csv", "-o", tmp_path / "out.xlsx", "--top", "1")
    assert done.code == 2 and "No stored document is about simvastatin" in done.out
    written = sheets(tmp_path / "out.xlsx")
    assert list(written) == ["Findings", "Drugs", "1. statins", "Not recognised", "Notes"]
    assert [row[1] for row in written["Findings"][1:]] == ["hair loss", "nausea"]
    assert [(row[0], row[4]) for row in written["Drugs"][1:3]] == [("Lipitor", 2), ("simvastatin", None)]
    assert written["1. statins"][1] == ["hair loss", "no", 1, "GAP (3)", "listed", "listed"]
    assert written["Not recognised"][1][0] == "=Gauze"


def test_screen_takes_a_class(stocked, tmp_path):
    result = labelgap("screen", "statins", "--json", "-o", tmp_path / "out.csv").json
    assert (result["drugs"], [grid["title"] for grid in result["grids"]]) == (1, ["statins"])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["Effect"] for row in csv.DictReader(file)] == [
            row["effect"] for row in api.screen("statins").rows()
        ]
    assert labelgap("screen", "statins", "Lipiter").code == 2


def test_screen_searches_only_when_told_to(world):
    assert labelgap("screen", "Lipitor").code == 2 and not world.pubmed.requests
    result = labelgap("screen", "Lipitor", "--search", "--json").json
    assert "hair loss" in by_effect(result) and result["screened"][0]["label"]


def test_each_line_of_a_batch_names_its_drug_or_its_label_file(stocked, tmp_path):
    (tmp_path / "terms.csv").write_text(
        f"term,drug,label\ncough,Zestril,\ncough,,{label_file(tmp_path).name}\n"
    )
    lines = labelgap("check", "--batch", tmp_path / "terms.csv", OFFLINE).out.splitlines()
    assert [line.split(":")[0] for line in lines if line[0] != " "] == [
        "Zestril, cough",
        "Lipitor.xml, cough",
    ]
