"""The documents that the network was least sure of last night. The file holds references, and no text."""

from pathlib import Path

from pydantic import BaseModel

from labelgap.findings.report import RankedPassage
from labelgap.models.versions import FOLDER, read_record


class Doubt(BaseModel):
    drug: str
    passage: RankedPassage


class Doubts(BaseModel):
    doubts: list[Doubt]


def doubts_file(home: Path) -> Path:
    return home / FOLDER / "doubts.json"


def read_doubts(home: Path) -> list[Doubt]:
    file = doubts_file(home)
    return read_record(Doubts, file).doubts if file.exists() else []
