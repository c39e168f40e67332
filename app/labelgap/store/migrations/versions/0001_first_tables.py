"""Documents, caches, labels, runs and backgrounds."""

from alembic import op
from sqlalchemy import Column, Date, Float, ForeignKey, Integer, String, UniqueConstraint

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "document",
        Column("id", Integer, primary_key=True),
        Column("key", String, nullable=False, unique=True),
        Column("origin", String, nullable=False, index=True),
        Column("kind", String, nullable=False),
        Column("text", String, nullable=False),
        Column("title", String),
        Column("url", String),
        Column("doi", String),
        Column("date", Date),
        Column("product", String),
        Column("condition", String),
        Column("author", String),
        Column("reporter", String),
        Column("study_type", String),
        sqlite_autoincrement=True,
    )
    # PostgreSQL's usual kind of index refuses a long value.
    op.create_index("ix_document_product", "document", ["product"], postgresql_using="hash")
    op.create_table(
        "reading",
        Column("document", String, ForeignKey("document.key", ondelete="CASCADE"), primary_key=True),
        Column("version", String, primary_key=True),
        Column("data", String, nullable=False),
    )
    op.create_table(
        "wording",
        Column("version", String, primary_key=True),
        Column("wording", String, primary_key=True),
        Column("data", String, nullable=False),
    )
    op.create_table(
        "label",
        Column("id", Integer, primary_key=True),
        Column("drug", String, nullable=False),
        Column("digest", String, nullable=False),
        Column("origin", String, nullable=False),
        Column("checked", Float, nullable=False),
        Column("data", String, nullable=False),
        UniqueConstraint("drug", "digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "run",
        Column("id", String, primary_key=True),
        Column("drug", String, nullable=False),
        Column("request", String, nullable=False),
        Column("request_digest", String, nullable=False, index=True),
        Column("status", String, nullable=False),
        Column("created", Float, nullable=False),
        Column("lease", Float, nullable=False),
        Column("progress", String, nullable=False),
        Column("finished", Float),
        Column("inputs_digest", String),
        Column("error_kind", String),
        Column("error", String),
        Column("report", String),
    )
    op.create_table(
        "background",
        Column("id", Integer, primary_key=True),
        Column("created", Float, nullable=False),
        Column("basis", String, nullable=False),
        Column("data", String, nullable=False),
        sqlite_autoincrement=True,
    )
