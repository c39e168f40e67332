"""The training loop. It moves each wording's vector towards its concept's centre and away from the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from labelgap_training.encoder.examples import DataSplit, LabelledWording
from labelgap_training.encoder.network import WordingNetwork
from labelgap_training.encoder.variation import WordingVariation

# A step takes GROUPS groups of wordings, each of one length.
GROUP, GROUPS = 48, 4
SCALE, MARGIN, OPPOSITE_MARGIN = 16.0, 0.1, 0.25
RATE, CENTRE_RATE = 2.5e-4, 3e-3
FOREIGN_SHARE = 0.35

Group = tuple[Tensor, Tensor]


def fit(model: WordingNetwork, tokenizer: Tokenizer, split: DataSplit, epochs: int) -> None:
    random = Random(0)
    variation = WordingVariation(random)
    ids = sorted({id_ for _, id_ in split.known + split.foreign})
    numbers = {id_: number for number, id_ in enumerate(ids)}
    plain = [(" ".join(words), numbers[id_]) for words, id_ in split.known + split.foreign]
    loss = _CentreLoss(
        _first_centres(model, _groups(plain, tokenizer, random), len(ids)), _margins(split, numbers)
    )
    groups = []
    for _ in range(epochs):
        texts = [(variation.of(words), numbers[id_]) for words, id_ in _epoch(split, random)]
        groups += _groups(texts, tokenizer, random)
    _descend(model, loss, [groups[start : start + GROUPS] for start in range(0, len(groups), GROUPS)])


class _CentreLoss(nn.Module):
    """Cross-entropy over every concept's centre, so that the most similar wrong concepts always count."""

    def __init__(self, centres: Tensor, margins: Tensor) -> None:
        super().__init__()
        self.centres = nn.Parameter(centres)
        self._margins = margins

    def forward(self, vectors: Tensor, targets: Tensor) -> Tensor:
        cosines = functional.normalize(vectors) @ functional.normalize(self.centres).T
        return functional.cross_entropy(SCALE * (cosines + self._margins[targets]), targets)


def _descend(model: WordingNetwork, loss: _CentreLoss, steps: Sequence[list[Group]]) -> None:
    tuned = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW([{"params": tuned}, {"params": [loss.centres]}], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [RATE, CENTRE_RATE],
        len(steps),
        pct_start=0.08,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for step in steps:
        with _reduced_precision():
            vectors = torch.cat([model(pieces) for pieces, _ in step])
        loss(vectors.float(), torch.cat([targets for _, targets in step])).backward()
        nn.utils.clip_grad_norm_(tuned, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


@torch.no_grad()
def _first_centres(model: WordingNetwork, groups: list[Group], count: int) -> Tensor:
    """Initialises the model's projection, and returns the mean vector of each concept's wordings."""
    with _reduced_precision():
        pooled = torch.cat([model.pooled(pieces) for pieces, _ in groups])
    model.aim(pooled)
    vectors = functional.normalize(model.project(pooled))
    targets = torch.cat([targets for _, targets in groups])
    return functional.normalize(torch.zeros(count, vectors.shape[1]).index_add(0, targets, vectors))


def _margins(split: DataSplit, numbers: dict[str, int]) -> Tensor:
    margins = -MARGIN * torch.eye(len(numbers))
    for concept in split.kept.values():
        for opposite in split.kept.keys() & concept.opposites:
            first, second = numbers[concept.id], numbers[opposite]
            margins[first, second] = margins[second, first] = OPPOSITE_MARGIN
    return margins


def _epoch(split: DataSplit, random: Random) -> Iterator[LabelledWording]:
    yield from split.known
    yield from random.sample(split.foreign, int(FOREIGN_SHARE * len(split.foreign)))


def _groups(texts: Sequence[tuple[str, int]], tokenizer: Tokenizer, random: Random) -> list[Group]:
    by_length = defaultdict(list)
    for text, target in random.sample(texts, len(texts)):
        pieces = tokenizer.encode(text).ids
        by_length[len(pieces)].append([*pieces, target])
    tables = [table for rows in by_length.values() for table in torch.split(torch.tensor(rows), GROUP)]
    return [(table[:, :-1], table[:, -1]) for table in random.sample(tables, len(tables))]


def _reduced_precision() -> torch.autocast:
    return torch.autocast(
        "cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )
