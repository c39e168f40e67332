"""Write a tagger's files. Its graph takes one window per call."""

from pathlib import Path

from labelgap.models.files import write_checksums
from labelgap.models.tagger import GRAPH, VOCABULARY
from labelgap.reading.tagger.tags import COLUMNS
from labelgap_training.graphs import Graph
from labelgap_training.tagger.network import Tagger

INPUTS = dict.fromkeys(("pieces", "marks", "places"), (1, "n"))


def save(tagger: Tagger, vocabulary: list[str], folder: Path) -> None:
    """Write the files that `load_reader` reads."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(export(tagger))
    (folder / VOCABULARY).write_bytes("\n".join(vocabulary).encode())
    write_checksums(folder, (GRAPH, VOCABULARY))


def export(tagger: Tagger) -> bytes:
    graph = Graph()
    return graph.serialised(INPUTS, graph.linear(tagger.head, states(tagger, graph)), (1, "n", COLUMNS))


def states(tagger: Tagger, graph: Graph) -> str:
    """Adds all but the last layer to the graph, and returns the name of the result."""
    pieces = graph.looked_up(tagger.gloss(tagger.pieces), "pieces")
    places = graph.node("Gather", graph.constant(tagger.positions), "places")
    marks = graph.node("Gather", graph.constant(tagger.marks()), "marks")
    result = graph.norm(tagger.norm, pieces, graph.node("Add", places, marks))
    for layer in tagger.each_layer():
        result = graph.layer(layer, result)
    return result
