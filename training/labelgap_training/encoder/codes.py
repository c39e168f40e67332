"""Encode the dictionary's wordings ahead of time, so that no run has to. It needs no torch."""

from pathlib import Path

import numpy as np

from labelgap.models.files import write_checksums
from labelgap.models.normaliser import CODES, GRAPH, PIECES, WORDS, load_encoder_network
from labelgap.reading.effects.encoder import Encoder, word_pieces
from labelgap.reading.effects.lookup import Lookup
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar
from labelgap_dictionaries.concepts import load_concepts


def store_codes(folder: Path) -> None:
    """Writes the shipped dictionary's codes beside the encoder in `folder`, and renews the checksums."""
    pieces = (folder / PIECES).read_bytes().decode().split("\n")
    encoder = Encoder(word_pieces(pieces), load_encoder_network((folder / GRAPH).read_bytes()), {})
    texts = sorted({" ".join(words) for words, _ in Lookup(Vocabulary(load_concepts()), Grammar()).entries})
    joined = np.frombuffer("\n".join(texts).encode(), dtype=np.uint8)
    np.savez_compressed(folder / CODES, texts=joined, codes=encoder.codes(texts))
    write_checksums(folder, (GRAPH, PIECES, CODES, WORDS))
