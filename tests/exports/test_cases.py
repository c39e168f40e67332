"""What the line listing takes from a text. All the texts are invented."""

import datetime
import re

import pytest

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.paper import Citation, PaperDetails
from labelgap.core.settings import Settings
from labelgap.findings.report import Evidence
from labelgap.review.export.cases import printed
from labelgap.review.export.cases.listing import Source, line_listing
from labelgap.review.export.cases.patient import patient_in
from labelgap.review.export.cases.printed import particulars
from labelgap.review.export.citations import References, citation
from labelgap.review.export.printing.blocks import spans
from labelgap.run.resources import Resources

PATIENT, CAREGIVER, PAPER = Reporter.PATIENT, Reporter.CAREGIVER, Reporter.LITERATURE


@pytest.mark.parametrize(
    ("reporter", "text", "age", "sex"),
    [
        (PATIENT, "I am a 54 year old woman and it itches.", "54", "female"),
        (PATIENT, "I'm only 41 and cannot get up.", "41", None),
        (PATIENT, "Male 62. It hurts.", "62", "male"),
        (PATIENT, "I was an active 56y.o. male before this.", "56", "male"),
        (PATIENT, "I am 5 weeks in, I am 160 lbs, and I am 100% sure.", None, None),
        (PATIENT, "I walk like a 90 year old man, and feel as if I am 80.", None, None),
        (PATIENT, "I am 50 but feel like an old woman.", "50", None),
        (PATIENT, "My husband and my 8 year old son noticed that my periods stopped.", None, None),
        (PATIENT, "I have a 20 year old injury.", None, None),
        (CAREGIVER, "My 84-year-old mother takes it. I am 60.", "84", "female"),
        (CAREGIVER, "My son is 7 and sleeps badly.", "7", "male"),
        (CAREGIVER, "My husband and my daughter both take it.", None, None),
        (PAPER, "A 37-year-old white woman was admitted. Twelve cases are known.", "37", "female"),
        (PAPER, "A six-month-old boy had a rash.", "6 months", "male"),
        (PAPER, "The patient said that her skin itched.", None, "female"),
        (PAPER, "It is common in women over 65 years.", None, None),
    ],
)
def test_age_and_sex_are_those_stated_of_the_patient(reporter, text, age, sex):
    patient = patient_in(text, reporter)
    assert (patient.age and str(patient.age), patient.sex, patient.several) == (age, sex, False)


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    return Resources(Settings(home=tmp_path_factory.mktemp("empty"), workers=1)).catalog


def source_of(marked, kind=Kind.REVIEW, rest="", **read):
    """The effect is in brackets, and `read` is what the reader made of the text."""
    text, effect = re.sub(r"[][]", "", marked), re.search(r"\[.*\]", marked)
    evidence = Evidence(
        document="a",
        source="imported",
        kind=kind,
        offset=0,
        length=len(text),
        passage=text,
        start=effect.start(),
        end=effect.end() - 2,
        form="",
        confidence=1,
        reporter=PAPER if kind is Kind.PAPER else PATIENT,
        **{"study_type": "case report"} | read,
    )
    return Source(evidence, Document("a", kind, text + rest))


@pytest.fixture
def listed(catalog):
    def values(*text, **read):
        cases = line_listing([source_of(*text, **read)], catalog.resolve("Lipitor"), catalog)
        return {name: value for name, value in particulars(cases[0]).items() if value} if cases else None

    return values


