import csv
import re

import pytest

from labelgap.reading.text.negation import negation_cue


def cues(marked):
    """The cue of each span in square brackets."""
    text = re.sub(r"[][]", "", marked)
    marks = enumerate(re.finditer(r"\[.*?\]", marked))
    found = [negation_cue(text, mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in marks]
    return [cue and text[cue[0] : cue[1]] for cue in found]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("She has a [cough] with no [fever] or [chills].", [None, "no", "no"]),
        ("The swab came back negative for [strep].", ["negative for"]),
        ("He tested negative for [strep].", ["negative for"]),
        ("[Nausea]: No", ["No"]),
        ("[Nausea]: no, [rash]: yes\n[Itching] - none\n[Fever]: no idea", ["no", None, "none", None]),
        ("no [cramps] but I do get [headaches]", ["no", None]),
        ("didnt get any [headaches]", ["didnt"]),
        ("I never had a [rash] until I started it", [None]),
        ("I can't stop the [nausea]", [None]),
        ("It did not help my [back pain]", [None]),
        ("Not only [dizzy] but [sick]", [None, None]),
        ("I have [no appetite] and [dry mouth]", [None, None]),
        ("No [rash]. The [itching] is bad.", ["No", None]),
        ("I took it (no food) and got [heartburn]", [None]),
        ("A [stroke] was ruled out", ["ruled out"]),
        ("A [stroke] could not be ruled out", [None]),
        ("Note [drowsiness] with non-selective agents and [falls]", [None, None]),
        ("There was no [rash] on the tile floor", ["no"]),
        ("No [rash] and it's just [itching]", ["No", None]),
        ("Despite [insomnia] I am [pain] free", [None, "free"]),
    ],
)
def test_finds_the_cue_that_denies_a_span(marked, expected):
    assert cues(marked) == expected


def test_scores_f1_93_on_the_negex_kit(data):
    with (data / "corpora/negex/Annotations-1-120.txt").open(newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    answers = []
    for _, concept, sentence, label in rows:
        concept, sentence = " ".join(concept.upper().split()), " ".join(sentence.split())
        start = sentence.find(concept)
        answers.append(
            (start >= 0 and bool(negation_cue(sentence, start, start + len(concept))), label == "Negated")
        )
    right = sum(said and true for said, true in answers)
    assert 2 * right / sum(said + true for said, true in answers) >= 0.93
