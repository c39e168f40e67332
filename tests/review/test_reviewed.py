"""Decisions over a stored run, and over the runs that follow it."""

import sqlite3
from contextlib import closing

import pytest

from labelgap.core.errors import BadInput
from labelgap.core.label import Status
from labelgap.review import history
from labelgap.review.decisions import FindingChoice, PageChoice, PassageChoice, training_decisions
from labelgap.review.queue import is_open
from labelgap.review.recording import undo
from tests.review.staged import DRUG, TEXTS

WHISTLE = "words:head whistle"
UNTOUCHED = {"hair-loss": 3, "acne": 2, WHISTLE: 2}


def renamed(old, new):
    return {key: text.replace(f"|{old}]", f"|{new}]") for key, text in TEXTS.items()}


def more_hair_loss(count):
    return TEXTS | {f"more-{n}": f"Report {n} of [hair loss|hair-loss]." for n in range(count)}


def test_a_wrong_passage_leaves_the_count_score_and_ratio_until_it_is_undone(stage):
    before = stage.now.findings["hair-loss"]
    decision = stage.reviewer().judge_passage("hair-loss", "a", PassageChoice.OTHER_DRUG)
    after = stage.now.findings["hair-loss"]
    assert stage.counts == UNTOUCHED | {"hair-loss": 2}
    assert (after.counts.by_year, after.disproportion.a, after.disproportion.b) == ({2024: 2}, 2, 5)
    assert after.score < before.score and after.why.startswith("Reported in 2 of")
    assert [(e.document, e.judgement) for e in stage.now.passages(after)][:2] == [
        ("a", "other drug"),
        ("b", None),
    ]
    undo(stage.store.decisions, decision, "second")
    assert stage.now.findings["hair-loss"] == before


def test_a_finding_that_falls_below_the_floor_leaves_the_ranking_and_keeps_its_page(stage):
    stage.reviewer().judge_passage("acne", "a", PassageChoice.DENIED)
    assert "acne" not in stage.counts
    stage.reviewer().judge_passage("acne", "d", PassageChoice.DUPLICATE)
    assert stage.now.findings["acne"].reports == 0
    stage.reviewer().judge_passage("acne", "d", PassageChoice.RIGHT)
    assert stage.now.findings["acne"].reports == 1


def test_a_decision_outlasts_a_run_in_which_its_finding_is_below_the_floor(stage):
    stage.reviewer().decide("acne", FindingChoice.CONFIRMED)
    stage.run({key: text for key, text in TEXTS.items() if key != "d"})
    acne = stage.now.findings["acne"]
    assert (acne.reports, acne.decision.choice, "acne" in stage.counts) == (1, "confirmed", False)


def test_a_corrected_effect_moves_the_report_and_can_make_a_finding(stage):
    stage.reviewer().judge_passage(WHISTLE, "f", PassageChoice.WRONG_EFFECT, "ringing in ears")
    assert stage.counts == {"hair-loss": 3, "acne": 2, "tinnitus": 2}
    assert stage.now.findings["tinnitus"].status is Status.UNLISTED
    stage.reviewer().judge_passage("tinnitus", "f", PassageChoice.RIGHT)
    assert stage.counts["tinnitus"] == 2


def test_a_report_moved_to_an_effect_on_the_label_is_listed(stage):
    stage.reviewer().judge_passage("acne", "d", PassageChoice.WRONG_EFFECT, "vomiting")
    assert stage.now.findings["vomiting"].status is Status.LISTED


def test_a_merge_counts_each_document_once_and_its_passages_can_still_be_judged(stage):
    stage.reviewer().merge("acne", "hair loss")
    assert stage.counts == {"hair-loss": 4, WHISTLE: 2}
    assert stage.now.findings["hair-loss"].includes == ["acne"]
    assert stage.reviewer().judge_passage("hair-loss", "d", PassageChoice.DENIED).effect_id == "acne"
    assert stage.counts["hair-loss"] == 3


def test_merges_chain_and_never_go_in_a_circle(stage):
    first, second = stage.reviewer("first"), stage.reviewer("second")
    first.merge("acne", "hair loss")
    second.merge("hair-loss", "acne")
    assert stage.counts == {"hair-loss": 4, WHISTLE: 2}
    with pytest.raises(BadInput, match="already counts as"):
        stage.reviewer().merge("hair-loss", "acne")
    stage.reviewer().merge("hair-loss", "head whistle")
    assert stage.counts == {WHISTLE: 6}


def test_a_page_can_be_taken_out_of_every_finding_or_brought_back_in(stage):
    stage.run(TEXTS | {"h": "Now I have [tinnitus|tinnitus]."}, rejected=["h"])
    stage.reviewer().judge_page("a", PageChoice.IRRELEVANT)
    stage.reviewer().judge_page("h", PageChoice.RELEVANT)
    assert stage.counts == {"hair-loss": 2, WHISTLE: 2, "tinnitus": 2}
    assert stage.now.report.rejected[0].judgement == "relevant"


def test_an_overruled_verdict_moves_the_finding_and_keeps_the_first_one(stage):
    stage.reviewer(note="See section 6.2").overrule("hair-loss", Status.LISTED)
    last = stage.now.report.findings[-1]
    assert (last.effect_id, last.status, last.overruled.was) == ("hair-loss", "listed", "unlisted")
    assert last.overruled.note == "See section 6.2"


