"""No score may fall by more than a point on a fixed sample of any open set.

The scorer is `tools/score`, beside the data folder. `scores.json` has each sample's size (`cases`) and its
figures. After a change that is meant to move them, or after editing a size, record them again and commit:

    pytest tests/test_scores.py --record-scores
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import command

FILE = Path(__file__).with_name("scores.json")
RECORDED = json.loads(FILE.read_text(encoding="utf-8"))
ALLOWED_LOSS = 1.0
LOWER_IS_BETTER = {"false_alarm", "hidden", "illness_taken_for_effect"}
# These describe the sample or the run, not labelgap's answers.
NOT_SCORES = {"set", "cases", "seconds", "relevant_share"}


@pytest.fixture
def score(data, monkeypatch):
    """Gives a function from a set's name to labelgap's figures on its sample, in an empty home."""
    scorer = data.parent / "tools" / "score"
    if not scorer.is_file():
        pytest.skip(f"needs the scorer that comes with the public data sets (looked for {scorer})")
    monkeypatch.setenv("LABELGAP_OFFLINE", "true")

    def figures(name):
        options = ["--limit", str(RECORDED[name]["cases"]), "--command", shlex.join(command())]
        cases = data / "cases" / f"{name}.jsonl"
        done = subprocess.run([sys.executable, scorer, cases, *options], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {key: value for key, value in json.loads(done.stdout).items() if key not in NOT_SCORES}

    return figures


def losses(before, now):
    """Each score that is too much worse, with its two values."""
    return {
        key: (was, now[key])
        for key, was in before.items()
        if round(now[key] - was if key in LOWER_IS_BETTER else was - now[key], 1) > ALLOWED_LOSS
    }


@pytest.mark.parametrize("name", RECORDED)
def test_no_score_has_fallen(name, score, request):
    now = score(name)
    if request.config.getoption("record_scores"):
        RECORDED[name]["scores"] = now
        FILE.write_text(json.dumps(RECORDED, indent=2) + "\n", encoding="utf-8")
    assert now.keys() == RECORDED[name]["scores"].keys()
    assert losses(RECORDED[name]["scores"], now) == {}, "If this is meant, run again with --record-scores."


def test_a_worse_method_is_noticed(score, monkeypatch):
    monkeypatch.setenv("LABELGAP_RELATION", "cooccurrence")
    worse = losses(RECORDED["phee.mentions"]["scores"], score("phee.mentions"))
    assert {"precision", "illness_taken_for_effect"} <= worse.keys()


def test_a_loss_is_more_than_a_point_in_the_bad_direction():
    before = {"precision": 86.4, "recall": 80.0, "f1": 80.0, "hidden": 3.0, "false_alarm": 3.0}
    now = {"precision": 85.4, "recall": 78.9, "f1": 90.0, "hidden": 4.1, "false_alarm": 0.0}
    assert losses(before, now) == {"recall": (80.0, 78.9), "hidden": (3.0, 4.1)}
