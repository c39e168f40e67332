"""Reviewers' merges and corrections as dictionary entries."""

from labelgap.findings.request import RunRequest
from labelgap.review.recording import undo
from labelgap.run.runner import background_basis
from labelgap.store.decisions import Subject
from labelgap_training.nightly.wordings import write_wordings
from tests.nightly.homes import HARMS, night
from tests.product import labelgap


def meaning(home, wording):
    write_wordings(home.workspace)
    concept = home.workspace.resources().vocabulary.matcher.get(wording)
    return concept and concept.id


def merge(home, source, target):
    ids = {"effect_id": source, "target_id": target}
    names = {"effect": source.removeprefix("words:"), "target": target.removeprefix("words:")}
    return home.decide(Subject.MERGE, "merged", **ids, **names)


def correct(home, text, words, target):
    return home.judge_passage(text, words, "wrong effect", target_id=target, target=target)


def test_a_merge_teaches_a_wording_until_it_is_undone(home):
    decision = merge(home, "words:head whistle", "tinnitus")
    assert meaning(home, "head whistle") == "tinnitus"
    assert write_wordings(home.workspace) is None
    undo(home.store.decisions, decision, "test")
    assert meaning(home, "head whistle") is None


def test_unknown_effects_that_are_merged_become_one_concept(home):
    merge(home, "words:skull flute", "words:head whistle")
    merge(home, "words:head whistle", "words:brain kettle")
    assert {meaning(home, words) for words in ("skull flute", "head whistle")} == {"words:brain kettle"}


def test_two_known_effects_stay_apart_and_become_close(home):
    merge(home, "acne", "tinnitus")
    assert meaning(home, "acne") == "acne"
    assert "tinnitus" in home.workspace.resources().vocabulary.concepts["acne"].close


def test_a_correction_holds_until_a_reviewer_disagrees(home):
    correct(home, "I got the wobbles bad.", "wobbles", "tinnitus")
    assert meaning(home, "wobbles") == "tinnitus"
    home.judge_passage("Such wobbles.", "wobbles", "right", effect_id="tremor")
    assert meaning(home, "wobbles") is None


def test_a_wording_that_the_dictionary_has_needs_three_documents(home):
    found = []
    for number in range(3):
        correct(home, f"Pimples on day {number}.", "Pimples", "rash")
        found.append(meaning(home, "pimples"))
    assert found == ["acne", "acne", "rash"]


def test_words_cannot_break_the_file_and_a_list_is_no_wording(home):
    for words in ("fog | x", "fog; nausea", "fog\nhaze", "nausea and fog"):
        correct(home, f"I had {words}.", words, "tinnitus")
    assert write_wordings(home.workspace) is None


def test_a_new_dictionary_does_not_cost_the_findings_their_background(home):
    for text in HARMS:
        home.add(text)
    labelgap("screen")
    merge(home, "words:head whistle", "tinnitus")
    assert "Rewrote the reviewers' dictionary: 1 line." in night()["done"]
    assert home.store.backgrounds.newest(background_basis(home.workspace.resources(), RunRequest(drug="all")))
