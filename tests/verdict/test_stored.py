"""Parsed labels and verdicts are kept in the database, and never change an answer."""

import datetime
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest
from sqlalchemy import text

from labelgap.core.mention import Effect
from labelgap.core.settings import load_settings
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.verdict import judge as judging
from labelgap.models.normaliser import load_normaliser
from labelgap.store.store import Store
from tests.label_servers import Sample
from tests.product import by_effect, find, import_rows, label_file, labelgap, stock

PARSING = ("parse_label", "effect_word_sets")
EVERYTHING = (*PARSING, "LabelStatements", "QueryBuilder", "EnglishDetector")
TERMS = ["hair loss", "rash and asdfgh", "Kopfschmerzen", "glimmerfoot", "liver failure", "gout", "cataract"]


@contextmanager
def without(*steps):
    with ExitStack() as stack:
        for step in steps:
            stack.enter_context(patch.object(judging, step, side_effect=AssertionError(f"{step} was run")))
        yield


@pytest.fixture
def store(database):
    return Store(load_settings())


@pytest.fixture
def new_judge(vocabulary, store):
    normaliser = load_normaliser(vocabulary)
    return lambda version="1": judging.Judge(vocabulary, normaliser, store, version)


@pytest.fixture
def consulted(label):
    texts = {
        "indications": "Examplin is indicated for gout.",
        "adverse_reactions": "Alopecia, transaminases increased, muscle and joint pain, glimmerfoot.",
        "warnings": "Cataracts developed in dogs.\nAfter abrupt discontinuation, vertigo may occur.",
    }
    return ConsultedLabels.of([label({"date": datetime.date(2020, 1, 2)}, **texts)])


def test_a_known_answer_needs_no_label_and_no_table(judge, new_judge, consulted, vocabulary):
    effects = [
        *map(vocabulary.effect, ("vertigo", "rash", "gout")),
        Effect("words:glimmerfoot", "glimmerfoot"),
    ]

    def answers(judge):
        on_withdrawal = judge.verdicts(consulted, effects, effects)
        rest = (
            judge.verdicts(consulted, effects),
            judge.listed(consulted, effects),
            judge.check(consulted, TERMS),
        )
        return on_withdrawal, *rest

    expected = answers(judge)
    assert (expected[0][0].status, expected[1][0].status) == ("listed", "related")
    assert expected[2] == [False, False, False, True]
    assert answers(new_judge()) == expected
    with without(*EVERYTHING):
        assert answers(new_judge()) == expected


def test_a_new_term_is_judged_on_the_stored_sentences(judge, new_judge, consulted):
    expected = judge.check(consulted, TERMS)
    new_judge().check(consulted, ["nausea"])
    with without(*PARSING):
        assert [new_judge().check(consulted, [term])[0] for term in reversed(TERMS)] == expected[::-1]


def test_another_label_or_version_is_judged_afresh(new_judge, label):
    silent, naming = ConsultedLabels.of([label()]), ConsultedLabels.of([label(warnings="Rash occurred.")])
    borrowing = ConsultedLabels(silent.labels, naming.labels)
    found = [new_judge().check(labels, ["rash"])[0].verdict for labels in (silent, naming, silent, borrowing)]
    assert [verdict.status for verdict in found] == ["unlisted", "listed", "unlisted", "listed"]
    with without("parse_label"), pytest.raises(AssertionError, match="parse_label"):
        new_judge("2").check(borrowing, ["rash"])


def test_nothing_stored_holds_the_words_asked_about(new_judge, consulted, store):
    effects = [Effect("words:zorblax toe", "zorblax toes")]
    new_judge().verdicts(consulted, effects)
    new_judge().listed(consulted, effects)
    assert "zorblax" in new_judge().check(consulted, ["rash and zorblax toes"])[0].effects[1].name
    with store.database.reading() as connection:
        rows = connection.execute(text("SELECT * FROM derived")).all()
    assert {"label verdict", "label listed", "label term"} <= {row.kind for row in rows}
    assert "zorblax" not in repr([tuple(row) for row in rows])


def test_a_second_find_or_check_parses_no_label(tmp_path):
    stock(tmp_path)
    mate = Sample("Crestor", ("rosuvastatin calcium",), "Alopecia was reported.")
    assert labelgap("import", "labels", label_file(tmp_path, mate)).code == 0
    check = ("check", "Lipitor", "hair loss", "--offline", "--json")
    first, checked = by_effect(find("--offline"))["hair loss"], labelgap(*check).json
    assert first["listed_in_class"] == ["rosuvastatin"]
    import_rows(tmp_path, ["Two weeks on this pill and I have noticeable hair loss."])
    with without(*EVERYTHING):
        second = by_effect(find("--offline"))["hair loss"]
        assert labelgap(*check).json == checked
    assert second["reports"] == first["reports"] + 1
    assert (second["reason"], second["listed_in_class"]) == (first["reason"], ["rosuvastatin"])


def test_a_label_file_is_checked_without_a_home(tmp_path):
    done = labelgap("check", "Lipitor", "myalgia", "--label", label_file(tmp_path), "--json")
    assert done.json["status"] == "listed" and not load_settings().home.exists()
