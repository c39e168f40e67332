import pytest

from labelgap_dictionaries.concepts import load_concepts, problems, read_folder
from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.tables import shipped


def test_the_effects_dictionary_is_sound_and_large():
    assert list(problems(read_folder(shipped("effects")))) == []
    assert len(load_concepts()) >= 2_500


def test_a_shared_wording_and_a_broken_link_are_found(tmp_path):
    (tmp_path / "own.txt").write_text("a | itch | | nowhere | | |\nb | prickle | | | | | Itches\n")
    assert len(list(problems(read_folder(tmp_path)))) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Diarrhoea", "diarrhea"),
        ("hypoaesthesia", "hypoesthesia"),
        ("tumours", "tumor"),
        ("pain in my legs", "pain in the leg"),
        ("rashes", "rash"),
        ("can’t sleep", "cant sleep"),
        ("Ménière's", "meniere"),
    ],
)
def test_forms_of_one_phrase_fold_together(one, other):
    assert phrase_key(one) == phrase_key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("hives", "HIV"), ("weight, loss", "weight loss"), ("scars", "scare")]
)
def test_different_phrases_stay_apart(one, other):
    assert phrase_key(one) != phrase_key(other)
