"""Load the encoder, which turns wordings into vectors, and make the `Normaliser` that uses it."""

from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from typing import TYPE_CHECKING

from labelgap.models.files import CHECKSUMS, read, read_checked
from labelgap_dictionaries.tables import shipped

if TYPE_CHECKING:
    from labelgap.reading.effects.encoder import Encoder, Network
    from labelgap.reading.effects.normaliser import Normaliser
    from labelgap.reading.effects.vocabulary import Vocabulary

GRAPH, PIECES, CODES, WORDS = "encoder.onnx", "pieces.txt", "codes.npz", "words.txt"
_CUES = ("ambiguous", "no-effect", "wording-directions", "wording-forms", "wording-sites", "wording-words")


@cache
def encoder_version() -> str:
    """A hash of the encoder's files and of the cue lists that the normaliser reads."""
    contents = [
        read(_shipped() / CHECKSUMS),
        *(shipped("cues", f"{name}.txt").read_bytes() for name in _CUES),
    ]
    return sha256(b"".join(contents)).hexdigest()[:12]


def load_normaliser(vocabulary: "Vocabulary", folder: Traversable | None = None) -> "Normaliser":
    """Makes a normaliser with the shipped encoder, or the one in `folder`. It is loaded on first use."""
    # Imported here so that asking for the version costs no start-up time.
    from labelgap.reading.effects.nearest import Cutoffs
    from labelgap.reading.effects.normaliser import Normaliser

    folder = folder or _shipped()
    return Normaliser(vocabulary, partial(load_encoder, folder), partial(_real_words, folder), Cutoffs())


def load_encoder(folder: Traversable) -> "Encoder":
    import numpy as np

    from labelgap.reading.effects.encoder import Encoder, word_pieces

    with np.load(BytesIO(read_checked(folder, CODES))) as arrays:
        stored = dict(zip(arrays["texts"].tobytes().decode().splitlines(), arrays["codes"], strict=True))
    pieces = read_checked(folder, PIECES).decode().split("\n")
    return Encoder(word_pieces(pieces), load_encoder_network(read_checked(folder, GRAPH)), stored)


def load_encoder_network(graph: bytes) -> "Network":
    import numpy as np

    from labelgap.models.graphs import load_graph

    run = load_graph(graph)
    return lambda pieces: run({"pieces": pieces, "places": np.arange(pieces.shape[1])})


def _real_words(folder: Traversable) -> frozenset[str]:
    return frozenset(read_checked(folder, WORDS).decode().split())


def _shipped() -> Traversable:
    return files("labelgap.models") / "encoder"
