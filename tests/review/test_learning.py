"""What the Models page tells a pharmacist about a night."""

import datetime

import pytest

from labelgap.models.jobs import JobReport
from labelgap.models.versions import ModelCard
from labelgap.review.learning import night_in_words

NOW = datetime.datetime(2026, 5, 2, 9, tzinfo=datetime.UTC)
TEXTS = {"reviewers' relevant": 20, "reviewers' irrelevant": 10, "automatic relevant": 500}
PASSAGES = {"upheld passages": 3, "corrected passages": 1}


def job(outcome, data=None, part="network", summary="", hours=6, **more):
    unused = {"created": NOW, "basis": "", "inputs": "", "rival": "", "trials": {}}
    card = data and ModelCard(name=f"{part}-2", part=part, data=data, **unused)
    started = NOW - datetime.timedelta(hours=hours)
    return JobReport(part=part, started=started, outcome=outcome, summary=summary, candidate=card, **more)


@pytest.mark.parametrize(
    ("night", "serving", "first", "second"),
    [
        (None, [], "never run here", "kept for the first night"),
        (job("running"), [], "is learning", "until it is done"),
        (job("failed"), [], "stopped before", "None is lost"),
        (job("skipped", summary="Nothing is new since network-1."), [], "no new judgement", "as it did"),
        (job("skipped", hours=100), [], "On 28 April 2026, its last night, labelgap had too few", "count"),
        (
            job("refused", TEXTS),
            [],
            "Last night labelgap trained on your judgements of 30 texts",
            "did worse",
        ),
        (job("promoted", TEXTS), ["network-2"], "30 texts", "new searches use it"),
        (job("promoted", TEXTS), ["shipped"], "30 texts", "is not in use"),
        (job("promoted", {"automatic relevant": 9}), ["network-2"], "stored texts alone", "use it"),
        (
            job("refused", TEXTS, second_reader=job("promoted", PASSAGES, "second_reader")),
            ["second_reader-2"],
            "30 texts and 4 passages",
            "which passages blame the drug, but the rest did worse",
        ),
    ],
)
def test_a_night_is_told_in_two_sentences_without_a_models_name(night, serving, first, second):
    said = night_in_words(night, serving, NOW)
    assert first in said[0] and second in said[1]
    assert [sentence.count(".") for sentence in said] == [1, 1]
    assert not any(word in " ".join(said) for word in ("network", "reader", "shipped", "frozen"))
