import datetime
import gzip
import zipfile

import pytest

from labelgap.core.errors import BadInput, LabelgapError, LimitExceeded, UnknownDrug
from labelgap.drugs import fda_files
from labelgap.drugs.catalog import load_catalog
from labelgap.drugs.fda_files import import_drug_files


def table(*rows):
    return "".join(row.replace("|", "\t") + "\r\n" for row in rows).encode("cp1252")


APPROVED = table(
    "ApplNo|ProductNo|Form|Strength|ReferenceDrug|DrugName|ActiveIngredient|ReferenceStandard",
    "900001|001|TABLET;ORAL|5MG|0|ZORVANEX\0 XR|VELTRAZINE MALEATE|0",
    "900002|001|TABLET;ORAL|5MG|0|ZORVANEX HCT|HYDROCHLOROTHIAZIDE; VELTRAZINE MALEATE|0",
    "900003|001|PATCH|;TRANSDERMAL|5MG|0|SHIFTED|VELTRAZINE|0",
    "900004|001|TABLET;ORAL",
    "900005|001|TABLET;ORAL|5MG|0|TWINOL|VELTRAZINE|0",
    "900006|001|TABLET;ORAL|5MG|0|TWINOL|QUORAFENE|0",
    '900007|001|TABLET;ORAL|"5MG|0|LIPITOR|QUORAFENE|0',
    "900008|001|TABLET;ORAL|5MG|0|OUR CHOICE|QUORAFENE|0",
)
LISTED = table(
    "PRODUCTTYPENAME|PROPRIETARYNAME|PROPRIETARYNAMESUFFIX|NONPROPRIETARYNAME|ROUTENAME|"
    "MARKETINGCATEGORYNAME|SUBSTANCENAME|PHARM_CLASSES",
    "HUMAN PRESCRIPTION DRUG|Brélixa®||mirodane|NASAL|NDA|MIRODANE ACETATE|Test Blocker [EPC],Tests [MoA]",
    "HUMAN OTC DRUG|Ache Away||acetaminophen|ORAL|OTC MONOGRAPH FINAL|ACETAMINOPHEN|",
    "HUMAN OTC DRUG|Ache Away|PM|acetaminophen|ORAL|OTC MONOGRAPH FINAL|ACETAMINOPHEN; DOXYLAMINE|",
    "HUMAN OTC DRUG|Calmora||arnica|ORAL|UNAPPROVED HOMEOPATHIC|ARNICA MONTANA|",
    "HUMAN PRESCRIPTION DRUG|Mirokit||mirodane||NDA||",
    "HUMAN PRESCRIPTION DRUG|Scrapkit||swabs, oral||NDA||",
)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def load(tmp_path, home):
    def load(content):
        (tmp_path / "download").write_bytes(content)
        return import_drug_files([tmp_path / "download"], home)

    return load


