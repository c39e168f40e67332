"""Teach the second reader's last layer from the passages that reviewers judged. It needs only numpy."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from labelgap.core.files import write_whole
from labelgap.core.mention import Text
from labelgap.models.jobs import JobStatus
from labelgap.models.second_reader import load_head
from labelgap.models.versions import read_record
from labelgap.reading.second import Candidate, Case, Lead
from labelgap.reading.second.network import ANSWER, ANSWERS, Head, Matrix, signs
from labelgap.run.resources import Resources
from labelgap_training.nightly.job import Job
from labelgap_training.nightly.judgements import judged_documents, trainable
from labelgap_training.nightly.questions import Rows, harms, judged_questions, rows_of, stored_states
from labelgap_training.second_reader.calibration import logistic, save_head
from labelgap_training.tagger.written import keys_of, written

# How many of the texts that the network first learnt from stand for all that must not be disturbed.
REHEARSED = 300
# The price of moving the log odds on all of those together, and on each unjudged passage of a judged text.
REHEARSED_WEIGHT, UNJUDGED_WEIGHT = 200, 3
# So that no change is free, even in a direction that none of these passages takes.
RIDGE = 0.02
# How much that price counts against the lessons.
STIFFNESS = 0.5
LESSONS = "lessons.json"


class Lessons(BaseModel):
    """The ids of the decisions that a version learnt from."""

    decisions: set[int]


def adapt(job: Job) -> None:
    store, resources = job.workspace.store, job.workspace.resources()
    if not resources.reads_twice:
        job.end(JobStatus.SKIPPED, "With these settings there is no second reader.")
        return
    job.stage("gathering passages")
    judged = judged_documents(store)
    open_ = trainable(judged)
    lessons = Lessons(decisions={decision.id for one in open_ for decision in one.passages})
    serving = resources.models.second_reader
    if serving and not read_record(Lessons, serving / LESSONS).decisions <= lessons.decisions:
        # Otherwise it would serve on for as long as its successors are refused.
        job.withdraw("had learnt from a decision that no longer holds")
        serving = None
    inputs = job.inputs([decision.id for one in judged for decision in one.passages])
    if job.tried_before(inputs):
        return
    questions = list(judged_questions(open_, store, resources, job.progress))
    upheld = Counter(harms(questions))
    marked = [replace(one, decisions=one.missed) for one in open_]
    missed = len(harms(list(judged_questions(marked, store, resources, job.progress))))
    if not upheld[False] + missed:
        job.end(JobStatus.SKIPPED, "There are no corrected passages to learn from.")
        return
    job.stage("fitting")
    # Always from the shipped one, so that an undone decision or an erased document leaves no trace.
    head = refitted(load_head(), rows_of(questions, store), stored_states(_rehearsed(resources), store))
    # A new version would have every document checked again.
    if serving and np.array_equal(head.weights, load_head(serving).weights):
        job.end(JobStatus.SKIPPED, f"Nothing is new since {serving.name}.")
        return
    data = {"upheld passages": upheld[True] - missed, "corrected passages": upheld[False] + missed}
    job.offer(partial(_save, head, lessons), inputs, data, judged)


def refitted(head: Head, lessons: Rows, rehearsed: Matrix) -> Head:
    """A last layer that leans towards the lessons' answers, and scores other passages much as before."""
    axes = _axes(rehearsed, lessons.unjudged)
    rows = lessons.states @ axes

    def change(rows: Matrix, truth: NDArray[np.bool_], odds: Matrix) -> Matrix:
        return axes @ logistic(
            rows, truth.astype(np.float32), np.zeros(len(axes), np.float32), STIFFNESS, odds
        )

    columns = np.array([ANSWERS.index(answer) for answer in lessons.answers])
    head, struck = replace(head, weights=head.weights.copy()), columns > 0
    # First the reasons, among themselves. They bear on the odds of a harm, which are therefore fitted last.
    for column in np.unique(columns[struck]):
        scores = head.scores(lessons.states[struck])[:, ANSWER]
        odds = scores[:, column] - np.logaddexp.reduce(np.delete(scores, [0, column], axis=1), axis=1)
        head.weights[:, column] += change(rows[struck], columns[struck] == column, odds)
    odds = signs(head.scores(lessons.states), lessons.leads) @ head.calibration
    head.weights[:, 0] += change(rows, ~struck, odds) / head.calibration[0]
    return head


def _axes(rehearsed: Matrix, unjudged: Matrix) -> Matrix:
    """Coordinates in which a change of weights is as long as it moves the scores of these states.

    A change then goes into what sets the corrected passages apart. Without the unjudged passages of the same
    texts, reviewers who only ever strike passages out would teach that nothing in their home is a harm.
    """
    spread = rehearsed.T.astype(float) @ rehearsed / len(rehearsed)
    spread += RIDGE * spread.diagonal().mean() * np.eye(len(spread))
    price = REHEARSED_WEIGHT * spread + UNJUDGED_WEIGHT * (unjudged.T.astype(float) @ unjudged)
    return np.linalg.inv(np.linalg.cholesky(price)).T.astype(np.float32)


def _save(head: Head, lessons: Lessons, folder: Path) -> None:
    save_head(head, folder)
    write_whole(folder / LESSONS, lessons.model_dump_json())


def _rehearsed(resources: Resources) -> list[Case]:
    texts = [
        one for one in written(keys_of(resources.readers.finder)) if one.effects and (one.drug or one.names)
    ]
    return [
        Case(
            Text(one.text, one.drug, one.condition),
            one.drug or one.names[0].drug,
            one.names,
            [Candidate(effect.start, effect.end, Lead.DICTIONARY) for effect in one.effects],
        )
        for one in texts[:: len(texts) // REHEARSED]
    ]
