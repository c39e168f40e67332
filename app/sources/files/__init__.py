"""Reads the user's files: tables row by row, and anything that holds text as documents."""

from app.sources.files.columns import ImportOptions
from app.sources.files.documents import read_documents
from app.sources.files.rows import BadRow, Row
from app.sources.files.tables import table_rows

__all__ = ["BadRow", "ImportOptions", "Row", "read_documents", "table_rows"]
