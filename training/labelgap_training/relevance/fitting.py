"""Fit a LAMSTAR network on examples. It needs only the base install."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.files import write_whole
from labelgap.relevance.features import Features
from labelgap.relevance.judgement import CLASSES
from labelgap.relevance.places import Marks
from labelgap_dictionaries.feature_tables import FeatureSection
from labelgap_training.relevance.examples import Example
from lamstar import Lamstar, Section

# Both guard against memorising, and were chosen by cross-validation.
EPOCHS = 8
RAREST_PATTERN = 8


def fit_network(
    examples: Sequence[Example], marks: Sequence[Marks], sections: Sequence[FeatureSection]
) -> Lamstar:
    if len({example.relevant for example in examples}) < 2:
        raise BadInput(
            f"The {len(examples)} examples are not both relevant and irrelevant. Add more documents."
        )
    layout = [Section(s.name, s.features + s.context, s.map_size, min_count=RAREST_PATTERN) for s in sections]
    network = Lamstar(layout, CLASSES)
    answers, weights = [e.answer for e in examples], [e.weight for e in examples]
    rows = Features(network.features).rows(marks)
    return network.fit(rows, answers, weights, EPOCHS).remember(rows, weights)


def save_network(network: Lamstar, out: Path) -> None:
    """Whoever reads `out` meanwhile gets the old network or the new one, never part of either."""
    network.save(content := BytesIO())
    write_whole(out, content.getvalue())
