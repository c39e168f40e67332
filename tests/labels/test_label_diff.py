"""`label diff`, on invented labels and on real ones."""

import json
from dataclasses import replace

import pytest

import labelgap as python
from labelgap.labels.diff.wordings import synonym_groups
from labelgap_dictionaries.concepts import load_concepts
from tests.label_servers import Sample, spl_section
from tests.product import LABEL, find, label_file, labelgap, serving, stock

OLD = Sample(reactions="Nausea, myalgia, rash and pancreatitis were reported.", date="20150101")


@pytest.fixture
def diff(tmp_path):
    """Compares OLD with a later version that has these sections changed, or `more` added."""

    def diff(more="", old_more="", old=OLD, **changes):
        (tmp_path / "old.xml").write_text(old.xml(old_more))
        (tmp_path / "new.xml").write_text(replace(old, version=2, date="20250101", **changes).xml(more))
        return labelgap("label", "diff", tmp_path / "old.xml", tmp_path / "new.xml", "--json").json

    return diff


def effects(found):
    lists = ("added", "removed", "moved")
    return {name: [row["effect"] for row in found[name]] for name in lists if found[name]}


def warning(title, text):
    return spl_section("43685-7", "5 WARNINGS AND PRECAUTIONS", "", spl_section("42229-5", title, text))


def listed(text):
    return spl_section("34084-4", "6.2 Postmarketing Experience", text)


def nursing(text):
    return spl_section("77290-5", "8.2 Lactation", text)


def test_added_removed_and_moved_effects_come_with_their_quotes_and_make_no_home(diff, tmp_path):
    found = diff(
        warning("5.2 Pancreatitis", "Cases of pancreatitis have occurred."),
        reactions="Nausea, muscle pain, myasthenia gravis and pancreatitis were reported.",
    )
    assert effects(found) == {"added": ["myasthenia gravis"], "removed": ["rash"], "moved": ["pancreatitis"]}
    (added,), (removed,), (moved,) = found["added"], found["removed"], found["moved"]
    assert (added["section"], added["serious"]) == ("6 ADVERSE REACTIONS", True)
    assert "myasthenia gravis" in added["text"] and removed["text"] == OLD.reactions
    assert (
        moved["section"].endswith("5.2 Pancreatitis") and moved["other"]["section"] == "6 ADVERSE REACTIONS"
    )
    assert found["notes"] == [] and not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    "more",
    [
        warning("5.3 Precautions", "No cases of glaucoma were reported."),
        warning("5.3 Precautions", "Use with care in patients with a history of glaucoma."),
        warning("5.3 Precautions", "Patients should be monitored for glaucoma."),
        warning(
            "5.3 Muscle", "Stop if a condition develops (e.g., sepsis; shock; hypovolemia; or epilepsy)."
        ),
        warning("5.3 Heart", "The endpoint was events such as stroke and angina."),
        spl_section(
            "42228-7", "8.1 Pregnancy", "Atorvastatin calcium decreases sterols, which may cause harm."
        ),
        spl_section("42228-7", "8.1 Pregnancy", "The background risk of miscarriage is 15% to 20%."),
        spl_section("42228-7", "8.1 Pregnancy", "Studies have not shown a risk of birth defects."),
        spl_section("34088-5", "10 OVERDOSAGE", "Coma has been reported."),
        spl_section("42231-1", "MEDICATION GUIDE", "Call your doctor if you have eye pain."),
        warning("5.3 Liver", "Liver injury with nausea has been reported."),
    ],
)
def test_what_is_not_stated_as_a_harm_is_no_change(diff, more):
    assert effects(diff(more)) == {}


