import json
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import pytest

from labelgap.run.workers import readers as workers
from tests.label_servers import Sample
from tests.product import LABEL, REVIEWS, by_effect, find, import_rows, label_file, labelgap, stock


@pytest.fixture
def stocked(tmp_path):
    stock(tmp_path)


def test_findings_come_by_verdict_with_their_proof(stocked):
    report = find("--offline")
    assert [(f["effect"], f["status"], f["reports"]) for f in report["findings"]] == [
        ("hair loss", "unlisted", 3),
        ("nausea", "related", 2),
    ]
    assert "vomiting" in by_effect(report)["nausea"]["label_match"]["text"]
    assert all("hair" in e["passage"][e["start"] : e["end"]] for e in report["findings"][0]["evidence"])
    assert any("Too little to tell" in note for note in report["notes"])


def test_all_adds_listed_effects_but_never_the_illness(stocked):
    report = find("--offline", "--all")
    assert by_effect(report)["muscle pain"]["status"] == "listed"
    assert not {"high cholesterol", "headache"} & by_effect(report).keys()
    reasons = {(entry["effect"], entry["reason"]) for entry in report["set_aside"]}
    assert {("high cholesterol", "indication"), ("headache", "negated")} <= reasons


def test_without_a_label_reports_are_still_ranked(tmp_path):
    import_rows(tmp_path, REVIEWS)
    report = find("--offline")
    assert {finding["status"] for finding in report["findings"]} == {"no_label"}
    assert any("No label" in note for note in report["notes"])


def test_a_label_for_other_ingredients_is_refused(tmp_path):
    caduet = Sample("Caduet", ("amlodipine besylate", "atorvastatin calcium"))
    done = labelgap("find", "Lipitor", "--offline", "--label", label_file(tmp_path, caduet))
    assert done.code == 2
    assert "amlodipine" in done.err


