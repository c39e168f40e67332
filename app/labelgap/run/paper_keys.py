"""Gives a paper the key that it is already stored under, though one source knows its PMID and another not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from labelgap.core.document import Document
from labelgap.core.same_paper import is_keyed_as_paper, is_same_paper
from labelgap.store.documents import Documents


def under_known_keys(incoming: Sequence[Document], documents: Documents) -> list[Document]:
    """The documents in order. A paper whose DOI is stored, or comes twice, has that record's key."""
    papers = [document for document in incoming if document.doi and is_keyed_as_paper(document)]
    by_doi: dict[str | None, list[Document]] = defaultdict(list)
    stored = list(filter(is_keyed_as_paper, documents.with_dois([paper.doi or "" for paper in papers])))
    # Among new records, one with a PMID gives its key to one without.
    for paper in (*stored, *sorted(papers, key=lambda paper: paper.key.startswith("doi:"))):
        by_doi[paper.doi].append(paper)
    known = {paper.key for paper in stored}
    keys = {
        paper.key: next(other.key for other in by_doi[paper.doi] if is_same_paper(paper, other))
        for paper in papers
        if paper.key not in known and len(by_doi[paper.doi]) > 1
    }
    return [replace(each, key=keys[each.key]) if each.key in keys else each for each in incoming]
