"""Each paper's citation and indexing. Requests with the former default of 100 hits take today's default."""

import json

from alembic import op
from sqlalchemy import Column, String, text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("document", Column("paper", String))
    database = op.get_bind()
    for table in ("run", "watch"):
        for stored in database.execute(text(f"SELECT DISTINCT request FROM {table}")).scalars().all():
            request = json.loads(stored)
            if request.get("pages") == 100:
                usual = json.dumps(request | {"pages": None}, separators=(",", ":"), ensure_ascii=False)
                change = text(f"UPDATE {table} SET request = :usual WHERE request = :stored")
                database.execute(change, {"usual": usual, "stored": stored})
