"""The steps and sizes that make the shipped tagger."""

from dataclasses import dataclass
from pathlib import Path

import torch

from app.reading.windows import Cutter
from training.tagger import base, export, fitting
from training.tagger.lessons import Lessons


@dataclass(frozen=True, slots=True)
class Recipe:
    teacher_steps: int = 2800
    student_steps: int = 3600
    # On the labels alone, so that the student can outgrow its teacher.
    last_steps: int = 1200
    # Out of 72 and 9,216. These set the reading speed.
    heads: int = 28
    neurons: int = 2816
    # The share of texts that the teacher never sees, on which recipes are compared.
    held_out: float = 0.1


def train(data: Path, out: Path, recipe: Recipe) -> None:
    torch.manual_seed(0)
    lessons = Lessons.load(data)
    vocabulary = base.vocabulary()
    cutter, teacher = Cutter(vocabulary), base.pretrained()
    fitting.fine_tune(teacher, lessons.without(recipe.held_out).batches(cutter, seed=0), recipe.teacher_steps)
    student = fitting.distil(
        teacher, lessons.batches(cutter, seed=1), recipe.student_steps, recipe.heads, recipe.neurons
    )
    fitting.fine_tune(student, lessons.batches(cutter, seed=2), recipe.last_steps)
    export.save(student, vocabulary, out)
