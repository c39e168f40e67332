"""The teacher: an encoder too slow to ship, which learns the labels and then answers for unlabelled text."""

import logging
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from labelgap.core.mention import Answer
from labelgap_training.second_reader.examples import Example, answer_loss

log = logging.getLogger(__name__)

BASE = "answerdotai/ModernBERT-base"
# Stands for every name of the drug in question, so that what is known of a drug cannot sway the answer.
MARKER = "@drug"
# Only small side matrices of the upper layers are trained (LoRA), which on a processor takes half the time.
FROZEN_LAYERS, RANK = 4, 32
RATE, WARM_UP, TOKENS_A_STEP, TOKENS_A_CALL, MOST_TOKENS = 6e-4, 0.04, 2400, 800, 900
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class _Encoded(NamedTuple):
    example: Example
    tokens: list[int]
    # The first token of each candidate, and the one after its last.
    candidates: list[tuple[int, int]]


class _Adapted(nn.Module):
    """A frozen product plus a learned correction of low rank."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor) -> Tensor:
        changed: Tensor = self.frozen(states) + self.up(self.down(states))
        return changed


class Teacher(nn.Module):
    def __init__(self, base: str = BASE) -> None:
        super().__init__()
        self._tokenizer = AutoTokenizer.from_pretrained(base)
        self.encoder = AutoModel.from_pretrained(base).requires_grad_(False)
        for layer in self.encoder.layers[FROZEN_LAYERS:]:
            for part, name in (
                (layer.attn, "Wqkv"),
                (layer.attn, "Wo"),
                (layer.mlp, "Wi"),
                (layer.mlp, "Wo"),
            ):
                setattr(part, name, _Adapted(getattr(part, name)))
        self.head = nn.Linear(self.encoder.config.hidden_size, len(Answer))
        nn.init.zeros_(self.head.weight)
        self.to(DEVICE)

    def learned(self) -> dict[str, Tensor]:
        """The weights that training changes. With the base model, they are the whole teacher."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def learn(self, examples: Sequence[Example], progress: tuple[float, float]) -> Iterator[int]:
        """One pass, which covers this stretch of all training, from 0 to 1. Yields after each step."""
        calls = list(_calls(sorted(map(self._encode, examples), key=lambda one: len(one.tokens))))
        Random(0).shuffle(calls)
        per_step = TOKENS_A_STEP // TOKENS_A_CALL
        adam = torch.optim.AdamW(self.learned().values(), betas=(0.9, 0.98), fused=True)
        for step, first in enumerate(range(0, len(calls), per_step)):
            done = progress[0] + (progress[1] - progress[0]) * first / len(calls)
            adam.param_groups[0]["lr"] = RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP), step / 10)
            adam.zero_grad()
            loss = sum(self._learn_from(call) for call in calls[first : first + per_step])
            nn.utils.clip_grad_norm_(self.learned().values(), 1.0)
            adam.step()
            if step % 10 == 0:
                log.info("Teacher, %.1f%% done: loss %.3f", 100 * done, loss)
            yield step

    @torch.no_grad()
    def answers(self, examples: Sequence[Example]) -> list[Tensor]:
        """For each example, a row of scores per candidate, with a column per `Answer`."""
        encoded = sorted(enumerate(map(self._encode, examples)), key=lambda pair: len(pair[1].tokens))
        scores = (rows.cpu() for call in _calls([one for _, one in encoded]) for rows in self._scores(call))
        by_number = dict(zip((number for number, _ in encoded), scores, strict=True))
        return [by_number[number] for number in range(len(examples))]

    def _learn_from(self, call: list[_Encoded]) -> float:
        scored = zip(call, self._scores(call), strict=True)
        loss = torch.stack([answer_loss(scores, one.example) for one, scores in scored]).sum()
        # There is a candidate for about every twenty tokens.
        loss = loss * 20 / TOKENS_A_STEP
        torch.autograd.backward(loss)
        return loss.item()

    def _scores(self, call: list[_Encoded]) -> list[Tensor]:
        padded = self._tokenizer.pad({"input_ids": [one.tokens for one in call]}, return_tensors="pt")
        scores = self.head(self.encoder(**padded.to(DEVICE)).last_hidden_state)
        return [
            torch.stack([row[first:after].mean(0) for first, after in one.candidates])
            for one, row in zip(call, scores, strict=True)
        ]

    def _encode(self, example: Example) -> _Encoded:
        about = "another drug" if example.about != example.drug else MARKER
        heading = f"Review of {about} for {example.condition or '?'}:\n" if example.about else ""
        marked = example.with_drug_called(MARKER)
        encoded = self._tokenizer(
            heading + marked.text, return_offsets_mapping=True, truncation=True, max_length=MOST_TOKENS
        )
        starts, ends = (torch.tensor(encoded["offset_mapping"][:-1]) - len(heading)).T.contiguous()
        ends[0] = starts[0] = -len(heading) - 1
        places = [
            (min(int(torch.searchsorted(ends, c.start, right=True)), len(ends) - 1), c.end)
            for c in marked.candidates
        ]
        candidates = [(first, max(first + 1, int(torch.searchsorted(starts, end)))) for first, end in places]
        return _Encoded(example, encoded["input_ids"], candidates)


def _calls(by_length: Sequence[_Encoded]) -> Iterator[list[_Encoded]]:
    """Texts of about one length, so that little padding is computed."""
    call: list[_Encoded] = []
    for one in by_length:
        call.append(one)
        if (len(call) + 0.5) * len(one.tokens) >= TOKENS_A_CALL:
            yield call
            call = []
    if call:
        yield call
