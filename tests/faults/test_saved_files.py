"""Every importer, and `check --batch`, gives the same result for a file as people save it."""

import json
import unicodedata

import pytest

from labelgap.core.settings import load_settings
from labelgap.run.resources import Resources
from labelgap.store.store import Store
from tests.label_servers import Sample
from tests.product import import_rows, label_file, labelgap

SAVINGS = {
    "Windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "separate accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "empty rows": lambda text: text.replace("\n", "\n\n").encode(),
}
TABLE_SAVINGS = {
    "title": lambda text: f"Export of March\n\n{text}".encode(),
    "header case": lambda text: (text.partition("\n")[0].swapcase() + text[text.index("\n") :]).encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "quotes": lambda text: (
        "".join(f'"{line}"\n' for line in text.splitlines())
        .replace(",", '","')
        .replace("\t", '"\t"')
        .encode()
    ),
}
REACTIONS = "Myalgia and Ménière’s disease were reported."
OPENFDA = {"set_id": "a", "openfda": {"generic_name": ["atorvastatin"]}, "adverse_reactions": [REACTIONS]}


def imported(kind, path, *options):
    done = labelgap("import", kind, path, *options)
    assert done.code == 0, done.err
    return load_settings().home


def documents(path):
    imported("documents", path)
    return [row[3] for row in Store(load_settings()).documents.scan()]


def label(path):
    imported("labels", path, "--drug", "Lipitor")
    return [section.text for section in Store(load_settings()).labels.of("atorvastatin")[0].label.sections]


def drugs(path):
    imported("drugs", path)
    return Resources(load_settings()).catalog.resolve("Cafergon").name


def faers(path):
    return sorted(json.loads((imported("faers", path) / "faers" / "terms.json").read_text())["effects"])


def vocabulary(path):
    (file,) = imported("vocabulary", path).glob("effects/*.txt")
    return file.read_text(encoding="utf-8").rpartition("| ")[2]


def meddra(path):
    (path.parent / "pt.asc").write_text("1$Vertigo$\n")
    return list(json.loads((imported("meddra", path.parent) / "meddra.json").read_text()))


def check(path):
    known = label_file(path.parent, Sample(reactions=REACTIONS))
    return [
        line["effects"] + [line["status"]]
        for line in labelgap("check", "--batch", path, "--label", known, "--json").lines
    ]


# The file's name and content, how it is read, the right result, and whether it has a header.
FILES = {
    "reviews": (
        "a.csv",
        "drug,text\nLipitor,My fiancé can’t sleep.\n",
        documents,
        ["My fiancé can’t sleep."],
        True,
    ),
    "JSON Lines": (
        "a.jsonl",
        '{"text": "My fiancé can’t sleep."}\n',
        documents,
        ["My fiancé can’t sleep."],
        False,
    ),
    "page": ("a.html", "<p>My fiancé can’t sleep.</p>\n", documents, ["My fiancé can’t sleep."], False),
    "RIS": ("a.ris", "TY  - JOUR\nTI  - Café statins\nER  - \n", documents, ["Café statins"], False),
    "text label": ("a.txt", f"ADVERSE REACTIONS\n{REACTIONS}\n", label, [REACTIONS], False),
    "openFDA label": ("a.json", json.dumps(OPENFDA, ensure_ascii=False), label, [REACTIONS], False),
    "drugs": (
        "a.txt",
        "Form\tDrugName\tActiveIngredient\nTABLET\tCAFÉRGON\tCAFFEINE\n",
        drugs,
        "Caférgon",
        True,
    ),
    "FAERS": ("a.csv", "drug,event\nLipitor,Ménière’s disease\n", faers, ["menieres-disease"], True),
    "vocabulary": (
        "a.tsv",
        "C0002170\tdégarni scalp\thair loss\talopecia\t\tno\tno\tno\n",
        vocabulary,
        "dégarni scalp\n",
        True,
    ),
    "MedDRA": ("llt.asc", "11$Ménière$1$$$$$$$Y$$\n", meddra, ["menier"], False),
    "check": (
        "a.csv",
        "drug,term\nLipitor,Ménière’s disease\n",
        check,
        [["Meniere's disease", "listed"]],
        True,
    ),
}
CASES = [
    (kind, saving)
    for kind, (*_, tabular) in FILES.items()
    for saving in (SAVINGS | TABLE_SAVINGS if tabular else SAVINGS)
]


