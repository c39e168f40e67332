"""Labelled texts, and the step from them to the marks that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.core.document import Document
from app.discovery.annotated import Annotated
from app.discovery.marks import find_marks
from app.discovery.places import Marks
from app.discovery.progress import Progress
from app.discovery.relevance import NONE
from app.discovery.stored_reading import annotate_stored
from app.discovery.toolkit import Toolkit
from app.discovery.workspace import Workspace
from app.store.store import Store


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
    toolkit = workspace.toolkit()
    read = annotate_each([example.document for example in examples], workspace.store, toolkit, progress)
    return [find_marks(text, e.drug, toolkit.vocabulary) for text, e in zip(read, examples, strict=True)]


def annotate_each(
    documents: Sequence[Document], store: Store, toolkit: Toolkit, progress: Progress
) -> list[Annotated]:
    """Stored documents, which may repeat. Their readings are kept, so only a new reader reads them again."""
    distinct = {document.key: document for document in documents}
    read = dict(
        zip(distinct, annotate_stored(list(distinct.values()), store, toolkit, progress), strict=True)
    )
    return [read[document.key] for document in documents]
