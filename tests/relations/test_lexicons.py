import gzip
import zipfile

import pytest

from labelgap.core.settings import load_settings
from labelgap.run.resources import Resources
from labelgap.sources.faers.kernel_terms import load_faers, terms_file
from tests.product import labelgap


def chv(concept, term, preferred, disparaged="no"):
    return f"C{concept:07}\t{term}\t{preferred}\t{preferred.title()}\t\tno\tno\t{disparaged}\t0.5\t-1\r\n"


def mrconso(concept, term, status="S", language="ENG", suppressed="N"):
    return f"C{concept:07}|{language}|{status}|L1|PF|S1|Y|A1||||XYZ|SY|1|{term}|0|{suppressed}||\n"


def meaning(words):
    concept = Resources(load_settings()).vocabulary.matcher.get(words)
    return concept and concept.id


def quarter(path, indications):
    """Each case took metformin for one of these, and a combination with no stated reason."""
    cases = range(len(indications))
    drugs = [f"{n}${n}$1$PS$GLUCOPHAGE$METFORMIN HYDROCHLORIDE" for n in cases]
    drugs += [f'{n}${n}$2$C$"HYZAAR$HYDROCHLOROTHIAZIDE\\LOSARTAN POTASSIUM' for n in cases]
    tables = {
        "DRUG": ["primaryid$caseid$drug_seq$role_cod$drugname$prod_ai", *drugs, "cut short"],
        "INDI": ["primaryid$caseid$indi_drug_seq$indi_pt", *(f"{n}${n}$1${indications[n]}" for n in cases)],
        "REAC": ["primaryid$caseid$pt$drug_rec_act", "0$0$Diarrhoea$"],
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, lines in tables.items():
            archive.writestr(f"ASCII/{name}24Q1.txt", "\r\n".join(lines))
    return path


def test_chv_adds_only_plain_wordings_with_one_meaning(tmp_path):
    rows = [
        chv(1, term, "nausea") for term in ("collywobbles", "headache", "Wobbles, colly", "cw", "mulligrubs")
    ]
    rows += [
        chv(1, "colliewobbles", "nausea", "yes"),
        chv(2, "mulligrubs", "insomnia"),
        chv(3, "gizmo", "gadget"),
    ]
    (tmp_path / "chv.tsv").write_text("".join(rows))
    assert labelgap("import", "vocabulary", tmp_path / "chv.tsv", "--json").json["wordings"] == 1
    assert (meaning("collywobbles"), meaning("headache"), meaning("mulligrubs")) == (
        "nausea",
        "headache",
        None,
    )
    assert labelgap("import", "vocabulary", tmp_path / "chv.tsv", "--json").json["wordings"] == 0


def test_mrconso_adds_current_english_terms(tmp_path):
    rows = [mrconso(1, "Insomnia", "P"), mrconso(1, "Owlishness"), mrconso(1, "Owlishness NOS")]
    rows += [mrconso(1, "Schlaflosigkeit", language="GER"), mrconso(1, "Batlikeness", suppressed="O")]
    rows += [mrconso(2, "Gadget", "P"), mrconso(2, "Nausea"), mrconso(2, "Gizmo")]
    (tmp_path / "MRCONSO.RRF.gz").write_bytes(gzip.compress("".join(rows).encode()))
    assert labelgap("import", "vocabulary", tmp_path / "MRCONSO.RRF.gz", "--json").json["wordings"] == 1
    assert meaning("owlishness") == "insomnia"


def test_a_bad_vocabulary_file_changes_nothing(tmp_path):
    (tmp_path / "good.tsv").write_text(chv(1, "collywobbles", "nausea"))
    (tmp_path / "bad.tsv").write_text("term\tname\n")
    done = labelgap("import", "vocabulary", tmp_path / "good.tsv", tmp_path / "bad.tsv")
    assert (done.code, "bad.tsv" in done.err, meaning("collywobbles")) == (2, True, None)


def test_a_quarter_gives_terms_and_usual_indications(tmp_path):
    given = ["Obesity", "Obesity", "Headache", *["Product used for unknown indication"] * 2]
    assert labelgap("import", "faers", quarter(tmp_path / "q.zip", given), "--json").json["indications"] == 1
    terms = load_faers(load_settings().home)
    assert terms.drugs == {"metformin", "hydrochlorothiazide + losartan"}
    assert meaning("diarrhea") in terms.effects
    assert terms.indications == {"metformin": {meaning("obesity")}}


def test_a_flat_table_gives_terms(tmp_path):
    (tmp_path / "flat.csv").write_text("CASEID,DRUG,AE\n1,Lipitor,Nausea\n")
    done = labelgap("import", "faers", tmp_path / "flat.csv", "--json")
    assert done.json.items() >= {"drugs": 1, "effects": 1, "indications": 0}.items()


@pytest.mark.parametrize("content", [None, b"", b"PK\x03\x04 cut short", b"a,b\n1,2\n"])
def test_a_bad_quarter_keeps_the_last_one(tmp_path, content):
    assert labelgap("import", "faers", quarter(tmp_path / "q.zip", ["Obesity"])).code == 0
    stored = terms_file(load_settings().home).read_bytes()
    if content is not None:
        (tmp_path / "bad.zip").write_bytes(content)
    done = labelgap("import", "faers", tmp_path / "bad.zip")
    assert (done.code, "bad.zip" in done.err) == (2, True)
    assert terms_file(load_settings().home).read_bytes() == stored