def test_what_is_newly_named_in_passing_is_kept_apart(diff, tmp_path):
    found = diff(spl_section("42231-1", "MEDICATION GUIDE", "Call your doctor if you have eye pain."))
    assert [row["effect"] for row in found["minor"]] == ["eye pain"]
    files = (tmp_path / "old.xml", tmp_path / "new.xml")
    assert "eye pain" not in labelgap("label", "diff", *files).out
    assert "eye pain" in labelgap("label", "diff", *files, "--all").out


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("Hepatobiliary disorders: jaundice", "jaundice"),
        ("Eye disorders: dry eye, zonular dehiscence, cataract", "zonular dehiscence"),
        ("Skin: alopecia, rash rubelliform, acne", "rash rubelliform"),
    ],
)
def test_a_short_list_and_words_that_no_dictionary_has_count(diff, line, added):
    assert added in effects(diff(listed(line)))["added"]


def test_an_effect_from_overdose_is_added_and_says_where_it_was(diff):
    overdose = spl_section("34088-5", "10 OVERDOSAGE", "Coma has been reported.")
    (row,) = diff(overdose, overdose, reactions=OLD.reactions.replace("rash", "rash, coma"))["added"]
    assert (row["effect"], row["other"]["section"], row["other_note"]) == (
        "coma",
        "10 OVERDOSAGE",
        "only in overdose",
    )


def test_a_withdrawal_symptom_that_is_now_a_reaction_has_moved(diff):
    stopping = warning(
        "5.4 Discontinuation Syndrome", "On abrupt discontinuation, tinnitus has been reported."
    )
    found = diff(stopping + listed("Ear disorders: tinnitus"), stopping)
    assert effects(found) == {"moved": ["tinnitus"]}
    assert found["moved"][0]["other_note"] == "only on stopping the drug"


def test_a_harm_to_infants_that_is_now_a_reaction_is_added(diff):
    infants = nursing("Jaundice has been reported in breastfed infants.")
    assert effects(diff(infants + listed("Liver: jaundice"), infants)) == {"added": ["jaundice"]}


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("Nose: anosmia, hyposmia", ["anosmia", "hyposmia"]),
        (
            "Myasthenia gravis has been reported, including ocular myasthenia.",
            ["myasthenia gravis", "ocular myasthenia"],
        ),
        ("Nervous system: transient ischemic attack (TIA)", ["transient ischemic attack"]),
        ("Cases of myasthenia gravis, a myasthenic syndrome, have occurred.", ["myasthenia gravis"]),
        ("Lungs: bradypnea", ["bradypnea"]),
        ("Stomach: vomiting", ["vomiting"]),
    ],
)
def test_each_added_diagnosis_is_named_once_in_words_that_the_label_supports(diff, text, added):
    assert effects(diff(listed(text))) == {"added": added}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (listed("Gut: rectum hemorrhage"), listed("Gut: hematochezia"), "rectum hemorrhage"),
        (listed("Nerves: somnolence"), listed("Nerves: decreased alertness"), "somnolence"),
        (
            nursing("Weight loss has been reported in infants."),
            nursing("Poor weight gain has been reported in infants."),
            "Weight loss",
        ),
        (
            nursing("Neonates have developed a drug discontinuation syndrome."),
            nursing("There is a risk of poor neonatal adaptation."),
            "discontinuation syndrome",
        ),
    ],
)
def test_a_near_synonym_is_minor_and_has_the_old_words(diff, old, new, words):
    found = diff(new, old)
    assert effects(found) == {} and [row["other_words"] for row in found["minor"]] == [words]


def test_weight_loss_in_patients_does_not_cover_poor_weight_gain_in_infants(diff):
    old = listed("Metabolism: weight loss")
    found = diff(old + nursing("Poor weight gain has been reported in infants."), old)
    assert effects(found) == {"added": ["poor weight gain"]}


def test_what_was_listed_under_a_near_synonym_has_not_moved(diff):
    guide = spl_section("42231-1", "MEDICATION GUIDE", "Call your doctor if you have stiff muscles.")
    new = guide + listed("Muscles: muscle tightness")
    assert effects(diff(new, guide)) == {"moved": ["muscle stiffness"]}
    assert effects(diff(new, guide + listed("Nerves: hypertonia"))) == {}


