import datetime
import gzip
import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.label import SAFETY
from labelgap.core.label import SectionKind as Kind
from labelgap.drugs.catalog import Catalog
from labelgap.labels.providers.files import read_labels
from tests.label_servers import Sample, spl_section

CATALOG = Catalog({})
CADUET = Sample("Caduet", ("amlodipine besylate", "atorvastatin calcium"))
TEXT = """LEXAPRO (escitalopram oxalate) tablets
DESCRIPTION
It is the S-enantiomer of citalopram.
WARNINGS
Fainting has occurred in patients who stood up quickly after the first dose (see
ADVERSE REACTIONS
for rates).
PRECAUTIONS
Use with care.
Drug Interactions: Bleeding occurred with warfarin.
Carcinogenesis, Mutagenesis, Impairment of Fertility
Mice had tumours.
ADVERSE REACTIONS
Patients in the trials, who took it for up to a year, reported hiccups and hair
loss.
Yawning      4%      1%
OVERDOSAGE
Coma.
"""
PAGE = """<!DOCTYPE html><html><head><title>DailyMed - ZORVA- zorvatin tablet</title></head><body>
<ul class="drug-information"><li><strong>Packager: </strong>Example Labs</li></ul>
<span id="marketing-status">New Drug Application</span>
<div id="drug-information"><p class="date">Updated 04/15</p>
<ul class="tools"><li><a href="getFile.cfm?setid=00000000-0000-0000-0000-00000000000a">XML</a></li></ul>
<div class="drug-label-sections"><ul>
<li><a href="#">HIGHLIGHTS OF PRESCRIBING INFORMATION</a><div class="Highlights">
<div><h1>ADVERSE REACTIONS</h1><p>Mostly hiccups.</p></div></div></li>
<li><a href="#">CONTENTS</a><div class="Index"><h1>6 ADVERSE REACTIONS</h1><h2>6.9 Ghost</h2></div></li>
<li><a href="#">WARNINGS TO PHYSICIANS</a><div data-sectioncode="42229-5"><p>Fainting.</p></div></li>
<li><a href="#">6 ADVERSE REACTIONS</a><div data-sectioncode="34084-4">
<div data-sectioncode="42229-5"><h2>6.1 Clinical Studies</h2>
<table><tr><td>Hiccups<span class="Sup">a</span></td><td>4</td></tr></table></div>
<span class="close-toggle"><a href="#">Close</a></span></div></li>
<li><a href="#">INGREDIENTS AND APPEARANCE</a><div class="DataElementsTables"><table class="formTablePetite">
<tr><td class="formLabel">Route of Administration</td> <td class="formItem">ORAL</td></tr></table>
<table class="formTablePetite"><tr><td>Active Ingredient/Active Moiety</td></tr>
<tr><td class="formItem"><strong>ZORVATIN SODIUM</strong> (UNII: 1)</td><td>5 mg</td></tr></table></div></li>
</ul></div></div><table class="modal"><tr><td>7 (current)</td></tr></table></body></html>"""


@pytest.fixture
def read(tmp_path):
    def read(content, drug=None):
        path = tmp_path / "label"
        content = json.dumps(content) if isinstance(content, dict | list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_labels(path, CATALOG, drug and CATALOG.resolve(drug)))

    return read


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pdf(lines):
    shown = "".join(f"({line}) Tj T* " for line in lines)
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1"
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<<>>stream\nBT /F1 10 Tf 14 TL 50 750 Td {shown}ET\nendstream endobj\ntrailer<</Root 1 0 R>>"
    )


def section_with(label, words):
    (section,) = [section for section in label.sections if words in section.text]
    return section


def kinds(label, *words):
    return [section_with(label, word).kind for word in words]