@pytest.mark.parametrize(("kind", "saving"), CASES)
def test_a_file_saved_another_way_gives_the_same(tmp_path, kind, saving):
    name, text, read, right, _ = FILES[kind]
    (tmp_path / name).write_bytes((SAVINGS | TABLE_SAVINGS)[saving](text))
    assert read(tmp_path / name) == right


@pytest.mark.parametrize("separator", ",;|")
def test_an_fda_table_may_have_another_separator(tmp_path, separator):
    rows = [["Form", "DrugName", "ActiveIngredient"], ['"TABLET;ORAL"', "CAFERGON", '"CAFFEINE; ZORVATIN"']]
    (tmp_path / "Products.csv").write_text("\n".join(map(separator.join, rows)))
    imported("drugs", tmp_path / "Products.csv")
    drug = Resources(load_settings()).catalog.resolve("Cafergon")
    assert (drug.key, drug.routes) == ("caffeine + zorvatin", ("oral",))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "drug,text\n", "no rows below it"),
        ("a.json", '// exported\n[{"text": "A rash."}]', "not valid JSON"),
        ("a.json", "7", "not a JSON array"),
    ],
)
def test_a_table_without_documents_is_refused_by_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    done = labelgap("import", "documents", tmp_path / name)
    assert (done.code, cause in done.err) == (2, True)


@pytest.mark.parametrize("word", ["Myal\xadgia", "Myal\u200bgia", "\x1b[32mMyalgia\x1b[0m"])
def test_unseen_characters_in_a_label_hide_no_effect(tmp_path, word):
    (tmp_path / "a.txt").write_text(f"ADVERSE REACTIONS\n{word} was reported.\n", encoding="utf-8")
    done = labelgap("check", "Lipitor", "muscle pain", "--label", tmp_path / "a.txt", "--json")
    assert done.json["status"] == "listed"


def test_markup_left_in_a_term_is_no_effect(tmp_path):
    (tmp_path / "a.csv").write_text("term\n<p><b>muscle pain</b>&nbsp;</p>\n")
    assert check(tmp_path / "a.csv") == [["muscle pain", "listed"]]


def test_a_dictionary_in_another_encoding_is_refused_by_cause(tmp_path):
    (folder := load_settings().home / "effects").mkdir(parents=True)
    (folder / "own.txt").write_text("spots | café au lait spots | | | | |\n", encoding="cp1252")
    done = labelgap("check", "Lipitor", "rash", "--label", label_file(tmp_path))
    assert done.code and "own.txt is not in UTF-8" in done.err


def test_values_spelled_another_way_are_the_same_row(tmp_path):
    row = {"id": "7", "drug": "Advil Cold & Sinus", "role": "patient", "text": "It made me dizzy."}
    respelled = row | {"id": "7.0", "drug": "Advil Cold %26 Sinus", "role": "Patient."}
    assert import_rows(tmp_path, [respelled, row])["added"] == 1
    documents = Store(load_settings()).documents
    (stored,) = documents.get([key for key, *_ in documents.scan()]).values()
    assert (stored.product, stored.reporter) == ("Advil Cold & Sinus", "patient")


def test_a_percent_sign_in_a_name_survives(tmp_path):
    names = ["saline 0.9%2525 IV", "dextrose 5%50 mL", "Fiorinal %233"]
    import_rows(tmp_path, [{"drug": name, "text": "It stung."} for name in names])
    stored = Store(load_settings()).documents.product_counts()
    assert sorted(stored) == ["Fiorinal #3", "dextrose 5%50 mL", "saline 0.9% IV"]
