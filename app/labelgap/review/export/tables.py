"""The columns and rows of each exported sheet, as plain values."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from labelgap.core.drug import drug_key
from labelgap.core.masking import private_url
from labelgap.findings.report import Evidence, FaersEvidence, FaersSignal, Finding, SourceSummary
from labelgap.review.export.content import ExportContent, ExportRow
from labelgap.review.faers_wording import faers_basis, why_no_signals
from labelgap.review.wording import counted, label_name, limits_of
from labelgap.store.decisions import Decision

Cell = str | int | float | datetime.date | None
Value = TypeVar("Value")
# A heading, a width in characters, and how to get the cell.
Column = tuple[str, int, Callable[[Value], Cell]]

_MODEL_NAMES = {"labelgap": "Program", "drugs": "Drug tables", "second_reader": "Second reader"}


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    widths: dict[str, int]
    rows: list[list[Cell]]
    # The columns that stay in view.
    frozen: int = 1
    wrapped: bool = True
    # Cells that begin with these words are coloured.
    marked: str = ""


def findings_table(content: ExportContent) -> Sheet:
    report = content.report
    leading = label_name(report.labels[0]) if report.labels else None
    place: list[Column[ExportRow]] = [
        ("Drug", 14, lambda _: report.drug.name),
        ("Rank", 7, lambda row: row.rank),
    ]
    basis: list[Column[ExportRow]] = [
        ("Standing", 14, lambda row: row.standing),
        ("Ingredients", 18, lambda _: drug_key(report.drug.ingredients)),
        ("Label", 45, lambda row: row.finding.label_match.credit if row.finding.label_match else leading),
        ("Searched (UTC)", 17, lambda _: report.created),
        ("Sources that failed", 18, lambda _: _list(s.name for s in report.sources if s.status == "failed")),
        ("Narrowed to", 18, lambda _: _list(report.narrowed)),
        ("Hits read", 30, lambda _: _list(f"{s.name}: {s.extent}" for s in report.sources if s.extent)),
    ]
    own = [_of_row(column) for column in _finding_columns()]
    return replace(table_of("Findings", [*place, *own, *basis], content.rows), frozen=3, wrapped=False)


def passages_table(content: ExportContent) -> Sheet:
    columns: list[Column[tuple[Finding, Evidence]]] = [
        ("Effect", 24, lambda pair: pair[0].effect),
        ("Verdict", 10, lambda pair: pair[0].status),
        ("Words", 22, lambda pair: pair[1].passage[pair[1].start : pair[1].end]),
        ("Passage", 90, lambda pair: "(erased)" if pair[1].removed else pair[1].passage),
        ("Judged", 10, lambda pair: pair[1].judgement),
        ("Source", 11, lambda pair: pair[1].source),
        ("Kind", 12, lambda pair: pair[1].study_type or pair[1].kind),
        ("Reporter", 11, lambda pair: pair[1].reporter),
        ("Date", 11, lambda pair: pair[1].date),
        ("Product", 18, lambda pair: pair[1].product),
        ("Dose", 10, lambda pair: pair[1].dose),
        ("Onset", 14, lambda pair: pair[1].onset),
        ("Better after stopping", 11, lambda pair: _yes(pair[1].dechallenge)),
        ("Back on restarting", 11, lambda pair: _yes(pair[1].rechallenge)),
        ("On withdrawal", 12, lambda pair: _yes(pair[1].withdrawal)),
        ("Also blamed", 16, lambda pair: _list(pair[1].also_blamed)),
        ("Title", 40, lambda pair: pair[1].title),
        ("Address", 40, lambda pair: pair[1].url),
        ("Document", 30, lambda pair: pair[1].document),
    ]
    return table_of(
        "Passages", columns, [(row.finding, e) for row in content.rows for e in row.finding.evidence]
    )


def signals_table(content: ExportContent) -> Sheet:
    """Without signals it has one row that says why, since an empty sheet would read as "none"."""
    report = content.report
    limits = " ".join(_about_faers(content))
    columns: list[Column[FaersSignal]] = [
        ("Drug", 14, lambda _: report.drug.name),
        ("Effect", 26, lambda s: s.effect),
        ("Verdict", 10, lambda s: s.status),
        ("Serious", 9, lambda s: _yes(s.serious)),
        ("Reports", 9, lambda s: s.reports),
        ("Decision", 14, lambda s: s.decision.choice if s.decision else None),
        ("Note", 40, lambda s: s.decision.notes if s.decision else None),
        ("Decided by", 12, lambda s: s.decision.user if s.decision else None),
        ("Decided (UTC)", 17, lambda s: s.decision.when if s.decision else None),
        *_faers_columns(),
        ("May be part of", 18, lambda s: s.near_indication),
        ("Coded terms", 30, lambda s: _list(f"{term} {count}" for term, count in s.terms.items())),
        ("Reason for the verdict", 55, lambda s: s.reason),
        ("The label says", 55, lambda s: s.label_match.with_headers if s.label_match else None),
        ("Searched (UTC)", 17, lambda _: report.created),
        ("Basis and limits", 90, lambda _: limits),
    ]
    table = replace(table_of("FAERS signals", columns, content.signals), frozen=2, wrapped=False)
    why = f"{'. '.join(why_no_signals(report))} {limits}"
    return replace(table, rows=table.rows or [[report.drug.name, *[None] * (len(columns) - 2), why]])


def history_table(content: ExportContent) -> Sheet:
    columns: list[Column[Decision]] = [
        ("Number", 9, lambda d: d.id),
        ("When (UTC)", 17, lambda d: d.created),
        ("Who", 14, lambda d: d.user),
        ("About", 10, lambda d: d.subject),
        ("Effect", 24, lambda d: d.effect),
        ("Decision", 16, lambda d: f"undo of {d.undoes}" if d.undoes else d.choice),
        ("Other effect", 20, lambda d: d.target),
        ("Note", 50, lambda d: d.note),
        ("Document", 30, lambda d: d.document),
        ("Verdict then", 10, lambda d: d.seen.status),
        ("Reports then", 10, lambda d: d.seen.reports),
        ("Labels then", 45, lambda d: _list(d.seen.labels)),
        ("Models then", 70, lambda d: _list(f"{part} {version}" for part, version in d.seen.models.items())),
    ]
    return table_of("History", columns, content.history)


def log_table(content: ExportContent) -> Sheet:
    return Sheet("Search log", {"Item": 24, "Detail": 110}, [list(line) for line in search_log(content)])


def search_log(content: ExportContent) -> Iterator[tuple[str, str]]:
    """Yields a heading and a detail for all that is needed to repeat the search."""
    report, request = content.report, content.report.request
    yield "Drug", f"{report.drug.name} ({drug_key(report.drug.ingredients)})"
    yield "Searched", f"{report.created:%Y-%m-%d %H:%M} UTC, run {report.run}"
    online = (
        f"Up to {request.pages:,} hits a source" if request.pages else "Online sources and stored documents"
    )
    yield "Scope", "Stored documents only" if request.offline else online
    yield from [("Route", request.route)] if request.route else []
    yield from [("Reporters", _list(request.reporters))] if request.reporters else []
    yield from [("Dated before", str(request.before))] if request.before else []
    for source in report.sources:
        yield f"Source: {source.name}", _outcome(source)
        yield from ((f"Query: {source.name}", query) for query in source.queries)
    yield from (("Named page", private_url(url)) for url in request.urls)
    counts = report.documents
    yield (
        "Documents",
        f"{counts.found:,} found, {counts.merged:,} merged as copies, {counts.independent:,} left",
    )
    yield "Floor", f"A finding needs {counted(request.min_reports, 'independent report')}"
    for label in report.labels:
        parts = (label_name(label), label.set_id and f"set {label.set_id}", label.url)
        yield "Label", ", ".join(filter(None, parts))
    if against := report.background:
        yield "Compared with", f"{against.comparator}, as counted on {against.date}"
    yield from (("FAERS", sentence) for sentence in _about_faers(content))
    yield from ((_MODEL_NAMES.get(part, part.capitalize()), name) for part, name in report.models.items())
    yield from (("Note", note) for note in (*limits_of(report), *report.notes))
    yield from (("Out of date", reason) for reason in content.out_of_date)
    yield "Exported", f"{content.exported:%Y-%m-%d %H:%M} UTC, by {content.exported_by}"


def _finding_columns() -> list[Column[Finding]]:
    return [
        ("Effect", 26, lambda f: f.effect),
        ("Verdict", 10, lambda f: f.status),
        ("Serious", 9, lambda f: _yes(f.serious)),
        ("Reports", 9, lambda f: f.reports),
        ("Decision", 14, lambda f: f.decision and f.decision.choice),
        ("Note", 40, lambda f: f.decision and f.decision.notes),
        ("Decided by", 12, lambda f: f.decision and f.decision.user),
        ("Decided (UTC)", 17, lambda f: f.decision and f.decision.when),
        ("Reports when decided", 10, lambda f: f.decision and f.decision.reports),
        ("Score", 8, lambda f: f.score),
        ("PRR", 8, lambda f: f.disproportion and round(f.disproportion.prr.value, 2)),
        ("PRR 95% low", 9, lambda f: f.disproportion and round(f.disproportion.prr.low, 2)),
        ("PRR 95% high", 9, lambda f: f.disproportion and round(f.disproportion.prr.high, 2)),
        ("FAERS reports", 18, lambda f: _list(f"{term} {count}" for term, count in (f.faers or {}).items())),
        *map(_of_faers_evidence, _faers_columns()),
        ("Reports by source", 18, lambda f: _list(f"{name} {n}" for name, n in f.counts.by_source.items())),
        ("Body system", 16, lambda f: f.system),
        ("Includes", 18, lambda f: _list(f.includes)),
        ("Graver than listed", 9, lambda f: _yes(f.graver)),
        ("Reason for the verdict", 55, lambda f: f.reason),
        ("The label says", 55, lambda f: f.label_match and f.label_match.with_headers),
        ("Label section", 35, lambda f: f.label_match and f.label_match.section),
        ("Verdict before overruling", 11, lambda f: f.overruled and f.overruled.was),
        ("Overruled by", 12, lambda f: f.overruled and f.overruled.user),
        ("Overruling note", 30, lambda f: f.overruled and f.overruled.note),
        ("Most telling passage", 90, lambda f: next((e.passage for e in f.evidence if not e.removed), None)),
        ("Its address", 35, lambda f: next((e.url for e in f.evidence if not e.removed), None)),
    ]


def _faers_columns() -> list[Column[FaersEvidence]]:
    def ratio(name: str, part: str) -> Callable[[FaersEvidence], Cell]:
        return lambda e: round(getattr(getattr(e.disproportion, name), part), 2) if e.disproportion else None

    parts = {"value": "", "low": " 95% low", "high": " 95% high"}
    return [
        *((f"{name.upper()}{parts[p]}", 9, ratio(name, p)) for name in ("ror", "prr", "ic") for p in parts),
        ("Compared with", 26, lambda e: e.background),
        ("Serious outcomes", 10, lambda e: e.serious_outcomes),
        ("Deaths", 9, lambda e: e.deaths),
        ("Better after stopping", 11, lambda e: e.dechallenges),
        ("Back on restarting", 11, lambda e: e.rechallenges),
        ("Likely duplicates", 11, lambda e: e.likely_duplicates),
    ]


def _of_faers_evidence(column: Column[FaersEvidence]) -> Column[Finding]:
    heading, width, cell = column
    return f"FAERS: {heading}", width, lambda f: cell(f.faers_evidence) if f.faers_evidence else None


def _about_faers(content: ExportContent) -> list[str]:
    if not (faers := content.report.faers):
        return []
    treated = faers.indications and f"Left out as what the drug is taken for: {', '.join(faers.indications)}."
    sentences = (faers_basis(content.report), faers.failure, *faers.notes, treated)
    return [sentence for sentence in sentences if isinstance(sentence, str)]


def _of_row(column: Column[Finding]) -> Column[ExportRow]:
    heading, width, cell = column
    return heading, width, lambda row: cell(row.finding)


def table_of(name: str, columns: Sequence[Column[Value]], items: Iterable[Value]) -> Sheet:
    widths = {heading: width for heading, width, _ in columns}
    return Sheet(name, widths, [[cell(item) for _, _, cell in columns] for item in items])


def _outcome(source: SourceSummary) -> str:
    if source.status == "failed":
        return f"FAILED: {source.reason}"
    dropped = ", ".join(f"{reason} {count:,}" for reason, count in source.dropped.items())
    found = f"{counted(source.documents, 'document')}, {source.relevant:,} relevant"
    parts = (
        source.extent,
        found,
        dropped and f"dropped: {dropped}",
        source.status == "partial" and f"PARTIAL: {source.reason}",
    )
    return _list(part for part in parts if part)


def _list(parts: Iterable[str]) -> str:
    return "; ".join(parts)


def _yes(value: bool) -> str:
    return "yes" if value else "no"


WORKBOOK = (findings_table, passages_table, signals_table, history_table, log_table)
