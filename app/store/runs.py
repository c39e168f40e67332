"""Runs as leased rows, so that several processes can share them and a killed one is noticed."""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row, select
from sqlmodel import SQLModel

from app.store.database import Database
from app.store.tables import RunRow

LEASE_SECONDS = 15

_TABLE = SQLModel.metadata.tables[RunRow.__tablename__]
_ABANDONED = "The process that worked on this run stopped. Ask again: what it had read is kept."


class RunStatus(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    drug: str
    status: RunStatus
    progress: dict[str, Any]
    finished: float | None
    inputs_digest: str | None
    error_kind: str | None
    error: str | None


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start_or_join(self, drug: str, request: str, request_digest: str) -> tuple[str, bool]:
        """The id of the live run for this request, and whether it is new and so the caller's to do."""
        now, run_id = time.time(), uuid.uuid4().hex
        with self._database.writing() as connection:
            if live := connection.scalar(select(_TABLE.c.id).where(_live(request_digest))):
                return live, False
            row = {"id": run_id, "drug": drug, "request": request, "request_digest": request_digest}
            state = {
                "status": RunStatus.RUNNING,
                "created": now,
                "lease": now + LEASE_SECONDS,
                "progress": "{}",
            }
            connection.execute(_TABLE.insert(), row | state)
        return run_id, True

    def renew(self, run_id: str, progress: Mapping[str, Sequence[int | None]]) -> None:
        self._update(run_id, lease=time.time() + LEASE_SECONDS, progress=json.dumps(progress))

    def finish(self, run_id: str, report: str, inputs_digest: str) -> None:
        self._update(
            run_id, status=RunStatus.DONE, finished=time.time(), report=report, inputs_digest=inputs_digest
        )

    def fail(self, run_id: str, kind: str, message: str) -> None:
        self._update(run_id, status=RunStatus.FAILED, finished=time.time(), error_kind=kind, error=message)

    def get(self, run_id: str) -> Run | None:
        return self._newest(_TABLE.c.id == run_id)

    def report(self, run_id: str) -> str:
        with self._database.reading() as connection:
            report: str = connection.execute(select(_TABLE.c.report).where(_TABLE.c.id == run_id)).scalar_one()
        return report

    def live(self, request_digest: str) -> Run | None:
        return self._newest(_live(request_digest))

    def latest_done(self, request_digest: str) -> Run | None:
        return self._newest((_TABLE.c.request_digest == request_digest) & (_TABLE.c.status == RunStatus.DONE))

    def latest_on(self, drug: str) -> Run | None:
        """The newest finished run on a drug, whatever it was asked."""
        return self._newest((_TABLE.c.drug == drug) & (_TABLE.c.status == RunStatus.DONE))

    def _newest(self, condition: ColumnElement[bool]) -> Run | None:
        columns = [column for column in _TABLE.c if column.name != "report"]
        query = select(*columns).where(condition).order_by(_TABLE.c.created.desc()).limit(1)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return _run(row) if row else None

    def _update(self, run_id: str, **values: object) -> None:
        with self._database.writing() as connection:
            connection.execute(_TABLE.update().where(_TABLE.c.id == run_id).values(values))


def _live(request_digest: str) -> ColumnElement[bool]:
    running = (_TABLE.c.status == RunStatus.RUNNING) & (_TABLE.c.lease > time.time())
    return running & (_TABLE.c.request_digest == request_digest)


def _run(row: Row[Any]) -> Run:
    abandoned = row.status == RunStatus.RUNNING and row.lease <= time.time()
    return Run(
        id=row.id,
        drug=row.drug,
        status=RunStatus.FAILED if abandoned else RunStatus(row.status),
        progress=json.loads(row.progress),
        finished=row.finished,
        inputs_digest=row.inputs_digest,
        error_kind=row.error_kind,
        error=_ABANDONED if abandoned else row.error,
    )
