import pytest

from labelgap.sources.extract.study_types import study_type


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hiccups on zorvatin: a case report and review of the literature", "case report"),
        ("Three fatal cases of zorvatin poisoning", "case report"),
        ("Zorvatin-induced hiccups in an elderly woman", "case report"),
        ("Zorvatin and hiccups\nWe describe two patients who had hiccups.", "case report"),
        ("Zorvatin and hiccups\nA 54-year-old man began to hiccup.", "case report"),
        ("Zorvatin and hiccups: a systematic review and meta-analysis of randomized trials", "meta-analysis"),
        ("Zorvatin and hiccups: a systematic review of case reports", "review"),
        ("Zorvatin: an update\nThis review covers the randomized trials.", "review"),
        ("A randomised trial of zorvatin", "trial"),
        ("Zorvatin for gout\nIn all, 200 adults were randomly assigned to zorvatin or placebo.", "trial"),
        ("Zorvatin and hiccups: a case-control study", "observational"),
        ("Hiccups on zorvatin: a retrospective chart review", "observational"),
        ("Zorvatin and hiccups\nWe made a disproportionality analysis of reports.", "observational"),
        ("Zorvatin and hiccups", None),
    ],
)
def test_the_wording_tells_when_there_is_no_publication_type(text, expected):
    assert study_type(text, ["journal article"]) == expected


def test_the_indexers_outrank_the_wording_but_a_publisher_does_not():
    title = "Zorvatin and hiccups: a meta-analysis"
    assert study_type(title, ["review"]) == "meta-analysis"
    assert study_type(title, ["review"], ["Humans"]) == "review"
    assert study_type("Zorvatin and hiccups", ["journal article"], ["Cohort Studies"]) == "observational"
    assert study_type("Zorvatin and hiccups", ["clinical trial protocol"]) is None
