"""The lists of uploaded documents and of stored labels, and the removal of a wrong one."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from pydantic import BaseModel, Field

from labelgap.core import limits
from labelgap.core.errors import LabelgapError
from labelgap.core.log import LOG
from labelgap.findings.request import RunRequest
from labelgap.ingest.uploads import LoadedLabel, Upload, loaded_labels, uploads_of
from labelgap.labels.choice import is_fetched
from labelgap.review.removal import Removal, remove_label, remove_upload
from labelgap.review.wording import counted, label_name
from labelgap.run.plan import plan_run
from labelgap.store.labels import StoredLabel
from labelgap.store.uploads import StoredUpload
from labelgap.web.access import Reviewer
from labelgap.web.dependencies import PageNumber, Paging, Queue, Results, paged
from labelgap.web.pages import page
from labelgap.web.problems import documented
from labelgap.web.routes.watch import Checker

router = APIRouter(
    responses=documented(_404="Nothing has this id or name.", _422="An option cannot be used.")
)

ROWS = 25
_BUSY = documented(_429="A search, backup or upload is in progress, so nothing was removed.")

ListedId = Annotated[int, Path(ge=0, le=2**31 - 1, description="Its `id` in the list.")]


class Uploads(BaseModel):
    drug: str | None
    paging: Paging
    uploads: list[Upload]


class Labels(BaseModel):
    drug: str | None
    paging: Paging
    labels: list[LoadedLabel]


class Confirmation(BaseModel):
    question: str
    effect: str = Field(description="What removing it would do.")


class Removed(BaseModel):
    summary: str
    documents: int = Field(description="The documents that were erased.")
    changed: list[str] = Field(description="The ingredients of the drugs whose page changed.")
    runs: list[str] = Field(description="The ids of the searches that were started.")


def _drug(
    _user: Reviewer,
    results: Results,
    drug: Annotated[str, Query(max_length=limits.NAME_CHARACTERS, description="Only for this drug.")] = "",
) -> str | None:
    # A label may be filed under ingredients that no table knows.
    if not drug.strip() or drug in results.workspace.store.labels.drugs():
        return drug.strip() or None
    return results.workspace.resources().catalog.resolve(drug).key


def _upload(upload_id: ListedId, _user: Reviewer, results: Results) -> StoredUpload:
    if upload := results.workspace.store.uploads.get(upload_id):
        return upload
    raise HTTPException(404, "There is no such upload. Someone may have removed it already.")


def _label(label_id: ListedId, _user: Reviewer, results: Results) -> StoredLabel:
    if item := results.workspace.store.labels.get(label_id):
        return item
    raise HTTPException(404, "There is no such label. Someone may have removed it already.")


class _FollowUp:
    """Starts the searches and watch checks that a removal calls for, and says what was done."""

    def __init__(
        self,
        queue: Queue,
        checker: Checker,
        search_again: Annotated[bool, Query(description="Repeat the searches that this changes.")] = False,
    ) -> None:
        self._queue, self._checker, self._search_again = queue, checker, search_again

    def after(self, removal: Removal, summary: str) -> Removed:
        runs = []
        for run in removal.changed if self._search_again else ():
            # Such as a full queue. The drug's page says that it needs a new search.
            with suppress(LabelgapError):
                request = RunRequest.model_validate_json(run.request)
                runs.append(self._queue.start_or_join(plan_run(self._queue.runner.workspace, request)))
        if self._search_again:
            self._checker.ask(sorted(removal.watched))
        if runs:
            summary += f" Searching again for {counted(len(runs), 'drug')}."
        if left := len(removal.changed) - len(runs):
            summary += f" {counted(left, 'drug')} {'needs' if left == 1 else 'need'} a new search."
        changed = sorted(run.drug for run in removal.changed)
        return Removed(summary=summary, documents=removal.documents, changed=changed, runs=runs)


DrugKey = Annotated[str | None, Depends(_drug)]
TheUpload = Annotated[StoredUpload, Depends(_upload)]
TheLabel = Annotated[StoredLabel, Depends(_label)]
FollowUp = Annotated[_FollowUp, Depends()]


@page(router, "/upload/documents", "loaded.html", twin="/api/uploads/documents")
def list_uploads(drug: DrugKey, results: Results, page: PageNumber = 1) -> Uploads:
    """Each file of documents that was loaded, the newest first, with who loaded it and for which drugs."""
    shown, paging = paged(uploads_of(results.workspace.store, drug), page, ROWS)
    return Uploads(drug=drug, paging=paging, uploads=list(shown))


@page(router, "/upload/labels", "loaded.html", twin="/api/uploads/labels")
def list_labels(drug: DrugKey, results: Results, page: PageNumber = 1) -> Labels:
    """Each stored label, the newest first, with who loaded it."""
    store = results.workspace.store
    shown, paging = paged(
        [each for each in store.uploads.label_arrivals() if drug in (None, each.drug)], page, ROWS
    )
    return Labels(drug=drug, paging=paging, labels=loaded_labels(store, shown))


@router.get("/api/uploads/documents/{upload_id}")
def upload_removal(upload: TheUpload, results: Results) -> Confirmation:
    """What removing an upload would do. Nothing is changed."""
    held = results.workspace.store.uploads.documents(upload.id)
    staying = sum(held.values())
    effect = f"This deletes {counted(len(held) - staying, 'document')}, also from every finding."
    if staying:
        effect += f" {staying:,} more came with another file or a search too, and will stay."
    effect += " Decisions are kept. To undo this, you will need the file."
    return Confirmation(question=f"Remove “{upload.name}”?", effect=effect)


@router.delete("/api/uploads/documents/{upload_id}", responses=_BUSY)
def delete_upload(upload: TheUpload, results: Results, follow_up: FollowUp) -> Removed:
    """Erase the documents that came only with this upload, also from stored results. None is blocked."""
    removal = remove_upload(results.workspace, upload.id)
    LOG.info("upload removed", extra={"upload": upload.id, "documents": removal.documents})
    return follow_up.after(removal, f"Removed “{upload.name}” and {counted(removal.documents, 'document')}.")


@router.get("/api/uploads/labels/{label_id}")
def label_removal(item: TheLabel) -> Confirmation:
    """What removing a label would do. Nothing is changed."""
    back = (
        "A later search online may fetch it again."
        if is_fetched(item)
        else "To undo this, you will need the file."
    )
    effect = (
        f"{label_name(item.label)}. Searches that read it lose their verdicts until they are repeated "
        f"with the labels that are left. Decisions are kept. {back}"
    )
    return Confirmation(question=f"Remove this label for {item.drug}?", effect=effect)


@router.delete("/api/uploads/labels/{label_id}", responses=_BUSY)
def delete_label(item: TheLabel, results: Results, follow_up: FollowUp) -> Removed:
    """Delete a label. Stored results that read it have the verdict `no_label` until a new search."""
    removal = remove_label(results.workspace, item)
    LOG.info("label removed", extra={"label": item.id})
    return follow_up.after(removal, f"Removed the label for {item.drug}.")
