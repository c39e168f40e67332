"""Choose the documents that the network is least sure of, for a reviewer to judge next."""

from collections.abc import Iterator, Sequence
from functools import partial

from labelgap.core.digest import digest
from labelgap.core.document import Document
from labelgap.core.drug import Drug
from labelgap.core.files import write_whole
from labelgap.core.progress import Progress
from labelgap.findings.claims import RunDocument
from labelgap.review.doubts import UnsureDocument, UnsureDocuments, doubts_file
from labelgap.review.evidence import page_of
from labelgap.run.second_pass import SettledReviews
from labelgap.run.selection import stored_about
from labelgap.run.stored_reading import annotate_stored, check_stored, stored_assessments
from labelgap.run.workspace import Workspace
from labelgap.store.runs import RunStatus
from labelgap_training.nightly.judgements import judged_documents
from labelgap_training.relevance.labelling import BARRED

DRUGS, DOCUMENTS_A_DRUG, KEPT = 20, 300, 20


def write_doubts(workspace: Workspace, progress: Progress) -> int:
    """Only for drugs with a finished run, since a decision is made on one."""
    resources, store = workspace.resources(), workspace.store
    searched = [run.drug for run in store.runs.recent(DRUGS) if run.status is RunStatus.DONE]
    drugs = {drug.key: drug for drug in map(resources.catalog.lookup, searched) if drug}
    origins = [origin for origin in store.documents.origins() if origin != BARRED]
    judged = {(page_of(one.document.key), one.drug) for one in judged_documents(store)}
    found: list[tuple[RunDocument, str]] = []
    for drug, about in stored_about(list(drugs.values()), origins, store, resources).items() if drugs else ():
        keys = sorted((key for key in about if (page_of(key), drug) not in judged), key=digest)
        documents = list(store.documents.get(keys[:DOCUMENTS_A_DRUG]).values())
        found += ((doc, drug) for doc in _run_documents(workspace, documents, about, drugs[drug], progress))
    found.sort(key=lambda pair: (pair[0].judgement.margin, pair[0].document.key))
    doubts = [UnsureDocument(drug=drug, passage=doc.ranked_passage()) for doc, drug in found[:KEPT]]
    write_whole(doubts_file(workspace.settings.home), UnsureDocuments(doubts=doubts).model_dump_json())
    return len(doubts)


def _run_documents(
    workspace: Workspace,
    documents: Sequence[Document],
    origins: dict[str, str],
    drug: Drug,
    progress: Progress,
) -> Iterator[RunDocument]:
    """Read just as the drug's run read them, so that its stored answers are used."""
    resources, store = workspace.resources(), workspace.store
    consulted = workspace.labels().consult(drug)
    settled = SettledReviews(drug.key, consulted.all, partial(resources.judge(store).listed, consulted))
    first = annotate_stored(documents, store, resources, progress, drug.key)
    read = check_stored(first, drug.key, store, resources, progress, settled)
    assessments = stored_assessments(read, drug.key, store, resources)
    for group, (document, annotated, assessment) in enumerate(zip(documents, read, assessments, strict=True)):
        yield RunDocument(document, origins[document.key], annotated, assessment, group)