@pytest.mark.parametrize(
    "content",
    [
        Sample().xml(),
        Sample().xml().replace("UTF-8", "UTF-16").encode("utf-16"),
        gzip.compress(Sample().xml().encode(), mtime=0),
        zipped({"a.xml": Sample().xml(), "box.jpg": "picture"}),
        zipped({"inner.zip": zipped({"a.xml": Sample().xml()})}),
        Sample().record(),
        json.dumps(Sample().record(), indent=1).encode("utf-8-sig"),
        [dict(reversed(Sample().record().items()))],
        {"meta": {}, "results": [Sample().record()]},
        zipped({"bulk.json": json.dumps({"meta": {}, "results": [Sample().record()]})}),
    ],
    ids=range(10),
)
def test_every_packaging_gives_the_same_label(read, content):
    (label,) = read(content)
    assert (label.title, label.ingredients) == ("Lipitor (atorvastatin calcium)", ("atorvastatin",))
    assert (label.routes, label.maker, label.original) == (("oral",), "Example Labs", True)
    assert (label.version, label.date) == ("1", datetime.date(2026, 1, 1))
    assert label.url.endswith(f"setid={Sample().set_id}")
    # An effect that only the warnings name is on the label too.
    assert [(section.kind, section.title, section.text) for section in label.sections] == [
        (Kind.WARNINGS, "5 WARNINGS AND PRECAUTIONS", Sample().warnings),
        (Kind.ADVERSE_REACTIONS, "6 ADVERSE REACTIONS", Sample().reactions),
    ]


def test_spl_keeps_rows_items_and_words_apart(read):
    text = (
        "<table><caption>Rates</caption><tr><td>Rash<sup>a</sup></td><td><paragraph>4</paragraph></td></tr>"
        "</table><list><item>Gout</item><item><content>I</content>tching</item></list>"
        "<paragraph>Also\n  <content>fever</content>and chills.</paragraph>"
    )
    more = spl_section("34084-4", "ADVERSE REACTIONS", "", spl_section("42229-5", "Trials", text))
    section = section_with(read(Sample().xml(more))[0], "Gout")
    assert section.title == "ADVERSE REACTIONS > Trials"
    assert section.text == "Rates\nRash a\t4\nGout\nItching\nAlso fever and chills."


def test_subsections_get_their_own_kind_only_where_labels_mix_topics(read):
    advice = spl_section(
        "34076-0", "Information for Patients", "advice", spl_section("", "Drug Interactions", "mix")
    )
    more = [
        spl_section(
            "42232-9", "PRECAUTIONS", "care", advice, spl_section("34083-6", "Carcinogenesis", "mice")
        ),
        spl_section(
            "34090-1", "CLINICAL PHARMACOLOGY", "", spl_section("34073-7", "Drug Interactions", "levels")
        ),
        spl_section("34084-4", "ADVERSE REACTIONS", "", spl_section("34092-7", "Clinical Studies", "gout")),
        spl_section("42229-5", "Reports since marketing", "rash"),
        spl_section("34069-5", "HOW SUPPLIED", "bottles"),
        spl_section("42229-5", "", "What are the possible side effects? Burping."),
    ]
    (label,) = read(Sample().xml("".join(more)))
    assert kinds(label, "care", "advice", "mix") == [Kind.WARNINGS, Kind.PATIENT_TEXT, Kind.INTERACTIONS]
    assert kinds(label, "mice", "levels", "bottles") == [Kind.OTHER] * 3
    assert kinds(label, "gout", "rash", "Burping") == [Kind.ADVERSE_REACTIONS] * 2 + [Kind.PATIENT_TEXT]


def test_a_flattened_run_gets_back_its_subsections_and_tables(read):
    run = (
        "6 ADVERSE REACTIONS See below ( 6.1 ) and Section 6.2 Also. 6.1 Trials Experience The rates follow. "
        "Gout 6.2 1.0 Rash 3.1 0.4 6.2 Postmarketing Experience Stevens Johnson Syndrome was reported."
    )
    rows = "<tr><td>Gout</td><td>6.2</td><td>1.0</td></tr><tr><td>Rash</td><td>3.1</td><td>0.4</td></tr>"
    (label,) = read({"adverse_reactions": [run], "adverse_reactions_table": [f"<table>{rows}</table>"]})
    trials = section_with(label, "Gout")
    assert trials.title == "6 ADVERSE REACTIONS > 6.1 Trials Experience"
    assert trials.text == "The rates follow.\nGout\t6.2\t1.0\nRash\t3.1\t0.4"
    assert "6.2 Postmarketing Experience" in section_with(label, "Stevens Johnson Syndrome").title


