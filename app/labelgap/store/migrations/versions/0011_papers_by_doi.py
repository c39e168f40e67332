"""An index of DOIs, by which a paper is found when its record comes without a PMID."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_index("ix_document_doi", "document", ["doi"])
