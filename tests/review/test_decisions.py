"""A decision does what its message says, once, and keeps its note."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from labelgap.review.decisions import FindingChoice, PassageChoice
from labelgap.review.recording import undo
from tests.product import find, labelgap, serving, stock

DECISIONS = "/api/drugs/Lipitor/decisions"
HAIR_LOSS = {"subject": "finding", "effect_id": "hair-loss"}


def test_striking_a_passage_after_a_merge_strikes_both_of_its_effects(stage):
    merge = stage.reviewer().merge("acne", "hair loss")
    assert stage.counts["hair-loss"] == 4
    stage.reviewer().judge_passage("hair-loss", "a", PassageChoice.OTHER_DRUG)
    assert stage.counts["hair-loss"] == 3
    stage.reviewer().judge_passage("hair-loss", "a", PassageChoice.RIGHT)
    assert stage.counts["hair-loss"] == 4
    undo(stage.store.decisions, merge, "first")
    assert (stage.counts["hair-loss"], stage.counts["acne"]) == (3, 2)


def test_a_passage_struck_before_a_merge_still_counts_for_its_other_effect(stage):
    stage.reviewer().judge_passage("hair-loss", "a", PassageChoice.DENIED)
    stage.reviewer().merge("acne", "hair loss")
    assert stage.counts["hair-loss"] == 4


@pytest.mark.parametrize(
    "asked",
    [
        HAIR_LOSS | {"choice": "refuted"},
        {"subject": "passage", "effect_id": "hair-loss", "document": "a", "choice": "denied"},
    ],
)
def test_a_decision_sent_twice_is_taken_back_by_one_undo(asked, stage, client):
    with ThreadPoolExecutor() as threads:
        [number] = set(threads.map(lambda _: client.post(DECISIONS, json=asked).json()["id"], range(3)))
    client.post(f"/api/decisions/{number}/undo").raise_for_status()
    assert stage.counts["hair-loss"] == 3
    assert client.post(DECISIONS, json=asked).json()["id"] > number


def test_changing_a_decision_keeps_its_note_in_the_exports(stage, client):
    stage.reviewer(note="Three clear reports.").decide("hair-loss", FindingChoice.CONFIRMED)
    slip = stage.reviewer(note="Wrong row.").decide("hair-loss", FindingChoice.REFUTED)
    undo(stage.store.decisions, slip, "first")
    stage.reviewer("second").decide("hair-loss", FindingChoice.MONITOR)
    row = next(csv.DictReader(io.StringIO(client.get("/drugs/Lipitor/export.csv").text)))
    assert row["Decision"] == "monitor"
    assert row["Note"].startswith("Earlier, confirmed by first")
    assert row["Note"].endswith("Three clear reports.")
    assert "Three clear reports." in client.get("/drugs/Lipitor/dossier").text


def test_screening_follows_the_decisions(tmp_path):
    stock(tmp_path)
    find("--offline")
    with serving() as client:
        client.post(DECISIONS, json=HAIR_LOSS | {"choice": "refuted"}).raise_for_status()
        client.post(DECISIONS, json={"subject": "verdict", "effect_id": "muscle-pain", "choice": "unlisted"})
    effects = [finding["effect"] for finding in labelgap("screen", "--json").json["findings"]]
    assert "hair loss" not in effects
    assert "muscle pain" in effects