@pytest.mark.parametrize(
    ("text", "read", "expected"),
    [
        ("On 10 mg twice daily I got [hives].", {"dose": "10 mg"}, {"Dose": "10 mg twice daily"}),
        ("I take Lipitor (20 mg). Later came [hives].", {}, {"Dose": "20 mg"}),
        ("I take 6mg AM and 5mg PM. I get [hives].", {"dose": "5mg"}, {"Dose": "6mg AM and 5mg PM"}),
        ("Lipitor 10 mg and 5 mg Norvasc gave me [hives].", {"dose": "10 mg"}, {"Dose": "10 mg"}),
        ("I needed 40 units of plasma for the [bleeding].", {"dose": "40 units"}, {}),
        (
            "3 days after the first dose I had [hives].",
            {"onset": "3 days after"},
            {"Onset": "3 days after the first dose"},
        ),
        ("The [hives] went away 3 days after the holiday.", {}, {}),
        ("I had [hives], nothing bad, after 2 days I felt so much better.", {}, {}),
        ("I had [hives], and within a week was feeling a lot better.", {}, {}),
        ("I took 12 Lipitor 40 mg tablets and got [hives].", {}, {"Dose": "12 × 40 mg"}),
        ("After 3 months of no sugar I have [hives].", {"onset": "After 3 months"}, {}),
        ("I put up with [hives], but on day 4 I fainted.", {"onset": "on day 4"}, {}),
        ("Within a week I had [hives].", {"onset": "Within a week"}, {"Onset": "within a week"}),
        ("After two weeks I had cramps. Now I have [hives].", {}, {}),
        ("I have [hives], and will stop it to see if they go away.", {"dechallenge": True}, {}),
        ("I had [hives], came off it and was better.", {}, {"Dechallenge": "positive"}),
        ("I stopped it, but the [hives] have not improved.", {}, {}),
        ("It gave me [hives].", {"other_drugs": ["choesterol", "warfarin"]}, {"Other drugs": "warfarin"}),
    ],
)
def test_the_course_is_checked_against_the_text(listed, text, read, expected):
    assert listed(text, **read) == expected


def test_a_doubtful_case_comes_last_and_is_marked_wherever_it_is_shown(catalog):
    doubtful = source_of("Within a week on Lipitor 20 mg the [pills smelt].", doubtful=True)
    drug = catalog.resolve("Lipitor")
    cases = line_listing([doubtful, source_of("It gave me [hives].")], drug, catalog)
    assert cases[1].source is doubtful and cases[1].details > cases[0].details
    assert "1 may be misread." in printed.summary(cases)
    table, _legend = printed.listing(cases, References(), lambda _case: None)
    marked = [any("Doubtful" in span.text for span in spans(row.below)) for row in table.rows]
    assert marked == [False, True]
    assert [bool(row[-1]) for row in printed.cases_table(cases, "Lipitor", "hives").rows] == marked


def test_a_case_report_is_read_whole(listed):
    abstract = (
        "\nA 61-year-old man developed a rash after three months of treatment. Blood urea was high. "
        "The lesions resolved when atorvastatin was withdrawn. They reappeared on rechallenge."
    )
    read = {"other_drugs": ["digoxin", "urea"], "also_blamed": ["digoxin"]}
    assert listed("Atorvastatin-induced [eczema]", Kind.PAPER, abstract, **read) == {
        "Age": "61",
        "Sex": "male",
        "Onset": "after three months of treatment",
        "Dechallenge": "positive",
        "Rechallenge": "positive",
        "Other drugs": "digoxin (also blamed)",
    }
    general = "\nEczema develops soon after initiation. The protein loss rose to 12.8 g."
    assert listed("Atorvastatin and [eczema]", Kind.PAPER, general, dose="12.8 g") == {}
    other = "\nThe rash resolved when digoxin was withdrawn."
    assert "Dechallenge" not in listed("Atorvastatin and [eczema]", Kind.PAPER, other, **read)


def test_nothing_is_taken_from_other_people(listed):
    series = "A 30-year-old man and a 45-year-old woman had [eczema] after 2 weeks of atorvastatin 10 mg."
    assert listed(series, Kind.PAPER) == {"Age": "several"}
    assert listed("It gave me [hives].", Kind.PAGE, "\nI am a 70 year old man on Lipitor 80 mg.") == {}
    assert listed("[Eczema] was commoner on atorvastatin.", Kind.PAPER, study_type="trial") is None


def test_citations_follow_vancouver_and_invent_no_day():
    cited = Citation(tuple(f"Author{n}, AB" for n in range(7)), "Invented J", "12", "3", "45-50")
    day = datetime.date(2020, 1, 1)
    paper = Document(
        "pmid:7", Kind.PAPER, "", "Does it itch?", doi="10.1/a", date=day, paper=PaperDetails(cited)
    )
    authors = ", ".join(f"Author{n} AB" for n in range(6))
    assert (
        citation(paper)
        == f"{authors}, et al. Does it itch? Invented J. 2020;12(3):45-50. doi:10.1/a. PMID: 7."
    )
    review = Document("row:import:17:abc", Kind.REVIEW, "", date=day.replace(month=5), product="Lipitor")
    assert citation(review, PATIENT) == "Patient’s review, May 2020. On Lipitor."
    assert (
        citation(Document("row:ward:ADR-17:abc", Kind.NOTE, "", date=day.replace(day=9)))
        == "Note ADR-17, 9 Jan 2020."
    )