def test_a_repeated_subsection_is_read_once_as_its_own_kind(read):
    mice = "Carcinogenesis, Mutagenesis, Impairment of Fertility Mice had tumours."
    (label,) = read(
        {
            "carcinogenesis_and_mutagenesis_and_impairment_of_fertility": [mice],
            "precautions": [f"PRECAUTIONS Fainting occurs. {mice} Sunburn occurs."],
        }
    )
    assert kinds(label, "Fainting", "Mice", "Sunburn") == [Kind.WARNINGS, Kind.OTHER, Kind.WARNINGS]


def test_drug_facts_are_safety_text_without_adverse_reactions(read):
    record = {
        "purpose": ["Purpose Antihistamine"],
        "warnings": ["Warnings Allergy alert: hives"],
        "stop_use": ["Stop use and ask a doctor if dizziness occurs"],
        "ask_doctor": ["Ask a doctor before use if you have glaucoma"],
    }
    found = kinds(read(record)[0], "hives", "dizziness", "glaucoma", "Antihistamine")
    assert found == [Kind.DRUG_FACTS, Kind.DRUG_FACTS, Kind.CONTRAINDICATIONS, Kind.INDICATIONS]


def test_a_dailymed_page(read):
    (label,) = read(PAGE)
    assert (label.ingredients, label.routes, label.maker) == (("zorvatin",), ("oral",), "Example Labs")
    assert (label.version, label.date, label.original) == ("7", datetime.date(2015, 4, 1), True)
    assert label.set_id == "00000000-0000-0000-0000-00000000000a"
    assert [(section.kind, section.title, section.text) for section in label.sections] == [
        (Kind.WARNINGS, "WARNINGS TO PHYSICIANS", "Fainting."),
        (Kind.ADVERSE_REACTIONS, "6 ADVERSE REACTIONS > 6.1 Clinical Studies", "Hiccups a\t4"),
        (Kind.ADVERSE_REACTIONS, "Highlights > ADVERSE REACTIONS", "Mostly hiccups."),
    ]


@pytest.mark.parametrize(
    "content", [TEXT, TEXT.replace("\n", "\r\n").encode("utf-16"), pdf(TEXT.splitlines())]
)
def test_text_and_pdf(read, content):
    (label,) = read(content)
    assert (label.ingredients, label.routes) == (("escitalopram",), ("oral",))
    assert kinds(label, "for rates", "Bleeding", "Mice") == [Kind.WARNINGS, Kind.INTERACTIONS, Kind.OTHER]
    assert kinds(label, "hair loss", "Yawning", "Coma") == [Kind.ADVERSE_REACTIONS] * 2 + [Kind.OVERDOSE]


@pytest.mark.parametrize(
    ("content", "drug", "found"),
    [
        (CADUET.xml(), "Lipitor", "amlodipine + atorvastatin"),
        (CADUET.record(indexed=False), "Lipitor", "amlodipine + atorvastatin"),
        (
            Sample("Duo", ("atorvastatin", "zorvatin")).record(indexed=False),
            "Lipitor",
            "atorvastatin + zorvatin",
        ),
        (Sample().record(), "Caduet", "atorvastatin"),
        (TEXT, "citalopram", "escitalopram"),
        (pdf(TEXT.splitlines()), "Celexa", "escitalopram"),
        ("ZORVA (zorvatin) tablets\nADVERSE REACTIONS\nGout.", "Lipitor", "zorvatin"),
    ],
    ids=range(7),
)
def test_a_label_for_other_ingredients_is_refused(read, content, drug, found):
    with pytest.raises(BadInput) as refusal:
        read(content, drug)
    assert f"label for {found}, not for {drug}" in str(refusal.value)


