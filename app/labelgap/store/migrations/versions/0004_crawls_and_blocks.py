"""The state of each crawl, and the digests of what was forgotten."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer, String

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "crawl",
        Column("id", Integer, primary_key=True),
        Column("start", String, nullable=False),
        Column("site", String, nullable=False),
        Column("url", String, nullable=False),
        Column("waiting", Boolean, nullable=False),
        Column("stamp", String, nullable=False),
        Column("cursor", String, nullable=False),
        Column("guesses", Integer, nullable=False),
    )
    op.create_index("ix_crawl_waiting", "crawl", ["start", "waiting", "id"])
    op.create_index("ix_crawl_url", "crawl", ["start", "url"], unique=True)
    op.create_table("block", Column("mark", String, primary_key=True))
