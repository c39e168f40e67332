"""Reads the user's files: tables row by row, and anything that holds text as documents."""

from labelgap.sources.files.columns import ImportOptions
from labelgap.sources.files.documents import read_documents
from labelgap.sources.files.rows import BadRow, Row
from labelgap.sources.files.tables import table_rows

__all__ = ["BadRow", "ImportOptions", "Row", "read_documents", "table_rows"]
