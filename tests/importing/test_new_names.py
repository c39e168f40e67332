"""`--drug` with a name that no table has."""

import pytest

from tests.label_servers import Sample
from tests.product import label_file, labelgap, serving

ROWS = ("text", "It made my hair fall out.", "I have had terrible hair loss since I started this drug.")
SAFETY = "ADVERSE REACTIONS\nAlopecia was reported.\nHOW SUPPLIED\nBottles.\n"


def status(drug):
    return labelgap("check", drug, "hair loss", "--offline", "--json").lines[0]["status"]


@pytest.mark.parametrize("name", ["Quorvanta", "QX-4417", "Moonpox vaccine"])
def test_documents_bring_a_drug_of_their_own(load, reports, name):
    assert load(*ROWS, options=("--drug", name))["new_drug"] == name
    assert load("drug,text", f"{name} 20 mg,It caused my hair loss.")["unknown_drugs"] == {}
    assert load(*ROWS, options=("--drug", name))["new_drug"] is None
    assert reports(drug=name.lower()) == 3


@pytest.mark.parametrize(
    ("name", "cause"), [("Lipiter", "mean: Lipitor"), ("Midol", "several"), ("7", "No drug")]
)
def test_a_slip_is_not_taken_for_a_new_drug(tmp_path, name, cause):
    (tmp_path / "a.csv").write_text("\n".join(ROWS), encoding="utf-8")
    done = labelgap("import", "documents", tmp_path / "a.csv", "--drug", name)
    assert (done.code, cause in done.err) == (2, True)


def test_only_an_upload_that_stores_something_keeps_the_name():
    with serving() as client:

        def send(route, rows):
            asked = {"name": "a.csv", "drug": "Quorvanta"}
            return client.post(f"/api/uploads/{route}", params=asked, content="\n".join(rows))

        assert (send("preview", ROWS).status_code, send("documents", ["a,b"]).status_code) == (200, 422)
        assert labelgap("check", "Quorvanta", "gout", "--offline").code == 2
        assert "drug of its own" in send("documents", ROWS).json()["notice"][0]


def test_a_label_later_tells_what_the_name_stands_for(tmp_path, load, reports):
    load(*ROWS, options=("--drug", "Quorvanta"))
    assert labelgap("import", "labels", label_file(tmp_path, Sample("Quorvanta", ("quorvastat",)))).code == 0
    assert reports(drug="quorvastat") == 2


@pytest.mark.parametrize("title", ["", "Quorvanta 5 mg tablets\n", "Quorvanta atorvastatin tablets\n"])
def test_a_label_of_any_layout_is_stored_for_a_new_name(tmp_path, title):
    (tmp_path / "label.txt").write_text(title + SAFETY, encoding="utf-8")
    assert labelgap("import", "labels", tmp_path / "label.txt", "--drug", "Quorvanta").code == 0
    assert (status("Quorvanta"), status("Lipitor")) == (
        "listed",
        "listed" if "statin" in title else "no_label",
    )


def test_another_drugs_label_is_not(tmp_path):
    assert labelgap("import", "labels", label_file(tmp_path), "--drug", "Quorvanta").code == 2
    assert labelgap("check", "Quorvanta", "gout", "--offline").code == 2
