"""Gather the findings, papers and decisions that go into an export, whatever its format."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from labelgap.core.document import Document, Kind
from labelgap.core.label import Status
from labelgap.findings.report import Excerpt, FaersSignal, Finding, Report
from labelgap.findings.views import PAGES_IN_A_VIEW, fill
from labelgap.review.decisions import PageChoice
from labelgap.review.reviewed import Reviewed
from labelgap.store.decisions import Decision
from labelgap.store.documents import Documents

# Control characters could command a terminal that shows the file, and XML cannot hold any of these.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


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
    # The papers that report an exported finding, then the other papers among the report's best passages.
    papers: list[Document]
    history: Sequence[Decision]
    exported: datetime.datetime
    exported_by: str


def export_content(
    reviewed: Reviewed, documents: Documents, user: str, *, listed: bool = False
) -> ExportContent:
    """Gathers an export. Effects that the label lists are left out, unless `listed` or decided on."""
    rows = list(_rows(reviewed, listed))
    evidence: list[Excerpt] = [evidence for row in rows for evidence in row.finding.evidence]
    fill(evidence, documents)
    cited = [
        *evidence,
        *(p for p in reviewed.report.passages[:PAGES_IN_A_VIEW] if p.judgement != PageChoice.IRRELEVANT),
    ]
    keys = list(dict.fromkeys(excerpt.document for excerpt in cited if excerpt.kind is Kind.PAPER))
    stored = documents.get(keys)
    papers = [stored[key] for key in keys if key in stored]
    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    signals = [
        s for s in reviewed.report.faers_signals if listed or s.status is not Status.LISTED or _judged(s)
    ]
    return ExportContent(reviewed.report, rows, signals, papers, reviewed.history, now, user)


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text).strip()


def _rows(reviewed: Reviewed, listed: bool) -> Iterator[ExportRow]:
    report = reviewed.report
    placed = {f.effect_id for f in report.every_finding()}
    unplaced = [f for f in reviewed.findings.values() if f.effect_id not in placed and _judged(f)]
    ranked = [f for f in report.findings if listed or f.status is not Status.LISTED or _judged(f)]
    yield from (ExportRow(_copy(finding), rank, "ranked") for rank, finding in enumerate(ranked, start=1))
    for finding in report.below_floor():
        standing = "serious, " * finding.serious + "too few reports to rank"
        yield ExportRow(_copy(finding), None, standing)
    for finding in sorted(unplaced, key=lambda finding: not finding.reports):
        standing = "too few reports to rank" if finding.reports else "no report here"
        yield ExportRow(_copy(finding), None, standing)
    yield from (ExportRow(_copy(finding), None, "refuted") for finding in report.refuted)


def _judged(finding: Finding | FaersSignal) -> bool:
    merged = isinstance(finding, Finding) and finding.merged_decisions
    return bool(finding.decision or finding.overruled or merged)


def _copy(finding: Finding) -> Finding:
    """Copies a finding's evidence, because `fill` writes into it and the report is shared between callers."""
    return finding.model_copy(update={"evidence": [evidence.model_copy() for evidence in finding.evidence]})
