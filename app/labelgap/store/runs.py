"""Stored runs: their state, their progress and their reports.

The process that works on a run holds a lease on its row and keeps renewing it. Other processes can then wait
for the same run, and take it over if its process was killed.
"""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Row, Select, exists, func, select, tuple_
from sqlmodel import Field, SQLModel

from labelgap.store import results
from labelgap.store.database.connection import Repository

LEASE_SECONDS = 15
# A waiting process takes a run over when so little of its lease is left, so that nobody sees it fail.
TAKEOVER_SECONDS = 5
CANCELLED = "cancelled"


class RunRow(SQLModel, table=True):
    __tablename__ = "run"

    id: str = Field(primary_key=True)
    drug: str = Field(index=True)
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
    # The digest of what it found. A damaged result is deleted, and comes back if a later run finds the same.
    result: str | None = Field(index=True)
    # Its report's time, in ISO format.
    searched: str | None
    # How often documents were erased from its report. See `Run.id`.
    erasures: int = 0
    # It is never pruned.
    kept: bool = False


_TABLE = SQLModel.metadata.tables[RunRow.__tablename__]
_HAS_RESULT = _TABLE.c.result.in_(select(results.TABLE.c.digest))
_ABANDONED = "The process that worked on this run stopped. Ask again: what it had read is kept."


