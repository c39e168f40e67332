import re

import pytest

from labelgap.core.document import Reporter
from labelgap.core.mention import DrugName, Mention, Role
from labelgap.reading.tagger.course import Course
from labelgap.reading.text.sentences import sentences


def detailed(text):
    """Each "rash" and "nausea" as a side effect of Alpha, with its course."""
    effects = re.finditer("rash|nausea", text, re.IGNORECASE)
    mentions = [Mention(*found.span(), Role.ADVERSE, "Alpha", Reporter.PATIENT) for found in effects]
    names = [DrugName(*found.span(), found[0]) for found in re.finditer("Alpha|Beta", text)]
    course = Course(text, sentences(text), names, mentions)
    return [course.detailed(mention) for mention in mentions]


@pytest.mark.parametrize(
    ("text", "dose"),
    [
        ("Fine on 10mg. At 20 mg I got a rash.", "20 mg"),
        ("I take 2.5 mg/day. It works. I sleep well. I have a rash.", "2.5 mg/day"),
        ("Beta 50 mg did nothing, and Alpha gave me a rash.", None),
        ("A rash appeared and her glucose was 300 mg/dL.", None),
        ("I tried 5 mg. Then 10 mg. It works. I have a rash.", None),
    ],
)
def test_dose(text, dose):
    assert detailed(text)[0].dose == dose


@pytest.mark.parametrize(
    ("text", "onset"),
    [
        ("After about two weeks I got a rash.", "After about two weeks"),
        ("A rash came on the 3rd day.", "on the 3rd day"),
        ("Nausea within hours.", "within hours"),
        ("The nausea went away after 3 days.", None),
        ("It worked after a week. I have a rash.", None),
    ],
)
def test_onset(text, onset):
    assert detailed(text)[0].onset == onset


@pytest.mark.parametrize(
    ("text", "improved", "returned"),
    [
        ("I got a rash. I stopped it and it went away.", True, False),
        ("The rash resolved after discontinuation and recurred on rechallenge.", True, True),
        ("I got a rash. I quit. It cleared. I tried it again and it came back.", True, True),
        ("I got a rash. I stopped but it has not gone.", False, False),
        ("The rash went away by itself.", False, False),
        ("The rash was quite bad, then it went away.", False, False),
        ("If she stops it, the rash subsides.", True, False),
        ("I had a rash and quit. I restarted and it never came back.", False, False),
    ],
)
def test_stopping_and_restarting(text, improved, returned):
    mention = detailed(text)[0]
    assert (mention.dechallenge, mention.rechallenge) == (improved, returned)


def test_an_outcome_that_names_its_effect_leaves_the_others():
    mentions = detailed("I had a rash and nausea. When I stopped the nausea went away.")
    assert [mention.dechallenge for mention in mentions] == [False, True, True]
