import re

import pytest

from labelgap.reading.tagger.edges import Edges


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("I can'[t remember] names", ["can't remember"]),
        ("I [couldn']t walk far", ["couldn't walk"]),
        ("I [could] not swallow, and I [could] barely stand", ["could not swallow", "could barely stand"]),
        ("I [could not] [get up] at all", ["could not get up"]),
        ("I was unable to [stay asleep]", ["unable to stay asleep"]),
        ("It can [sting] a little", ["sting"]),
        ("I was [dizzy for a] week, with [red eyes,] too", ["dizzy", "red eyes"]),
        ("low [vitamin A] and [Raynaud's]", ["vitamin A", "Raynaud's"]),
        ("a '[hangover]' and [rash] [itching]", ["hangover", "rash", "itching"]),
        ("Seen: [Cough];[Periorbital] [Oedema];[Rash]", ["Cough", "Periorbital Oedema", "Rash"]),
        ("[gastro]-[oesophageal] [reflux]", ["gastro-oesophageal reflux"]),
        ("[hyperplasia] [gingival] and [tension] [headache]", ["hyperplasia gingival", "tension headache"]),
        ("[sleep] [walking] and [consti][pation]", ["sleep walking", "constipation"]),
        ("[nausea] [severe] [elbow] [itching]", ["nausea", "severe elbow itching"]),
        ("[dizziness] [insomnia] [nausea] [vomiting]", ["dizziness", "insomnia", "nausea", "vomiting"]),
        ("[gingival]\n[bleeding]; [muscle,] [pain]", ["gingival", "bleeding", "muscle", "pain"]),
    ],
)
def test_a_span_gets_its_whole_words_and_no_loose_end(marked, expected):
    text = re.sub(r"[][]", "", marked)
    marks = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = [(mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in marks]
    assert [text[start:end] for start, end in Edges().mended(text, spans)] == expected
