"""Reviewers' decisions. Rows are never changed or deleted: an undo is a new row."""

import datetime
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Row, func, select
from sqlmodel import Field, SQLModel

from labelgap.core.digest import digest
from labelgap.store.database.connection import Database


class DecisionRow(SQLModel, table=True):
    __tablename__ = "decision"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int | None = Field(default=None, primary_key=True)
    created: float
    user: str
    drug: str = Field(index=True)
    subject: str
    choice: str
    effect_id: str | None
    effect: str | None
    target_id: str | None
    target: str | None
    # No foreign key: the history outlives a document that is erased.
    document: str | None
    start: int | None
    end: int | None
    note: str
    undoes: int | None
    seen: str


class RenamedRow(SQLModel, table=True):
    """The new form of a document key or an effect name from which a personal detail was removed."""

    __tablename__ = "renamed"

    # A digest of what it was.
    mark: str = Field(primary_key=True)
    name: str


_TABLE = SQLModel.metadata.tables[DecisionRow.__tablename__]


# A document's key, and the start and end of an effect in its text.
Span = tuple[str, int, int]


class Subject(StrEnum):
    """What a decision is about."""

    FINDING = "finding"
    VERDICT = "verdict"
    MERGE = "merge"
    PASSAGE = "passage"
    PAGE = "page"
    # An effect that the readers missed in a document, and that a reviewer marked.
    MISSED = "missed"
    # A FAERS signal. It is decided apart from a finding of the same effect.
    SIGNAL = "signal"


@dataclass(frozen=True, slots=True)
class ReviewContext:
    """What the reviewer was looking at when deciding: the run, its models and labels, and the finding."""

    run: str
    models: dict[str, str]
    labels: tuple[str, ...]
    status: str | None = None
    reports: int | None = None
    # The finding's evidence: what the run read as this effect, and what corrections had moved to it.
    spans: tuple[Span, ...] = ()
    brought: tuple[Span, ...] = ()
    # Some of the target's evidence, by which it can be found again if its id changes.
    target_spans: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class NewDecision:
    """A decision to store. `start` and `end` locate a passage; `target` is the effect to merge or move to."""

    user: str
    drug: str
    subject: Subject
    choice: str
    seen: ReviewContext
    effect_id: str | None = None
    effect: str | None = None
    target_id: str | None = None
    target: str | None = None
    document: str | None = None
    start: int | None = None
    end: int | None = None
    note: str = ""
    undoes: int | None = None

    @property
    def about(self) -> tuple[str, Subject, str | None, str | None]:
        """Identifies what is decided. A later decision with the same value replaces this one."""
        return self.drug, self.subject, self.effect_id, self.document


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision(NewDecision):
    id: int
    created: datetime.datetime


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen = TypeAdapter(ReviewContext)
        rows = database.rows(select(SQLModel.metadata.tables[RenamedRow.__tablename__]))
        self._renamed: dict[str, str] = {row.mark: row.name for row in rows}

    def add(self, new: NewDecision) -> Decision:
        """Stores and returns a decision. A repeat of the last one, as by a double click, is not stored."""
        row = {name: getattr(new, name) for name in NewDecision.__dataclass_fields__}
        row |= {"created": time.time(), "seen": self._seen.dump_json(new.seen).decode()}
        about = {name: row[name] for name in ("drug", "subject", "effect_id", "document")}
        newest = select(_TABLE).filter_by(**about).order_by(_TABLE.c.id.desc()).limit(1)
        with self._database.writing() as connection:
            last = connection.execute(newest).first()
            if last and _content(repeated := self._decision(last)) == _content(new):
                return repeated
            return self._decision(connection.execute(_TABLE.insert().returning(_TABLE), row).one())

    def get(self, decision_id: int) -> Decision | None:
        return next(iter(self._where(_TABLE.c.id == decision_id)), None)

    def history(self, drug: str, after: int = 0) -> list[Decision]:
        """A drug's decisions and undos with ids above `after`, oldest first."""
        return self._where((_TABLE.c.drug == drug) & (_TABLE.c.id > after))

    def about(self, subjects: Collection[Subject]) -> list[Decision]:
        """All drugs' decisions and undos that have one of these subjects, oldest first."""
        return self._where(_TABLE.c.subject.in_(subjects))

    def newest_id(self, drug: str | None = None) -> int:
        """The id of the last decision or undo on this drug, or on any drug. 0 if there is none."""
        query = select(func.max(_TABLE.c.id))
        return self._database.value(query.where(_TABLE.c.drug == drug) if drug else query) or 0

    def _where(self, condition: ColumnElement[bool]) -> list[Decision]:
        rows = self._database.rows(select(_TABLE).where(condition).order_by(_TABLE.c.id))
        return [self._decision(row) for row in rows]

    def _decision(self, row: Row[Any]) -> Decision:
        parsed: dict[str, Any] = {
            "created": datetime.datetime.fromtimestamp(int(row.created), datetime.UTC),
            "subject": Subject(row.subject),
            "seen": self._seen.validate_json(row.seen),
        }
        decision = Decision(**row._asdict() | parsed)
        return self._with_new_names(decision) if self._renamed else decision

    def _with_new_names(self, decision: Decision) -> Decision:
        def now(name: Any) -> Any:
            return self._renamed.get(digest(name), name)

        spans: dict[str, Any] = {
            field: tuple((now(key), start, end) for key, start, end in getattr(decision.seen, field))
            for field in ("spans", "brought", "target_spans")
        }
        named = ("document", "effect_id", "effect", "target_id", "target")
        return replace(
            decision, seen=replace(decision.seen, **spans), **{f: now(getattr(decision, f)) for f in named}
        )


def in_force(history: Iterable[Decision]) -> list[Decision]:
    """Returns the latest decision on each thing, ignoring those that were undone. Oldest first."""
    last = {decision.about: decision for decision in not_undone(list(history))}
    return sorted(last.values(), key=lambda decision: decision.id)


def not_undone(history: Sequence[Decision]) -> list[Decision]:
    """Returns the history without the undos and the decisions that they undid."""
    undone = {decision.undoes for decision in history}
    return [decision for decision in history if not decision.undoes and decision.id not in undone]


def _content(new: NewDecision) -> tuple[object, ...]:
    """What makes two decisions the same. Refuting a finding again after more reports is a new decision."""
    reports = new.seen.reports if new.subject in (Subject.FINDING, Subject.SIGNAL) else None
    return new.about, new.user, new.choice, new.target_id, new.note, new.undoes, reports
