"""One table for values that can be worked out again, such as a label's statements."""

from alembic import op
from sqlalchemy import Column, String

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "derived",
        Column("kind", String, primary_key=True),
        Column("key", String, primary_key=True),
        Column("version", String, nullable=False),
        Column("data", String, nullable=False),
    )