class RunStatus(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


_UNFINISHED = _TABLE.c.status == RunStatus.RUNNING


class Coverage(IntEnum):
    """How complete a finished run's search was. A drug's page shows the newest of its most complete runs."""

    NARROWED = 0
    INCOMPLETE = 1
    COMPLETE = 2


@dataclass(frozen=True, slots=True)
class Run:
    # It gains a new suffix when a document is erased from the report, because servers cache reports by id.
    # Any earlier id still finds the run.
    id: str
    drug: str
    request: str
    status: RunStatus
    progress: dict[str, Any]
    finished: float | None
    inputs_digest: str | None
    error_kind: str | None
    error: str | None
    # It has not ended, but its process has stopped renewing the lease.
    silent: bool = False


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
            done = connection.execute(_newest(_done(request_digest))).first()
            if done and _public_id(done) != outdated:
                return _public_id(done), False
            # A process that was only stalled learns at its next renewal that the run is no longer its own.
            stalled = (_TABLE.c.request_digest == request_digest) & _UNFINISHED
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

    def take_over(self, run_id: str) -> bool:
        """Takes the lease of a silent run. Of several that try, one gets True, and must do the run."""
        now = time.time()
        silent = _is(run_id) & _UNFINISHED & (_TABLE.c.lease < now + TAKEOVER_SECONDS)
        return self._database.write(_TABLE.update().where(silent).values(lease=now + LEASE_SECONDS)) > 0

    def renew(self, run_id: str, progress: Mapping[str, Sequence[int | None]]) -> bool:
        """Extends the lease and saves the progress. Returns False if the run is no longer running."""
        return self._update(run_id, lease=time.time() + LEASE_SECONDS, progress=json.dumps(progress))

    def finish(
        self, run_id: str, report: str, inputs_digest: str, coverage: Coverage = Coverage.COMPLETE
    ) -> None:
        """Stores a run's report, given as JSON, unless the run has ended meanwhile."""
        fields = from_json(report)
        result = results.packed(fields)
        done = _TABLE.update().values(
            status=RunStatus.DONE,
            finished=time.time(),
            result=result.digest,
            searched=fields.get("created"),
            inputs_digest=inputs_digest,
            coverage=coverage,
        )
        with self._database.writing() as connection:
            if connection.execute(done.where(_is(run_id), _UNFINISHED)).rowcount:
                results.save(self._database, connection, result)

    def fail(self, run_id: str, kind: str, message: str) -> None:
        self._update(run_id, status=RunStatus.FAILED, finished=time.time(), error_kind=kind, error=message)

    def cancel(self, run_id: str) -> None:
        """Marks a running run as cancelled. Its process notices at the next renewal."""
        self.fail(run_id, CANCELLED, "The run was cancelled. What it had read is kept.")

    def bring_forward(self, run_id: str) -> None:
        """Makes a finished run count as its drug's newest, without changing when it finished."""
        self._database.write(_TABLE.update().where(_is(run_id)).values(created=time.time()))

    def keep(self, run_id: str) -> None:
        """Saves a run from pruning, for good."""
        prunable = _is(run_id) & ~_TABLE.c.kept
        if not self._database.read_only and self._newest(prunable):
            self._database.write(_TABLE.update().where(prunable).values(kept=True))

    def get(self, run_id: str) -> Run | None:
        return self._newest(_is(run_id))

    def report(self, run_id: str) -> dict[str, Any] | None:
        """The fields of a finished run's report.

        None if it is damaged. It is then deleted, so that its drug's page goes back to an earlier run.
        """
        query = select(_TABLE, results.TABLE.c.data).where(_TABLE.c.result == results.TABLE.c.digest)
        row = self._database.first(query.where(_is(run_id)))
        if row and (found := results.unpacked(row.data)):
            return found | {"run": _public_id(row), "created": row.searched}
        if row and not self._database.read_only:
            self._database.write(results.TABLE.delete().where(results.TABLE.c.digest == row.result))
        return None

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
        wanted = (_TABLE.c.drug == drug) & (_TABLE.c.coverage >= least) & _HAS_RESULT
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
        usable = _HAS_RESULT | _running()
        newest = select(_TABLE.c.drug, func.max(_TABLE.c.created)).where(usable).group_by(_TABLE.c.drug)
        query = select(_TABLE).where(tuple_(_TABLE.c.drug, _TABLE.c.created).in_(newest))
        return list(map(_run, self._database.rows(query.order_by(_TABLE.c.created.desc()).limit(limit))))

    def count_running(self) -> int:
        return self._database.value(select(func.count()).where(_running())) or 0

    def _newest(self, condition: ColumnElement[bool]) -> Run | None:
        row = self._database.first(_newest(condition))
        return _run(row) if row else None

    def _update(self, run_id: str, **values: object) -> bool:
        return self._database.write(_TABLE.update().where(_is(run_id), _UNFINISHED).values(values)) > 0


def delete_unused_results(connection: Connection) -> None:
    used = exists().where(_TABLE.c.result == results.TABLE.c.digest)
    connection.execute(results.TABLE.delete().where(~used))


def _is(run_id: str) -> ColumnElement[bool]:
    return _TABLE.c.id == run_id.partition("-")[0]


def _public_id(row: Row[Any]) -> str:
    return f"{row.id}-{row.erasures}" if row.erasures else str(row.id)


def _newest(condition: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    return select(_TABLE).where(condition).order_by(_TABLE.c.created.desc()).limit(1)


def _done(request_digest: str) -> ColumnElement[bool]:
    return (_TABLE.c.status == RunStatus.DONE) & (_TABLE.c.request_digest == request_digest)


def _live(request_digest: str) -> ColumnElement[bool]:
    return _running() & (_TABLE.c.request_digest == request_digest)


def _running() -> ColumnElement[bool]:
    return _UNFINISHED & (_TABLE.c.lease > time.time())


def _run(row: Row[Any]) -> Run:
    unfinished, lease_left = row.status == RunStatus.RUNNING, row.lease - time.time()
    abandoned = unfinished and lease_left <= 0
    return Run(
        id=_public_id(row),
        drug=row.drug,
        request=row.request,
        status=RunStatus.FAILED if abandoned else RunStatus(row.status),
        progress=json.loads(row.progress),
        finished=row.finished,
        inputs_digest=row.inputs_digest,
        error_kind=row.error_kind,
        error=_ABANDONED if abandoned else row.error,
        silent=unfinished and lease_left < TAKEOVER_SECONDS,
    )
