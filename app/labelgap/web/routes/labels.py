"""The stored labels: listing, reading, searching and comparing them, and their history at DailyMed."""

import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.responses import RedirectResponse

from labelgap.core import limits
from labelgap.core.errors import BadInput
from labelgap.labels.places import place_of_quote
from labelgap.review.labels import history
from labelgap.review.labels.comparing import LabelDiff, diff_labels
from labelgap.review.labels.listing import LARGEST_ID, LabelInfo, ListedLabel, list_labels
from labelgap.review.labels.reading import LabelText, read_label
from labelgap.store.labels import StoredLabel
from labelgap.web.access import Reviewer, Viewer
from labelgap.web.dependencies import TheClient
from labelgap.web.guard import refuse_other_sites
from labelgap.web.label_layout import Mark, lay_out
from labelgap.web.pages import page
from labelgap.web.problems import documented
from labelgap.web.rendering import render, with_query
from labelgap.web.routes.uploads import FILE_BODY, File

router = APIRouter(responses=documented(_404="No label has this id.", _422="The request cannot be used."))

_GONE = "This label is not stored any more. Search for its drug again to compare with those that are."
_ID = "A stored label's id."
Term = Annotated[
    str | None,
    Query(max_length=limits.TERM_CHARACTERS, description="Any words, or an effect in clinical or lay words."),
]
Version = Annotated[int, Path(ge=0, le=LARGEST_ID, description="A version's number at DailyMed.")]


LabelId = Annotated[int, Query(ge=0, le=LARGEST_ID, description=_ID)]
MaybeId = Annotated[int | None, Query(ge=0, le=LARGEST_ID, description=f"{_ID} Leave it out for the file.")]
DrugName = Annotated[str | None, Query(max_length=limits.NAME_CHARACTERS, description="Only this drug's.")]


def _stored(
    label_id: Annotated[int, Path(ge=0, le=LARGEST_ID, description=_ID)], client: TheClient
) -> StoredLabel:
    try:
        return client.workspace.labels().get(label_id)
    except BadInput:
        raise HTTPException(404, _GONE) from None


Stored = Annotated[StoredLabel, Depends(_stored)]


@router.get("/api/labels")
def stored_labels(client: TheClient, _user: Viewer, drug: DrugName = None) -> list[ListedLabel]:
    """The stored labels, as `labelgap label list` gives them."""
    return list_labels(client.workspace, drug)


@router.get("/labels", include_in_schema=False)
def labels_page(request: Request, client: TheClient, _user: Viewer, drug: DrugName = None) -> Response:
    if not drug:
        return render(request, "labels.html", {"drugs": client.workspace.store.labels.drugs()})
    labels = list_labels(client.workspace, drug)
    by_date = sorted(labels, key=lambda label: (label.date or datetime.date.min, label.id))
    shown = {"drug": drug, "labels": labels, "by_date": by_date, "twin": with_query("/api/labels", request)}
    return render(request, "drug_labels.html", shown)


@page(router, "/labels/diff", "label_diff.html")
def label_diff(client: TheClient, old: LabelId, new: LabelId) -> LabelDiff:
    """The effects added, removed or moved to a stronger section between two stored labels."""
    return diff_labels(client.workspace, _stored(old, client).id, _stored(new, client).id, client.results)


@router.post("/api/labels/diff", openapi_extra=FILE_BODY)
def diff_with_file(file: File, client: TheClient, old: MaybeId = None, new: MaybeId = None) -> LabelDiff:
    """The same between a stored label and the file in the body, which is not stored."""
    if (old is None) == (new is None):
        raise BadInput("Give one stored label, as either old or new. The file is the other.")
    older, newer = (file if id_ is None else _stored(id_, client).id for id_ in (old, new))
    return diff_labels(client.workspace, older, newer, client.results)


@router.post("/labels/diff", include_in_schema=False)
def diff_for_the_page(
    request: Request, diff: Annotated[LabelDiff, Depends(diff_with_file)]
) -> dict[str, str]:
    return {"html": bytes(render(request, "parts/label_changes.html", dict(diff)).body).decode()}


@router.get("/api/labels/{label_id}")
def label_text(item: Stored, client: TheClient, _user: Viewer, search: Term = None) -> LabelText:
    """A stored label's sections, as `labelgap label show` gives them."""
    return read_label(client.workspace, item, search)


@router.get("/labels/{label_id}", include_in_schema=False)
def label_page(
    request: Request,
    client: TheClient,
    label: Annotated[LabelText, Depends(label_text)],
    section: str = "",
    quote: Term = None,
) -> Response:
    place = place_of_quote(label.sections, section, quote) if quote else None
    hits = label.search.hits if label.search else []
    marks = [Mark(hit.place, f"hit-{n}", "effect" if hit.is_exact else "near") for n, hit in enumerate(hits)]
    marks += [Mark(place, "quote", "place")] if place else []
    shown = {
        "label": label,
        "sections": list(lay_out(label.sections, marks)),
        "quote_lost": bool(quote) and place is None,
        "consulted": [other for other in list_labels(client.workspace, label.drug) if other.consulted],
        "twin": with_query(f"/api{request.url.path}", request, section=None, quote=None),
    }
    return render(request, "label.html", shown)


@page(router, "/labels/{label_id}/history", "label_history.html")
def label_history(
    request: Request, item: Stored, client: TheClient, _user: Reviewer, effect: Term = None
) -> history.LabelHistory:
    """The label's versions at DailyMed, and the one that added `effect`. It needs a reviewer."""
    refuse_other_sites(request, "fetch labels")
    return history.label_history(client.workspace, item, effect)


@router.post("/api/labels/{label_id}/versions/{version}")
def fetch_version(item: Stored, version: Version, client: TheClient, _user: Reviewer) -> LabelInfo:
    """Fetch and store another version of a stored label, to read or compare it."""
    return LabelInfo.of(history.fetch_version(client.workspace, item, version))


@router.post("/labels/{label_id}/versions/{version}", include_in_schema=False)
def compare_with_version(item: Stored, other: Annotated[LabelInfo, Depends(fetch_version)]) -> Response:
    own = item.label.version or ""
    is_later = own.isdecimal() and int(other.version or 0) > int(own[:9])
    old, new = (item.id, other.id) if is_later else (other.id, item.id)
    return RedirectResponse(f"/labels/diff?old={old}&new={new}", 303)
