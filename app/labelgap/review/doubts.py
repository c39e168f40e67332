"""The nightly job's list of the documents that the network is least sure of. The file holds no text."""

from pathlib import Path

from pydantic import BaseModel

from labelgap.findings.report import RankedPassage
from labelgap.models.versions import FOLDER, read_record


class UnsureDocument(BaseModel):
    drug: str
    passage: RankedPassage


class UnsureDocuments(BaseModel):
    doubts: list[UnsureDocument]


def doubts_file(home: Path) -> Path:
    return home / FOLDER / "doubts.json"


def read_doubts(home: Path) -> list[UnsureDocument]:
    file = doubts_file(home)
    return read_record(UnsureDocuments, file).doubts if file.exists() else []
