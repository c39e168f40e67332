"""Train the encoder, write its files, and score it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch

from labelgap.models.normaliser import GRAPH, PIECES, WORDS
from labelgap.reading.effects.encoder import DIMENSIONS, word_pieces
from labelgap.reading.effects.nearest import Cutoffs
from labelgap.reading.effects.wordings import words_of
from labelgap_dictionaries.folding import fold
from labelgap_training.encoder import sources
from labelgap_training.encoder.codes import store_codes
from labelgap_training.encoder.examples import DataSplit, split
from labelgap_training.encoder.fitting import fit
from labelgap_training.encoder.measuring import HeldOutTest
from labelgap_training.encoder.network import WordingNetwork, base_pieces
from labelgap_training.graphs import BatchGraph
from labelgap_training.tagger.base import layer_of

DEPTH, EPOCHS = 6, 5
COMMON_PIECES = 17_000


def build(data: Path, out: Path) -> dict[str, dict[str, float]]:
    """Trains on the corpora in `data`, writes the files to `out`, and returns the scores on held-out data."""
    torch.manual_seed(0)
    examples = split(data)
    pieces = _useful_pieces(examples)
    model = WordingNetwork(pieces, DEPTH)
    fit(model, word_pieces(pieces), examples, EPOCHS)
    _save(model, pieces, _real_words(), out)
    return HeldOutTest(examples, out).figures(Cutoffs())


def _useful_pieces(examples: DataSplit) -> list[str]:
    """The tokens to keep: those that the examples use and the commonest others. The rest are mostly names."""
    pieces = base_pieces()
    tokenizer = word_pieces(pieces)
    texts = [" ".join(words) for words, _ in examples.known + examples.foreign]
    used = {piece for text in texts for piece in tokenizer.encode(text).tokens}
    usable = (piece for piece in pieces if piece.isascii() and not piece.startswith("[unused"))
    return [p for n, p in enumerate(usable) if n < COMMON_PIECES or p in used or p.startswith("##")]


def _real_words() -> set[str]:
    """Common English and medical words, which spelling repair must leave alone."""
    medical = (word for term in sources.hpo() for name in term.names for word in words_of(name))
    return {fold(word) for word in (*base_pieces(), *medical) if word.isascii() and word.isalpha()} - {""}


def _save(model: WordingNetwork, pieces: Sequence[str], real_words: Iterable[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(_onnx_graph(model))
    (folder / PIECES).write_bytes("\n".join(pieces).encode())
    (folder / WORDS).write_bytes("\n".join(sorted(real_words)).encode())
    store_codes(folder)


def _onnx_graph(model: WordingNetwork) -> bytes:
    graph = BatchGraph()
    places = graph.node("Gather", graph.constant(model.places), "places")
    states = graph.norm(model.norm, graph.looked_up(model.pieces.weight, "pieces"), places)
    for layer in model.layers:
        states = graph.layer(layer_of(layer), states)
    vectors = graph.linear(model.project, graph.node("ReduceMean", states, axes=[1], keepdims=0))
    return graph.serialised(
        {"pieces": ("wordings", "n"), "places": ("n",)}, vectors, ("wordings", DIMENSIONS)
    )
