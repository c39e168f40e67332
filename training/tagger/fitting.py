"""Fine-tune the whole encoder, then prune a copy while it learns to imitate the whole."""

import logging
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional

from training.tagger.batches import Batch
from training.tagger.losses import imitation_loss, label_loss
from training.tagger.network import Tagger
from training.tagger.pruning import Importance

log = logging.getLogger(__name__)

# A faster teacher forgets its pretraining, and does worse on unseen kinds of text. A student has to heal.
TEACHER_RATE, STUDENT_RATE = 1.3e-4, 2e-4
# New parts start from nothing, and a lower layer holds more of what pretraining taught.
NEW_PARTS, LAYER_DECAY = 8, 0.88
WARM_UP = 0.05
PRUNING_SHARE, PRUNING_ROUNDS = 0.3, 10


def fine_tune(tagger: Tagger, batches: Iterator[Batch], steps: int) -> None:
    optimiser = _Optimiser(tagger, steps, TEACHER_RATE)
    for step, batch in enumerate(islice(batches, steps)):
        scores, _ = tagger(batch.pieces, batch.marks, batch.lengths)
        optimiser.step(label_loss(batch, batch.by_word(scores)), step)


def distil(teacher: Tagger, batches: Iterator[Batch], steps: int, heads: int, neurons: int) -> Tagger:
    """A copy of the teacher with only this many heads and neurons."""
    student = deepcopy(teacher)
    teacher.eval()
    sizes = _sizes(teacher, steps, heads, neurons)
    optimiser, importance = _Optimiser(student, steps, STUDENT_RATE), Importance(student)
    for step, batch in enumerate(islice(batches, steps)):
        optimiser.step(_student_loss(student, teacher, batch), step)
        if step <= max(sizes):
            importance.observe()
        if step in sizes:
            importance.prune(*sizes[step])
            optimiser, importance = _Optimiser(student, steps, STUDENT_RATE), Importance(student)
    return student


def _student_loss(student: Tagger, teacher: Tagger, batch: Batch) -> Tensor:
    with torch.no_grad():
        taught, taught_states = teacher(batch.pieces, batch.marks, batch.lengths)
    scores, states = student(batch.pieces, batch.marks, batch.lengths)
    words = batch.by_word(scores)
    drift = torch.stack([functional.mse_loss(a, b) for a, b in zip(states, taught_states, strict=True)])
    return label_loss(batch, words) + imitation_loss(words, batch.by_word(taught)) + drift.sum()


def _sizes(teacher: Tagger, steps: int, heads: int, neurons: int) -> dict[int, tuple[int, int]]:
    """The heads and neurons left after each round of pruning, by step. Early rounds remove the most."""
    all_heads = sum(layer.heads for layer in teacher.each_layer())
    all_neurons = sum(layer.widen.out_features for layer in teacher.each_layer())
    sizes = {}
    for done in (number / PRUNING_ROUNDS for number in range(1, PRUNING_ROUNDS + 1)):
        spare = (1 - done) ** 2
        left = round(heads + (all_heads - heads) * spare), round(neurons + (all_neurons - neurons) * spare)
        sizes[int(steps * PRUNING_SHARE * done)] = left
    return sizes


class _Optimiser:
    """AdamW at a rate that rises briefly and then falls to nothing."""

    def __init__(self, tagger: Tagger, steps: int, rate: float) -> None:
        self._tagger, self._steps, self._rate, self._taken = tagger.train(), steps, rate, 0
        shares = [
            ([*tagger.head.parameters(), tagger.mark_bits], NEW_PARTS),
            ([tagger.positions, *tagger.norm.parameters()], 0.3),
        ]
        shares += [
            (list(layer.parameters()), LAYER_DECAY**depth)
            for depth, layer in enumerate(reversed(tagger.each_layer()))
        ]
        groups = [{"params": parameters, "share": share} for parameters, share in shares]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)

    def step(self, loss: Tensor, step: int) -> None:
        self._taken += 1
        done = step / self._steps
        # After pruning, Adam starts afresh and needs a few gentle steps.
        rate = self._rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP), self._taken / 10)
        for group in self._adam.param_groups:
            group["lr"] = rate * group["share"]
        self._adam.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._tagger.parameters(), 1.0)
        self._adam.step()
        if step % 100 == 0:
            log.info("Step %d of %d: loss %.3f", step, self._steps, loss.item())
