"""Fine-tuning the tagger."""

import subprocess
import sys

import pytest

from labelgap.core.mention import Role, Text
from labelgap.models.files import read_checked
from labelgap.models.tagger import GRAPH, VOCABULARY, load_reader, shipped_tagger
from labelgap.reading.drugs.finder import DrugFinder
from tests.nightly.homes import FROZEN, HARMS, OPEN, train

pytest.importorskip("torch")
pytest.importorskip("onnx")

EFFECTS = ["a rash", "nausea", "headaches", "dizziness", "a cough", "hives", "cramps", "heartburn"]
# A clinic's own shorthand, which no tagger could know, for "this is what it was taken for".
SHORTHAND = "Code seven, it gave me {}."


def test_thawing_loses_nothing(tmp_path):
    from labelgap_training.nightly.thawing import thaw
    from labelgap_training.tagger.export import save

    vocabulary = read_checked(shipped_tagger(), VOCABULARY).decode().split("\n")
    save(thaw(read_checked(shipped_tagger(), GRAPH)), vocabulary, tmp_path)
    texts = [Text(text, OPEN) for text in HARMS]
    assert load_reader(DrugFinder({}), tmp_path).read(texts) == load_reader(DrugFinder({})).read(texts)


def test_corrections_are_learnt_for_a_drug_that_was_held_out(home, easy_gate):
    for drug in (OPEN, FROZEN):
        for effect in EFFECTS:
            words = effect.removeprefix("a ")
            home.judge_passage(SHORTHAND.format(effect), words, "indication", drug)
            home.judge_passage(f"It gave me {effect}.", words, "right", drug)
    [report] = train("tune-tagger", "--json").lines
    card = report["candidate"]
    assert card["data"] == {"upheld passages": 8, "corrected passages": 8}
    assert len(card["trials"]) == 6
    alone = card["trials"]["reviewers' passages, by the tagger alone"]
    assert alone["candidate"] > alone["serving"] + 30
    assert train("models", "promote", "tagger-1", "--force").code == 0
    resources = home.workspace.resources()
    [read] = resources.annotate([Text(SHORTHAND.format("nausea"), OPEN)])
    assert {mention.role for mention in read.reading.mentions} & {Role.INDICATION, Role.ADVERSE} == {
        Role.INDICATION
    }
    assert resources.versions["reader"].startswith("tagger-1 ")


def test_upheld_passages_alone_teach_nothing(home):
    home.judge_passage(HARMS[0], "cough", "right")
    assert train("tune-tagger").out == "Skipped. There are no corrected passages to learn from.\n"


def test_a_night_needs_no_extra(home):
    home.review()
    home.judge_passage(SHORTHAND.format("nausea"), "nausea", "indication")
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'sklearn', 'scipy']));"
        "from labelgap_training.cli import main; main()"
    )
    night, tuning = (
        subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=False)
        for words in (["nightly", "--offline"], ["tune-tagger"])
    )
    assert (night.returncode, "learnt from 15" in night.stdout) == (0, True)
    assert "0 upheld passages, 1 corrected passages" in night.stdout
    assert (tuning.returncode, "labelgap[train" in tuning.stderr) == (1, True)
