"""The classifier, with an interface like scikit-learn's.

The features are divided into sections. In each section the neuron nearest to the input fires. Each neuron has
a weight, or link, for every class, and the class with the greatest sum of the fired neurons' links wins.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lamstar.sections import NONE, Floats, Indexes, Section, new_neurons, winners

BATCH = 128
# For `adapt`: how strongly every link resists change, whatever was remembered, and how many steps it takes.
STIFFNESS, ROUNDS = 20, 30
_NO_MEMORY: Floats = np.zeros((0, 0))


@dataclass(slots=True)
class _Layer:
    """What one section has learnt."""

    # The columns of the input that it reads. Pruning takes some away.
    columns: Indexes
    neurons: Floats
    links: Floats
    # How often each neuron has fired in training.
    fired: Floats

    def winners(self, inputs: Floats) -> Indexes:
        return winners(self.neurons, inputs[:, self.columns])

    def votes(self, winning: Indexes) -> Floats:
        # NONE is -1, which picks the row of zeros.
        return np.vstack([self.links, np.zeros(self.links.shape[1])])[winning]


class Lamstar:
    """Inputs have a row per example and a column per feature, in order. A section with a NaN is ignored."""

    def __init__(self, sections: Sequence[Section], classes: Sequence[str], seed: int = 0) -> None:
        self.sections = tuple(sections)
        self.classes = tuple(classes)
        self.features = tuple(feature for section in sections for feature in section.features)
        self._seed = seed
        self._layers = self._empty_layers()
        self._memory = _NO_MEMORY

    def fit(
        self, inputs: ArrayLike, labels: Sequence[str], weights: ArrayLike | None = None, epochs: int = 20
    ) -> Self:
        """Trains from scratch, with one class label and optionally one weight for each row of `inputs`."""
        self._layers = self._empty_layers()
        return self.partial_fit(inputs, labels, weights, epochs)

    def partial_fit(
        self, inputs: ArrayLike, labels: Sequence[str], weights: ArrayLike | None = None, epochs: int = 1
    ) -> Self:
        """Trains further. The more often a neuron has fired, the less one example moves its links."""
        rows, wanted = self._rows(inputs), self._targets(labels)
        if len(rows) != len(wanted):
            raise ValueError(f"There are {len(rows)} inputs and {len(wanted)} labels.")
        weight = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=np.float64)
        self._memory = _NO_MEMORY
        self._grow(rows)
        winning = np.stack([layer.winners(rows) for layer in self._layers], axis=1)
        shuffler = np.random.default_rng(self._seed)
        for _ in range(epochs if len(rows) else 0):
            for batch in np.array_split(shuffler.permutation(len(rows)), -(-len(rows) // BATCH)):
                self._reward_and_punish(winning[batch], wanted[batch], weight[batch])
        return self

    def remember(self, inputs: ArrayLike, weights: ArrayLike) -> Self:
        """Note how often each two neurons fired together on these training inputs, for `adapt`.

        An input counts by how near it is to a boundary, since a small change of links matters only there.
        """
        firing = self._firing(self._rows(inputs))
        doubt = (1 - (self.predict_proba(inputs) ** 2).sum(axis=1)) * np.asarray(weights)
        self._memory = ((firing.T * doubt) @ firing).astype(np.float32).astype(np.float64)
        return self

    def adapt(self, inputs: ArrayLike, labels: Sequence[str], weights: ArrayLike) -> Self:
        """Learn more, nearly as if the remembered inputs were fitted again too. This uses the memory up.

        Links are rewarded and punished as in `fit`, and pulled back by as much as their change would
        have moved the answers for the remembered inputs. No neuron is added.
        """
        if not self._memory.size:
            raise ValueError("The network remembers no inputs. Call `remember` after fitting it.")
        firing, wanted = self._firing(self._rows(inputs)), self._targets(labels)
        weighted = firing.T * np.asarray(weights)
        pull = self._memory + STIFFNESS * np.eye(len(self._memory))
        # The longest step that cannot overshoot.
        step = np.linalg.inv(pull + weighted @ firing / 2)
        links = before = np.vstack([layer.links for layer in self._layers])
        for _ in range(ROUNDS):
            links = links + step @ (weighted @ (wanted - _softmax(firing @ links)) - pull @ (links - before))
        ends = np.cumsum([len(layer.links) for layer in self._layers])
        for layer, own in zip(self._layers, np.split(links, ends[:-1]), strict=True):
            layer.links = own
        self._memory = _NO_MEMORY
        return self

    def predict(self, inputs: ArrayLike) -> list[str]:
        return [self.classes[best] for best in self.contributions(inputs).sum(axis=1).argmax(axis=1)]

    def predict_proba(self, inputs: ArrayLike) -> Floats:
        return _softmax(self.contributions(inputs).sum(axis=1))

    def confidence(self, inputs: ArrayLike) -> Floats:
        """For each input, the best class's probability less the second best's."""
        shares = np.sort(self.predict_proba(inputs), axis=1)
        margin: Floats = shares[:, -1] - shares[:, -2]
        return margin

    def contributions(self, inputs: ArrayLike) -> Floats:
        """Each section's vote for each class, with the shape (inputs, sections, classes)."""
        rows = self._rows(inputs)
        return np.stack([layer.votes(layer.winners(rows)) for layer in self._layers], axis=1)

    def evidence(self, inputs: ArrayLike) -> Floats:
        """The contributions less each section's average in training: what was unusual about an input."""
        usual = [layer.fired @ layer.links / max(layer.fired.sum(), 1e-9) for layer in self._layers]
        evidence: Floats = self.contributions(inputs) - np.array(usual)
        return evidence

    def significance(self) -> dict[str, float]:
        """Maps each feature to how much the links change, on average, when its value is taken away."""
        found = dict.fromkeys(self.features, 0.0)
        for layer in self._layers:
            for place, column in enumerate(layer.columns if layer.fired.any() else ()):
                without = layer.neurons.copy()
                without[:, place] = layer.neurons[layer.fired.argmax(), place]
                change = np.ptp(layer.links - layer.votes(winners(layer.neurons, without)), axis=1)
                found[self.features[column]] += float(np.average(change, weights=layer.fired))
        return found

    def prune(self, threshold: float) -> list[str]:
        """Stop reading the features that are less significant than this, and return their names."""
        by_name = self.significance()
        significance = np.array([by_name[feature] for feature in self.features])
        dropped: list[str] = []
        self._memory = _NO_MEMORY
        for index, layer in enumerate(self._layers):
            kept = significance[layer.columns] >= threshold
            dropped += [self.features[column] for column in layer.columns[~kept]]
            self._layers[index] = _merged(layer, kept) if len(layer.neurons) and not kept.all() else layer
        return list(dict.fromkeys(dropped))

    def save(self, file: Path | IO[bytes]) -> None:
        """Writes the network as an `.npz` file, with nothing pickled."""
        layout = {"sections": [asdict(s) for s in self.sections], "classes": self.classes, "seed": self._seed}
        arrays = {
            f"{i}.{name}": a for i, layer in enumerate(self._layers) for name, a in asdict(layer).items()
        }
        arrays["memory"] = self._memory.astype(np.float32)
        np.savez_compressed(file, allow_pickle=False, layout=np.array(json.dumps(layout)), **arrays)

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> Self:
        with np.load(file, allow_pickle=False) as saved:
            layout = json.loads(str(saved["layout"]))
            sections = [Section(**s | {"features": tuple(s["features"])}) for s in layout["sections"]]
            network = cls(sections, layout["classes"], layout["seed"])
            network._layers = [
                _Layer(**{name: saved[f"{i}.{name}"] for name in _Layer.__slots__})
                for i in range(len(sections))
            ]
            network._memory = saved["memory"].astype(np.float64)
        return network

    def _empty_layers(self) -> list[_Layer]:
        widths = [len(section.features) for section in self.sections]
        columns = np.split(np.arange(len(self.features)), np.cumsum(widths)[:-1])
        return [
            _Layer(c, np.zeros((0, len(c))), np.zeros((0, len(self.classes))), np.zeros(0)) for c in columns
        ]

    def _firing(self, rows: Floats) -> Floats:
        """A column for each neuron of each section, with 1 where it fires."""
        firing = [layer.winners(rows)[:, None] == np.arange(len(layer.neurons)) for layer in self._layers]
        return np.hstack(firing).astype(np.float64)

    def _grow(self, rows: Floats) -> None:
        for section, layer in zip(self.sections, self._layers, strict=True):
            new = new_neurons(section, layer.neurons, rows[:, layer.columns], self._seed)
            # A new neuron starts with the links of the one that has answered for its inputs so far.
            layer.links = np.vstack([layer.links, layer.votes(winners(layer.neurons, new))])
            layer.neurons = np.vstack([layer.neurons, new])
            layer.fired = np.concatenate([layer.fired, np.zeros(len(new))])

    def _reward_and_punish(self, winning: Indexes, wanted: Floats, weight: Floats) -> None:
        """The right class's links gain and the others lose, by as much as the network was wrong."""
        sums = np.sum([layer.votes(winning[:, i]) for i, layer in enumerate(self._layers)], axis=0)
        change = (wanted - _softmax(sums)) * weight[:, None]
        for index, layer in enumerate(self._layers):
            present = winning[:, index] != NONE
            neurons = winning[present, index]
            np.add.at(layer.fired, neurons, weight[present])
            step = 1 / np.sqrt(len(self._layers) * (BATCH + layer.fired[neurons]))
            np.add.at(layer.links, neurons, change[present] * step[:, None])

    def _rows(self, inputs: ArrayLike) -> Floats:
        rows = np.asarray(inputs, dtype=np.float64)
        if rows.ndim != 2 or rows.shape[1] != len(self.features):
            raise ValueError(
                f"Inputs need {len(self.features)} columns, and these have the shape {rows.shape}."
            )
        return rows

    def _targets(self, labels: Sequence[str]) -> Floats:
        if unknown := set(labels) - set(self.classes):
            raise ValueError(f"{min(unknown)!r} is not one of the classes {self.classes}.")
        targets: Floats = (np.array(labels, dtype=str)[:, None] == np.array(self.classes)).astype(np.float64)
        return targets


def _merged(layer: _Layer, kept: NDArray[np.bool_]) -> _Layer:
    """Neurons that differed only in dropped features become one, with their links averaged."""
    patterns = np.hstack([layer.neurons[:, kept], np.zeros((len(layer.neurons), 1))])
    neurons, owner = np.unique(patterns, axis=0, return_inverse=True)
    fired, links = np.zeros(len(neurons)), np.zeros((len(neurons), layer.links.shape[1]))
    np.add.at(fired, owner.ravel(), layer.fired)
    np.add.at(links, owner.ravel(), layer.links * layer.fired[:, None])
    return _Layer(layer.columns[kept], neurons[:, :-1], links / np.maximum(fired, 1e-9)[:, None], fired)


def _softmax(sums: Floats) -> Floats:
    raised = np.exp(sums - sums.max(axis=1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=1, keepdims=True)
    return shares
