"""Write an encoder's files: the int8 graph, its word pieces, the dictionary's codes and the real words."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from labelgap.models.files import write_checksums
from labelgap.models.normaliser import CODES, GRAPH, PIECES, WORDS, load_encoder_network
from labelgap.reading.effects.encoder import DIMENSIONS, Encoder, word_pieces
from labelgap.reading.effects.lookup import Lookup
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar
from labelgap_dictionaries.concepts import load_concepts
from labelgap_training.encoder.network import WordingNetwork
from labelgap_training.graphs import BatchGraph
from labelgap_training.tagger.base import layer_of


def save(model: WordingNetwork, pieces: Sequence[str], real_words: Iterable[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(export(model))
    (folder / PIECES).write_bytes("\n".join(pieces).encode())
    (folder / WORDS).write_bytes("\n".join(sorted(real_words)).encode())
    store_codes(folder)


def store_codes(folder: Path) -> None:
    """Encode the shipped dictionary ahead of time. Wordings added later are encoded on demand."""
    pieces = (folder / PIECES).read_bytes().decode().split("\n")
    encoder = Encoder(word_pieces(pieces), load_encoder_network((folder / GRAPH).read_bytes()), {})
    texts = sorted({" ".join(words) for words, _ in Lookup(Vocabulary(load_concepts()), Grammar()).entries})
    joined = np.frombuffer("\n".join(texts).encode(), dtype=np.uint8)
    np.savez_compressed(folder / CODES, texts=joined, codes=encoder.codes(texts))
    write_checksums(folder, (GRAPH, PIECES, CODES, WORDS))


def export(model: WordingNetwork) -> bytes:
    graph = BatchGraph()
    places = graph.node("Gather", graph.constant(model.places), "places")
    states = graph.norm(model.norm, graph.looked_up(model.pieces.weight, "pieces"), places)
    for layer in model.layers:
        states = graph.layer(layer_of(layer), states)
    vectors = graph.linear(model.project, graph.node("ReduceMean", states, axes=[1], keepdims=0))
    return graph.serialised(
        {"pieces": ("wordings", "n"), "places": ("n",)}, vectors, ("wordings", DIMENSIONS)
    )
