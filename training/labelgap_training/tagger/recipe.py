"""The steps and sizes that make the shipped tagger."""

from pathlib import Path

import torch

from labelgap.reading.tagger.windows import Cutter
from labelgap_training.tagger import base, export, fitting
from labelgap_training.tagger.blurring import Blur
from labelgap_training.tagger.lessons import Lessons

# The whole encoder has 6 layers, 72 heads and 9,216 neurons. The shipped size sets the reading speed.
STUDENT = fitting.Size(layers=6, heads=28, neurons=2816)
SHIPPED = fitting.Size(layers=4, heads=14, neurons=1024)
TEACHER_STEPS, STUDENT_STEPS, LABEL_STEPS, SHRINKING_STEPS = 2800, 3600, 2600, 15_000
# The share of texts that the teacher never sees, on which recipes are compared.
HELD_OUT = 0.1


def train(data: Path, out: Path) -> None:
    torch.manual_seed(0)
    lessons = Lessons.load(data)
    vocabulary = base.vocabulary()
    cutter, teacher = Cutter(vocabulary), base.pretrained()
    fitting.fine_tune(teacher, lessons.without(HELD_OUT).batches(cutter, seed=0), TEACHER_STEPS)
    student = fitting.distil(teacher, lessons.batches(cutter, seed=1), STUDENT_STEPS, STUDENT)
    # On the labels alone, so that the student can outgrow its teacher.
    fitting.fine_tune(student, lessons.batches(cutter, seed=2), LABEL_STEPS)
    blurred = lessons.blurred_batches(cutter, Blur(vocabulary, student.pieces), seed=4)
    export.save(fitting.shrink(student, blurred, SHRINKING_STEPS, SHIPPED), vocabulary, out)
