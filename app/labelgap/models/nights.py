"""What the training job leaves for people to read, and the lock that it holds while it works."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from labelgap.core.errors import Busy
from labelgap.models.versions import FOLDER, Card, Part, read_record

# Long enough to outwait someone who only looks whether the lock is held.
LOCK_WAIT_SECONDS = 1


class Outcome(StrEnum):
    RUNNING = "running"
    PROMOTED = "promoted"
    REFUSED = "refused"
    SKIPPED = "skipped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Night(BaseModel):
    """One job's report."""

    part: Part
    started: datetime.datetime
    seconds: float = 0
    outcome: Outcome = Outcome.RUNNING
    stage: str = "starting"
    summary: str = ""
    done: list[str] = Field(default=[], description="What each stage did.")
    problems: list[str] = Field(default=[], description="What went wrong without stopping the job.")
    candidate: Card | None = None

    @property
    def troubled(self) -> bool:
        return bool(self.problems) or self.outcome in (Outcome.FAILED, Outcome.INTERRUPTED)

    def interrupted(self) -> "Night":
        summary = f"The job was stopped while {self.stage}. The next one starts over."
        return self.model_copy(update={"outcome": Outcome.INTERRUPTED, "summary": summary})


def report_file(home: Path, part: Part) -> Path:
    return home / FOLDER / f"last-{part}-job.json"


def last_night(home: Path, part: Part = Part.NETWORK) -> Night | None:
    """A killed job cannot say so. Its report is still open, and nobody holds the lock."""
    file = report_file(home, part)
    if not file.exists():
        return None
    if (night := read_record(Night, file)).outcome is not Outcome.RUNNING:
        return night
    try:
        with locked(home, wait=0):
            # It may have ended since the first look.
            night = read_record(Night, file)
    except Busy:
        return night
    return night.interrupted() if night.outcome is Outcome.RUNNING else night


@contextmanager
def locked(home: Path, wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Held by whoever changes the models. The system lets go of it when its holder dies."""
    try:
        held = FileLock(home / FOLDER / "lock").acquire(timeout=wait)
    except Timeout:
        raise Busy(f"Another training job is at work in {home}, so nothing was changed.") from None
    with held:
        yield
