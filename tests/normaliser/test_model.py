import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from labelgap.core.errors import ModelError
from labelgap.models.normaliser import CODES, GRAPH, load_encoder, load_normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import words_of
from labelgap_dictionaries.concepts import load_concepts, problems, read_folder
from labelgap_dictionaries.tables import rows, shipped

ROOT = Path(__file__).parents[2]
MODEL = ROOT / "app" / "labelgap" / "models" / "encoder"
UNFAMILIAR = ["room would not stop spinning", "purple elbows", "an odd fizzing behind both of my kneecaps"]


def test_results_do_not_depend_on_the_batch_or_on_earlier_calls(vocabulary, normaliser):
    fresh = load_normaliser(vocabulary)
    for ask in (
        lambda one, wordings: one.effects(wordings),
        lambda one, wordings: one.nearest(wordings, 3),
        lambda one, wordings: one.vectors(wordings).tolist(),
    ):
        alone = [ask(fresh, [wording])[0] for wording in UNFAMILIAR]
        # Of every length, so that each wording shares its call to the network.
        crowd = [f"{number}{' spots' * (number % 13)}" for number in range(130)]
        assert ask(normaliser, crowd + UNFAMILIAR[::-1])[:-4:-1] == alone


def test_vectors_have_unit_length_and_nearest_comes_in_order(normaliser):
    assert np.linalg.norm(normaliser.vectors(["", *UNFAMILIAR]), axis=1) == pytest.approx(1)
    [near] = normaliser.nearest(["myalgia"], 3)
    assert (near[0][0].id, near[0][1]) == ("muscle-pain", pytest.approx(1))
    assert near[0][1] > near[1][1] >= near[2][1]


def test_stored_codes_are_those_of_the_shipped_graph():
    encoder = load_encoder(MODEL)
    # The capital misses the stored codes, and makes no difference to the network.
    stored, computed = encoder.vectors(["headache", "Headache"])
    assert stored @ computed > 0.995


def test_every_shipped_wording_has_a_stored_code(vocabulary):
    with np.load(MODEL / CODES) as arrays:
        stored = set(arrays["texts"].tobytes().decode().splitlines())
    wordings = {" ".join(words_of(w)) for concept in vocabulary.concepts.values() for w in concept.wordings}
    assert wordings - stored == set(), "Run: labelgap-train codes app/labelgap/models/encoder"


def test_a_users_concept_is_encoded_on_demand(tmp_path):
    (tmp_path / "own.txt").write_text("whistling | urge to whistle | | | | | compulsive whistling\n")
    normaliser = load_normaliser(Vocabulary(load_concepts(tmp_path)))
    [(effect,)] = normaliser.effects(["urges to whistle tunes"])
    assert effect.id == "whistling"


@pytest.mark.parametrize("name", [GRAPH, CODES])
def test_a_damaged_file_is_named_only_when_it_is_needed(vocabulary, tmp_path, name):
    folder = shutil.copytree(MODEL, tmp_path / "encoder")
    (folder / name).write_bytes(b"cut short")
    normaliser = load_normaliser(vocabulary, folder)
    assert normaliser.effects(["nausea"])[0][0].id == "nausea"
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        normaliser.effects(UNFAMILIAR)


def test_a_missing_model_is_an_error(vocabulary, tmp_path):
    with pytest.raises(ModelError, match="cannot be read"):
        load_normaliser(vocabulary, tmp_path).vectors(["nausea"])


def test_the_version_needs_no_runtime():
    code = (
        "import sys, labelgap.models.normaliser as n; n.encoder_version(); "
        "sys.exit('onnxruntime' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0


def test_the_dictionary_is_consistent(vocabulary):
    assert list(problems(read_folder(shipped("effects")))) == []
    no_effect = rows(shipped("cues", "no-effect.txt"), 1)
    assert [phrase for (phrase,) in no_effect if vocabulary.matcher.get(phrase)] == []
    assert {id_ for id_, _ in rows(shipped("cues", "ambiguous.txt"), 2) if id_} <= vocabulary.concepts.keys()


def test_every_concept_is_found_by_its_name(vocabulary, normaliser):
    concepts = list(vocabulary.concepts.values())
    found = normaliser.effects([concept.name for concept in concepts], clinical=True)
    lost = [
        c.name for c, effects in zip(concepts, found, strict=True) if vocabulary.effect(c.id) not in effects
    ]
    assert lost == []