def test_every_near_synonym_is_an_effect():
    known = set(load_concepts())
    assert {id_ for group in synonym_groups().values() for id_ in group} <= known


def test_events_as_common_on_placebo_are_not_removed_and_can_be_added(diff):
    note = listed("Not shown are the following events, which had an incidence on placebo ≥ the drug: cough.")
    assert effects(diff("", note)) == {}
    (row,) = diff(listed("Lungs: cough"), note)["added"]
    assert row["effect"] == "cough" and "placebo" in row["other_note"]


def test_a_warning_under_a_new_heading_is_not_removed(diff):
    text = "Bleeding has been reported."
    found = diff(warning("5.2 Increased Risk of Bleeding", text), warning("5.2 Abnormal Bleeding", text))
    assert effects(found) == {}


def test_other_drugs_and_the_wrong_order_get_a_note(diff, tmp_path):
    assert "different drugs" in diff(brand="Crestor", substances=("rosuvastatin",))["notes"][0]
    assert "wrong way round" in diff(old=replace(OLD, date="20260101"))["notes"][0]


def test_a_label_that_cannot_be_compared_is_refused(tmp_path):
    whole, cut, several = label_file(tmp_path), tmp_path / "cut.txt", tmp_path / "two.json"
    cut.write_text("LIPITOR (atorvastatin) tablets\nWARNINGS\nLiver injury.\nADVERSE REACTIONS\nNausea and")
    several.write_text(json.dumps([OLD.record(), LABEL.record()]))
    labelgap("import", "labels", whole)
    asked = {cut: "stops before its end", several: "several labels", "absent.xml": "absent.xml", 77: "id 77"}
    for other, words in (asked | {"Lipiter": "Lipitor"}).items():
        done = labelgap("label", "diff", whole, other)
        assert (done.code, words in done.err) == (2, True), done.err


def test_the_command_python_and_http_agree_and_name_a_finding(tmp_path):
    stock(tmp_path)
    find("--offline")
    newer = label_file(tmp_path, replace(LABEL, reactions=f"Alopecia occurred. {LABEL.reactions}", version=2))
    with_file = labelgap("label", "diff", "Lipitor", newer, "--json").json
    (row,) = with_file["added"]
    assert (row["effect"], row["effect_id"]) == ("alopecia", "hair-loss")
    assert (row["finding"]["effect"], row["finding"]["reports"], row["finding"]["status"]) == (
        "hair loss",
        3,
        "unlisted",
    )
    assert "People had reported this: 3 independent reports" in labelgap("label", "diff", 1, newer).out
    assert python.label_diff(1, newer).model_dump(mode="json") == with_file
    with serving() as client:
        sent = client.post("/api/labels/diff?old=1&name=new.xml", content=newer.read_bytes())
        assert sent.json() == with_file and len(python.label_list()) == 1
        assert client.post("/api/labels/diff?name=new.xml", content=b"").status_code == 422
        labelgap("import", "labels", newer)
        assert (
            client.get("/api/labels/diff?old=1&new=2").json()
            == labelgap("label", "diff", 1, 2, "--json").json
        )
        assert "/drugs/atorvastatin/findings/hair-loss" in client.get("/labels/diff?old=1&new=2").text
        assert client.get("/api/labels/diff?old=1&new=3").status_code == 404


def test_two_makers_copies_of_a_real_label_differ_in_no_effect(data):
    pair = (data / "labels/dailymed" / name for name in ("pristiq.html", "pristiq-a9ff.html"))
    assert python.label_diff(*pair).rows() == []


def test_a_real_label_gained_myasthenia_gravis(data):
    found = python.label_diff(
        data / "labels/dailymed/lipitor.html", data / "labels/spl/atorvastatin-2025.xml"
    )
    assert "myasthenia gravis" in [row.effect for row in found.added]
    assert "rhabdomyolysis" not in [row["effect"] for row in found.rows()]
