import json
from random import Random

import pytest

pytest.importorskip("torch", reason="needs the train extra")

from labelgap.reading.effects.wordings import Grammar, words_of
from labelgap_training.encoder import sources
from labelgap_training.encoder.measuring import outcome
from labelgap_training.encoder.variation import WordingVariation


def test_variation_never_turns_a_wording_round():
    variation, grammar = WordingVariation(Random(1)), Grammar()
    for wording, wrong in (("increased appetite", "down"), ("potassium decreased", "up")):
        varied = {variation.of(words_of(wording)) for _ in range(300)}
        assert len(varied) > 50
        assert wrong not in {grammar.direction(words_of(text)) for text in varied}


def test_only_training_reviews_are_taken_from_the_workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    folder = tmp_path / "psytar"
    folder.mkdir()
    (folder / "train.jsonl").write_text(json.dumps({"id": "drug.1"}))
    workbook = openpyxl.Workbook()
    for name in ("ADR_Mapped", "WD-Mapped ", "SSI_Mapped", "DI_Mapped"):
        sheet = workbook.create_sheet(name)
        sheet.append([1, "Drug.1", 1, "green about the gills", "C1 / Nausea / Sign", "", "", "x"])
        sheet.append([2, "drug.2", 1, "from another review", "C1 / Nausea / Sign", "", "", "x"])
    workbook.save(folder / "PsyTAR_dataset.xlsx")
    [group] = sources.psytar(tmp_path)
    assert (group.names, set(group.phrases)) == (("nausea",), {"green about the gills"})


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("weight-gain", "right"),
        ("weight-change", "linked"),
        ("weight-loss", "opposite"),
        ("rash", "wrong"),
        (None, "unmapped"),
    ],
)
def test_outcomes_follow_the_dictionarys_links(vocabulary, chosen, expected):
    assert outcome(vocabulary.concepts, chosen, "weight-gain") == expected
