import re
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgap.core.errors import ModelError
from labelgap.core.mention import Text
from labelgap.drugs.catalog import Catalog
from labelgap.models.tagger import load_reader
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger.names import all_names
from labelgap.reading.tagger.reader import PART
from labelgap.reading.tagger.windows import Cutter


@pytest.fixture(scope="module")
def finder():
    return DrugFinder(Catalog({}).text_names())


@pytest.fixture(scope="module")
def reader(finder):
    return load_reader(finder)


@pytest.fixture
def read(reader):
    return lambda text, drug=None: reader.read([Text(text, drug)])[0]


@pytest.fixture
def at(read):
    """The mentions that cover the first place where a text has these words."""

    def mentions(words, text, drug=None):
        start = text.index(words)
        return [m for m in read(text, drug).mentions if m.start < start + len(words) and start < m.end]

    return mentions


@pytest.mark.parametrize(
    "marked",
    [
        "I never had a [rash](adverse) until I started Lipitor",
        "I can't stop the [nausea](adverse)",
        "I [couldn't keep anything down](adverse) after the second pill.",
        "didnt get any [headaches](negated)",
        "[Nausea](negated): no",
        "no [cramps](negated) but I do get [headaches](adverse)",
        "It gave me a [cough](adverse) with no [fever](negated) or [chills](negated).",
        "I tested negative for [hepatitis](negated).",
        "does it cause [hair loss](hypothetical)?",
        "I take it for [migraines](indication)",
        "my [acne](indication) cleared up",
        "My [knee pain](indication) is gone, but now I have [heartburn](adverse).",
    ],
)
def test_gives_each_effect_its_role(at, marked):
    mark = re.compile(r"\[(.*?)\]\((\w+)\)")
    text = mark.sub(r"\1", marked)
    expected = mark.findall(marked)
    assert [(words, m.role) for words, _ in expected for m in at(words, text, "atorvastatin")] == expected


def test_a_denial_keeps_its_cue_out_of_the_span(at):
    text = "It gave me a cough with no fever or chills."
    (fever,) = at("fever", text, "lisinopril")
    assert (text[fever.start : fever.end], text[slice(*fever.cue)]) == ("fever", "no")


@pytest.mark.parametrize(
    ("words", "text", "own", "drugs"),
    [
        ("dizzy", "Zoloft made me dizzy so I moved to Lexapro", "escitalopram", ["sertraline"]),
        ("dizzy", "I came off Zoloft in May. This one makes me dizzy.", "escitalopram", ["escitalopram"]),
        ("cramps", "Zocor and Crestor both gave me cramps.", None, ["simvastatin", "rosuvastatin"]),
        ("cough", "I started lisinopril in May. It gave me a cough.", None, ["lisinopril"]),
        ("cough", "The new pill gave me a cough.", None, [None]),
        ("rash", "Zorblatex gave me a rash.", None, ["zorblatex"]),
    ],
)
def test_gives_each_effect_its_drug(at, words, text, own, drugs):
    assert [mention.drug for mention in at(words, text, own)] == drugs


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Levemir FlexPen made me itch.", {"Levemir FlexPen": "insulin detemir"}),
        ("Zorblatex KwikPen gave me a rash.", {"Zorblatex KwikPen": "zorblatex"}),
        ("My Lantus ran out and the new SoloStar stings.", {"Lantus": "insulin glargine"}),
        ("He developed psoriasis on infliximab-dyyb.", {"infliximab-dyyb": "infliximab"}),
        ("He developed a rash on zorblimab-qwxz.", {"zorblimab-qwxz": "zorblimab"}),
        ("Saint Johns Wort made me dizzy.", {"Saint Johns Wort": "st. john's wort"}),
        ("Hi Zorbina, Lipitor gave me cramps too.", {"Lipitor": "atorvastatin"}),
        ("Dr. Zorblat gave me Lipitor and I got cramps.", {"Lipitor": "atorvastatin"}),
        ("Bob & Lena:\nLipitor gave me cramps.", {"Lipitor": "atorvastatin"}),
        ("Hi, Zorblatex gave me a rash.", {"Zorblatex": "zorblatex"}),
        ("I switched to Armour and got palpitations.", {"Armour": "armour"}),
        ("Seizures followed cocaine in two men.", {"cocaine": "cocaine"}),
    ],
)
def test_a_name_is_whole_and_is_no_person_or_scrap(read, text, names):
    assert {text[name.start : name.end]: name.drug for name in read(text).drugs} == names


@pytest.mark.parametrize(
    ("text", "marked", "drugs"),
    [
        ("The formula was changed and I felt sick.", "formula", []),
        ("Emily gave me a lift.", "Emily", []),
        ("I take Emily every morning.", "Emily", ["emily"]),
        ("Hello Yasmin, how are you?", "Yasmin", []),
        ("I inject Zorba-feron weekly.", "-feron", ["zorba-feron"]),
    ],
)
def test_what_the_tagger_marks_is_a_drug_only_if_it_can_be(finder, text, marked, drugs):
    vocabulary = (files("labelgap.models") / "tagger" / "vocabulary.txt").read_text(encoding="utf-8")
    layout = Cutter(vocabulary.split("\n")).lay_out(Text(text), [(0, len(text))], [])
    words = layout.words(text.index(marked), text.index(marked) + len(marked))
    assert [name.drug for name in all_names(text, [], [words], layout, finder)] == drugs


