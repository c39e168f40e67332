"""Finding a drug's documents among many, without reading the others."""

import random

import pytest
from ahocorasick_rs import AhoCorasick
from sqlalchemy import text

from labelgap.core.document import Document, Kind
from labelgap.core.settings import load_settings
from labelgap.run.selection import stored_about
from labelgap.run.workspace import Workspace
from labelgap.store import word_index
from labelgap.store.documents import IMPORTED
from tests.product import labelgap

ABOUT = {
    "brand": {"text": "Then came (LIPITOR), 20 mg."},
    "generic": {"text": "Über-dose of atorvastatin’s salt"},
    "misspelt": {"text": "I take lipitorr daily."},
    "product": {"text": "It hurt in Quibbleton.", "product": "Lipitor 20 mg, aspirin"},
}


@pytest.fixture
def workspace(database, monkeypatch):
    """Three full blocks of 128 documents, and some more."""
    monkeypatch.setattr(word_index, "STRETCH_IDS", 2)
    workspace = Workspace(load_settings())
    documents = [Document(f"other {n}", Kind.REVIEW, f"Café n°{n}.", product="Zoloft") for n in range(396)]
    documents += [Document(key, Kind.REVIEW, **fields) for key, fields in ABOUT.items()]
    random.Random(1).shuffle(documents)
    workspace.store.documents.add(documents, IMPORTED)
    return workspace


def about(workspace, name="Lipitor"):
    drug = workspace.resources().catalog.resolve(name)
    return set(stored_about([drug], [IMPORTED], workspace.store, workspace.resources()).get(drug.key, ()))


def indexed_words(workspace):
    return " ".join(row.words for row in workspace.store.database.rows(text("SELECT words FROM word_block")))


def test_every_document_about_a_drug_is_found_and_few_others_are_read(workspace):
    assert about(workspace) == set(ABOUT)
    assert len(about(workspace, "Zoloft")) == 396
    read = workspace.store.documents.scan_for(AhoCorasick(["lipitor"]), lambda _: False, 0)
    assert len(list(read)) <= 2 * 2 + 400 % 128


def test_a_scan_starts_after_the_given_id(workspace):
    keys = [key for key, *_ in workspace.store.documents.scan()]
    for after in (0, 1, 2, 127, 128, 129, 383, 384, 400):
        read = workspace.store.documents.scan_for(AhoCorasick(["café"]), lambda _: False, after)
        assert {key for key, *_ in read} - set(ABOUT) == set(keys[after:]) - set(ABOUT)


def test_a_document_whose_drug_was_corrected_moves_even_once_it_is_indexed_again(workspace):
    about(workspace)
    workspace.store.documents.revise({"product": {"product": "Zoloft"}, "other 7": {"product": "Lipitor"}})
    workspace.store.documents.add([Document(f"new {n}", Kind.NOTE, "More.") for n in range(200)], IMPORTED)
    assert about(workspace) == set(ABOUT) - {"product"} | {"other 7"}


def test_a_forgotten_documents_words_leave_the_index_even_if_it_had_moved(workspace):
    assert "quibbleton" in indexed_words(workspace)
    workspace.store.documents.revise({"product": {"condition": "gout"}})
    assert labelgap("forget", "post", "product").code == 0
    assert "quibbleton" not in indexed_words(workspace)
    assert about(workspace) == set(ABOUT) - {"product"}
