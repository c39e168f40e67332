"""What may be stored of the documents that an import, a crawl or a search brings."""

from collections.abc import Sequence

from app.core.document import Document
from app.core.masking import without_details
from app.discovery.workspace import Workspace


def admitted(documents: Sequence[Document], workspace: Workspace) -> list[Document]:
    """Those that were not forgotten, without their personal details."""
    blocks, secret = workspace.store.blocks, workspace.author_secret
    # What was forgotten is known by the form in which it was stored, which may be either.
    return blocks.allowed([without_details(document, secret) for document in blocks.allowed(documents)])
