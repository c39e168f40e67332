"""Each different report is stored once, compressed. The documents get an index of their words."""

import json
import zlib
from hashlib import sha256

from alembic import op
from sqlalchemy import Boolean, Column, Integer, LargeBinary, String, false, text

revision = "0010"
down_revision = "0009"

_DROP_BLOCK = (
    "DELETE FROM word_block "
    "WHERE last_id = (SELECT min(last_id) FROM word_block WHERE last_id >= OLD.id) AND first_id <= OLD.id"
)


def upgrade() -> None:
    _share_results()
    _add_word_index()


def _share_results() -> None:
    op.create_table(
        "result", Column("digest", String, primary_key=True), Column("data", LargeBinary, nullable=False)
    )
    op.add_column("run", Column("result", String))
    op.add_column("run", Column("searched", String))
    op.add_column("run", Column("erasures", Integer, nullable=False, server_default="0"))
    op.add_column("run", Column("kept", Boolean, nullable=False, server_default=false()))
    database = op.get_bind()
    add = text("INSERT INTO result VALUES (:digest, :data) ON CONFLICT DO NOTHING")
    # Nothing tells which of these runs were exported, so all are kept.
    point = text(
        "UPDATE run SET result = :digest, searched = :searched, kept = true, report = NULL WHERE id = :run"
    )
    for run in database.execute(text("SELECT id FROM run WHERE report IS NOT NULL")).scalars().all():
        stored = database.execute(text("SELECT report FROM run WHERE id = :run"), {"run": run}).scalar_one()
        try:
            report = json.loads(stored)
        except ValueError:
            # It is damaged. A run without a result is made again when it is asked for.
            continue
        report.pop("run", None)
        searched = report.pop("created", None)
        data = json.dumps(report, separators=(",", ":"), ensure_ascii=False).encode()
        digest = sha256(data).hexdigest()[:32]
        database.execute(add, {"digest": digest, "data": zlib.compress(data)})
        database.execute(point, {"digest": digest, "searched": searched, "run": run})
    op.drop_column("run", "report")
    op.create_index("ix_run_drug", "run", ["drug"])
    op.create_index("ix_run_result", "run", ["result"])


def _add_word_index() -> None:
    op.create_table(
        "word_block",
        Column("last_id", Integer, primary_key=True, autoincrement=False),
        Column("first_id", Integer, nullable=False),
        Column("products", String, nullable=False),
        Column("words", String, nullable=False),
        Column("places", LargeBinary, nullable=False),
    )
    action = f"BEGIN {_DROP_BLOCK}; END"
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION drop_word_block() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN {_DROP_BLOCK}; RETURN NULL; END $$"
        )
        action = "EXECUTE FUNCTION drop_word_block()"
    op.execute(f"CREATE TRIGGER document_unindexed AFTER DELETE ON document FOR EACH ROW {action}")
