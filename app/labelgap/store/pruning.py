"""Delete the runs that newer ones have replaced, unless something points to them."""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, select
from sqlmodel import SQLModel

from labelgap.store import results
from labelgap.store.database.connection import Repository, chunks
from labelgap.store.decisions import DecisionRow
from labelgap.store.runs import RunRow, RunStatus, delete_unused_results
from labelgap.store.watch import InboxRow

DAY_SECONDS = 86_400
# How long a run stays once the same search has been made again. An open page or a program may hold its id.
REPEATED_DAYS = 7
# How long it stays once the drug has been searched with other options, and at least as completely.
OVERTAKEN_DAYS = 90

_RUNS, _DECISIONS, _INBOX = (
    SQLModel.metadata.tables[str(row.__tablename__)] for row in (RunRow, DecisionRow, InboxRow)
)


class Pruner(Repository):
    def prune(self, drug: str) -> None:
        """Deletes a drug's outdated runs, and the results that are then no run's."""
        with self._database.writing() as connection:
            outdated = list(_outdated(_finished(connection, drug), time.time()))
            for chunk in chunks(outdated):
                chosen = _RUNS.c.id.in_(chunk)
                connection.execute(_RUNS.update().where(chosen, _is_cited(drug)).values(kept=True))
                connection.execute(_RUNS.delete().where(chosen, ~_RUNS.c.kept))
            long_dead = _RUNS.c.lease < time.time() - REPEATED_DAYS * DAY_SECONDS
            failed = (_RUNS.c.drug == drug) & (_RUNS.c.status != RunStatus.DONE)
            connection.execute(_RUNS.delete().where(failed, long_dead))
            if outdated:
                delete_unused_results(connection)


def _finished(connection: Connection, drug: str) -> Sequence[Row[Any]]:
    """The drug's finished runs, newest first. One that is not `whole` has lost its result to damage."""
    whole = _RUNS.c.result.in_(select(results.TABLE.c.digest)).label("whole")
    query = select(_RUNS, whole).where(_RUNS.c.drug == drug, _RUNS.c.coverage.is_not(None))
    return connection.execute(query.order_by(_RUNS.c.created.desc())).all()


def _outdated(newest_first: Sequence[Row[Any]], now: float) -> Iterator[str]:
    """Only a newer run under the same name with as much coverage replaces one, so no page loses its run."""
    by_request: dict[str, int] = {}
    by_name: dict[str, int] = {}
    for run in newest_first:
        name = json.loads(run.request).get("drug")
        replacing = max(by_request.get(run.request_digest, -1), by_name.get(name, -1))
        if replacing >= run.coverage and not run.kept:
            yield run.id
        days = (now - (run.finished or run.created)) / DAY_SECONDS
        if run.whole and days > REPEATED_DAYS:
            by_request[run.request_digest] = max(run.coverage, by_request.get(run.request_digest, -1))
        if run.whole and days > OVERTAKEN_DAYS:
            by_name[name] = max(run.coverage, by_name.get(name, -1))


def _is_cited(drug: str) -> ColumnElement[bool]:
    """Whether a decision or an inbox entry names the run in its JSON."""
    decided = exists().where(_DECISIONS.c.drug == drug, _DECISIONS.c.seen.contains(_RUNS.c.id))
    return decided | exists().where(_INBOX.c.drug == drug, _INBOX.c.change.contains(_RUNS.c.id))
