"""Excerpts made ready for a page: filled in from the store and highlighted."""

from collections.abc import Sequence

from pydantic import BaseModel

from app.core.drug import drug_key
from app.discovery.report import Evidence, RankedPassage
from app.discovery.views import fill
from app.discovery.workspace import Workspace
from app.review.highlights import Piece, pieces
from app.review.overlay import Reviewed


class Passage(BaseModel):
    excerpt: Evidence | RankedPassage
    pieces: list[Piece]


def highlighted(
    excerpts: Sequence[Evidence | RankedPassage], reviewed: Reviewed, workspace: Workspace
) -> list[Passage]:
    copies = [excerpt.model_copy() for excerpt in excerpts]
    fill(list(copies), workspace.store.documents)
    finder, key = workspace.toolkit().readers.finder, drug_key(reviewed.report.drug.ingredients)
    return [
        Passage(excerpt=excerpt, pieces=pieces(excerpt, key, finder, reviewed.tallied.anchors))
        for excerpt in copies
    ]
