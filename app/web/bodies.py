"""A report as the API gives it."""

from functools import lru_cache

from app.core.drug import drug_key
from app.discovery.report import Report
from app.discovery.views import View, viewed
from app.review.desk import REPORTS_KEPT, Desk


def shown(report: Report, view: View, desk: Desk) -> Report:
    return viewed(desk.over(report).report, view, desk.workspace.store.documents)


class Bodies:
    """Keeps a run's JSON until the next decision on its drug. Erasing a document gives its runs new ids."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._store = desk.workspace.store
        self._kept = lru_cache(maxsize=REPORTS_KEPT)(self._make)

    def of(self, report: Report, view: View, notes: tuple[str, ...]) -> bytes:
        newest_decision = self._store.decisions.newest_id(drug_key(report.drug.ingredients))
        return self._kept(report.run, newest_decision, view, notes)

    def _make(self, run_id: str, _newest_decision: int, view: View, notes: tuple[str, ...]) -> bytes:
        run = self._store.runs.get(run_id)
        assert run
        report = shown(self._desk.runner.outcome(run), view, self._desk)
        report.notes = [*notes, *report.notes]
        return report.model_dump_json().encode()
