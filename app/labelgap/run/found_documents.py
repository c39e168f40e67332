"""Store what the searches for one drug found, and account for what is left out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from labelgap.core.digest import digest
from labelgap.core.document import Document, Kind
from labelgap.core.drug import Drug
from labelgap.findings.report import SourceSummary
from labelgap.run.met_papers import MetPapers
from labelgap.run.resources import Resources
from labelgap.run.selection import admitted, names_drug, stored_about, with_thread_drug
from labelgap.run.workspace import Workspace
from labelgap.sources.search.results import ALSO_FOUND, SourceResult


class FoundDocuments:
    def __init__(self, workspace: Workspace, resources: Resources, drug: Drug) -> None:
        self._workspace = workspace
        # Asked for first, because reading a page would put a new key in place of a lost one.
        _ = workspace.author_secret
        self._resources = resources
        self._drug = drug
        self._names_drug = cache(lambda document: names_drug(document, drug, resources))
        self.met = MetPapers(workspace.store)
        # The key of each document that names the drug, with the first source that brought it.
        self.sources: dict[str, str] = {}

    def wanted(self, documents: Sequence[Document]) -> list[Document]:
        """Those that name the drug and may be stored, as they would be stored."""
        return self._named(self._allowed(documents))

    def stored_about(self) -> dict[str, str]:
        store = self._workspace.store
        found = stored_about([self._drug], store.documents.origins(), store, self._resources)
        return found.get(self._drug.key, {})

    def store_papers(self, result: SourceResult) -> list[Document]:
        """Stores every paper, even one that never names the drug, so that none is fetched twice."""
        documents = self._workspace.store.documents
        papers = self._allowed([document for document in result.documents if document.paper])
        unusable = self._allowed([paper.document for paper in result.unusable])
        documents.revise(documents.completions([*papers, *unusable]).changes)
        documents.add(papers, result.name)
        reasons = {paper.document.key: paper.unusable or "" for paper in result.unusable}
        self.met.remember([*papers, *unusable], reasons)
        return papers

    def keep(self, result: SourceResult) -> SourceSummary:
        others = self._allowed([document for document in result.documents if not document.paper])
        pages = self._named(others)
        self._workspace.store.documents.add(pages, result.name)
        papers = [*(paper.key for paper in self.store_papers(result)), *result.stored]
        about = self.stored_about() if papers else {}
        named = [*(page.key for page in pages), *(key for key in papers if key in about)]
        fresh = [key for key in named if key not in self.sources]
        self.sources.update(dict.fromkeys(fresh, result.name))
        allowed = len(others) + len(papers)
        dropped = {
            **result.dropped,
            "forgotten": len(result.documents) + len(result.stored) - allowed,
            "never names the drug": allowed - len(named),
            ALSO_FOUND: len(named) - len(fresh) + result.dropped.get(ALSO_FOUND, 0),
        }
        return SourceSummary(
            name=result.name,
            status=result.status,
            reason=result.reason,
            queries=list(result.queries),
            read=result.read,
            available=result.available,
            cut=result.cut,
            dropped={reason: count for reason, count in dropped.items() if count},
        )

    def _allowed(self, documents: Sequence[Document]) -> list[Document]:
        return admitted([_versioned(document) for document in documents], self._workspace)

    def _named(self, documents: Sequence[Document]) -> list[Document]:
        placed = with_thread_drug(documents, self._resources)
        return [document for document in placed if self._names_drug(document)]


def _versioned(document: Document) -> Document:
    """Stored text never changes but pages do, so each state of a page is a document. They count as one."""
    if document.kind is not Kind.PAGE:
        return document
    return replace(document, key=f"{document.key}#{digest(document.text)}")