def test_a_refuted_finding_comes_back_only_when_its_evidence_has_clearly_grown(stage):
    stage.reviewer().decide("hair-loss", FindingChoice.REFUTED)
    stage.run(more_hair_loss(2))
    assert "hair-loss" not in stage.counts and stage.now.report.refuted[0].reports == 5
    stage.run(more_hair_loss(3))
    back = stage.now.report.findings[0]
    assert (back.effect_id, back.decision.reports, is_open(back)) == ("hair-loss", 3, True)
    stage.reviewer().decide("hair-loss", FindingChoice.REFUTED)
    assert "hair-loss" not in stage.counts


def test_decisions_follow_an_effect_that_a_new_dictionary_names(stage):
    stage.reviewer().decide(WHISTLE, FindingChoice.MONITOR)
    stage.reviewer().judge_passage(WHISTLE, "f", PassageChoice.OTHER_DRUG)
    shifted = {"f": "A whistle [in my head since|tinnitus] I started."}
    stage.run(renamed(WHISTLE, "tinnitus") | shifted, model="2")
    tinnitus = stage.now.findings["tinnitus"]
    assert (tinnitus.decision.choice, [e.document for e in tinnitus.evidence]) == ("monitor", ["e", "g"])
    assert [d.choice for d in history.on_finding(stage.now, tinnitus)] == ["other drug", "monitor"]


def test_a_merge_follows_a_renamed_effect_on_either_side(stage):
    stage.reviewer().merge("acne", "head whistle")
    stage.run(renamed("acne", "oily-skin"))
    assert stage.counts == {WHISTLE: 4, "hair-loss": 3}
    stage.run(renamed(WHISTLE, "tinnitus"))
    assert stage.counts == {"tinnitus": 5, "hair-loss": 3}


def test_refuting_a_small_finding_does_not_hide_a_large_one_that_absorbs_it(stage):
    stage.reviewer().decide(WHISTLE, FindingChoice.REFUTED)
    stage.run(renamed(WHISTLE, "hair-loss"))
    assert stage.counts["hair-loss"] == 5 and stage.now.findings["hair-loss"].decision is None


def test_a_finding_made_of_moved_reports_never_stands_in_for_where_they_came_from(stage):
    moved = [
        stage.reviewer().judge_passage("hair-loss", key, PassageChoice.WRONG_EFFECT, "gout") for key in "bc"
    ]
    stage.reviewer().decide("gout", FindingChoice.REFUTED)
    stage.reviewer().merge("gout", "acne")
    for decision in moved:
        undo(stage.store.decisions, decision, "first")
    assert stage.counts == UNTOUCHED


def test_a_wrong_effect_that_a_new_model_mends_counts_again(stage):
    stage.reviewer().judge_passage(WHISTLE, "f", PassageChoice.WRONG_EFFECT)
    stage.run(renamed(WHISTLE, "tinnitus"))
    assert stage.counts["tinnitus"] == 3


def test_a_judgement_holds_for_a_later_state_of_the_same_web_page(stage):
    page = "url:https://forum.example/1#"
    stage.run(TEXTS | {page + "0" * 16: "I got [acne|acne]."})
    stage.reviewer().judge_passage("acne", page + "0" * 16, PassageChoice.OTHER_DRUG)
    stage.run(TEXTS | {page + "1" * 16: "Edited to add a greeting. I got [acne|acne]."})
    assert stage.counts["acne"] == 2


def test_undoing_brings_back_the_earlier_decision_and_history_keeps_all_three(stage):
    stage.reviewer("first", "Plausible").decide("acne", FindingChoice.CONFIRMED)
    later = stage.reviewer("second").decide("acne", FindingChoice.REFUTED)
    undone = undo(stage.store.decisions, later, "second")
    assert stage.now.findings["acne"].decision.note == "Plausible"
    entries = history.entries(stage.now.history, stage.now.history, stage.store.documents)
    assert [entry.state for entry in entries] == ["stands", "undone", "undo"]
    seen = entries[0].seen
    assert (seen.models, seen.labels, seen.spans[1]) == (
        {"reader": "1"},
        ("LIPITOR, version 3",),
        ("d", 10, 14),
    )
    for again in (later, undone):
        with pytest.raises(BadInput, match="undone"):
            undo(stage.store.decisions, again, "second")


def test_the_database_holds_no_copied_text_and_refuses_to_rewrite_history(stage):
    stage.reviewer().judge_passage("hair-loss", "c", PassageChoice.RIGHT)
    with closing(sqlite3.connect(stage.workspace.settings.home / "labelgap.db")) as database:
        assert "bald" not in str(database.execute("SELECT * FROM decision").fetchall())
        for statement in ("DELETE FROM decision", "UPDATE decision SET note = 'x'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)


def test_training_gets_the_standing_judgements_of_documents_that_still_exist(stage):
    reviewer = stage.reviewer()
    reviewer.decide("acne", FindingChoice.CONFIRMED)
    reviewer.judge_passage("acne", "d", PassageChoice.RIGHT)
    reviewer.judge_passage("acne", "d", PassageChoice.WRONG_EFFECT, "hair loss")
    undo(stage.store.decisions, reviewer.judge_page("b", PageChoice.IRRELEVANT), "first")
    reviewer.judge_page("c", PageChoice.RELEVANT)
    reviewer.merge(WHISTLE, "tinnitus")
    stage.erase("c")
    assert [
        (d.drug, d.subject, d.document, d.start, d.effect_id, d.target_id)
        for d in training_decisions(stage.store)
    ] == [
        (DRUG, "passage", "d", 10, "acne", "hair-loss"),
        (DRUG, "merge", None, None, WHISTLE, "tinnitus"),
    ]
