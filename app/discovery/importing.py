"""Load the user's documents into the store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.core.document import Document
from app.discovery.threads import with_thread_drug
from app.discovery.workspace import Workspace
from app.sources.files import BadRow, ImportOptions, read_documents
from app.sources.forums.profiles import load_profiles
from app.store.documents import IMPORTED

# Each batch is one short transaction, so a run or a server can write in between.
BATCH_CHARACTERS = 2_000_000


@dataclass
class ImportCounts:
    added: int = 0
    known: int = 0
    bad: int = 0
    # Refused because of `labelgap forget`.
    blocked: int = 0


def store_own(workspace: Workspace, documents: Sequence[Document], counts: ImportCounts) -> None:
    """Stores documents that the user collected, and adds to `counts` what became of them."""
    store = workspace.store
    allowed = store.blocks.allowed(documents)
    added = store.documents.add(with_thread_drug(allowed, workspace.toolkit()), IMPORTED)
    if added < len(allowed):
        store.documents.adopt([document.key for document in allowed])
    counts.added += added
    counts.known += len(allowed) - added
    counts.blocked += len(documents) - len(allowed)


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
        store_own(workspace, batch, counts)
        batch.clear()
        on_batch(counts)

    size = 0
    profiles = load_profiles(workspace.settings.home)
    for entry in read_documents(paths, options, workspace.author_secret, profiles):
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
