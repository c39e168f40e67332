"""The stages of one night, in order."""

from collections.abc import Sequence

from labelgap.findings.request import RunRequest
from labelgap.models.versions import ModelKind
from labelgap.review.screening import screen
from labelgap.review.wording import counted
from labelgap.run.runner import background_basis
from labelgap_training.nightly import refreshing
from labelgap_training.nightly.adapting import adapt
from labelgap_training.nightly.job import Job
from labelgap_training.nightly.refitting import refit
from labelgap_training.nightly.unsure import write_doubts
from labelgap_training.nightly.wordings import write_wordings
from labelgap_training.relevance.labelling import stored_topics


def night(job: Job, sources: Sequence[str]) -> None:
    """`sources` are asked for examples, unless the settings say offline."""
    workspace, online = job.workspace, not job.workspace.settings.offline
    if online and not workspace.resources().domain:
        refreshing.refresh_drug_files(job)
    _learn_wordings(job)
    refreshing.refresh_watchlist(job)
    job.stage("reading the labels")
    topics = stored_topics(workspace)
    if online and topics:
        refreshing.search_for_examples(job, topics, sources)
    # The network reads the second reader's answers, so it is fitted to those that will serve.
    job.stage("adapting the second reader")
    job.night.second_reader = job.side_job(ModelKind.SECOND_READER, adapt)
    refit(job, topics)
    job.stage("choosing documents to judge")
    if doubts := write_doubts(workspace, job.progress):
        job.night.done.append(f"Chose {counted(doubts, 'document')} to judge next.")


def _learn_wordings(job: Job) -> None:
    workspace = job.workspace
    job.stage("updating the dictionary")
    background = workspace.store.backgrounds.newest(
        background_basis(workspace.resources(), RunRequest(drug="all"))
    )
    if (entries := write_wordings(workspace)) is None:
        return
    job.night.done.append(f"Rewrote the reviewers' dictionary: {counted(entries, 'line')}.")
    # Counts compare only under one dictionary. Without new ones, every finding would lose its PRR.
    if background and (names := list(filter(workspace.resources().catalog.lookup, background.drugs))):
        job.stage("counting the background again")
        screen(workspace, names, top=1, progress=job.progress)
        job.night.done.append(f"Counted the background of {counted(len(names), 'drug')} again.")
