"""Teach the shipped network what the home has to add."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from labelgap.core.digest import digest
from labelgap.models.jobs import JobStatus
from labelgap.models.network import load_network
from labelgap.models.versions import NETWORK
from labelgap.relevance.features import Features
from labelgap.review.evidence import page_of
from labelgap.run.workspace import Workspace
from labelgap_training.nightly.job import Job
from labelgap_training.nightly.judgements import Judged, judged_documents, trainable
from labelgap_training.nightly.split import is_frozen
from labelgap_training.nightly.written import written_texts
from labelgap_training.relevance.examples import Example, marks_of, read_twice
from labelgap_training.relevance.fitting import save_network
from labelgap_training.relevance.gathering import AUTOMATIC_WEIGHT
from labelgap_training.relevance.labelling import label_stored
from labelgap_training.relevance.rules import strict_rule
from labelgap_training.relevance.topics import Topics
from lamstar import Lamstar

# Of each answer, relevant or not. Together they count for at most this many reviewers' judgements.
MOST_AUTOMATIC, MOST_AUTOMATIC_WEIGHT = 5_000, 50
# Of one judgement with the rarer answer.
MOST_WEIGHT = 2


def refit(job: Job, topics: Sequence[Topics]) -> None:
    if not written_texts(job.workspace.resources()):
        job.end(JobStatus.SKIPPED, "The domain has no frozen.txt, so no candidate could be shown to be safe.")
        return
    job.stage("labelling")
    judged = judged_documents(job.workspace.store)
    automatic = _automatic(job.workspace, topics, judged)
    decided = [decision.id for one in judged for decision in one.decisions]
    inputs = job.inputs(decided, [(e.document.key, e.drug, e.answer) for e in automatic])
    if job.tried_before(inputs):
        return
    job.stage("reading")
    reviewers = _balanced(_reviewers(job, judged))
    data = _counts("reviewers'", reviewers) | _counts("automatic", automatic)
    examples = [*reviewers, *automatic]
    if missing := {True, False} - {example.relevant for example in examples}:
        lacking = " or ".join(
            "relevant" if answer else "irrelevant" for answer in sorted(missing, reverse=True)
        )
        job.end(JobStatus.SKIPPED, f"There is no {lacking} example to learn from.")
        return
    marks = marks_of(examples, job.workspace, job.progress)
    job.stage("fitting")
    # Always from the shipped one, so that an undone decision or an erased document leaves no trace.
    network = load_network()
    rows = Features(network.features).rows(marks)
    network.adapt(rows, [e.answer for e in examples], [e.weight for e in examples])
    job.offer(partial(_save, network), inputs, data, judged)


def _automatic(workspace: Workspace, topics: Sequence[Topics], judged: Sequence[Judged]) -> list[Example]:
    """None for a document that a reviewer has judged, and none that is frozen."""
    taken = {page_of(one.document.key) for one in judged}
    labelled = [
        example
        for example in label_stored(workspace, topics, strict_rule)
        if page_of(example.document.key) not in taken and not is_frozen(example.document, example.drug)
    ]
    labelled.sort(key=lambda example: digest(example.document.key, example.drug))
    groups = ([e for e in labelled if e.relevant == answer][:MOST_AUTOMATIC] for answer in (True, False))
    return [
        replace(example, weight=min(AUTOMATIC_WEIGHT, MOST_AUTOMATIC_WEIGHT / len(group)))
        for group in groups
        for example in group
    ]


def _reviewers(job: Job, judged: Sequence[Judged]) -> list[Example]:
    resources, open_ = job.workspace.resources(), trainable(judged)
    read = read_twice(
        [(one.document, one.drug) for one in open_], job.workspace.store, resources, job.progress
    )
    answers = (
        one.answer(annotated, resources.vocabulary) for one, annotated in zip(open_, read, strict=True)
    )
    return [
        Example(one.document, one.drug, answer) for one, answer in zip(open_, answers, strict=True) if answer
    ]


def _balanced(examples: Sequence[Example]) -> list[Example]:
    """Reviewers choose what to judge, so how often they say yes tells nothing of how often it is so."""
    counts = Counter(example.relevant for example in examples)
    return [replace(e, weight=min(MOST_WEIGHT, len(examples) / 2 / counts[e.relevant])) for e in examples]


def _counts(origin: str, examples: Sequence[Example]) -> dict[str, int]:
    relevant = sum(example.relevant for example in examples)
    return {f"{origin} relevant": relevant, f"{origin} irrelevant": len(examples) - relevant}


def _save(network: Lamstar, folder: Path) -> None:
    save_network(network, folder / NETWORK)
