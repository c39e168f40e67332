"""The stages that bring in what is new. A source that is down is reported, and the night goes on."""

import datetime
from collections.abc import Sequence

from labelgap.review.results import ResultRepository
from labelgap.review.watch.checks import check_all
from labelgap.review.wording import counted
from labelgap.run.drug_files import update_drug_files
from labelgap.run.runner import Runner
from labelgap_training.nightly.job import Job
from labelgap_training.relevance.labelling import fetch
from labelgap_training.relevance.topics import Topics

# New drug tables make the tagger read every document again, so they are not taken each night.
DRUG_FILE_DAYS = 7
DRUGS_A_NIGHT = 20
PAGES_A_QUERY = 50


def refresh_drug_files(job: Job) -> None:
    loaded = job.workspace.resources().catalog.imported.values()
    if len(loaded) > 1 and (datetime.date.today() - min(loaded)).days < DRUG_FILE_DAYS:
        return
    job.stage("refreshing the FDA's files")
    files, failures = update_drug_files(job.workspace.settings)
    job.night.problems += failures
    if files:
        job.night.done.append(f"Loaded {len(files)} of the FDA's files.")


def refresh_watchlist(job: Job) -> None:
    if not (watches := job.workspace.store.watches.all()):
        return
    job.stage("checking the watchlist")
    outcomes = list(check_all(ResultRepository(Runner(job.as_served)), watches, job.progress))
    job.night.problems += [f"{outcome.name}: {outcome.problem}" for outcome in outcomes if outcome.problem]
    changes = sum(len(outcome.changes) for outcome in outcomes)
    job.night.done.append(f"Checked {counted(len(watches), 'watched drug')}: {changes} for the inbox.")


def search_for_examples(job: Job, topics: Sequence[Topics], sources: Sequence[str]) -> None:
    job.stage("searching for examples")
    before, asked = job.workspace.store.documents.count(), 0
    for topic in _tonights(topics):
        results = fetch(job.workspace, [topic], sources, PAGES_A_QUERY)
        asked += 1
        # Asking a source that is down about every other drug would only wait out more retries.
        down = {result.name: result.reason for result in results if result.status == "failed"}
        job.night.problems += [f"{name} {reason}" for name, reason in down.items()]
        if not (sources := [source for source in sources if source not in down]):
            break
    new = job.workspace.store.documents.count() - before
    job.night.done.append(f"Searched for {counted(asked, 'drug')}: {counted(new, 'new document')}.")


def _tonights(topics: Sequence[Topics]) -> list[Topics]:
    """The drugs take turns, by the date."""
    first = datetime.date.today().toordinal() * DRUGS_A_NIGHT % max(len(topics), 1)
    return [*topics[first:], *topics[:first]][:DRUGS_A_NIGHT]
