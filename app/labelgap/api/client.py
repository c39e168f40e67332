"""One object that answers every question about one home, and keeps its models loaded between questions."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from labelgap.core.progress import Progress, silent
from labelgap.findings.report import Report
from labelgap.findings.request import RunRequest
from labelgap.findings.views import View, viewed
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.run.runner import Runner
from labelgap.run.workspace import Workspace

if TYPE_CHECKING:
    from labelgap.review.asking.asker import Asker
    from labelgap.run.annotating import ReadText
    from labelgap.run.checking import Checker
    from labelgap.sources.files import BadRow, Row


class Client:
    """The database is opened on first need, so reading a text or checking a label file makes no home."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def results(self) -> ResultRepository:
        return ResultRepository(Runner(self.workspace))

    @cached_property
    def asker(self) -> "Asker":
        from labelgap.review.asking.asker import Asker

        return Asker(self.results)

    def search(
        self,
        request: RunRequest,
        labels: Sequence[Path] = (),
        progress: Progress = silent,
        *,
        refresh: bool = False,
    ) -> Reviewed:
        """A fresh stored run or else a new one, with reviewers' decisions. `labels` are stored first."""
        if labels:
            from labelgap.ingest.labels import labels_from, learn_name

            learn_name(self.workspace, request.drug, labels)
        plan = self.results.runner.plan(request, progress)
        for path in labels:
            labels_from(self.workspace, [path]).add_for(plan.drug, path)
        return self.results.find(plan, progress, refresh=refresh)

    def shown(self, reviewed: Reviewed, view: View) -> Report:
        """The report as callers get it: chosen and sorted as `view` says, with its passages filled in."""
        return viewed(reviewed.report, view, self.workspace.store.documents)

    def checker(self, *, offline: bool) -> "Checker":
        from labelgap.run.checking import Checker

        return Checker(self.workspace, offline)

    def read(
        self, rows: "Iterable[Row | BadRow]", *, fast: bool = False, **defaults: str | None
    ) -> "Iterator[ReadText]":
        """One result for each row. `defaults` are the values of fields that a row leaves empty."""
        from labelgap.run.annotating import annotate_rows

        return annotate_rows(rows, self.workspace.resources(), defaults, fast=fast)
