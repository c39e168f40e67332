"""What the training job leaves for people to read, and the lock that it holds while it works."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from labelgap.core.errors import Busy
from labelgap.models.versions import FOLDER, ModelCard, ModelKind, read_record

# Long enough to outwait someone who only looks whether the lock is held.
LOCK_WAIT_SECONDS = 1


class JobStatus(StrEnum):
    RUNNING = "running"
    PROMOTED = "promoted"
    REFUSED = "refused"
    SKIPPED = "skipped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class JobReport(BaseModel):
    """One job's report."""

    part: ModelKind
    started: datetime.datetime
    seconds: float = 0
    outcome: JobStatus = JobStatus.RUNNING
    stage: str = "starting"
    summary: str = ""
    done: list[str] = Field(default=[], description="What each stage did.")
    problems: list[str] = Field(default=[], description="What went wrong without stopping the job.")
    candidate: ModelCard | None = None

    @property
    def troubled(self) -> bool:
        return bool(self.problems) or self.outcome in (JobStatus.FAILED, JobStatus.INTERRUPTED)

    def interrupted(self) -> "JobReport":
        summary = f"The job was stopped while {self.stage}. The next one starts over."
        return self.model_copy(update={"outcome": JobStatus.INTERRUPTED, "summary": summary})


def report_file(home: Path, part: ModelKind) -> Path:
    return home / FOLDER / f"last-{part}-job.json"


def last_job(home: Path, part: ModelKind = ModelKind.NETWORK) -> JobReport | None:
    """A killed job cannot say so. Its report is still open, and nobody holds the lock."""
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
    """Held by whoever changes the models. The system lets go of it when its holder dies."""
    try:
        held = FileLock(home / FOLDER / "lock").acquire(timeout=wait)
    except Timeout:
        raise Busy(f"Another training job is at work in {home}, so nothing was changed.") from None
    with held:
        yield
