"""The learning rates of a tagger's parts, over time."""

import logging

import torch
from torch import Tensor

from labelgap_training.tagger.network import Tagger

log = logging.getLogger(__name__)

# New parts start from nothing, and a lower layer holds more of what pretraining taught.
NEW_PARTS, LAYER_DECAY = 8, 0.88
WARM_UP = 0.05


class Optimiser:
    """AdamW at a rate that rises briefly and then falls to nothing."""

    def __init__(self, tagger: Tagger, steps: int, rate: float) -> None:
        self._tagger, self._steps, self._rate, self._taken = tagger.train(), steps, rate, 0
        shares = [
            ([*tagger.head.parameters(), tagger.mark_bits], NEW_PARTS),
            ([tagger.positions, *tagger.norm.parameters()], 0.3),
            (list(tagger.gloss.parameters()), 1),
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
