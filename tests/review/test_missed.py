"""Effects that a reviewer marks as missed, and pages that a reviewer brings back."""

import pytest

from labelgap.core.errors import BadInput
from labelgap.core.mention import Role, Text
from labelgap.review.decisions import FindingChoice, PageChoice, PassageChoice
from labelgap.review.missed import locate
from labelgap.review.recording import undo
from labelgap_training.nightly.judgements import judged_documents
from labelgap_training.nightly.passages import taught_passages
from tests.review.staged import DRUG, TEXTS

MISSED = TEXTS | {"h": "Fine at first. Then the brush was full of hair, and I had hiccups."}


@pytest.fixture
def stage(stage):
    stage.run(MISSED, rejected=["h"])
    return stage


def taught(stage):
    """The words that the nightly job would teach the tagger, with their roles."""
    found = []
    for judged in judged_documents(stage.store):
        [annotated] = stage.workspace.resources().annotate([Text(judged.document.text, DRUG)])
        for example in taught_passages(judged, annotated):
            found += [(example.text[e.start : e.end], *e.roles) for e in example.effects]
    return found


def test_a_marked_effect_counts_is_taught_and_can_be_undone(stage):
    mark = stage.reviewer().mark_missed("h", "Brush was  full of hair", effect="alopecia")
    assert stage.counts["hair-loss"] == 4 and stage.now.report.sources[0].relevant == 8
    assert [e.marked_by for e in stage.now.findings["hair-loss"].evidence if e.document == "h"] == ["first"]
    assert ("brush was full of hair", Role.ADVERSE) in taught(stage)
    undo(stage.store.decisions, mark, "first")
    assert stage.counts["hair-loss"] == 3 and taught(stage) == []


def test_a_new_effect_becomes_a_single_report_that_can_be_decided(stage):
    stage.reviewer().mark_missed("h", "hiccups")
    stage.reviewer().decide("hiccups", FindingChoice.CONFIRMED)
    assert [(f.effect, f.decision.choice) for f in stage.now.report.single_reports] == [
        ("hiccups", "confirmed")
    ]


def test_judging_a_marked_passage_has_the_last_word(stage):
    stage.reviewer().mark_missed("h", "full of hair", effect="hair loss")
    stage.reviewer().judge_passage("hair-loss", "h", PassageChoice.RIGHT)
    assert stage.counts["hair-loss"] == 4
    stage.reviewer().judge_passage("hair-loss", "h", PassageChoice.DENIED)
    assert stage.counts["hair-loss"] == 3
    assert [role for words, role in taught(stage) if words == "full of hair"] == [Role.NEGATED]


def test_a_mark_counts_once_and_only_where_its_document_is_read(stage):
    stage.reviewer().mark_missed("h", "full of hair", effect="hair loss")
    stage.run(MISSED | {"h": MISSED["h"].replace("full of hair", "[full of hair|hair-loss]")})
    assert stage.counts["hair-loss"] == 4
    stage.run(TEXTS)
    assert stage.counts["hair-loss"] == 3
    with pytest.raises(BadInput, match="did not read"):
        stage.reviewer().mark_missed("h", "hiccups")
    stage.erase("h")
    assert taught(stage) == []


def test_a_copy_of_a_counted_report_adds_nothing(stage):
    report = stage.run(MISSED)
    next(page for page in report.passages if page.document == "b").repeats = ["h"]
    stage.store_run(report)
    with pytest.raises(BadInput, match="already counts for hair loss"):
        stage.reviewer().mark_missed("h", "full of hair", effect="hair loss")


@pytest.mark.parametrize(
    ("document", "words", "complaint"),
    [
        ("h", "gout", "not in this document"),
        ("h", "...", "not in this document"),
        ("h", "first", "no exact side effect"),
        ("b", "hair loss", "already counts"),
        ("e", "ears ring", "Mark it relevant first"),
    ],
)
def test_a_mark_that_makes_no_sense_is_refused(stage, document, words, complaint):
    stage.reviewer().judge_page("e", PageChoice.IRRELEVANT)
    with pytest.raises(BadInput, match=complaint):
        stage.reviewer().mark_missed(document, words)


def test_words_are_found_where_they_were_selected_and_grown_to_whole_ones():
    text = "A crash, no rash, then a rash."
    assert [locate("rash", text, near) for near in (0, 25)] == [(12, 16), (25, 29)]
    assert locate("hen a ra", text, 0) == (18, 29)


def test_a_page_that_is_brought_back_is_no_longer_set_aside(stage):
    stage.run(rejected=["a"])
    stage.reviewer().judge_page("a", PageChoice.RELEVANT)
    assert [entry.effect for entry in stage.now.report.set_aside if entry.reason == "rejected document"] == []
