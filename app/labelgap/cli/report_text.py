"""A report as a person reads it in a terminal."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from labelgap.cli.terminal import console, plain, say
from labelgap.core.label import Quote, Status
from labelgap.findings.report import (
    Evidence,
    FaersSignal,
    Finding,
    LabelSummary,
    Report,
    SetAside,
    Signed,
    SourceSummary,
)
from labelgap.review.faers_wording import faers_basis, faers_sentence, outcomes, why_no_signals
from labelgap.review.reviewed import Reviewed
from labelgap.review.wording import CAUTION, counted, label_name, limits_of, why_empty

STYLES = {
    Status.UNLISTED: "bold red",
    Status.RELATED: "yellow",
    Status.LISTED: "green",
    Status.NO_LABEL: "magenta",
}
SINGLES_NAMED = 20
NAMES_PER_LINE = 12
SIGNALS_SHOWN = 10


def print_report(report: Report, top: int, set_aside: bool) -> None:
    out = console()
    findings = report.findings[:top]
    for part in (
        *_heading(report),
        *_ranked(report, findings),
        *_details(findings),
        *_signals(report, min(top, SIGNALS_SHOWN)),
        *_remainder(report, set_aside),
    ):
        out.print(part)


def findings_table(findings: Sequence[Finding], drugs: Sequence[str] = ()) -> Table:
    table = Table("#", *(["Drug"] if drugs else []), "Effect", "Verdict", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Reports", "Score", "PRR (95%)"):
        table.add_column(heading, justify="right", no_wrap=True)
    if decided := any(finding.decision for finding in findings):
        table.add_column("Decision")
    for place, finding in enumerate(findings):
        prr = finding.disproportion and finding.disproportion.prr
        table.add_row(
            str(place + 1),
            *map(safe_text, drugs[place : place + 1]),
            safe_text(finding.effect + (" (serious)" if finding.serious else "")),
            Text(finding.status + (", graver" if finding.graver else ""), STYLES[finding.status]),
            str(finding.reports),
            f"{finding.score:.1f}",
            f"{prr.value:.1f} ({prr.low:.1f}-{prr.high:.1f})" if prr else "-",
            *[finding.decision.choice if finding.decision else ""] * decided,
        )
    return table


def quoted(quote: Quote) -> str:
    rate = f" Incidence: {quote.incidence.text}." if quote.incidence else ""
    return f'"{quote.with_headers}" ({quote.section}; {quote.credit}){rate}'


def _heading(report: Report) -> Iterator[RenderableType]:
    counts = report.documents
    yield safe_text(f"{report.drug.name} ({' + '.join(report.drug.ingredients)})", "bold")
    yield from (safe_text(f"Label: {_label(label)}") for label in report.labels[:3])
    if len(report.labels) > 3:
        yield safe_text(f"and {len(report.labels) - 3} more labels")
    yield from (safe_text(f"MedlinePlus: {url}") for url in report.drug.medlineplus)
    yield from map(_source, report.sources)
    yield safe_text(
        f"{counted(counts.independent, 'independent document')}, and {counts.merged:,} merged as copies."
    )
    yield from (safe_text(limit, "bold yellow") for limit in limits_of(report))
    yield from (safe_text(f"Note: {note}", "yellow") for note in report.notes)


def _label(label: LabelSummary) -> str:
    age = label.date and f"{(datetime.date.today() - label.date).days / 365.25:.1f} years old"
    return f"{label_name(label)}, {age or 'undated'}"


def _source(source: SourceSummary) -> Text:
    if source.status == "failed":
        earlier = f" ({counted(source.documents, 'document')} stored earlier)" if source.documents else ""
        return safe_text(f"Source {source.name} FAILED: {source.reason}{earlier}", "bold red")
    partly = f" (partial: {source.reason})" if source.status == "partial" else ""
    found = f"{counted(source.documents, 'document')}, {source.relevant:,} relevant{partly}"
    return safe_text(f"Source {source.name}: {'; '.join(filter(None, [source.extent, found]))}")


def _ranked(report: Report, findings: Sequence[Finding]) -> Iterator[RenderableType]:
    if not findings:
        yield safe_text("\n" + ". ".join(why_empty(report)))
        return
    yield findings_table(findings)
    if report.background:
        yield safe_text(f"PRR is against {report.background.comparator}.", "dim")
    if len(report.findings) > len(findings):
        yield safe_text(f"The first {len(findings)} of {len(report.findings)}. --top shows more.", "dim")


def _details(findings: Sequence[Finding]) -> Iterator[RenderableType]:
    for rank, finding in enumerate(findings, start=1):
        yield safe_text(f"\n{rank}. {finding.effect}: ", "bold") + Text(
            finding.status, STYLES[finding.status]
        )
        yield from (Padding(line, (0, 0, 0, 3), expand=False) for line in _explanation(finding))


def _explanation(finding: Finding) -> Iterator[Text]:
    yield safe_text(f"{finding.why} {finding.reason}")
    if finding.label_match:
        yield safe_text(f"Label: {quoted(finding.label_match)}")
    elif finding.label_nearest:
        yield safe_text(f"Nearest on the label: {quoted(finding.label_nearest)}")
    if finding.listed_in_class:
        yield safe_text(f"Listed for others of its class: {', '.join(finding.listed_in_class)}.")
    if others := [f"{other.effect} ({other.reports})" for other in finding.neighbours]:
        yield safe_text(f"May be the same signal as {', '.join(others)}.")
    if finding.meddra:
        yield safe_text(f"MedDRA: {finding.meddra.term} ({finding.meddra.code}).")
    if finding.faers_evidence:
        yield safe_text(f"FAERS: {faers_sentence(finding.faers_evidence)}")
    yield from map(passage_text, finding.evidence)


def passage_text(evidence: Evidence) -> Text:
    passage = safe_text(evidence.passage.replace("\n", " ").replace("\t", " "))
    passage.stylize("bold underline", evidence.start, evidence.end)
    indexed = evidence.indexed and "indexed as an adverse effect"
    origin = (evidence.kind, evidence.product, evidence.study_type, indexed, evidence.date, evidence.url)
    return Text.assemble("> ", passage, safe_text(f" [{', '.join(map(str, filter(None, origin)))}]", "dim"))


def _signals(report: Report, top: int) -> Iterator[RenderableType]:
    if not (faers := report.faers):
        return
    signals = report.faers_signals
    yield safe_text("\nFAERS signals", "bold")
    yield safe_text(" ".join(filter(None, [faers_basis(report), *faers.notes])))
    if not signals:
        yield safe_text(". ".join(why_no_signals(report)))
        return
    table = Table("Effect", "Verdict", "Reports", "ROR (95%)", "", box=box.SIMPLE_HEAD, pad_edge=False)
    for signal in signals[:top]:
        ror = signal.disproportion and signal.disproportion.ror
        table.add_row(
            safe_text(signal.effect + (" (serious)" if signal.serious else "")),
            Text(signal.status + (", graver" if signal.graver else ""), STYLES[signal.status]),
            f"{signal.reports:,}",
            f"{ror.value:.1f} ({ror.low:.1f}-{ror.high:.1f})" if ror else "-",
            safe_text("; ".join(filter(None, _remarks(signal)))),
        )
    yield table
    if len(signals) > top:
        yield safe_text(
            f"The first {top} of {len(signals)}. --json and `labelgap export` give them all.", "dim"
        )


def _remarks(signal: FaersSignal) -> Iterator[str | None]:
    yield None if list(signal.terms) == [signal.effect] else f"as {', '.join(signal.terms)}"
    yield outcomes(signal)
    yield signal.near_indication and f"may be part of {signal.near_indication}"
    yield signal.decision.choice if signal.decision else None


def _remainder(report: Report, set_aside: bool) -> Iterator[RenderableType]:
    if report.lone_serious:
        yield safe_text("\nSerious, with too few reports to rank", "bold")
        yield safe_text(", ".join(f"{finding.effect} ({finding.status})" for finding in report.lone_serious))
    if others := [finding.effect for finding in report.single_reports if not finding.serious]:
        more = f", and {len(others) - SINGLES_NAMED} more" if len(others) > SINGLES_NAMED else ""
        yield safe_text("\nOther single reports", "bold")
        yield safe_text(", ".join(others[:SINGLES_NAMED]) + more)
    if report.groups:
        yield safe_text("\nOutside the ranking", "bold")
        yield from _by_reason(report.groups, NAMES_PER_LINE)
    if set_aside:
        yield safe_text("\nSet aside", "bold")
        yield from _by_reason(report.set_aside, None)
    yield safe_text(f"\n{CAUTION}", "dim")


def _by_reason(entries: Sequence[SetAside], limit: int | None) -> Iterator[Text]:
    for reason, group in groupby(sorted(entries, key=lambda entry: entry.reason), lambda entry: entry.reason):
        names = [f"{e.documents}" if e.effect == reason else f"{e.effect} {e.documents}" for e in group]
        yield safe_text(f"{reason.capitalize()}: {', '.join(names[:limit])}")


def safe_text(words: str, style: str = "") -> Text:
    return Text(plain(words), style)


def print_decisions(reviewed: Reviewed) -> None:
    lines = [
        f"{finding.effect}: {'; '.join(said)}"
        for finding in reviewed.findings.values()
        if (said := list(_said(finding, reviewed)))
    ]
    if lines:
        say("\nDecisions (a refuted finding is out of the ranking until its evidence clearly grows)")
        say("\n".join(sorted(lines)))


def _said(finding: Finding, reviewed: Reviewed) -> Iterator[str]:
    if decision := finding.decision:
        grown = (
            f", since grown from {decision.reports} reports to {finding.reports}" if decision.grown else ""
        )
        yield f"{decision.choice} {_signature(decision)}{grown}"
        yield from decision.earlier_notes
    if overruled := finding.overruled:
        yield f"verdict changed from {overruled.was} to {finding.status} {_signature(overruled)}"
    if finding.includes:
        yield f"includes {', '.join(finding.includes)}"
    if struck := reviewed.corrections.struck.get(finding.effect_id):
        yield f"{counted(len(struck), 'passage')} not counted"


def _signature(signed: Signed) -> str:
    return f"by {signed.user} on {signed.when.date()}" + (f' ("{signed.note}")' if signed.note else "")
