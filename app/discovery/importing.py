"""Load the user's documents into the store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.core.document import Document
from app.discovery.workspace import Workspace
from app.sources.files import BadRow, ImportOptions, read_documents
from app.store.documents import IMPORTED

# Each batch is one short transaction, so a run or a server can write in between.
BATCH_CHARACTERS = 2_000_000


@dataclass
class ImportCounts:
    added: int = 0
    known: int = 0
    bad: int = 0


def import_documents(
    workspace: Workspace,
    paths: Sequence[Path],
    options: ImportOptions,
    on_bad_row: Callable[[BadRow], None],
    on_batch: Callable[[ImportCounts], None] = lambda _: None,
) -> ImportCounts:
    counts = ImportCounts()
    batch: list[Document] = []

    def flush() -> None:
        added = workspace.store.documents.add(batch, IMPORTED)
        counts.added += added
        counts.known += len(batch) - added
        batch.clear()
        on_batch(counts)

    size = 0
    for entry in read_documents(paths, options, workspace.author_secret):
        if isinstance(entry, BadRow):
            counts.bad += 1
            on_bad_row(entry)
            continue
        batch.append(entry)
        size += len(entry.text)
        if size >= BATCH_CHARACTERS:
            flush()
            size = 0
    flush()
    return counts
