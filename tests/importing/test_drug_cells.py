import pytest

from labelgap.drugs.catalog import Catalog
from labelgap.drugs.drug_cells import DrugCells
from tests.earlier_home import earlier_release
from tests.product import REVIEWS, by_effect, find, import_rows, labelgap, serving

BOTH = ["atorvastatin", "metformin"]
UNKNOWN = ["Lipiter", "Lipiter", "Lipitor; Foobarol 5 mg", "Lipitor 20mg at night"]


@pytest.fixture(scope="module")
def cells():
    return DrugCells(Catalog({}))


@pytest.mark.parametrize(
    ("cell", "drugs", "unknown"),
    [
        ("Atorvastatin 10 mg QHS", ["atorvastatin"], []),
        ("Lipitor 20mg at night for cholesterol", ["atorvastatin"], []),
        ("Lipitor, 20 mg, one tablet daily", ["atorvastatin"], []),
        ("Take 1/2 tablet of Lipitor q.o.d.", ["atorvastatin"], []),
        ("Lipitor 20 mg PM", ["atorvastatin"], []),
        ("Metformin 1,000 mg b.i.d. with meals and at bedtime", ["metformin"], []),
        ("Tylenol PM at bedtime", ["acetaminophen + diphenhydramine"], []),
        ("lisinopril/HCTZ 20/12.5 mg every morning", ["hydrochlorothiazide + lisinopril"], []),
        ("Caduet (amlodipine, atorvastatin)", ["amlodipine + atorvastatin"], []),
        ("Lipitor, metformin", BOTH, []),
        ("atorvastatin and metformin", BOTH, []),
        ("Lipitor 20 mg QHS; Glucophage 500 mg BID", BOTH, []),
        ("Lipitor/metformin", BOTH, []),
        ("1. Lipitor 2. Metformin", BOTH, []),
        ("Lipitor + Foobarol", ["atorvastatin"], ["Foobarol"]),
        ("Lipiter 20 mg at night", [], ["Lipiter 20 mg at night"]),
        ("Lipitor PM", [], ["Lipitor PM"]),
        ("Lipitor with foobarol", [], ["Lipitor with foobarol"]),
        ("not Lipitor", [], ["not Lipitor"]),
    ],
)
def test_what_a_cell_names(cells, cell, drugs, unknown):
    assert ([drug.key for drug in cells.read(cell).drugs], list(cells.read(cell).unknown)) == (drugs, unknown)


def test_listed_ingredients_may_be_one_product_too(cells):
    assert cells.read("amlodipine, atorvastatin").keys == {
        "amlodipine",
        "atorvastatin",
        "amlodipine + atorvastatin",
    }


def test_rows_that_an_older_home_holds_are_found(tmp_path, reports):
    cells = ["Atorvastatin 10 mg QHS", "Lipitor 20mg at night", "Lipitor, metformin"]
    texts = [*REVIEWS[1:3], "It made my hair fall out."]
    with earlier_release():
        import_rows(tmp_path, [{"drug": cell, "text": text} for cell, text in zip(cells, texts, strict=True)])
    assert reports() == 3
    assert labelgap("screen", "--json").json["drugs"] == 2


def test_the_reader_decides_which_of_a_list_is_blamed(tmp_path):
    texts = [
        "Lipitor gave me hair loss.",
        "The metformin gives me hiccups.",
        "These have given me nosebleeds.",
    ]
    import_rows(tmp_path, texts, drug="Lipitor 20 mg, metformin")
    for drug, own, other in (("Lipitor", "hair loss", "metformin"), ("metformin", "hiccups", "atorvastatin")):
        report = find("--offline", "--min-reports", 1, drug=drug)
        shared = {effect: found["evidence"][0]["also_blamed"] for effect, found in by_effect(report).items()}
        assert (report["documents"]["found"], shared) == (3, {own: [], "nosebleed": [other]})
    mentions = labelgap("read", tmp_path / "rows.csv", "--json").lines[2]["mentions"]
    assert [mention["drug"] for mention in mentions] == BOTH


def test_a_route_is_read_beside_directions(tmp_path):
    import_rows(tmp_path, [{"drug": f"diclofenac {how} twice a day", "text": how} for how in ("cream", "PO")])
    [source] = find("--offline", "--route", "oral", drug="diclofenac")["sources"]
    assert (source["documents"], source["dropped"]) == (1, {"other route": 1})


def test_unknown_values_are_named_with_their_rows_everywhere(tmp_path):
    counts = import_rows(tmp_path, [{"drug": cell, "text": f"Row {n}"} for n, cell in enumerate(UNKNOWN)])
    with serving() as client:
        body = (tmp_path / "rows.csv").read_bytes()
        uploaded = client.post("/api/uploads/documents?name=rows.csv", content=body).json()
    assert counts["unknown_drugs"] == uploaded["unknown_drugs"] == {"Lipiter": 2, "Foobarol 5 mg": 1}
    assert "“Lipiter”: 2 rows" in labelgap("import", "documents", tmp_path / "rows.csv").err


def test_the_faers_dashboards_cases_load_as_documents(load, reports):
    header = (
        "Case ID,Suspect Product Names,Suspect Product Active Ingredients,Reactions,Latest FDA Received Date"
    )
    cases = (
        "1,Lipitor,Atorvastatin Calcium,Alopecia;Drug Ineffective,03-FEB-2024",
        "2,-,Atorvastatin Calcium,Nausea;Alopecia,04-FEB-2024",
        "3,Lotrel;-,Amlodipine Besylate\\Benazepril Hydrochloride;Metformin,Gout,05-FEB-2024",
    )
    counts = load(header, *cases)
    assert (counts["added"], counts["undated"], counts["unknown_drugs"]) == (3, 0, {})
    assert reports() == 2