def test_a_term_in_a_list_is_one_effect(read):
    text = "Reactions: Cough;Gingival Swelling;Gingival Bleeding;Rash"
    found = [text[m.start : m.end] for m in read(text, "amlodipine").mentions]
    assert found == ["Cough", "Gingival Swelling", "Gingival Bleeding", "Rash"]


def test_finds_the_texts_own_drug_even_if_it_looks_like_no_drug(read):
    names = read("Blue Calm made me sleepy, so no more blue calm.", "blue calm").drugs
    assert [(name.start, name.drug) for name in names] == [(0, "blue calm"), (37, "blue calm")]


def test_an_abbreviation_stands_for_its_long_form(at):
    text = "Rats were given doxorubicin (DXR) for six weeks. DXR caused cardiomyopathy in all of them."
    assert [mention.drug for mention in at("cardiomyopathy", text)] == ["doxorubicin"]


@pytest.mark.parametrize(
    ("reporter", "text"),
    [
        ("patient", "I have taken this for a month and I feel dizzy."),
        ("caregiver", "My son has taken this for a month and he feels dizzy."),
        ("hearsay", "Tell your doctor if you feel dizzy while taking this medicine."),
        ("literature", "We report a 61-year-old man who developed vertigo during minocycline therapy."),
    ],
)
def test_knows_who_is_speaking(read, reporter, text):
    assert read(text).reporter == reporter


def test_what_a_patient_only_passes_on_is_hearsay(at):
    text = "It gives me heartburn. I read that it causes hair loss."
    assert [m.reporter for words in ("heartburn", "hair loss") for m in at(words, text, "naproxen")] == [
        "patient",
        "hearsay",
    ]


def test_marks_withdrawal(at):
    text = "It made me sleepy. When I stopped cold turkey I got the shakes."
    assert [m.withdrawal for words in ("sleepy", "shakes") for m in at(words, text, "clonazepam")] == [
        False,
        True,
    ]


def test_a_reading_does_not_depend_on_other_texts(reader):
    texts = [
        Text("Bad cramps, and I can't sleep.", "simvastatin"),
        Text("Aspirin upset my stomach. " * 60),
        Text(""),
    ]
    assert reader.read(texts) == reader.read(texts[::-1])[::-1] == [reader.read([text])[0] for text in texts]


def test_reads_a_long_page_to_its_end_and_each_place_once(read):
    paragraph = "The weather was fine and we walked to the lake.\n" * 12 + "Lipitor gave me leg cramps.\n"
    text = paragraph * (2 * PART // len(paragraph) + 2)
    reading = read(text)
    assert [name.start for name in reading.drugs] == [found.start() for found in re.finditer("Lipitor", text)]
    assert [(m.end, m.drug) for m in reading.mentions] == [
        (f.end(), "atorvastatin") for f in re.finditer("cramps", text)
    ]


@pytest.mark.parametrize(
    "text", ["", " \n ", "\x00\u200b", "x" * 20_000, "-" * 2000, "\ud83d [SEP] 💊"], ids=range(6)
)
def test_finds_nothing_in_what_is_not_language(read, text):
    assert read(text).mentions == ()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.sampled_from(["Lipitor", " gave me ", "nausea", ". ", "\n", "İé", "💊", "\u200b", "痛", "no "])
    )
)
def test_offsets_lie_in_the_text_and_in_order(reader, pieces):
    text = "".join(pieces)
    reading = reader.read([Text(text)])[0]
    for found in (reading.drugs, reading.mentions):
        assert all(0 <= item.start < item.end <= len(text) for item in found)
        assert [item.start for item in found] == sorted(item.start for item in found)


@pytest.mark.parametrize(
    "damage", [lambda file: file.write_bytes(file.read_bytes()[:-9]), lambda file: file.unlink()]
)
def test_a_damaged_model_is_named(finder, tmp_path, damage):
    folder = shutil.copytree(files("labelgap.models") / "tagger", tmp_path / "tagger")
    damage(folder / "tagger.onnx")
    with pytest.raises(ModelError, match=r"tagger\.onnx.*Reinstall"):
        load_reader(finder, folder)


def test_the_version_loads_no_model():
    code = "import sys, labelgap.models.tagger as t; t.reader_version(); print('onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    "foreign",
    [
        "Desde que tomo Lipitor tengo mucho dolor en las piernas. Mareos, calambres.",
        "Seit ich Lipitor nehme, habe ich Kopfschmerzen und kann nicht schlafen.",
        "После Lipitor нарежьте чеснок и всё как следует перемешать.",
        "服用Lipitor以后我每天晚上都觉得头痛而且睡不着觉。",
    ],
)
def test_another_language_gives_no_effects_and_hides_no_english_ones(read, foreign):
    assert not read(foreign, "atorvastatin").mentions
    text = f"{foreign}\nLipitor gave me a rash."
    assert [text[m.start : m.end] for m in read(text, "atorvastatin").mentions] == ["rash"]


@pytest.mark.parametrize(
    "text", ["nausea, insomnia", "Torsade de pointes; de novo seizures.", "α1-blocker: nausea, ↑ γ-GT, β-hCG"]
)
def test_english_without_small_words_is_still_read(read, text):
    assert read(text, "atorvastatin").mentions


def test_an_html_entity_is_read_as_its_character_and_keeps_the_offsets(read):
    text = "It gave me&nbsp;&nbsp;nausea &amp; a &quot;rash&quot;.&#160;"
    assert [text[m.start : m.end] for m in read(text, "atorvastatin").mentions] == ["nausea", "rash"]
