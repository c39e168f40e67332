import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgap.reading.text.sentences import LONGEST, sentences


@pytest.mark.parametrize(
    "marked",
    [
        "It works.| I sleep well!| Do you?",
        "Side effects|\nnausea|\r\nrash",
        "I take 20 mg. at night and feel fine.",
        "I take 20 mg.| It helps.",
        "Dr. Lee gave me 2.5 mg b.i.d. for a week.",
        "I felt dizzy.|Then I fell.|i stopped it",
        "so tired...|cant sleep..|never again",
        "See www.example.com or example.org/a.html for more.",
        "Some drugs (e.g. Statins) hurt.| others do not.",
        'She said "stop it."| I did.',
        "A rash (hives?) came up.",
        "Growth of E. coli was seen (p < .05).",
    ],
)
def test_splits_where_a_person_would(marked):
    text = marked.replace("|", "")
    assert [text[a:b] for a, b in sentences(text)] == [piece.strip() for piece in marked.split("|")]


def test_a_run_on_is_cut_at_a_pause():
    text = "i was sick and tired all day long, " * 40
    assert {text[end - 1] for _, end in sentences(text)} == {","}


@pytest.mark.parametrize("unit", ["x", ".", "a.", " ", ". ", "\n"])
def test_no_sentence_outgrows_the_limit(unit):
    assert all(end - start <= LONGEST for start, end in sentences(unit * 50_000))


@settings(derandomize=True)
@given(st.text(alphabet="aB1 .!?\n\r\t,)é"))
def test_every_character_but_space_is_in_one_sentence(text):
    pieces = [text[start:end] for start, end in sentences(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece and piece == piece.strip() and "\n" not in piece for piece in pieces)