def test_a_misspelt_name_gets_suggestions_and_no_result():
    done = labelgap("find", "Liptior", "--offline", "--json")
    assert (done.code, done.out) == (2, "")
    assert "Lipitor" in done.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--source", "bing"], "no source called 'bing'"),
        (["--source", "brave"], "LABELGAP_BRAVE_KEY"),
        (["--route", "sideways"], "no route called"),
        (["--pages", "10000"], "9999"),
        (["--offline", "--url", "http://127.0.0.1:9/"], "cannot be fetched offline"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    done = labelgap("find", "Lipitor", *options)
    assert done.code == 2
    assert cause in done.err


def test_a_stored_run_is_served_until_its_inputs_change(stocked, tmp_path):
    first = find("--offline")
    assert find("--offline", drug="LIPITOR")["run"] == first["run"]
    import_rows(tmp_path, ["This drug caused hair loss for me as well."])
    assert by_effect(find("--offline"))["hair loss"]["reports"] == 4
    newer = replace(LABEL, reactions="Alopecia was reported.", version=2, date="20260601")
    report = find("--offline", "--all", "--label", label_file(tmp_path, newer))
    assert by_effect(report)["hair loss"]["status"] == "listed"
    assert [label["version"] for label in report["labels"]] == ["2"]


def test_a_stored_run_holds_no_passages(stocked, tmp_path):
    find("--offline")
    with closing(sqlite3.connect(tmp_path / "home" / "labelgap.db")) as connection:
        [(data,)] = connection.execute("SELECT data FROM result")
    stored = zlib.decompress(data).decode()
    assert "hair loss" in stored
    assert "since I started" not in stored


def test_copies_and_quotations_are_one_report(tmp_path):
    original = "Three weeks after I started Lipitor I had terrible hair loss and my pillow was covered in it."
    posts = [
        original,
        original.upper(),
        f"You wrote: {original}\nThat sounds hard, and I hope that your doctor listens.",
    ]
    import_rows(tmp_path, [{"text": text, "date": f"2024-01-0{n + 1}"} for n, text in enumerate(posts)])
    finding = by_effect(find("--offline", "--min-reports", "1"))["hair loss"]
    assert (finding["reports"], finding["counts"]["merged"]) == (1, 2)
    assert finding["evidence"][0]["date"] == "2024-01-01"


def test_single_reports_are_shown_apart_with_the_serious_first(stocked, tmp_path):
    import_rows(tmp_path, ["This drug gave me hiccups.", "Lipitor caused my pancreatitis."])
    report = find("--offline")
    assert [finding["effect"] for finding in report["lone_serious"]] == ["pancreatitis"]
    assert report["single_reports"][0] == report["lone_serious"][0]
    assert all(f["reports"] == 1 and f["status"] != "listed" for f in report["single_reports"])
    assert "hiccups" in [finding["effect"] for finding in report["single_reports"]]
    assert "hiccups" not in [entry["effect"] for entry in report["findings"] + report["set_aside"]]


def test_a_guessed_effect_needs_more_reports_among_many_documents(tmp_path):
    said = ("It gave me hiccups.", "It gave me a darker color urine.")
    import_rows(tmp_path, [f"{opening} {text}" for text in said for opening in ("Day two.", "Awful.")])
    assert set(by_effect(find("--offline"))) == {"hiccups", "urine discoloration"}
    import_rows(tmp_path, [f"Bottle {number} is empty." for number in range(300)])
    assert set(by_effect(find("--offline"))) == {"hiccups"}


def test_another_drugs_review_counts_only_for_what_it_blames_on_this_one(tmp_path):
    import_rows(
        tmp_path, ["Lipitor gave me a rash, so I switched. Crestor gives me headaches."], drug="Crestor"
    )
    import_rows(tmp_path, ["It gave me hiccups."], drug="Caduet")
    assert list(by_effect(find("--offline", "--min-reports", "1"))) == ["rash"]


def test_products_are_pooled_and_a_route_narrows_them(tmp_path):
    rows = [
        {"drug": "Cipro Oral", "text": "It gave me diarrhea."},
        {"drug": "Ciloxan Opht", "text": "It gave me a rash."},
    ]
    import_rows(tmp_path, rows)
    pooled = find("--offline", "--min-reports", "1", drug="ciprofloxacin")
    assert pooled["drug"]["products"] == {"Cipro Oral": 1, "Ciloxan Opht": 1}
    assert list(by_effect(find("--offline", "--min-reports", "1", "--route", "oral", drug="Cipro"))) == [
        "diarrhea"
    ]


def test_before_uses_only_earlier_dated_documents(tmp_path):
    dates = ["2011-12-31", "2012-01-01", ""]
    import_rows(tmp_path, [{"text": text, "date": date} for text, date in zip(REVIEWS, dates, strict=False)])
    [source] = find("--offline", "--before", "2012-01-01")["sources"]
    assert (source["documents"], source["dropped"]) == (1, {"too recent": 1, "undated": 1})


def test_a_document_in_another_language_is_counted_as_left_out(tmp_path):
    import_rows(tmp_path, ["It gave me a rash.", "Desde que lo tomo tengo mucho dolor en las piernas."])
    [source] = find("--offline")["sources"]
    assert (source["documents"], source["dropped"]) == (1, {"not in English": 1})


def test_lack_of_effect_is_no_finding(tmp_path):
    import_rows(tmp_path, ["It did not work.", "Sadly this one didn't work for me."])
    report = find("--offline")
    assert report["findings"] == report["single_reports"] == report["groups"] == []


def test_workers_give_the_same_findings_as_one_process(tmp_path, monkeypatch):
    stock(tmp_path)
    alone = find("--offline", "--all")["findings"]
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("LABELGAP_WORKERS", "2")
    monkeypatch.setattr(workers, "POOL_CHARACTERS", 0)
    monkeypatch.setattr(workers, "BATCH_CHARACTERS", 100)
    stock(tmp_path)
    assert find("--offline", "--all")["findings"] == alone


def test_a_first_run_has_ratios_and_a_small_screening_does_not_change_them(stocked, tmp_path):
    first = by_effect(find("--offline"))["hair loss"]
    assert [first["disproportion"][cell] for cell in "ab"] == [3, 4]
    assert first["compared_with"].startswith("public reviews on") and first["compared_with"] in first["why"]
    others = [
        "It gave me nausea.",
        "This drug causes terrible nausea.",
        "It gave me a rash.",
        "It caused hair loss.",
    ]
    import_rows(tmp_path, others, drug="Zoloft")
    screened = labelgap("screen", "--json").json
    assert (screened["drugs"], screened["without_label"]) == (2, ["sertraline"])
    assert (screened["findings"][0]["drug"], screened["findings"][0]["effect"]) == (
        "atorvastatin",
        "hair loss",
    )
    assert by_effect(find("--offline"))["hair loss"]["disproportion"] == first["disproportion"]


def test_a_class_mates_label_is_noted(stocked, tmp_path):
    crestor = Sample("Crestor", ("rosuvastatin calcium",), reactions="Alopecia was reported.")
    labelgap("import", "labels", label_file(tmp_path, crestor))
    assert by_effect(find("--offline"))["hair loss"]["listed_in_class"] == ["rosuvastatin"]


def test_the_table_keeps_outside_text_as_text(tmp_path):
    import_rows(tmp_path, ["It gave me a rash [/bold] [link=x]here \x1b[2J.", "This drug caused a rash."])
    done = labelgap("find", "Lipitor", "--offline")
    assert "[/bold]" in done.out
    assert "\x1b" not in done.out


def test_the_demo_leaves_the_home_alone_and_says_that_it_is_invented(tmp_path):
    report = labelgap("demo", "--json").json
    assert (report["findings"][0]["effect"], report["findings"][0]["status"]) == ("hair loss", "unlisted")
    assert "INVENTED" in labelgap("demo").out
    assert not (tmp_path / "home").exists()


def test_lipitor_on_the_real_reviews(data):
    assert labelgap("import", "drugs", data / "reference/fda/Products.txt").code == 0
    assert labelgap("import", "documents", data / "text/reviews.csv.gz", "--json").json["added"] == 95_170
    report = find("--offline", "--all", "--label", data / "labels/dailymed/lipitor.html")
    status = {effect: finding["status"] for effect, finding in by_effect(report).items()}
    assert "high cholesterol" not in status
    assert status["weight gain"] == status["hair loss"] == "unlisted"
    assert {
        status[name] for name in ("muscle pain", "limb pain", "muscle cramp", "memory loss", "fatigue")
    } == {"listed"}


def test_only_the_texts_own_condition_or_a_labelled_use_is_taken_for_the_illness(stocked, tmp_path):
    def review(text, condition):
        return json.dumps({"text": text, "drug": "Lipitor", "condition": condition})

    rows = [
        *(review(f"It works well, and I have had it for {n} years.", "Gout") for n in range(2, 9)),
        review("This drug gave me gout in my left foot.", "High cholesterol"),
        review("Lipitor caused my gout, which I never had before.", "High cholesterol"),
        review("This drug gave me terrible seizures, far worse than before.", "Seizures"),
        review("Lipitor caused more seizures than I ever had.", "Seizures"),
    ]
    (tmp_path / "more.jsonl").write_text("\n".join(rows))
    labelgap("import", "documents", tmp_path / "more.jsonl")
    found = {finding["effect_id"]: finding["reports"] for finding in find("--offline")["findings"]}
    assert (found["gout"], found["seizures"]) == (2, 2)
