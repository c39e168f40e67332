"""The input layer. In each section, the neuron nearest to the input fires."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

# The winner of a section whose input is missing, or that has no neurons yet.
NONE = -1
MAP_STEPS = 2_000


@dataclass(frozen=True, slots=True)
class Section:
    """A group of related features. Continuous ones should be on like scales."""

    name: str
    features: tuple[str, ...]
    # With a size, the section is a self-organising map of that many neurons. Without one, it grows.
    map_size: int = 0
    # A growing section gets a new neuron for an input that is farther than this from all it has.
    radius: float = 0.0
    # An input that occurs fewer times gets no neuron of its own, which keeps it from being memorised.
    min_count: int = 1


def winners(neurons: Floats, inputs: Floats) -> Indexes:
    """Returns the index of the nearest neuron for each row of `inputs`, or NONE for a row with a NaN."""
    fired = np.full(len(inputs), NONE, dtype=np.intp)
    present = ~np.isnan(inputs).any(axis=1)
    if len(neurons):
        fired[present] = _squared_distances(inputs[present], neurons).argmin(axis=1)
    return fired


def new_neurons(section: Section, neurons: Floats, inputs: Floats, seed: int) -> Floats:
    """Returns the neurons that a section must add for these inputs. Existing neurons never move."""
    inputs = inputs[~np.isnan(inputs).any(axis=1)]
    if not len(inputs) or (section.map_size and len(neurons)):
        return neurons[:0]
    return (
        _organised(inputs, section.map_size, seed) if section.map_size else _grown(section, neurons, inputs)
    )


def _grown(section: Section, neurons: Floats, inputs: Floats) -> Floats:
    patterns, counts = np.unique(inputs, axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    waiting = patterns[order[counts[order] >= section.min_count]]
    reach = section.radius**2 + 1e-9
    if len(neurons):
        waiting = waiting[_squared_distances(waiting, neurons).min(axis=1) > reach]
    grown = [neurons[:0]]
    # The commonest pattern that nothing is near becomes a neuron, and takes in all that are near it.
    while len(waiting):
        grown.append(waiting[:1])
        waiting = waiting[_squared_distances(waiting, waiting[:1])[:, 0] > reach]
    return np.concatenate(grown)


def _organised(inputs: Floats, size: int, seed: int) -> Floats:
    from minisom import MiniSom

    som = MiniSom(1, size, inputs.shape[1], sigma=1.0, learning_rate=0.5, random_seed=seed)
    som.random_weights_init(inputs)
    som.train(inputs[np.random.default_rng(seed).integers(len(inputs), size=MAP_STEPS)], MAP_STEPS)
    return np.array(som.get_weights()[0], dtype=np.float64)


def _squared_distances(rows: Floats, neurons: Floats) -> Floats:
    # Rounded, so that ties fall the same way however the rows were batched.
    distances: Floats = (rows**2).sum(axis=1)[:, None] - 2 * rows @ neurons.T + (neurons**2).sum(axis=1)
    return distances.round(9)
