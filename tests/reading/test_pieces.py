from random import Random

import pytest

from labelgap.models.files import read_checked
from labelgap.models.tagger import VOCABULARY, shipped_tagger
from labelgap.reading.text.pieces import Splitter, bert_tokenizer

WORDS = [
    "Lipitor",
    "can't",
    "naïve",
    "2.5mg,",
    "头痛",
    "🤢",
    "e\u0301",
    "\u0301",
    "\u200b",
    "x" * 120,
    "a-" * 30,
    "",
]
GAPS = [" ", " ", "  ", "\n", "\r\n", "\t", "\xa0", "\u2028", ""]


@pytest.fixture(scope="module")
def vocabulary():
    return read_checked(shipped_tagger(), VOCABULARY).decode().split("\n")


def test_splitting_word_by_word_gives_what_the_tokenizer_gives_for_the_whole_text(vocabulary):
    splitter, tokenizer, random = Splitter(vocabulary), bert_tokenizer(vocabulary), Random(0)
    for _ in range(500):
        text = "".join(random.choice(WORDS) + random.choice(GAPS) for _ in range(random.randrange(12)))
        ids, starts, ends = (array.tolist() for array in splitter.split(text))
        whole = tokenizer.encode(text)
        assert (ids, list(zip(starts, ends, strict=True))) == (whole.ids, whole.offsets), text


def test_a_text_of_several_blocks_is_split_as_a_whole(vocabulary):
    random = Random(0)
    text = "".join(random.choice(WORDS) + random.choice(GAPS) for _ in range(7_000))
    ids, starts, ends = (array.tolist() for array in Splitter(vocabulary).split(text))
    whole = bert_tokenizer(vocabulary).encode(text)
    assert len(text) > 100_000
    assert (ids, list(zip(starts, ends, strict=True))) == (whole.ids, whole.offsets)


def test_half_a_character_keeps_the_places_of_what_follows(vocabulary):
    pieces = Splitter(vocabulary).split("\ud83d rash")
    assert (vocabulary[pieces.ids[-1]], pieces.starts[-1], pieces.ends[-1]) == ("rash", 2, 6)
