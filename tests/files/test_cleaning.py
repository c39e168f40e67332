import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgap.sources.cleaning.authors import hashed_author
from labelgap.sources.cleaning.text import clean

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
words = st.lists(st.sampled_from(["I", "took", "it", "daily,", "dizzy.", "naïve", "(bad)"]), max_size=5)


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("a &quot;fog&quot; &amp; more", 'a "fog" & more'),
        ("a &amp;quot;fog&amp;amp;quot; &amp;amp; it&amp;#39;s", 'a "fog" & it\'s'),
        ("pain&numbness, this&nothing; ?a=1&copy=2", "pain&numbness, this&nothing; ?a=1&copy=2"),
        ("it&#146;s&#160;bad&#0;", "it’s bad\ufffd"),
        ("diz\0zy\x07 \x1b[31mred\x1b[0m nau\xadsea\u200b\ud83d", "dizzy red nausea"),
        (" one  two \r\n\r\n three\rfour\u2028five ", "one two\nthree\nfour\nfive"),
        ("Nausea \t 12%\t\t3%", "Nausea\t12%\t\t3%"),
        ("cafe\u0301", "café"),
        ("write to a.b+c@mail.example.org.", "write to [email]."),
        ("me(at)example(dot)com or ME@EXAMPLE.COM", "[email] or [email]"),
        ("(212) 555-0123, 1-800-555-0199 or 212.555.0123.", "[phone], [phone] or [phone]."),
        ("+44 20 7946 0958 or 020 7946 0958", "[phone] or [phone]"),
        ("me@example.comThanks, or owl @ yahoo.com", "[email]Thanks, or [email]"),
        ("212 555 0123, 2125550123 or 07700900123.", "[phone], [phone] or [phone]."),
        ("PHONE#2125550123", "PHONE#[phone]"),
        ("call me at 555-0123 or text 212 555 0123", "call me at [phone] or text [phone]"),
        ("mine is 123-45-6789", "mine is [id]"),
        ("MRN: 00123456, member ID XYZ1234567", "MRN: [id], member ID [id]"),
        ("NHS number 999 123 4567", "NHS number [id]"),
        ("I live at 14 Elm Street and it hurts", "I live at [address] and it hurts"),
        ("at 2200 N. 5th Ave. Apt 3B, Sampletown, TX 78000.", "at [address]."),
        ("9 mill pond dr, Sampletown OH 43000-1234 is mine", "[address] is mine"),
        ("Write to P.O. Box 12, Sampletown, CA 90000", "Write to [address]"),
        ("It itched. Kind regards, Night Owl", "It itched. Kind regards, [name]"),
        ("It itched.\nSincerely,\nN. Owl\nowl@example.com", "It itched.\nSincerely,\n[name]\n[email]"),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean(raw) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "50-325-40 mg, then 250-500-1000 mg, then 250 500 1000",
        "1000-1500 calories from 2001-2002",
        "on 11-17-2010, 2010-11-17 and 17.11.2010 at 10:30",
        "I had to call on 11-17-2010",
        "platelets 150,000-450,000, BP 120/80, CK 12000 U/L, p=0.00012",
        "PMID: 28661438; PMID 10051933",
        "doi:10.1000/212-555-0123 and 10.1016/S0140-6736(20)30183-5",
        "NCT01234567, ISRCTN12345678, EudraCT 2004-001234-56",
        "NDC 0071-0155-23, CAS 134523-00-5",
        "one dose@5.30pm, 10mg@night",
        "look @ example.com",
        "patient no 12 of 20000",
        "8 months down the road, or 2 BLOCKS DOWN THE STREET",
        "In 2008 Dr Owl gave me 300 Mg St. John's Wort, then 2 Head CT scans",
        "a 12 Lead ST change in 120 Fatal Road Traffic Accidents",
        "In 2008 Wall Street fell, and 30 Percocet Street value rose",
        "2 capsules way Too Much 50000 IU",
        "2 Pill Box 3 times",
        "Thanks, Lipitor",
        "IN REGARDS TO PAIN",
        "Sincerely, I had Hives",
    ],
)
def test_medical_numbers_stay(text):
    assert clean(text) == text


@seeded
@given(st.text(st.characters(exclude_characters="&")))
def test_cleaning_twice_changes_nothing(text):
    assert clean(clean(text)) == clean(text)


@seeded
@given(st.text(st.characters(exclude_categories=())) | st.text(" \t\r\n\0\xa0a&#;10x"))
def test_any_text_comes_out_storable(text):
    cleaned = clean(text)
    assert b"\0" not in cleaned.encode()
    assert "  " not in cleaned
    assert all(line and line == line.strip() for line in cleaned.splitlines())


@seeded
@given(words, st.from_regex(r"[a-z][a-z0-9_]{0,9}@[a-z]{1,9}\.(com|co\.uk)", fullmatch=True), words)
def test_an_address_goes_and_its_neighbours_stay(before, address, after):
    assert clean(" ".join([*before, address, *after])) == " ".join([*before, "[email]", *after])


@seeded
@given(words, st.integers(1, 99_999), st.integers(1, 99_999), st.dates(), words)
def test_doses_and_dates_stay(before, low, high, date, after):
    text = " ".join([*before, f"{low}-{high} mg since {date} ({date.month}-{date.day}-{date.year})", *after])
    assert clean(text) == text


@pytest.mark.parametrize("unit", ["a", "1", "a.", "a@", "1-", "call ", "1 Elm "])
def test_long_runs_are_read(unit):
    text = ("x@y 12345 " + unit * 100_000).strip()
    assert clean(text) == text


def test_an_author_hash_depends_on_the_secret_and_not_on_spelling():
    assert hashed_author(" Night  Owl", b"a") == hashed_author("night owl", b"a")
    assert len({hashed_author("owl", b"a"), hashed_author("owl", b"b"), hashed_author("lark", b"a")}) == 3


def test_few_real_reviews_lose_an_address_or_a_signature(data):
    with gzip.open(data / "text" / "reviews.csv.gz", "rt", encoding="utf-8", newline="") as file:
        text = "\n".join(clean(row["text"]) for row in csv.DictReader(file))
    assert (text.count("[address]"), text.count("[name]")) == (4, 11)
