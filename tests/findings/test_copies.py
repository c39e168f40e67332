import datetime

import pytest

from labelgap.core.document import Document, Kind
from labelgap.findings.copies import group_copies

STORY = "After six weeks on this tablet my hair began to come out in handfuls every time I washed it"
OTHER = (
    "My hair thinned a little in the second year, but my numbers are good and I mean to stay on it for now"
)
DAY = datetime.date(2024, 5, 1)


def merged(one, other, kind=Kind.REVIEW):
    documents = [Document(key=str(n), kind=kind, **fields) for n, fields in enumerate((one, other))]
    return group_copies(documents) == [0, 0]


@pytest.mark.parametrize(
    ("one", "other", "kind", "expected"),
    [
        ({"text": STORY}, {"text": OTHER}, Kind.REVIEW, False),
        ({"text": STORY}, {"text": STORY.upper() + "!!"}, Kind.REVIEW, True),
        ({"text": STORY}, {"text": STORY + ". Sorry, posted twice"}, Kind.REVIEW, True),
        ({"text": "weight gain"}, {"text": "Weight gain"}, Kind.REVIEW, False),
        ({"text": "weight gain", "date": DAY}, {"text": "Weight gain", "date": DAY}, Kind.REVIEW, True),
        ({"text": STORY, "author": "a1"}, {"text": OTHER, "author": "a1"}, Kind.POST, True),
        ({"text": STORY, "author": "a1"}, {"text": OTHER, "author": "a1"}, Kind.PAPER, False),
        ({"text": STORY, "url": "http://a/1"}, {"text": OTHER, "url": "http://a/1"}, Kind.PAGE, True),
        ({"text": STORY, "url": "http://a/1"}, {"text": OTHER, "url": "http://a/1"}, Kind.POST, False),
        ({"text": STORY, "doi": "10.1/AB"}, {"text": OTHER, "doi": "10.1/ab"}, Kind.PAPER, True),
    ],
)
def test_what_counts_as_the_same_report(one, other, kind, expected):
    assert merged(one, other, kind) is expected


def test_copies_join_through_each_other():
    fields = [
        {"text": STORY},
        {"text": OTHER, "author": "a1"},
        {"text": STORY, "author": "a1"},
        {"text": "Fine."},
    ]
    assert group_copies([Document(key=str(n), kind=Kind.POST, **f) for n, f in enumerate(fields)]) == [
        0,
        0,
        0,
        3,
    ]


TOLD = (
    "I keep bees and drive a forklift at the cannery in Tacoma. Since starting this my ankles swell so badly "
    "that I cannot get my waders on."
)
RETOLD = (
    "Forgot to say: with ankles like these the waders are hopeless, and the cannery has taken me off the "
    "forklift. My neighbour is minding the bees for now."
)
STRANGER = (
    "Since starting this my ankles swell, and I had to buy new shoes for my daughter's wedding, and "
    "my cardiologist wants to try a diuretic."
)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"text": RETOLD, "date": DAY}, True),
        ({"text": RETOLD, "date": DAY + datetime.timedelta(days=30)}, False),
        ({"text": RETOLD, "date": DAY, "author": "someone else"}, False),
        ({"text": STRANGER, "date": DAY}, False),
    ],
)
def test_one_story_told_twice_on_a_day_is_one_report(other, expected):
    assert merged({"text": TOLD, "date": DAY, "author": "someone"}, other) is expected
