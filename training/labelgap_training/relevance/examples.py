"""Labelled texts, and the step from them to the marks that the network reads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from labelgap.core.document import Document
from labelgap.core.progress import Progress
from labelgap.reading.annotated import Annotated
from labelgap.relevance.judgement import NONE
from labelgap.relevance.marks import find_marks
from labelgap.relevance.places import Marks
from labelgap.run.resources import Resources
from labelgap.run.stored_reading import annotate_stored, check_stored
from labelgap.run.workspace import Workspace
from labelgap.store.store import Store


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
    resources = workspace.resources()
    read = read_twice([(e.document, e.drug) for e in examples], workspace.store, resources, progress)
    return [find_marks(text, e.drug, resources.vocabulary) for text, e in zip(read, examples, strict=True)]


def first_marks_of(examples: Sequence[Example], workspace: Workspace, progress: Progress) -> list[Marks]:
    """Without the second reader, as `read --fast` sees the texts."""
    resources = workspace.resources()
    read = annotate_each([example.document for example in examples], workspace.store, resources, progress)
    return [find_marks(text, e.drug, resources.vocabulary) for text, e in zip(read, examples, strict=True)]


def read_twice(
    asked: Sequence[tuple[Document, str]], store: Store, resources: Resources, progress: Progress
) -> list[Annotated]:
    """Stored documents after both readers, each as seen from its drug."""
    read = annotate_each([document for document, _ in asked], store, resources, progress)
    places: dict[str, list[int]] = defaultdict(list)
    for place, (_, drug) in enumerate(asked):
        places[drug].append(place)
    for drug, own in places.items():
        checked = check_stored([read[place] for place in own], drug, store, resources, progress)
        for place, annotated in zip(own, checked, strict=True):
            read[place] = annotated
    return read


def annotate_each(
    documents: Sequence[Document], store: Store, resources: Resources, progress: Progress
) -> list[Annotated]:
    """Stored documents, which may repeat, after the first reader. Only a new reader reads them again."""
    distinct = {document.key: document for document in documents}
    read = dict(
        zip(distinct, annotate_stored(list(distinct.values()), store, resources, progress), strict=True)
    )
    return [read[document.key] for document in documents]
