"""The second reader's network: how it learns, and how it is written to disk."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from labelgap.core.mention import Text
from labelgap.models.files import write_checksums
from labelgap.models.second_reader import GRAPH
from labelgap.reading.second.inputs import MARK_BITS, POSITIONS, Input, Inputs
from labelgap.reading.second.network import ANSWER, BLAMED, COLUMNS, SAME, Head
from labelgap_training.graphs import Graph
from labelgap_training.second_reader.calibration import UNCALIBRATED, save_head
from labelgap_training.second_reader.examples import Example, answer_loss
from labelgap_training.second_reader.names import NameExample
from labelgap_training.tagger import base, export
from labelgap_training.tagger.network import WIDTH, Shape, Tagger
from labelgap_training.tagger.optimiser import Optimiser

SHAPE = Shape(POSITIONS, MARK_BITS, COLUMNS)
PIECES_A_STEP = 2400


class Loss(Protocol):
    def __call__(self, scores: Tensor, /) -> Tensor:
        """Takes a row of scores for each question of a lesson."""


class Lesson(NamedTuple):
    inputs: list[Input]
    loss: Loss

    @property
    def size(self) -> int:
        return sum(len(one.pieces) for one in self.inputs)


def untrained() -> Tagger:
    return base.pretrained(SHAPE)


def text_lesson(example: Example, inputs: Inputs) -> Lesson:
    text, spans = Text(example.text, example.about, example.condition), [c[:2] for c in example.candidates]
    made = list(inputs.of_text(text, example.drug, example.names, spans))
    return Lesson(made, partial(_text_loss, example))


def name_lesson(example: NameExample, inputs: Inputs, random: Random) -> Lesson:
    """The names come in any order, so that the model judges them and not their rank."""
    options = random.sample(example.options, len(example.options))
    made = inputs.of_names(example.wording, [option.name for option in options])
    return Lesson([made], partial(_name_loss, [option.right for option in options]))


def learn(model: Tagger, lessons: Sequence[Lesson], rate: float) -> None:
    """Goes through the lessons once, in their order."""
    steps = list(_steps(lessons))
    optimiser = Optimiser(model, len(steps), rate)
    for number, step in enumerate(steps):
        losses = [lesson.loss(rows) for lesson, rows in zip(step, scores(model, step), strict=True)]
        # There is a question for about every twenty pieces.
        optimiser.step(torch.stack(losses).sum() * 20 / PIECES_A_STEP, number)


def scores(model: Tagger, lessons: Sequence[Lesson]) -> list[Tensor]:
    """For each lesson, a row per question."""
    inputs = [one for lesson in lessons for one in lesson.inputs]
    pieces, marks = (
        torch.tensor(np.concatenate(parts)) for parts in zip(*(one[:2] for one in inputs), strict=True)
    )
    lengths = [len(one.pieces) for one in inputs]
    by_piece = model(pieces, marks, lengths)[0]
    shares = np.zeros((sum(len(one.questions) for one in inputs), len(pieces)), np.float32)
    offsets = np.cumsum([0, *lengths])
    spans = ((at + a, at + b) for one, at in zip(inputs, offsets, strict=False) for a, b in one.questions)
    for row, (first, after) in zip(shares, spans, strict=True):
        row[first:after] = 1 / (after - first)
    counts = [sum(len(one.questions) for one in lesson.inputs) for lesson in lessons]
    return list((torch.tensor(shares) @ by_piece).split(counts))


def save(model: Tagger, folder: Path) -> None:
    """The last layer has a file of its own, so that it can be refitted without PyTorch."""
    folder.mkdir(parents=True, exist_ok=True)
    graph = Graph()
    (folder / GRAPH).write_bytes(
        graph.serialised(export.INPUTS, export.states(model, graph), (1, "n", WIDTH))
    )
    weights, bias = (part.detach().numpy() for part in model.head.parameters())
    save_head(Head(weights.T, bias, UNCALIBRATED), folder)
    write_checksums(folder, [GRAPH])


def _steps(lessons: Iterable[Lesson]) -> Iterator[list[Lesson]]:
    step: list[Lesson] = []
    size = 0
    for lesson in lessons:
        step.append(lesson)
        size += lesson.size
        if size >= PIECES_A_STEP:
            yield step
            step, size = [], 0


def _text_loss(example: Example, scores: Tensor) -> Tensor:
    blamed = [candidate.blamed for candidate in example.candidates]
    known = torch.tensor([flag is not None for flag in blamed]).float()
    wanted = torch.tensor([bool(flag) for flag in blamed]).float()
    blame = functional.binary_cross_entropy_with_logits(scores[:, BLAMED], wanted, known, reduction="sum")
    return answer_loss(scores[:, ANSWER], example) + blame / 2


def _name_loss(right: list[bool], scores: Tensor) -> Tensor:
    """The last choice, whose score is zero, is that none of the names is right."""
    logs = functional.pad(scores[:, SAME], (0, 1)).log_softmax(0)
    return -2 * logs[torch.tensor([*right, not any(right)])].logsumexp(0)
