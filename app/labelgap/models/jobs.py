"""The report of the last training job, and the lock that lets only one job work at a time."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from labelgap.core.errors import Busy
from labelgap.models.versions import FOLDER, ModelCard, ModelKind, read_record

# Long enough to wait out `last_job`, which takes the lock only to test it.
LOCK_WAIT_SECONDS = 1


class JobStatus(StrEnum):
    RUNNING = "running"
    PROMOTED = "promoted"
    REFUSED = "refused"
    SKIPPED = "skipped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class JobReport(BaseModel):
    """What one training job did, or is doing."""

    part: ModelKind
    started: datetime.datetime
    seconds: float = 0
    outcome: JobStatus = JobStatus.RUNNING
    stage: str = "starting"
    summary: str = ""
    done: list[str] = Field(default=[], description="What each stage did.")
    problems: list[str] = Field(default=[], description="What went wrong without stopping the job.")
    candidate: ModelCard | None = None
    second_reader: "JobReport | None" = Field(
        default=None, description="The job that a night does for the second reader, before the network's."
    )

    @property
    def troubled(self) -> bool:
        return bool(self.problems) or self.outcome in (JobStatus.FAILED, JobStatus.INTERRUPTED)

    def interrupted(self) -> "JobReport":
        summary = f"The job was stopped while {self.stage}. The next one starts over."
        return self.model_copy(update={"outcome": JobStatus.INTERRUPTED, "summary": summary})


def report_file(home: Path, part: ModelKind) -> Path:
    return home / FOLDER / f"last-{part}-job.json"


def last_job(home: Path, part: ModelKind = ModelKind.NETWORK) -> JobReport | None:
    """Returns the last job's report, if any. One still "running" while the lock is free was killed."""
    file = report_file(home, part)
    if not file.exists():
        return None
    if (report := read_record(JobReport, file)).outcome is not JobStatus.RUNNING:
        return report
    try:
        with training_lock(home, wait=0):
            # It may have ended since the first look.
            report = read_record(JobReport, file)
    except Busy:
        return report
    return report.interrupted() if report.outcome is JobStatus.RUNNING else report


@contextmanager
def training_lock(home: Path, wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Hold this to change a home's models. Raises Busy if another job holds it. A killed job frees it."""
    try:
        held = FileLock(home / FOLDER / "lock").acquire(timeout=wait)
    except Timeout:
        raise Busy(f"Another training job is at work in {home}, so nothing was changed.") from None
    with held:
        yield
