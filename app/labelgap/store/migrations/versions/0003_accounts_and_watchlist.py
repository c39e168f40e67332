"""Accounts, the watchlist and its inbox."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, String

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "account",
        Column("name", String, primary_key=True),
        Column("role", String, nullable=False),
        Column("password_hash", String, nullable=False),
        Column("created", Float, nullable=False),
    )
    op.create_table(
        "credential",
        Column("id", Integer, primary_key=True),
        Column("account", String, ForeignKey("account.name", ondelete="CASCADE"), nullable=False),
        Column("kind", String, nullable=False),
        Column("digest", String, nullable=False, unique=True),
        Column("purpose", String, nullable=False),
        Column("created", Float, nullable=False),
        Column("expires", Float),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "attempt",
        Column("id", Integer, primary_key=True),
        Column("subject", String, nullable=False, index=True),
        Column("created", Float, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "watch",
        Column("drug", String, primary_key=True),
        Column("name", String, nullable=False),
        Column("request", String, nullable=False),
        Column("added_by", String, nullable=False),
        Column("checked", Float),
        Column("problem", String),
        Column("baseline", String),
    )
    op.create_table(
        "inbox",
        Column("id", Integer, primary_key=True),
        Column("drug", String, ForeignKey("watch.drug", ondelete="CASCADE"), nullable=False, index=True),
        Column("created", Float, nullable=False),
        Column("change", String, nullable=False),
        Column("seen_by", String),
        sqlite_autoincrement=True,
    )
