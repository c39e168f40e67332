"""How much each run saw, and watches that can be stopped and taken up again."""

import json
from functools import partial
from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Integer, false, text

revision = "0005"
down_revision = "0004"

_NARROWED, _INCOMPLETE, _COMPLETE = range(3)
_compact = partial(json.dumps, separators=(",", ":"), ensure_ascii=False)


def upgrade() -> None:
    op.add_column("run", Column("coverage", Integer))
    op.add_column("watch", Column("stopped", Boolean, nullable=False, server_default=false()))
    op.add_column("watch", Column("since", Integer, nullable=False, server_default="0"))
    op.execute("UPDATE watch SET since = (SELECT coalesce(max(id), 0) FROM document)")
    database = op.get_bind()
    for run in database.execute(text("SELECT id FROM run WHERE report IS NOT NULL")).scalars().all():
        stored = database.execute(text("SELECT report FROM run WHERE id = :run"), {"run": run}).scalar_one()
        report = json.loads(stored)
        # A request listed its sources even when it left none out. An empty list now says that.
        if {"imported", "pubmed", "europepmc"} <= set(report["request"].get("sources", ())):
            del report["request"]["sources"]
        database.execute(
            text("UPDATE run SET request = :request, report = :report, coverage = :coverage WHERE id = :run"),
            {
                "run": run,
                "request": _compact(report["request"]),
                "report": _compact(report),
                "coverage": _coverage(report),
            },
        )


def _coverage(report: dict[str, Any]) -> int:
    """A stored report leaves out every value that is the default."""
    request = report["request"]
    cut = not request.get("offline") and request.get("pages", 100) < 100
    if cut or request.keys() & {"sources", "route", "before", "reporters", "min_reports"}:
        return _NARROWED
    return _INCOMPLETE if any("status" in source for source in report["sources"]) else _COMPLETE
