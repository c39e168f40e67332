"""Reviewers' corrections of passages adapt the second reader."""

import re

import pytest

from labelgap.core.mention import Answer, Text
from labelgap.models.second_reader import HEAD
from labelgap.reading.second.network import NetworkReader
from labelgap.review.recording import undo
from labelgap.store.decisions import Subject
from tests.nightly.homes import BENEFITS, FROZEN, HARMS, OPEN, night, train
from tests.product import serving

EFFECTS = ["nausea", "headaches", "dizziness", "hives", "cramps", "heartburn", "vomiting", "constipation"]
UNSEEN = ["diarrhea", "itching"]
PLAIN = "It gave me {}."
# A clinic's own shorthands, which no reader could know.
SHORTHANDS = {
    "indication": ("Code seven, it gave me {}.", Answer.ILLNESS),
    "denied": ("Tick box nine: this drug caused {} badly.", Answer.DENIED),
    "other drug": ("Green chart - the side effect was {} today.", Answer.OTHER_CAUSE),
}


def correct(home, choice, drug=OPEN, effects=EFFECTS):
    form, _ = SHORTHANDS[choice]
    return [home.judge_passage(form.format(effect), effect, choice, drug) for effect in effects]


def uphold(home, drug=OPEN, effects=EFFECTS):
    for effect in effects:
        home.judge_passage(PLAIN.format(effect), effect, "right", drug)


def unseen_mentions(home, form):
    """What `find` would make of effects that no reviewer has judged, on another drug."""
    resources = home.workspace.resources()
    first = resources.annotate([Text(form.format(effect), "metformin") for effect in UNSEEN])
    read = resources.checked([(text, "metformin") for text in first])
    return [m for text in read for m in text.reading.mentions if text.text.text[m.start : m.end] in UNSEEN]


def answers(home, form):
    return {mention.answer for mention in unseen_mentions(home, form)}


def chances_of_harm(home, form):
    return [
        m.confidence if m.answer is Answer.HARM else 1 - m.confidence for m in unseen_mentions(home, form)
    ]


def head_of(home, name):
    return (home.path / "models" / name / HEAD).read_bytes()


@pytest.fixture
def adapted(home, easy_gate):
    decisions = correct(home, "indication")
    assert night()["second_reader"]["outcome"] == "promoted"
    return decisions


def test_true_corrections_are_learnt_for_other_drugs_and_effects_and_promoted(home, easy_gate):
    assert [answers(home, form) for form, _ in SHORTHANDS.values()] == [{Answer.HARM}] * 3
    for drug in (OPEN, FROZEN):
        uphold(home, drug)
        for choice in SHORTHANDS:
            correct(home, choice, drug)
    report = night()
    card = report["second_reader"]["candidate"]
    assert (report["part"], report["second_reader"]["outcome"]) == ("network", "promoted")
    assert card["data"] == {"upheld passages": 8, "corrected passages": 24}
    held_out = card["trials"]["reviewers' passages"]
    assert (held_out["examples"], held_out["candidate"] > held_out["serving"] + 30) == (32, True)
    assert [answers(home, form) for form, _ in SHORTHANDS.values()] == [{to} for _, to in SHORTHANDS.values()]
    assert answers(home, PLAIN) == {Answer.HARM}
    assert home.workspace.resources().versions["second_reader"].startswith("second-reader-1 ")
    again = night()
    assert (again["outcome"], again["second_reader"]["outcome"]) == ("skipped", "skipped")


def test_effects_that_were_marked_as_missed_are_enough_to_learn_from(home, easy_gate):
    form = "Form K line two: I take it for {}."
    before = chances_of_harm(home, form)
    for effect in EFFECTS:
        text = form.format(effect)
        place = {"document": home.add(text), "start": text.index(effect), "end": len(text) - 1}
        home.decide(Subject.MISSED, "right", effect_id=effect, **place)
    adapted = night()["second_reader"]
    assert adapted["candidate"]["data"] == {"upheld passages": 0, "corrected passages": 8}
    assert adapted["outcome"] == "promoted" and min(chances_of_harm(home, form)) > max(before)


def test_true_corrections_pass_the_whole_gate(home):
    correct(home, "indication")
    uphold(home)
    job = night()["second_reader"]
    assert (job["outcome"], job["candidate"]["trials"]["shipped passages' chances"]["examples"] > 400) == (
        "promoted",
        True,
    )


def test_flipped_corrections_are_refused_although_the_frozen_ones_agree_with_them(home):
    for drug in (OPEN, FROZEN):
        for text in HARMS:
            home.judge_passage(text, text.split()[-1][:-1], "indication", drug)
    for text in BENEFITS:
        home.judge_passage(text, "hypertension", "right")
    done = train("nightly", "--offline")
    assert re.search("Second reader: Refused. second-reader-1 did worse on .*plain statements", done.out)
    assert (done.code, home.serving("second_reader")) == (0, "shipped")
    held_out = train("models", "list", "--json").json[0]["trials"]["reviewers' passages"]
    assert held_out["candidate"] >= held_out["serving"]


def test_an_undone_correction_leaves_no_trace_and_no_text_is_read_again(home, adapted, monkeypatch):
    [extra] = correct(home, "denied", effects=["nausea"])
    night()
    undo(home.store.decisions, extra, "test")
    with monkeypatch.context() as unread:
        unread.setattr("labelgap_training.nightly.night.refit", lambda *_: None)
        unread.setattr(NetworkReader, "states", lambda *_: pytest.fail("A text was read again."))
        job = night()["second_reader"]
    assert (
        job["done"][0] == "Withdrew second-reader-2, which had learnt from a decision that no longer holds."
    )
    assert (job["outcome"], job["candidate"]["rival"]) == ("promoted", "shipped")
    assert (
        head_of(home, "second-reader-1")
        == head_of(home, "second-reader-3")
        != head_of(home, "second-reader-2")
    )
    uphold(home, FROZEN, ["nausea"])
    assert night()["second_reader"]["summary"] == "Nothing is new since second-reader-3."
    for decision in adapted:
        undo(home.store.decisions, decision, "test")
    assert night()["second_reader"]["summary"] == "There are no corrected passages to learn from."
    assert home.serving("second_reader") == "shipped"


def test_it_is_listed_shown_rolled_back_and_promoted(home, adapted):
    assert train("models", "list").out.endswith("second reader second-reader-1.\n")
    with serving() as client:
        html = client.get("/models").text
    assert ("Put second-reader-1 into service" in html, "second_reader" in html) == (True, False)
    assert train("models", "rollback", "second-reader").out == "Serving: second reader shipped.\n"
    assert answers(home, SHORTHANDS["indication"][0]) == {Answer.HARM}
    assert train("models", "promote", "second-reader-1").code == 0
    assert home.serving("second_reader") == "second-reader-1"
    (home.path / "models" / "second-reader-1" / HEAD).write_bytes(b"half")
    assert train("models", "rollback", "second-reader").code == 0
    assert "is damaged" in train("models", "promote", "second-reader-1").err
