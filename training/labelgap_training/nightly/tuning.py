"""Fine-tune the shipped tagger on reviewers' passages. It needs the `train` extra."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from random import Random

import torch
from torch.nn import functional

from labelgap.core.progress import Progress
from labelgap.models.files import read_checked
from labelgap.models.jobs import JobStatus
from labelgap.models.tagger import GRAPH, VOCABULARY, shipped_tagger
from labelgap.reading.tagger.windows import Cutter
from labelgap_training.nightly.job import Job
from labelgap_training.nightly.judgements import UPHELD, judged_documents, trainable
from labelgap_training.nightly.passages import taught_passages
from labelgap_training.nightly.thawing import thaw
from labelgap_training.relevance.examples import annotate_each
from labelgap_training.tagger import export
from labelgap_training.tagger.batches import Batch, batches
from labelgap_training.tagger.examples import Example
from labelgap_training.tagger.losses import label_loss
from labelgap_training.tagger.network import Tagger
from labelgap_training.tagger.written import keys_of, written

RATE = 2e-3
STEPS_A_PASSAGE, FEWEST_STEPS, MOST_STEPS = 0.5, 30, 600
# How hard the tagger is held to what it said before, on the sentences that it was first trained on.
REHEARSAL = 0.3


def tune(job: Job) -> None:
    job.stage("gathering passages")
    store, resources = job.workspace.store, job.workspace.resources()
    if resources.domain:
        job.end(JobStatus.SKIPPED, "Another domain is read by its dictionaries, and has no tagger.")
        return
    judged = judged_documents(store)
    inputs = job.inputs([decision.id for one in judged for decision in one.decisions])
    if job.tried_before(inputs):
        return
    open_ = [one for one in trainable(judged) if one.passages]
    upheld = [d.choice in UPHELD and d not in one.missed for one in open_ for d in one.passages]
    data = {"upheld passages": sum(upheld), "corrected passages": len(upheld) - sum(upheld)}
    if missing := [sort for sort, count in data.items() if not count]:
        job.end(JobStatus.SKIPPED, f"There are no {' or '.join(missing)} to learn from.")
        return
    # Where no reviewer spoke, the tagger is taught its own reading and not the second reader's.
    read = annotate_each([one.document for one in open_], store, resources, job.progress)
    examples = [example for pair in zip(open_, read, strict=True) for example in taught_passages(*pair)]
    job.stage("tuning the tagger")
    vocabulary = read_checked(shipped_tagger(), VOCABULARY).decode().split("\n")
    tagger = thaw(read_checked(shipped_tagger(), GRAPH))
    rehearsed = list(written(keys_of(resources.readers.finder)))
    _teach(tagger, examples, rehearsed, Cutter(vocabulary), job.progress)
    job.offer(partial(export.save, tagger, vocabulary), inputs, data, judged)


def _teach(
    tagger: Tagger,
    examples: Sequence[Example],
    rehearsed: Sequence[Example],
    cutter: Cutter,
    progress: Progress,
) -> None:
    """Only biases and norms move. The matrices are stored as int8, which would round small changes away."""
    torch.manual_seed(0)
    before = deepcopy(tagger).eval().requires_grad_(False)
    for parameter in tagger.train().parameters():
        parameter.requires_grad_(parameter.ndim == 1)
    optimiser = torch.optim.Adam([p for p in tagger.parameters() if p.requires_grad], RATE)
    steps = min(MOST_STEPS, max(FEWEST_STEPS, round(STEPS_A_PASSAGE * len(examples))))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    lessons = zip(*(batches(_endless(texts), cutter) for texts in (examples, rehearsed)), strict=True)
    for step, (new, old) in zip(range(steps), lessons, strict=False):
        drift = functional.mse_loss(_scores(tagger, old), _scores(before, old))
        optimiser.zero_grad()
        torch.autograd.backward(label_loss(new, _scores(tagger, new)) + REHEARSAL * drift)
        optimiser.step()
        schedule.step()
        progress("tuning the tagger", step + 1, steps)


def _scores(tagger: Tagger, batch: Batch) -> torch.Tensor:
    return batch.by_word(tagger(batch.pieces, batch.marks, batch.lengths)[0])


def _endless(examples: Sequence[Example]) -> Iterator[Example]:
    random = Random(0)
    while True:
        yield from random.sample(examples, len(examples))