def test_a_label_that_names_no_drug_is_taken_as_the_one_asked(read):
    (label,) = read("Adverse Reactions\nGout, more often with warfarin.", "Lipitor")
    assert label.ingredients == ("atorvastatin",)


@pytest.mark.parametrize(
    "content",
    [
        "",
        "A shopping list",
        "<html><body><h1>Warnings</h1><p>Wet floor.</p></body></html>",
        Sample().xml()[:-40],
        json.dumps(Sample().record())[:-5],
        PAGE[: PAGE.index("<table>")],
        TEXT[: TEXT.index("PRECAUTIONS")],
        zipped({"a.xml": Sample().xml()})[:-30],
        zipped({"box.jpg": "picture"}),
        {"results": []},
        {"description": ["A white tablet."], "adverse_reactions": ["6 ADVERSE REACTIONS"]},
        Sample(reactions="X")
        .xml()
        .replace("<document", '<!DOCTYPE d [<!ENTITY e "a">]><document')
        .replace(">X", ">&e;"),
    ],
    ids=range(12),
)
def test_what_is_no_whole_label_is_refused_by_name(read, content, tmp_path):
    with pytest.raises(BadInput, match=str(tmp_path)):
        read(content)


def test_bombs_are_refused(read):
    with pytest.raises(LimitExceeded, match="200 times"):
        read(zipped({"a.xml": b" " * 5_000_000}))
    with pytest.raises(LimitExceeded, match="50 MB"):
        read(gzip.compress(b'{"a":' + b" " * 51_000_000, 1))


WHOLE = [
    *(text.encode() for text in (Sample().xml(), json.dumps(Sample().record()), PAGE, TEXT)),
    zipped({"a.xml": Sample().xml(), "b.json": json.dumps(Sample().record())}),
    gzip.compress(TEXT.encode(), mtime=0),
]
SEEDED = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=20) | st.just("6 ADVERSE REACTIONS 6.1 Aa"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("substance_name"), inner),
)


def assert_usable_or_refused(read, content):
    try:
        labels = read(content)
    except BadInput:
        return
    assert labels and all(any(section.kind in SAFETY for section in label.sections) for label in labels)


@SEEDED
@given(whole=st.sampled_from(WHOLE), at=st.floats(0, 1), cut=st.integers(0, 200), put=st.binary(max_size=4))
def test_damaged_bytes(read, whole, at, cut, put):
    start = int(at * len(whole))
    assert_usable_or_refused(read, whole[:start] + put + whole[start + cut :])


@SEEDED
@given(changes=st.dictionaries(st.sampled_from([*Sample().record(), "adverse_reactions_table"]), VALUES))
def test_records_of_the_wrong_shape(read, changes):
    assert_usable_or_refused(read, Sample().record() | changes)


def test_every_real_label_has_its_drug_and_its_reactions(data):
    paths = [*data.glob("labels/*/*"), *data.glob("services/openfda/label_record*")]
    assert len(paths) > 100
    for path in paths:
        (label,) = read_labels(path, CATALOG)
        assert label.ingredients and label.date, path.name
        assert {section.kind for section in label.sections} & {Kind.ADVERSE_REACTIONS, Kind.DRUG_FACTS}, (
            path.name
        )


def test_a_real_kit_is_its_drug_without_the_swabs(data):
    (label,) = read_labels(data / "labels/spl/humira-2013.xml", CATALOG)
    assert (label.ingredients, label.routes) == (("adalimumab",), ("subcutaneous",))


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("04/15", "2015-04-01"),
        ("06/1998", "1998-06-01"),
        ("06/98", "1998-06-01"),
        ("05/03/2015", "2015-05-03"),
    ],
)
def test_the_date_of_a_page(read, written, date):
    assert str(read(PAGE.replace("04/15", written))[0].date) == date
