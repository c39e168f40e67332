"""Runs as leased rows, so that several processes can share them and a killed one is noticed."""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func, select, tuple_
from sqlmodel import SQLModel

from labelgap.store.database.connection import Database
from labelgap.store.tables import RunRow

LEASE_SECONDS = 15
CANCELLED = "cancelled"

_TABLE = SQLModel.metadata.tables[RunRow.__tablename__]
_STATE = [column for column in _TABLE.c if column.name != "report"]
_ABANDONED = "The process that worked on this run stopped. Ask again: what it had read is kept."


class RunStatus(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Coverage(IntEnum):
    """How much of a drug a finished run saw. A run never takes the drug's page from one that saw more."""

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


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start_or_join(
        self, drug: str, request: str, request_digest: str, outdated: str | None = None
    ) -> tuple[str, bool]:
        """The id of a run for this request, and whether it is new and so the caller's to do.

        `outdated` is the newest finished run that the caller saw. One that has finished since is joined too.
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
        """False once the run has been cancelled."""
        return self._update(run_id, lease=time.time() + LEASE_SECONDS, progress=json.dumps(progress))

    def finish(
        self, run_id: str, report: str, inputs_digest: str, coverage: Coverage = Coverage.COMPLETE
    ) -> None:
        result = {"report": report, "inputs_digest": inputs_digest, "coverage": coverage}
        self._update(run_id, status=RunStatus.DONE, finished=time.time(), **result)

    def fail(self, run_id: str, kind: str, message: str) -> None:
        self._update(run_id, status=RunStatus.FAILED, finished=time.time(), error_kind=kind, error=message)

    def cancel(self, run_id: str) -> None:
        """Whoever works on the run notices at the next renewal. A run that has ended stays as it is."""
        self.fail(run_id, CANCELLED, "The run was cancelled. What it had read is kept.")

    def bring_forward(self, run_id: str) -> None:
        """Makes a finished run its drug's newest. It gets no fresher."""
        with self._database.writing() as connection:
            connection.execute(_TABLE.update().where(_TABLE.c.id == run_id).values(created=time.time()))

    def get(self, run_id: str) -> Run | None:
        return self._newest(_TABLE.c.id == run_id)

    def report(self, run_id: str) -> str:
        with self._database.reading() as connection:
            report: str = connection.execute(
                select(_TABLE.c.report).where(_TABLE.c.id == run_id)
            ).scalar_one()
        return report

    def live(self, request_digest: str) -> Run | None:
        return self._newest(_live(request_digest))

    def latest_done(self, request_digest: str) -> Run | None:
        return self._newest(_done(request_digest))

    def latest_on(
        self, drug: str, least: Coverage = Coverage.NARROWED, product: str | None = None
    ) -> Run | None:
        """The newest finished run on a drug that has at least this coverage.

        With `product`, only a run for that name counts: another vaccine's was judged on another label.
        """
        wanted = (_TABLE.c.drug == drug) & (_TABLE.c.coverage >= least)
        if product:
            wanted &= _TABLE.c.request.contains(
                f'"drug":{json.dumps(product, ensure_ascii=False)}', autoescape=True
            )
        return self._newest(wanted)

    def shown_for(self, drug: str, product: str | None = None) -> Run | None:
        """The run that a drug's page and exports show: the newest of those that saw the most."""
        return next(
            filter(None, (self.latest_on(drug, least, product) for least in reversed(Coverage))), None
        )

    def recent(self, limit: int) -> list[Run]:
        """For each of the drugs last asked about, its newest run that is finished or still going."""
        usable = (_TABLE.c.status == RunStatus.DONE) | _running()
        newest = select(_TABLE.c.drug, func.max(_TABLE.c.created)).where(usable).group_by(_TABLE.c.drug)
        query = select(*_STATE).where(tuple_(_TABLE.c.drug, _TABLE.c.created).in_(newest))
        with self._database.reading() as connection:
            return list(map(_run, connection.execute(query.order_by(_TABLE.c.created.desc()).limit(limit))))

    def count_running(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).where(_running())) or 0

    def _newest(self, condition: ColumnElement[bool]) -> Run | None:
        with self._database.reading() as connection:
            row = connection.execute(_newest(condition)).first()
        return _run(row) if row else None

    def _update(self, run_id: str, **values: object) -> bool:
        running = (_TABLE.c.id == run_id) & (_TABLE.c.status == RunStatus.RUNNING)
        with self._database.writing() as connection:
            return connection.execute(_TABLE.update().where(running).values(values)).rowcount > 0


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
