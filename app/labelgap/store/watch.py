"""The stored watchlist, and the inbox of what has changed for the drugs on it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlmodel import Field, SQLModel

from labelgap.store.database.connection import Repository, chunks


class WatchRow(SQLModel, table=True):
    __tablename__ = "watch"

    drug: str = Field(primary_key=True)
    name: str
    request: str
    added_by: str
    checked: float | None
    # What went wrong in the last check.
    problem: str | None
    # The findings and labels known so far, as a `Baseline` in JSON. Null until the first check.
    baseline: str | None
    # The newest document's id when the watch began. What is imported later is news even at the first check.
    since: int
    # A stopped watch keeps its entries and its baseline, so watching again loses nothing.
    stopped: bool


class InboxRow(SQLModel, table=True):
    __tablename__ = "inbox"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    drug: str = Field(foreign_key="watch.drug", ondelete="CASCADE", index=True)
    created: float
    change: str
    seen_by: str | None


_WATCH = SQLModel.metadata.tables[WatchRow.__tablename__]
_INBOX = SQLModel.metadata.tables[InboxRow.__tablename__]
_ACTIVE = select(*(column for column in _WATCH.c if column.name != "stopped")).where(~_WATCH.c.stopped)


@dataclass(frozen=True, slots=True)
class Watch:
    drug: str
    name: str
    request: str
    added_by: str
    checked: float | None = None
    problem: str | None = None
    baseline: str | None = None
    since: int = 0


@dataclass(frozen=True, slots=True)
class StoredInboxEntry:
    id: int
    drug: str
    created: float
    change: str
    seen_by: str | None
    name: str


class Watches(Repository):
    def add(self, drug: str, name: str, request: str, user: str, since: int = 0) -> None:
        """Starts or resumes watching a drug. A changed request resets its baseline, but not its inbox."""
        row = {"name": name, "request": request, "added_by": user, "since": since}
        statement = self._database.insert(_WATCH).on_conflict_do_update(
            index_elements=["drug"],
            set_=row | dict.fromkeys(("checked", "problem", "baseline")),
            where=_WATCH.c.request != request,
        )
        with self._database.writing() as connection:
            connection.execute(statement, row | {"drug": drug, "stopped": False})
            connection.execute(_WATCH.update().where(_WATCH.c.drug == drug).values(stopped=False))

    def stop(self, drug: str) -> None:
        self._database.write(_WATCH.update().where(_WATCH.c.drug == drug).values(stopped=True))

    def all(self) -> list[Watch]:
        rows = self._database.rows(_ACTIVE.order_by(func.lower(_WATCH.c.name)))
        return [Watch(**row._asdict()) for row in rows]

    def has(self, drug: str) -> bool:
        return self._database.value(_ACTIVE.where(_WATCH.c.drug == drug)) is not None

    def record(self, watch: Watch, baseline: str, changes: Sequence[str], problem: str | None) -> bool:
        """Stores a check's result. Returns False if another process checked or changed the watch first."""
        now = time.time()
        untouched = [_WATCH.c[name] == getattr(watch, name) for name in ("drug", "request", "baseline")]
        statement = (
            _WATCH.update()
            .where(*untouched, ~_WATCH.c.stopped)
            .values(checked=now, problem=problem, baseline=baseline)
        )
        with self._database.writing() as connection:
            if not connection.execute(statement).rowcount:
                return False
            for change in changes:
                connection.execute(_INBOX.insert(), {"drug": watch.drug, "created": now, "change": change})
        return True

    def fail(self, drug: str, problem: str) -> None:
        self._database.write(_WATCH.update().where(_WATCH.c.drug == drug).values(problem=problem))

    def entries(self, *, seen: bool, limit: int | None = None) -> list[StoredInboxEntry]:
        """The seen or the unseen inbox entries, those of the newest check first."""
        which = _INBOX.c.seen_by.is_not(None) if seen else _INBOX.c.seen_by.is_(None)
        query = select(_INBOX, _WATCH.c.name).join(_WATCH).where(which)
        query = query.order_by(_INBOX.c.created.desc(), _INBOX.c.id).limit(limit)
        return [StoredInboxEntry(**row._asdict()) for row in self._database.rows(query)]

    def entry(self, entry_id: int) -> StoredInboxEntry | None:
        row = self._database.first(select(_INBOX, _WATCH.c.name).join(_WATCH).where(_INBOX.c.id == entry_id))
        return StoredInboxEntry(**row._asdict()) if row else None

    def count_unseen(self) -> int:
        return self._database.value(select(func.count()).where(_INBOX.c.seen_by.is_(None))) or 0

    def baselines(self) -> dict[str, str]:
        """By drug key, also those of stopped watches."""
        query = select(_WATCH.c.drug, _WATCH.c.baseline).where(_WATCH.c.baseline.is_not(None))
        return {row.drug: row.baseline for row in self._database.rows(query)}

    def take_back(self, drug: str, baseline: str, entries: Sequence[int]) -> None:
        """Deletes entries that should never have been filed, and sets the baseline that goes with that."""
        with self._database.writing() as connection:
            connection.execute(_WATCH.update().where(_WATCH.c.drug == drug).values(baseline=baseline))
            connection.execute(_INBOX.delete().where(_INBOX.c.id.in_(entries)))

    def mark(self, entries: Sequence[int], seen_by: str | None) -> int:
        """Marks entries as seen by a user, or as unseen with None. Returns how many of them exist."""
        statement = _INBOX.update().values(seen_by=seen_by)
        with self._database.writing() as connection:
            return sum(
                connection.execute(statement.where(_INBOX.c.id.in_(chunk))).rowcount
                for chunk in chunks(entries)
            )
