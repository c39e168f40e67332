"""Write an encoder's files: the int8 graph, its word pieces, the dictionary's codes and the real words."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from app.models.files import write_checksums
from app.models.normaliser import CODES, GRAPH, PIECES, WORDS, network
from app.reading.encoder import Encoder, word_pieces
from app.reading.lookup import Lookup
from app.reading.vocabulary import Vocabulary
from app.reading.wordings import Grammar
from dictionaries.concepts import load_concepts
from training.encoder.network import WordingNetwork


def save(model: WordingNetwork, pieces: Sequence[str], real_words: Iterable[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _write_graph(model, folder / GRAPH)
    (folder / PIECES).write_bytes("\n".join(pieces).encode())
    (folder / WORDS).write_bytes("\n".join(sorted(real_words)).encode())
    store_codes(folder)


def store_codes(folder: Path) -> None:
    """Encode the shipped dictionary ahead of time. Wordings added later are encoded on demand."""
    pieces = (folder / PIECES).read_bytes().decode().split("\n")
    encoder = Encoder(word_pieces(pieces), network((folder / GRAPH).read_bytes()), {})
    texts = sorted({" ".join(words) for words, _ in Lookup(Vocabulary(load_concepts()), Grammar()).entries})
    joined = np.frombuffer("\n".join(texts).encode(), dtype=np.uint8)
    np.savez_compressed(folder / CODES, texts=joined, codes=encoder.codes(texts))
    write_checksums(folder, (GRAPH, PIECES, CODES, WORDS))


def _write_graph(model: WordingNetwork, file: Path) -> None:
    with TemporaryDirectory() as scratch:
        full = Path(scratch) / GRAPH
        example = (torch.ones(1, 5, dtype=torch.int64),)
        torch.onnx.export(
            model.eval(),
            example,
            full,
            input_names=["pieces"],
            dynamic_axes={"pieces": {1: "n"}},
            opset_version=17,
            dynamo=False,
        )
        # Processors without VNNI add pairs of products in 16 bits, which full-range weights would overflow.
        quantize_dynamic(full, file, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
