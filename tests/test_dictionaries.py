import pytest

from labelgap_dictionaries.concepts import load_concepts, problems, read_folder
from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.name_tables import never_names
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


@pytest.mark.parametrize(
    ("wording", "id_", "serious"),
    [
        ("gastric mucosal damage", "gastrointestinal-injury", False),
        ("greasy hair", "oily-hair", False),
        ("allograft failure", "graft-loss", True),
        ("ruptured aneurysm", "aneurysm-rupture", True),
        ("macular ischemia", "retinal-ischemia", True),
    ],
)
def test_a_distinct_effect_has_its_own_concept_and_links_to_its_neighbours(wording, id_, serious):
    [concept] = [concept for concept in load_concepts().values() if wording in concept.wordings]
    assert (concept.id, "serious" in concept.flags) == (id_, serious)
    assert concept.parents + concept.close


def test_the_words_of_a_herb_can_still_be_a_persons_name():
    assert "lipitor" in never_names()
    assert never_names().isdisjoint({"black", "green", "vera", "johns", "rice"})
