import csv
import gzip
import json
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgap.core.document import Document, Kind
from labelgap.core.masking import MASK, masked, private_url, without_details
from labelgap.core.masking.rules import details_in
from labelgap.sources.cleaning.text import clean

REMOVED = [
    ("Pt Zorb Quibble DOB 04/12/1951 has a rash", "Pt [name] DOB [date] has a rash"),
    ("Pt. Zorb Q. Quibble reports cramps", "Pt. [name] reports cramps"),
    ("Pt Night Owl, D.O.B. 4-12-51: Nausea", "Pt [name], D.O.B. [date]: Nausea"),
    ("Patient: Quibble, Zorb (date of birth: April 12, 1951)", "Patient: [name] (date of birth: [date])"),
    ("PT ZORB QUIBBLE DOB 12APR1951 RASH", "PT [name] DOB [date] RASH"),
    ("pt zorb quibble dob 1951-04-12 rash", "pt [name] dob [date] rash"),
    ("Pt Zorb Quibble Nausea since May", "Pt [name] Nausea since May"),
    ("Pt Zorb Quibble Foobarol 5 mg", "Pt [name] Foobarol 5 mg"),
    ("Pt Zorb Quibble, 72 y/o, on Lipitor 20 mg", "Pt [name], 72 y/o, on Lipitor 20 mg"),
    ("Pt Zörb van der O'Quibble-Flurp's hair fell out", "Pt [name]'s hair fell out"),
    ("Spoke to Zorb Quibble, DOB12/04/1951.", "Spoke to [name], DOB[date]."),
    ("Rash. Zorb Quibble MRN 00123456", "Rash. [name] MRN [id]"),
    ("DOB: 19510412\nName: Zorb Quibble\nDrug: Lipitor", "DOB: [date]\nName: [name]\nDrug: Lipitor"),
    ("DOB 04/12/1951 20 mg since 03/04/2020", "DOB [date] 20 mg since 03/04/2020"),
    ("Patient ID 55123 has a rash", "Patient ID [id] has a rash"),
    ("patient id: AB-551, Zorb Quibble, has a rash", "patient id: [id], [name], has a rash"),
    ("Pt #55123, chart no. 12-3456, MRN 5512, MR#77", "Pt #[id], chart no. [id], MRN [id], MR#[id]"),
    ("Patient 55123 (hospital number H12345)", "Patient [id] (hospital number [id])"),
    ("ID: 55123. Rash.", "ID: [id]. Rash."),
    (
        "I am Zorb Quibble of Sampletown, born 3 March 1950, and it itches",
        "I am [name] of [address], born [date], and it itches",
    ),
    (
        "I'm Zorb Quibble from New Sampletown, Ohio, born in 1950.",
        "I'm [name] from [address], born in [date].",
    ),
    ("i am zorb quibble of sampletown, born 3/4/50", "i am [name] of [address], born [date]"),
    ("I was born on the 3rd of March, 1950.", "I was born on the [date]."),
    ("I was born in Sampletown on 3.4.1950", "I was born in Sampletown on [date]"),
    ("I am Zorb Quibble and I itch", "I am [name] and I itch"),
    ("hi my name is zorb and i itch", "hi my name is [name] and i itch"),
    ("My name is Zorb Quibble Lipitor gave me hives", "My name is [name] Lipitor gave me hives"),
    ("Mrs. Quibble rang. Quibble has hives.", "Mrs. [name] rang. [name] has hives."),
    ("My wife Zorb Quibble has hives", "My wife [name] has hives"),
    ("See example.org/?to=owl%40example.org&x=1", "See example.org/?to=[email]&x=1"),
    ("İİ Pt Zorb Quibble itches", "İİ Pt [name] itches"),
]
KEPT = [
    "I am Type 2 and I am Bipolar Type 1",
    "I am African American. I'm Very Happy With This",
    "I AM REALY TIERD OF PAIN",
    "I am Lipitor Free, and this is Seroquel XR",
    "The Patient Health Questionnaire and Patient Global Impression of Change",
    "Read the Patient Information Leaflet",
    "Pt Taking Lipitor 20 mg since 04/12/2019",
    "Pt Reports Hair Loss; PT INR 3.5",
    "Patient Severe Nausea, Pt Muscle Cramps",
    "Patient no 12, case #3 and patient 2 of 20000",
    "patient 50000 IU weekly, Rx 50000 units",
    "DOB 5-10-20 mcg/kg/min, DOB 10 micrograms",
    "It began after my son was born in 2005",
    "Infants born 1 May 1990 to 30 April 1995, or born in 1996",
    "On my birthday 3/4/2010 I started it",
    "PubMed ID 28661438, trial ID NCT01234567, ID 50",
    "I can't sign my name anymore",
    "MS Contin, Ms Contin, MR Imaging, and Mr. A",
    "Patient Steven Johnson syndrome",
    "Pt Foobarol Tablets",
    "Brand name: Foobarol Extra",
    "I gave my son Foobarol and my daughter Allegra",
    "Onset 04/12/2019, stopped 3 March 2020, lot number 55123",
]


