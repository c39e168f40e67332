"""Tell a pharmacist what the nightly job did with the reviewers' judgements, and what the models look for."""

import datetime
from collections import Counter
from collections.abc import Collection, Mapping

from labelgap.models.jobs import JobReport, JobStatus
from labelgap.models.versions import ModelKind
from labelgap.review.wording import counted
from labelgap_dictionaries.feature_tables import load_sections

_LAST_NIGHT = datetime.timedelta(hours=30)
_KEPT = "Your judgements already count in the findings"
_LEARNS = {
    ModelKind.NETWORK: "which texts report a side effect",
    ModelKind.SECOND_READER: "which passages blame the drug",
}


def night_in_words(
    night: JobReport | None, serving: Collection[str], now: datetime.datetime
) -> tuple[str, str]:
    """Two sentences: what the last night did, and what follows. `serving` names the versions in use."""
    if night is None:
        return (
            "labelgap has not learnt from your judgements yet: its nightly training has never run here.",
            f"{_KEPT}, and are kept for the first night.",
        )
    when = "Last night" if now - night.started < _LAST_NIGHT else f"On {_day(night.started)}, its last night,"
    if night.outcome is JobStatus.RUNNING:
        return "labelgap is learning from your judgements now.", "Searches stay as they are until it is done."
    if night.outcome in (JobStatus.FAILED, JobStatus.INTERRUPTED):
        return (
            f"{when} labelgap stopped before it had finished learning from your judgements.",
            "None is lost and the next night starts over; tell whoever runs this server if it recurs.",
        )
    jobs = [job for job in (night, night.second_reader) if job]
    if tried := [job for job in jobs if job.candidate]:
        return f"{when} labelgap {_trained_on(tried)}.", _result(tried, serving)
    if any(job.summary.startswith("Nothing is new") for job in jobs):
        return f"{when} labelgap found no new judgement to learn from.", "It reads as it did the day before."
    return (
        f"{when} labelgap had too few judgements to learn from, since it needs examples of both answers.",
        f"{_KEPT}, and each further one helps.",
    )


def signs(significance: Mapping[str, float]) -> list[str]:
    """What the network looks for in a text, each as a phrase to follow "whether it", the weightiest first."""
    weights: Counter[str] = Counter()
    for section in load_sections():
        if words := section.why_kept or section.why_rejected:
            weights.update({words: sum(significance.get(feature, 0) for feature in section.features)})
    return [words for words, weight in weights.most_common() if weight]


def _trained_on(tried: list[JobReport]) -> str:
    data = {sort: count for job in tried if job.candidate for sort, count in job.candidate.data.items()}
    texts = sum(count for sort, count in data.items() if sort.startswith("reviewers'"))
    passages = sum(count for sort, count in data.items() if sort.endswith("passages"))
    judged = [counted(count, noun) for count, noun in ((texts, "text"), (passages, "passage")) if count]
    if not judged:
        return "had no judgements that it could train on, and trained on stored texts alone"
    return f"trained on your judgements of {' and '.join(judged)}"


def _result(tried: list[JobReport], serving: Collection[str]) -> str:
    used = [job for job in tried if job.candidate and job.candidate.name in serving]
    unused = [job for job in tried if job not in used]
    if not unused:
        return "The result passed its tests, so new searches use it."
    refused = all(job.outcome is JobStatus.REFUSED for job in unused)
    why = "did worse in its tests" if refused else "is not in use"
    if not used:
        return (
            f"The result {why}, so labelgap reads as before, and your judgements still count in the findings."
        )
    return f"New searches use what it learnt about {_LEARNS[used[0].part]}, but the rest {why}."


def _day(when: datetime.datetime) -> str:
    return f"{when.day} {when:%B %Y}"
