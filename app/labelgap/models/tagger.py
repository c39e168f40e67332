"""Load the tagger, the model that finds drugs and effects in a text, and make the reader that uses it."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING

from labelgap.models.files import CHECKSUMS, read, read_checked
from labelgap_dictionaries.tables import shipped

if TYPE_CHECKING:
    from labelgap.reading.drugs.finder import DrugFinder
    from labelgap.reading.tagger.reader import TaggerReader
    from labelgap.reading.tagger.tags import Network, Scores
    from labelgap.reading.tagger.windows import Window

GRAPH, VOCABULARY = "tagger.onnx", "vocabulary.txt"
_CUES = ("abbreviations.txt", "course.txt", "languages.txt", "negation.txt", "span-edges.txt")


@cache
def reader_version(folder: Traversable | None = None) -> str:
    """A hash of the tagger's files and of the cue lists that the reader uses."""
    cues = (shipped("cues", name).read_bytes() for name in _CUES)
    contents = [read((folder or shipped_tagger()) / CHECKSUMS), *cues]
    return sha256(b"".join(contents)).hexdigest()[:12]


def load_reader(drug_finder: "DrugFinder", folder: Traversable | None = None) -> "TaggerReader":
    """Makes a reader with the shipped tagger, or the one in `folder`. It runs on one thread."""
    # Imported here so that asking for the version costs no start-up time.
    from labelgap.reading.tagger.reader import TaggerReader, Thresholds
    from labelgap.reading.tagger.windows import Cutter

    graph, vocabulary = (read_checked(folder or shipped_tagger(), name) for name in (GRAPH, VOCABULARY))
    return TaggerReader(Cutter(vocabulary.decode().split("\n")), _network(graph), drug_finder, Thresholds())


def _network(graph: bytes) -> "Network":
    import numpy as np

    from labelgap.models.graphs import load_graph

    run = load_graph(graph)

    def score(window: "Window") -> "Scores":
        inputs = {"pieces": window.pieces, "marks": window.marks, "places": np.arange(len(window.pieces))}
        scores: Scores = run({name: array[None] for name, array in inputs.items()})[0]
        return scores

    return score


@cache
def commonest_words() -> frozenset[str]:
    """About 1,400 English words. After its symbols, the tagger's vocabulary is in order of frequency."""
    pieces = read_checked(shipped_tagger(), VOCABULARY).decode().split("\n")
    return frozenset(filter(str.isalpha, pieces[:3_500]))


def shipped_tagger() -> Traversable:
    return files("labelgap.models") / "tagger"
