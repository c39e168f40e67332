"""Fine-tune the whole encoder, then prune copies of it while they learn to imitate it."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from labelgap_training.tagger.batches import Batch
from labelgap_training.tagger.losses import imitation_loss, label_loss
from labelgap_training.tagger.network import Gloss, Tagger
from labelgap_training.tagger.optimiser import Optimiser
from labelgap_training.tagger.pruning import Importance

# A faster teacher forgets its pretraining, and does worse on unseen kinds of text. A student has to heal.
TEACHER_RATE, STUDENT_RATE, SHRINKING_RATE = 1.3e-4, 2e-4, 5e-4
PRUNING_SHARE, PRUNING_ROUNDS = 0.3, 10
GLOSS_NEURONS, SCORE_WEIGHT = 768, 0.3


class Size(NamedTuple):
    """Heads and neurons are counted over all the layers."""

    layers: int
    heads: int
    neurons: int


def fine_tune(tagger: Tagger, batches: Iterator[Batch], steps: int) -> None:
    optimiser = Optimiser(tagger, steps, TEACHER_RATE)
    for step, batch in enumerate(islice(batches, steps)):
        scores, _ = tagger(batch.pieces, batch.marks, batch.lengths)
        optimiser.step(label_loss(batch, batch.by_word(scores)), step)


def distil(teacher: Tagger, batches: Iterator[Batch], steps: int, size: Size) -> Tagger:
    """A pruned copy of the teacher."""
    student = _first_layers(teacher, size.layers)
    losses = (_student_loss(student, teacher, batch) for batch in batches)
    teacher.eval()
    _prune_while_learning(student, losses, steps, size, STUDENT_RATE)
    return student


def shrink(teacher: Tagger, batches: Iterator[Batch], steps: int, size: Size) -> Tagger:
    """A far smaller copy, with fewer layers too. It learns all its teacher's scores, even those for links."""
    student = _first_layers(teacher, size.layers)
    student.gloss = Gloss(GLOSS_NEURONS)
    # Blurred text never repeats, so there is nothing to learn by heart.
    for layer in student.each_layer():
        layer.dropout = False
    losses = (_student_loss(student, teacher, batch, SCORE_WEIGHT) for batch in batches)
    teacher.eval()
    _prune_while_learning(student, losses, steps, size, SHRINKING_RATE)
    return student


def _first_layers(teacher: Tagger, count: int) -> Tagger:
    student = deepcopy(teacher)
    student.layers = student.layers[:count]
    # The head expects the scale of the last layer.
    student.each_layer()[-1].second_norm = deepcopy(teacher.each_layer()[-1].second_norm)
    return student


def _prune_while_learning(
    student: Tagger, losses: Iterator[Tensor], steps: int, size: Size, rate: float
) -> None:
    sizes = _sizes(student, steps, size.heads, size.neurons)
    optimiser, importance = Optimiser(student, steps, rate), Importance(student)
    for step, loss in enumerate(islice(losses, steps)):
        optimiser.step(loss, step)
        if step <= max(sizes):
            importance.observe()
        if step in sizes:
            importance.prune(*sizes[step])
            optimiser, importance = Optimiser(student, steps, rate), Importance(student)


def _student_loss(student: Tagger, teacher: Tagger, batch: Batch, score_weight: float = 0) -> Tensor:
    with torch.no_grad():
        taught, taught_states = teacher(batch.pieces, batch.marks, batch.lengths)
    scores, states = student(batch.pieces, batch.marks, batch.lengths)
    words, taught_words = batch.by_word(scores), batch.by_word(taught)
    # A student's last layer stands in for all that it lacks.
    pairs = zip(states, [*taught_states[: len(states) - 1], taught_states[-1]], strict=True)
    drift = torch.stack([functional.mse_loss(*pair) for pair in pairs]).sum()
    loss = (
        imitation_loss(words, taught_words) + drift + score_weight * functional.mse_loss(words, taught_words)
    )
    return loss + label_loss(batch, words) if batch.laid else loss


def _sizes(tagger: Tagger, steps: int, heads: int, neurons: int) -> dict[int, tuple[int, int]]:
    """The heads and neurons left after each round of pruning, by step. Early rounds remove the most."""
    all_heads = sum(layer.heads for layer in tagger.each_layer())
    all_neurons = sum(layer.widen.out_features for layer in tagger.each_layer())
    sizes = {}
    for done in (number / PRUNING_ROUNDS for number in range(1, PRUNING_ROUNDS + 1)):
        spare = (1 - done) ** 2
        left = round(heads + (all_heads - heads) * spare), round(neurons + (all_neurons - neurons) * spare)
        sizes[int(steps * PRUNING_SHARE * done)] = left
    return sizes
