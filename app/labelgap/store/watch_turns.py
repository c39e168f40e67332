"""Which watched drugs are due for a check, and which a server is checking now.

A server takes one drug at a time under a lease, so servers that share a database share the work, and the
drug of one that is killed goes to another.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Executable, func, select
from sqlmodel import Field, SQLModel

from labelgap.store.database.connection import Repository
from labelgap.store.watch import WatchRow

LEASE_SECONDS = 60


class TurnRow(SQLModel, table=True):
    __tablename__ = "watch_turn"

    drug: str = Field(primary_key=True, foreign_key="watch.drug", ondelete="CASCADE")
    # When someone last asked for a check. It is still owed while this is later than `tried`.
    asked: float = 0
    # When a server's last check began, whether it then succeeded or failed.
    tried: float = 0
    lease: float = 0


_TURN = SQLModel.metadata.tables[TurnRow.__tablename__]
_WATCH = SQLModel.metadata.tables[WatchRow.__tablename__]
_ASKED, _TRIED, _LEASE = (func.coalesce(_TURN.c[name], 0) for name in ("asked", "tried", "lease"))
_WATCHED = select(_WATCH.c.drug).select_from(_WATCH.outerjoin(_TURN)).where(~_WATCH.c.stopped)


@dataclass(frozen=True, slots=True)
class Turn:
    # Someone has asked for a check that has not ended yet.
    asked: bool
    checking: bool
    # When it was last checked or tried, by a server or a command. 0 if never.
    last: float


class WatchTurns(Repository):
    def ask(self, drugs: Sequence[str]) -> None:
        for drug in drugs:
            self._database.write(self._setting(drug, asked=time.time()))

    def take(self, hours: float) -> str | None:
        """Leases a drug that was asked for or, unless `hours` is 0, was last checked that long ago."""
        due = _WATCHED.where(_is_due(hours)).order_by((_ASKED > _TRIED).desc(), _TRIED, _WATCH.c.drug)
        # Looked at first, so that an idle server takes no write lock.
        if not self._database.value(due):
            return None
        with self._database.writing() as connection:
            drug: str | None = connection.scalar(due)
            if drug:
                connection.execute(self._setting(drug, lease=time.time() + LEASE_SECONDS))
        return drug

    def renew(self, drug: str) -> None:
        held = (_TURN.c.drug == drug) & (_TURN.c.lease > 0)
        self._database.write(_TURN.update().where(held).values(lease=time.time() + LEASE_SECONDS))

    def finish(self, drug: str, began: float) -> None:
        """A request that came after `began` is still owed, since the check may have missed what it is for."""
        self._database.write(self._setting(drug, tried=began, lease=0))

    def all(self) -> dict[str, Turn]:
        """By drug key, for every watched drug."""
        rows = self._database.rows(_WATCHED.add_columns(_ASKED, _TRIED, _LEASE, _WATCH.c.checked))
        return {
            drug: Turn(asked > tried, lease > time.time(), max(tried, checked or 0))
            for drug, asked, tried, lease, checked in rows
        }

    def _setting(self, drug: str, **times: float) -> Executable:
        insert = self._database.insert(_TURN).values(drug=drug, **times)
        return insert.on_conflict_do_update(index_elements=["drug"], set_=times)


def _is_due(hours: float) -> ColumnElement[bool]:
    now = time.time()
    since = now - hours * 3600 if hours else 0
    scheduled = (since > _TRIED) & (func.coalesce(_WATCH.c.checked, 0) < since)
    return (now > _LEASE) & ((_ASKED > _TRIED) | scheduled)
