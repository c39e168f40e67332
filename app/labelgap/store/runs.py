"""Stored runs: their state, their progress and their reports.

The process that works on a run holds a lease on its row and keeps renewing it. Other processes can then wait
for the same run, and can tell by an expired lease that its process was killed.
"""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func, select, tuple_
from sqlmodel import Field, SQLModel

from labelgap.store.database.connection import Repository

LEASE_SECONDS = 15
CANCELLED = "cancelled"


class RunRow(SQLModel, table=True):
    __tablename__ = "run"

    id: str = Field(primary_key=True)
    drug: str
    request: str
    request_digest: str = Field(index=True)
    status: str
    # When it began, or when a person last asked for it again.
    created: float
    # The process that works on the run keeps extending this time. Once it has passed, the run is dead.
    lease: float
    progress: str
    finished: float | None
    inputs_digest: str | None
    # A `Coverage`, once it is done.
    coverage: int | None
    error_kind: str | None
    error: str | None
    # Refers to documents by key and offset, and holds no passages.
    report: str | None


_TABLE = SQLModel.metadata.tables[RunRow.__tablename__]
_STATE = [column for column in _TABLE.c if column.name != "report"]
_ABANDONED = "The process that worked on this run stopped. Ask again: what it had read is kept."


class RunStatus(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Coverage(IntEnum):
    """How complete a finished run's search was. A drug's page shows the newest of its most complete runs."""

    NARROWED = 0
    INCOMPLETE = 1
    COMPLETE = 2


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    drug: str
    request: str
    status: RunStatus
    progress: dict[str, Any]
    finished: float | None
    inputs_digest: str | None
    error_kind: str | None
    error: str | None


class Runs(Repository):
    def start_or_join(
        self, drug: str, request: str, request_digest: str, outdated: str | None = None
    ) -> tuple[str, bool]:
        """Returns a run's id for this request, and True if the run is new and the caller must do it.

        `outdated` is the newest finished run that the caller knows of. One that finished since is joined too.
        """
        now, run_id = time.time(), uuid.uuid4().hex
        with self._database.writing() as connection:
            if live := connection.scalar(select(_TABLE.c.id).where(_live(request_digest))):
                return live, False
            done = connection.scalar(_newest(_done(request_digest)).with_only_columns(_TABLE.c.id))
            if done and done != outdated:
                return done, False
            # A process that was only stalled learns at its next renewal that the run is no longer its own.
            stalled = (_TABLE.c.request_digest == request_digest) & (_TABLE.c.status == RunStatus.RUNNING)
            connection.execute(
                _TABLE.update().where(stalled).values(status=RunStatus.FAILED, error=_ABANDONED)
            )
            row = {"id": run_id, "drug": drug, "request": request, "request_digest": request_digest}
            state = {
                "status": RunStatus.RUNNING,
                "created": now,
                "lease": now + LEASE_SECONDS,
                "progress": "{}",
            }
            connection.execute(_TABLE.insert(), row | state)
        return run_id, True

    def renew(self, run_id: str, progress: Mapping[str, Sequence[int | None]]) -> bool:
        """Extends the lease and saves the progress. Returns False if the run is no longer running."""
        return self._update(run_id, lease=time.time() + LEASE_SECONDS, progress=json.dumps(progress))

    def finish(
        self, run_id: str, report: str, inputs_digest: str, coverage: Coverage = Coverage.COMPLETE
    ) -> None:
        result = {"report": report, "inputs_digest": inputs_digest, "coverage": coverage}
        self._update(run_id, status=RunStatus.DONE, finished=time.time(), **result)

    def fail(self, run_id: str, kind: str, message: str) -> None:
        self._update(run_id, status=RunStatus.FAILED, finished=time.time(), error_kind=kind, error=message)

    def cancel(self, run_id: str) -> None:
        """Marks a running run as cancelled. Its process notices at the next renewal."""
        self.fail(run_id, CANCELLED, "The run was cancelled. What it had read is kept.")

    def bring_forward(self, run_id: str) -> None:
        """Makes a finished run count as its drug's newest, without changing when it finished."""
        self._database.write(_TABLE.update().where(_TABLE.c.id == run_id).values(created=time.time()))

    def get(self, run_id: str) -> Run | None:
        return self._newest(_TABLE.c.id == run_id)

    def report(self, run_id: str) -> str:
        query = select(_TABLE.c.report).where(_TABLE.c.id == run_id)
        with self._database.reading() as connection:
            report: str = connection.execute(query).scalar_one()
        return report

    def live(self, request_digest: str) -> Run | None:
        return self._newest(_live(request_digest))

    def latest_done(self, request_digest: str) -> Run | None:
        return self._newest(_done(request_digest))

    def latest_on(
        self, drug: str, least: Coverage = Coverage.NARROWED, product: str | None = None
    ) -> Run | None:
        """The newest finished run on a drug that has at least this coverage.

        With `product`, only a run for that brand counts: vaccines can share ingredients but not labels.
        """
        wanted = (_TABLE.c.drug == drug) & (_TABLE.c.coverage >= least)
        if product:
            asked_for = f'"drug":{json.dumps(product, ensure_ascii=False)}'
            wanted &= _TABLE.c.request.contains(asked_for, autoescape=True)
        return self._newest(wanted)

    def shown_for(self, drug: str, product: str | None = None) -> Run | None:
        """The run that a drug's page and exports show: the newest of those with the best coverage."""
        runs = (self.latest_on(drug, least, product) for least in reversed(Coverage))
        return next(filter(None, runs), None)

    def recent(self, limit: int) -> list[Run]:
        """For each of the drugs last asked about, its newest run that is finished or still going."""
        usable = (_TABLE.c.status == RunStatus.DONE) | _running()
        newest = select(_TABLE.c.drug, func.max(_TABLE.c.created)).where(usable).group_by(_TABLE.c.drug)
        query = select(*_STATE).where(tuple_(_TABLE.c.drug, _TABLE.c.created).in_(newest))
        return list(map(_run, self._database.rows(query.order_by(_TABLE.c.created.desc()).limit(limit))))

    def count_running(self) -> int:
        return self._database.value(select(func.count()).where(_running())) or 0

    def _newest(self, condition: ColumnElement[bool]) -> Run | None:
        row = self._database.first(_newest(condition))
        return _run(row) if row else None

    def _update(self, run_id: str, **values: object) -> bool:
        running = (_TABLE.c.id == run_id) & (_TABLE.c.status == RunStatus.RUNNING)
        return self._database.write(_TABLE.update().where(running).values(values)) > 0


def _newest(condition: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    return select(*_STATE).where(condition).order_by(_TABLE.c.created.desc()).limit(1)


def _done(request_digest: str) -> ColumnElement[bool]:
    return (_TABLE.c.status == RunStatus.DONE) & (_TABLE.c.request_digest == request_digest)


def _live(request_digest: str) -> ColumnElement[bool]:
    return _running() & (_TABLE.c.request_digest == request_digest)


def _running() -> ColumnElement[bool]:
    return (_TABLE.c.status == RunStatus.RUNNING) & (_TABLE.c.lease > time.time())


def _run(row: Row[Any]) -> Run:
    abandoned = row.status == RunStatus.RUNNING and row.lease <= time.time()
    return Run(
        id=row.id,
        drug=row.drug,
        request=row.request,
        status=RunStatus.FAILED if abandoned else RunStatus(row.status),
        progress=json.loads(row.progress),
        finished=row.finished,
        inputs_digest=row.inputs_digest,
        error_kind=row.error_kind,
        error=_ABANDONED if abandoned else row.error,
    )