def document(text, **fields):
    return Document("hash:" + "0" * 20, Kind.REVIEW, clean(text), **fields)


@pytest.mark.parametrize(("text", "stored"), REMOVED)
def test_what_is_introduced_is_removed(text, stored):
    assert without_details(document(text), b"secret").text == stored
    assert details_in(stored) == []


@pytest.mark.parametrize("text", KEPT)
def test_doses_onsets_drugs_and_terms_stay(text):
    assert without_details(document(text), b"secret") == document(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([text for text, _ in REMOVED] + KEPT) | st.text(), max_size=4).map(" ".join))
def test_masking_moves_nothing(text):
    stored = document(text).text
    shown = masked(document(text)).text
    assert all(new in (old, MASK) for old, new in zip(stored, shown, strict=True))


def test_every_field_is_covered_and_the_title_stays_the_first_line():
    fields = {"title": "Quibble again", "product": "Lipitor, Patient ID 55123", "condition": "DOB 1/2/1950"}
    stored = without_details(document("Quibble again\nPt Zorb Quibble itches", **fields), b"secret")
    assert (stored.title, stored.text) == ("[name] again", "[name] again\nPt [name] itches")
    assert (stored.product, stored.condition) == ("Lipitor, Patient ID [id]", "DOB [date]")


@pytest.mark.parametrize(
    ("url", "private"),
    [
        ("https://a.invalid/r?by=night.owl@example.org&p=2", "https://a.invalid/r?by=[email]&p=2"),
        ("https://a.invalid/u/owl%2Bx%40example.org/1", "https://a.invalid/u/[email]/1"),
        (
            "https://a.invalid/?to=%2Fr%3Fby%3Downl%2540example.org",
            "https://a.invalid/?to=%2Fr%3Fby%3D[email]",
        ),
        ("https://a.invalid/r#owl@example.org", "https://a.invalid/r#[email]"),
        ("https://owl@example.org:word@a.invalid/r", "https://a.invalid/r"),
        ("https://a.invalid/?mrn=55123&dob=1951-04-12&id=7", "https://a.invalid/?mrn=[id]&dob=[date]&id=7"),
        ("https://a.invalid/@member/logo@2x.png?q=a%20b", "https://a.invalid/@member/logo@2x.png?q=a%20b"),
    ],
)
def test_addresses(url, private):
    assert private_url(url) == private == private_url(private)


@pytest.mark.parametrize("unit", ["Pt ", "Pt Zorb ", "DOB ", "DOB 1/2/1950 Zorb ", "I am A", "%40a", "id 1-"])
def test_long_runs_take_no_longer_than_their_length(unit):
    def seconds(count):
        began = time.process_time()
        details_in(unit * count)
        return time.process_time() - began

    assert seconds(8_000) < 40 * max(seconds(800), 0.005)


def test_little_is_taken_from_real_reviews_and_abstracts(data):
    with gzip.open(data / "text" / "reviews.csv.gz", "rt", encoding="utf-8", newline="") as file:
        reviews = [details_in(clean(row["text"])) for row in csv.DictReader(file)]
    with gzip.open(data / "text" / "abstracts.jsonl.gz", "rt", encoding="utf-8") as file:
        papers = [details_in(clean("{title}\n{abstract}".format_map(json.loads(line)))) for line in file]
    assert Counter(detail.kind for found in reviews for detail in found) == {"name": 45, "date": 4}
    assert sum(map(bool, papers)) == 1