def zipped(tmp_path, **members):
    with zipfile.ZipFile(tmp_path / "made.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return (tmp_path / "made.zip").read_bytes()


def test_bad_rows_are_numbered_and_the_rest_load(load, home):
    [file] = load(APPROVED).files
    assert (file.name, file.products, file.bad_rows) == ("Drugs@FDA", 6, (4, 5))
    catalog = load_catalog(home)
    drug = catalog.resolve("zorvanex")
    assert (drug.name, drug.key, drug.routes, drug.brands) == (
        "Zorvanex",
        "veltrazine",
        ("oral",),
        ("Zorvanex",),
    )
    assert catalog.resolve("Zorvanex HCT").key == "hydrochlorothiazide + veltrazine"
    assert catalog.imported == {"Drugs@FDA": datetime.date.today()}


def test_a_brand_of_two_drugs_asks_and_the_starter_table_has_the_last_word(load, home):
    load(APPROVED)
    catalog = load_catalog(home)
    with pytest.raises(UnknownDrug) as raised:
        catalog.resolve("Twinol")
    assert set(raised.value.suggestions) == {"quorafene", "veltrazine"}
    assert catalog.resolve("Lipitor").key == "atorvastatin"
    assert catalog.search_names(catalog.resolve("Our Choice")) == ["quorafene"]


def test_the_ndc_directory(load, home):
    load(LISTED)
    catalog = load_catalog(home)
    drug = catalog.resolve("Brelixa")
    assert (drug.key, drug.routes, drug.classes) == ("mirodane", ("nasal",), ("Test Blocker",))
    assert catalog.resolve("Ache Away PM").key == "acetaminophen + doxylamine"
    assert "Ache Away" not in catalog.search_names(catalog.resolve("Ache Away"))
    assert catalog.lookup("Calmora") is None


def test_a_kit_adds_no_ingredients_of_its_own(load, home):
    load(LISTED)
    catalog = load_catalog(home)
    assert catalog.resolve("Mirokit").key == "mirodane"
    assert catalog.lookup("Scrapkit") is None
    assert catalog.resolve("mirodane Oral").key == "mirodane"


@pytest.mark.parametrize("packing", ["gzip", "zip", "gzipped zip", "saved by an editor"])
def test_files_are_known_by_content(load, tmp_path, packing):
    archive = zipped(tmp_path, other=b"\xff\0 not a table", anything=APPROVED)
    content = {
        "gzip": gzip.compress(APPROVED),
        "zip": archive,
        "gzipped zip": gzip.compress(archive),
        "saved by an editor": b"\xef\xbb\xbf" + APPROVED.replace(b"\r", b"") + b"\n\n",
    }[packing]
    assert [(file.products, file.bad_rows) for file in load(content).files] == [(6, (4, 5))]


def test_a_folder_is_searched(tmp_path, home):
    (tmp_path / "fda" / "ndc").mkdir(parents=True)
    (tmp_path / "fda" / "a.txt").write_bytes(APPROVED)
    (tmp_path / "fda" / "notes.txt").write_text("Downloaded on Monday.")
    (tmp_path / "fda" / "ndc" / "b.txt").write_bytes(LISTED)
    assert [file.name for file in import_drug_files([tmp_path / "fda"], home).files] == [
        "Drugs@FDA",
        "NDC directory",
    ]


def test_one_file_keeps_the_other_and_the_version_follows_the_content(load, home):
    versions = [load_catalog(home).version]
    for content in (APPROVED, LISTED, APPROVED):
        load(content)
        versions.append(load_catalog(home).version)
    assert len(set(versions)) == 3
    assert versions[2] == versions[3]
    assert load_catalog(home).resolve("Brelixa").key == "mirodane"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html>Not found</html>",
        b"PK\x03\x04cut",
        gzip.compress(APPROVED)[:-20],
        APPROVED.splitlines()[0],
    ],
)
def test_a_wrong_file_loses_nothing(load, home, content):
    load(APPROVED)
    with pytest.raises(BadInput, match="download"):
        load(content)
    assert load_catalog(home).resolve("Zorvanex").key == "veltrazine"


def test_a_missing_file_stops_the_whole_import(tmp_path, home):
    (tmp_path / "good.txt").write_bytes(APPROVED)
    with pytest.raises(BadInput, match="absent"):
        import_drug_files([tmp_path / "good.txt", tmp_path / "absent"], home)
    assert load_catalog(home).imported == {}


def test_a_file_that_unpacks_past_the_limit_is_refused(load, tmp_path, monkeypatch):
    monkeypatch.setattr(fda_files, "DRUG_FILE_BYTES", 10_000)
    swollen = APPROVED + b"\n" * 20_000
    for content in (gzip.compress(swollen), zipped(tmp_path, products=swollen)):
        with pytest.raises(LimitExceeded, match="unpacks"):
            load(content)


def test_a_damaged_table_says_how_to_mend_it(load, home):
    load(APPROVED)
    (home / "drugs" / "fda.json").write_text("{")
    with pytest.raises(LabelgapError, match="import drugs"):
        load_catalog(home)
    load(APPROVED)
    assert load_catalog(home).resolve("Zorvanex").key == "veltrazine"
