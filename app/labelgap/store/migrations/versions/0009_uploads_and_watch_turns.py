"""Who loaded which documents and labels, and which server is checking a watched drug."""

from alembic import op
from sqlalchemy import Boolean, Column, Float, ForeignKey, Integer, String

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "upload",
        Column("id", Integer, primary_key=True),
        Column("name", String, nullable=False),
        Column("added_by", String, nullable=False),
        Column("created", Float, nullable=False),
        Column("drugs", String, nullable=False),
        Column("added", Integer, nullable=False),
        Column("known", Integer, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "upload_document",
        Column("document", String, primary_key=True),
        Column("upload", Integer, ForeignKey("upload.id", ondelete="CASCADE"), primary_key=True, index=True),
        Column("stays", Boolean, nullable=False),
        Column("former", String),
    )
    op.create_table(
        "upload_label",
        Column("label", Integer, ForeignKey("label.id", ondelete="CASCADE"), primary_key=True),
        Column("name", String, nullable=False),
        Column("added_by", String, nullable=False),
        Column("created", Float, nullable=False),
    )
    op.create_table(
        "watch_turn",
        Column("drug", String, ForeignKey("watch.drug", ondelete="CASCADE"), primary_key=True),
        Column("asked", Float, nullable=False),
        Column("tried", Float, nullable=False),
        Column("lease", Float, nullable=False),
    )
