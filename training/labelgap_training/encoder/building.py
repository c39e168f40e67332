"""Build the encoder from start to finish."""

from pathlib import Path

import torch

from labelgap.reading.effects.encoder import word_pieces
from labelgap.reading.effects.nearest import Cutoffs
from labelgap.reading.effects.wordings import words_of
from labelgap_dictionaries.folding import fold
from labelgap_training.encoder import sources
from labelgap_training.encoder.examples import DataSplit, split
from labelgap_training.encoder.export import save
from labelgap_training.encoder.fitting import fit
from labelgap_training.encoder.measuring import HeldOutTest
from labelgap_training.encoder.network import WordingNetwork, base_pieces

DEPTH, EPOCHS = 6, 5
COMMON_PIECES = 17_000


def build(data: Path, out: Path) -> dict[str, dict[str, float]]:
    """Tune an encoder on the corpora in `data`, write its files to `out`, and give its held-out figures."""
    torch.manual_seed(0)
    examples = split(data)
    pieces = _useful_pieces(examples)
    model = WordingNetwork(pieces, DEPTH)
    fit(model, word_pieces(pieces), examples, EPOCHS)
    save(model, pieces, _real_words(), out)
    return HeldOutTest(examples, out).figures(Cutoffs())


def _useful_pieces(examples: DataSplit) -> list[str]:
    """The pieces that the examples use, and the commonest others. The rest are mostly names."""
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
