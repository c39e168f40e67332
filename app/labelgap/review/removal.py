"""Remove a wrong upload or label, so that no stored result, baseline or unseen inbox entry rests on it.

Unlike `forget`, this blocks nothing: the same file can be loaded again. Decisions stay in the history.
"""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from labelgap.core.digest import digest
from labelgap.core.label import Label, Quote, Status
from labelgap.findings.report import FaersSignal, Finding, Report
from labelgap.ingest.forgetting import unload
from labelgap.review.watch.reports import take_back
from labelgap.review.wording import label_name
from labelgap.run.workspace import Workspace
from labelgap.store.forgetting import Erasure
from labelgap.store.labels import StoredLabel
from labelgap.store.runs import Run
from labelgap.store.store import Store

LABEL_REMOVED = (
    "A label that this search read has been removed, so it has no verdicts. Search again for new ones."
)
_EVERY_DRUG = 1_000_000


@dataclass
class Removal:
    documents: int = 0
    # The runs on drugs' pages that lost something. A new search gives them right totals and verdicts.
    changed: list[Run] = field(default_factory=list)
    # The keys of the drugs whose watch should be checked again.
    watched: set[str] = field(default_factory=set)


def remove_upload(workspace: Workspace, upload: int) -> Removal:
    """Erases the documents that came only with this upload, and undoes what it changed in others.

    Raises Busy during a run, and then nothing is removed.
    """
    store = workspace.store
    going = [key for key, stays in store.uploads.documents(upload).items() if not stays]
    former = {key: _typed(fields) for key, fields in store.uploads.former_fields(upload).items()}
    # A row that had its drug from this upload leaves the results too, as does a paper that had text from it.
    disowned = [key for key, fields in former.items() if "product" in fields or "text" in fields]
    with _noting_changes(store) as removal:
        # The mark blocks no document. It changes the block list's version, so that no earlier run is fresh.
        unload(workspace, going, digest("upload", upload), uncited=disowned)
        store.documents.revise(former)
        removal.documents = len(going)
        removal.watched.update(take_back(store.watches, [*going, *disowned]))
        store.uploads.remove(upload)
    store.database.overwrite_deleted()
    return removal


def remove_label(workspace: Workspace, item: StoredLabel) -> Removal:
    """Deletes a label, and the verdicts of the runs that read it. Raises Busy during a run."""
    store = workspace.store
    with _noting_changes(store) as removal:
        store.forgetting.erase(Erasure((), (), ()), partial(_without_label, item))
        store.labels.remove([item.id])
    return removal


@contextmanager
def _noting_changes(store: Store) -> Iterator[Removal]:
    """A run whose report is rewritten gets a new id, which is how the changed ones are known."""
    before = [shown for run in store.runs.recent(_EVERY_DRUG) if (shown := store.runs.shown_for(run.drug))]
    yield (removal := Removal())
    now = ((old, store.runs.shown_for(old.drug)) for old in before)
    removal.changed = [new for old, new in now if new and new.id != old.id]
    removal.watched = set(filter(store.watches.has, removal.watched | {run.drug for run in removal.changed}))


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"date": datetime.date.fromisoformat(fields["date"])} if fields.get("date") else fields


def _without_label(item: StoredLabel, stored: dict[str, Any]) -> dict[str, Any] | None:
    report, name = Report.model_validate(stored), label_name(item.label)
    judged: list[Finding | FaersSignal] = [*report.every_finding(), *report.faers_signals]
    others = [
        label
        for label in report.labels
        if (label_name(label), tuple(label.ingredients)) != (name, item.label.ingredients)
    ]
    # A label that is borrowed from another drug shows only in the quotes.
    quotes = (quote for each in judged for quote in (each.label_match, each.label_nearest) if quote)
    if others == report.labels and not any(_is_from(quote, item.id, item.label) for quote in quotes):
        return None
    for each in judged:
        each.status, each.graver, each.reason = Status.NO_LABEL, False, LABEL_REMOVED
        each.label_match = each.label_nearest = None
    report.labels, report.notes = others, list(dict.fromkeys([LABEL_REMOVED, *report.notes]))
    return report.model_dump(mode="json", exclude_defaults=True)


def _is_from(quote: Quote, label_id: int, label: Label) -> bool:
    """An earlier release's quotes have no id."""
    return quote.label_id == label_id if quote.label_id else quote.credit == label_name(label)
