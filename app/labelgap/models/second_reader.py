"""Load the second reader's network, with the shipped last layer or a refitted one."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING

from labelgap.models.files import CHECKSUMS, opened_arrays, read, read_checked
from labelgap.models.tagger import VOCABULARY, shipped_tagger

if TYPE_CHECKING:
    from labelgap.models.graphs import Run
    from labelgap.reading.second.inputs import Input, Inputs
    from labelgap.reading.second.network import Head, Matrix, NetworkReader

GRAPH, HEAD = "reader.onnx", "head.npz"


def shipped_second_reader() -> Traversable:
    return files("labelgap.models") / "second"


@cache
def second_reader_version(folder: Path | None = None) -> str:
    """A hash of the network and of the last layer in `folder`, or of the shipped one."""
    shipped = shipped_second_reader()
    return sha256(read(shipped / CHECKSUMS) + read((folder or shipped) / HEAD)).hexdigest()[:12]


def load_head(folder: Path | None = None) -> "Head":
    # Imported here so that asking for the version costs no start-up time.
    import numpy as np

    from labelgap.reading.second.network import Head

    with opened_arrays((folder or shipped_second_reader()) / HEAD) as content:
        arrays = np.load(content)
        return Head(arrays["weights"], arrays["bias"], arrays["calibration"])


def load_second_reader(folder: Path | None = None) -> "NetworkReader":
    """`folder` has a refitted last layer, or a whole rebuilt network. Each call of it takes one thread."""
    import numpy as np

    from labelgap.reading.second.network import NetworkReader

    inputs, run = _network(folder if folder and (folder / GRAPH).is_file() else None)

    def states(one: "Input") -> "Matrix":
        given = {"pieces": one.pieces, "marks": one.marks, "places": np.arange(len(one.pieces))}
        by_piece: Matrix = run({name: array[None] for name, array in given.items()})[0]
        return by_piece

    return NetworkReader(inputs, states, load_head(folder))


@cache
def _network(folder: Path | None) -> tuple["Inputs", "Run"]:
    from labelgap.models.graphs import load_graph
    from labelgap.reading.second.inputs import Inputs

    vocabulary = read_checked(shipped_tagger(), VOCABULARY).decode().split("\n")
    return Inputs(vocabulary), load_graph(read_checked(folder or shipped_second_reader(), GRAPH))
