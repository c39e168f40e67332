"""Gather the findings, papers and decisions that go into an export, whatever its format."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from labelgap.core.document import Document, Kind
from labelgap.core.label import Status
from labelgap.findings.report import Excerpt, FaersSignal, Finding, Report
from labelgap.findings.views import PAGES_IN_A_VIEW, fill
from labelgap.review.decisions import PageChoice
from labelgap.review.export.staleness import why_out_of_date
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.store.decisions import Decision

CHANGED = "Documents, labels or the program have changed since the search, so a new one may differ."
# Control characters could command a terminal that shows the file, and XML cannot hold any of these.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class ExportRow:
    """A finding with all its passages. `standing` says in words whether it is ranked, or why not."""

    finding: Finding
    rank: int | None
    standing: str


@dataclass(frozen=True, slots=True)
class ExportContent:
    report: Report
    rows: list[ExportRow]
    signals: list[FaersSignal]
    # By key: those that report an exported finding, then those of the report's best passages.
    documents: dict[str, Document]
    history: Sequence[Decision]
    out_of_date: list[str]
    exported: datetime.datetime
    exported_by: str

    def papers(self) -> list[tuple[Document, list[str]]]:
        """Each with its keywords: the drug's ingredients, and the effects that it reports."""
        effects = defaultdict(list)
        for row in self.rows:
            for evidence in row.finding.evidence:
                effects[evidence.document].append(row.finding.effect)
        papers = (document for document in self.documents.values() if document.kind is Kind.PAPER)
        return [(paper, [*self.report.drug.ingredients, *effects[paper.key]]) for paper in papers]


def export_content(
    reviewed: Reviewed, results: ResultRepository, user: str, *, listed: bool = False
) -> ExportContent:
    """Gathers an export. Effects that the label lists are left out, unless `listed` or decided on."""
    report, documents = reviewed.report, results.workspace.store.documents
    rows = list(_rows(reviewed, listed))
    evidence: list[Excerpt] = [evidence for row in rows for evidence in row.finding.evidence]
    fill(evidence, documents)
    cited = [
        *evidence,
        *(p for p in report.passages[:PAGES_IN_A_VIEW] if p.judgement != PageChoice.IRRELEVANT),
    ]
    keys = list(dict.fromkeys(excerpt.document for excerpt in cited))
    stored = documents.get(keys)
    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    signals = [s for s in report.faers_signals if listed or s.status is not Status.LISTED or is_judged(s)]
    unchecked = report.labels if report.request.offline or report.label_failure else []
    changed = [CHANGED] if results.is_outdated(report) else []
    out_of_date = [*changed, *why_out_of_date(report.created, unchecked, now)]
    in_order = {key: stored[key] for key in keys if key in stored}
    return ExportContent(report, rows, signals, in_order, reviewed.history, out_of_date, now, user)


def without_controls(text: str) -> str:
    return CONTROLS.sub("", text).strip()


def _rows(reviewed: Reviewed, listed: bool) -> Iterator[ExportRow]:
    report = reviewed.report
    placed = {f.effect_id for f in report.every_finding()}
    unplaced = [f for f in reviewed.findings.values() if f.effect_id not in placed and is_judged(f)]
    ranked = [f for f in report.findings if listed or f.status is not Status.LISTED or is_judged(f)]
    yield from (ExportRow(_copy(finding), rank, "ranked") for rank, finding in enumerate(ranked, start=1))
    for finding in report.below_floor():
        standing = "serious, " * finding.serious + "too few reports to rank"
        yield ExportRow(_copy(finding), None, standing)
    for finding in sorted(unplaced, key=lambda finding: not finding.reports):
        standing = "too few reports to rank" if finding.reports else "no report here"
        yield ExportRow(_copy(finding), None, standing)
    yield from (ExportRow(_copy(finding), None, "refuted") for finding in report.refuted)


def is_judged(finding: Finding | FaersSignal) -> bool:
    merged = isinstance(finding, Finding) and finding.merged_decisions
    return bool(finding.decision or finding.overruled or merged)


def _copy(finding: Finding) -> Finding:
    """Copies a finding's evidence, because `fill` writes into it and the report is shared between callers."""
    return finding.model_copy(update={"evidence": [evidence.model_copy() for evidence in finding.evidence]})
