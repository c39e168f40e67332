"""Verdicts on real DailyMed pages."""

from pathlib import Path

import pytest

import labelgap
from labelgap.drugs.catalog import load_catalog
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.providers.files import read_labels
from labelgap_dictionaries.tables import rows, values


@pytest.fixture
def statuses(data, judge, tmp_path):
    def check(name, terms):
        labels = read_labels(data / "labels" / "dailymed" / f"{name}.html", load_catalog(tmp_path))
        return [verdict.status for _, verdict, _ in judge.check(ConsultedLabels.of(labels), terms)]

    return check


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lipitor", {"weight gain": "unlisted", "hair loss": "unlisted", "leg pain": "listed"}),
        ("lipitor", {"leg cramps": "listed", "memory loss": "listed", "tiredness": "listed"}),
        ("ambien", {"weight gain": "unlisted", "eating while asleep": "listed", "insomnia": "listed"}),
        ("lexapro", {"hair loss": "listed", "sleepiness": "listed", "brain zaps": "related"}),
        ("pristiq", {"memory impairment": "related"}),
    ],
)
def test_known_answers(statuses, name, expected):
    assert dict(zip(expected, statuses(name, list(expected)), strict=True)) == expected


def test_patients_phrases_for_listed_effects_seldom_raise_an_alarm(statuses):
    table = list(rows(Path(__file__).with_name("phrases.txt"), 2))
    on_label = statuses("lipitor", [term for term, _ in table])
    phrases = [
        p
        for (_, said), status in zip(table, on_label, strict=True)
        if status == "listed"
        for p in values(said)
    ]
    assert len(phrases) > 150
    assert statuses("lipitor", phrases).count("unlisted") <= 0.06 * len(phrases)


@pytest.mark.parametrize(
    ("name", "term", "status"),
    [
        ("escitalopram", "anosmia", "listed"),
        ("levothyroxine", "high blood pressure", "listed"),
        ("gabapentin", "falls", "unlisted"),
    ],
)
def test_current_labels(data, judge, tmp_path, name, term, status):
    labels = read_labels(data / "labels" / "current" / f"{name}.xml", load_catalog(tmp_path))
    assert judge.check(ConsultedLabels.of(labels), [term])[0].verdict.status == status


@pytest.mark.parametrize("term", ["back pain", "myalgia"])
def test_a_footnote_mark_before_a_term_does_not_hide_it(data, term):
    label = data / "labels/current/amlodipine.xml"
    [checked] = labelgap.check("amlodipine", [term], label=label, offline=True)
    assert checked.status == "listed"
