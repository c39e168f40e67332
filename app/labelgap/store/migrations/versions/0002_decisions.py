"""Reviewers' decisions, which the database itself refuses to change or delete."""

from alembic import op
from sqlalchemy import Column, Float, Integer, String

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "decision",
        Column("id", Integer, primary_key=True),
        Column("created", Float, nullable=False),
        Column("user", String, nullable=False),
        Column("drug", String, nullable=False, index=True),
        Column("subject", String, nullable=False),
        Column("choice", String, nullable=False),
        Column("effect_id", String),
        Column("effect", String),
        Column("target_id", String),
        Column("target", String),
        Column("document", String),
        Column("start", Integer),
        Column("end", Integer),
        Column("note", String, nullable=False),
        Column("undoes", Integer),
        Column("seen", String, nullable=False),
        sqlite_autoincrement=True,
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE 'decisions are append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER decision_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON decision "
            "EXECUTE FUNCTION refuse_change()"
        )
        return
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER decision_no_{change} BEFORE {change} ON decision "
            "BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END"
        )
