"""Labelled texts, and the step from them to the marks that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.core.document import Document
from app.discovery.marks import find_marks
from app.discovery.places import Marks
from app.discovery.progress import Progress
from app.discovery.relevance import NONE
from app.discovery.stored_reading import annotate_stored
from app.discovery.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Example:
    document: Document
    # A drug key, or a name in lower case that the tables lack.
    drug: str
    # "severe", "mild" or "none".
    answer: str
    # How many examples it counts for.
    weight: float = 1.0

    @property
    def relevant(self) -> bool:
        return self.answer != NONE


def marks_of(examples: Sequence[Example], workspace: Workspace, progress: Progress) -> list[Marks]:
    """The documents must be stored. Their readings are kept, so only a new reader reads them again."""
    toolkit = workspace.toolkit()
    documents = {example.document.key: example.document for example in examples}
    read = annotate_stored(list(documents.values()), workspace.store, toolkit, progress)
    annotated = dict(zip(documents, read, strict=True))
    return [find_marks(annotated[e.document.key], e.drug, toolkit.vocabulary) for e in examples]
