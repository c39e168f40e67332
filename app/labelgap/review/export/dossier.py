"""Compose a drug's dossier for a committee: the decisions first, and then the evidence for them."""

from collections.abc import Iterator, Sequence

from labelgap.findings.report import Decided, FaersSignal, Finding, Report, Signed
from labelgap.review.decisions import FindingChoice
from labelgap.review.export import sections
from labelgap.review.export.citations import References
from labelgap.review.export.content import ExportContent, is_judged
from labelgap.review.export.printing.blocks import (
    Block,
    Facts,
    Heading,
    Paragraph,
    Printable,
    Row,
    Span,
    Table,
    Text,
)
from labelgap.review.faers_wording import faers_basis, faers_sentence, why_no_signals
from labelgap.review.wording import (
    counted,
    day,
    limits_of,
    sentence,
    source_name,
    why_empty,
    without_commands,
)

OPEN_SHOWN = 15
PASSAGES = 3
# What needs the committee's time comes first.
_ORDER = [
    FindingChoice.CONFIRMED,
    FindingChoice.MONITOR,
    FindingChoice.UNSURE,
    FindingChoice.KNOWN,
    FindingChoice.REFUTED,
]

Judged = Finding | FaersSignal


def dossier(content: ExportContent, *, unreviewed: bool = False) -> Printable:
    """With `unreviewed`, the open findings that are serious or rank highest are written up too."""
    report, references = content.report, References()
    findings = [row.finding for row in content.rows]
    decided: list[Judged] = [*filter(is_judged, findings), *(s for s in content.signals if s.decision)]
    decided.sort(key=lambda judged: _place(judged.decision))
    waiting = [finding for finding in findings if not is_judged(finding)]
    waiting_signals = [signal for signal in content.signals if not signal.decision]
    blocks: list[Block] = [
        sections.prepared(
            content.exported, content.exported_by, f", from the search of {day(report.created)}"
        ),
        *sections.cautions(content.out_of_date, [*limits_of(report), *_missed(report)]),
        *_decisions(decided),
        *_not_reviewed(content, waiting, waiting_signals),
    ]
    parts: list[tuple[str, Sequence[Judged]]] = [("Evidence for the decisions", decided)]
    if unreviewed:
        parts.append(("Evidence not yet reviewed", [*_leading(waiting), *_leading(waiting_signals)]))
    for heading, chosen in parts:
        blocks += [Heading(heading)] if chosen else []
        blocks += [block for each in chosen for block in _evidence(each, content, references)]
    blocks += [Heading("Search log"), Facts(list(_log(report)), "small"), *references.blocks()]
    title = sentence(sections.drug_title(report.drug.name, report.drug.ingredients))
    return Printable("Dossier of reported side effects", title, content.exported_by, blocks)


def _place(decision: Decided | None) -> int:
    return _ORDER.index(FindingChoice(decision.choice)) if decision else len(_ORDER)


def _decisions(decided: Sequence[Judged]) -> Iterator[Block]:
    yield Heading("Decisions")
    rows = sorted((row for judged in decided for row in _decision_rows(judged)), key=lambda pair: pair[0])
    columns = {"Decision": 15, "Effect": 27, "Label": 20, "Reports": 14, "Reviewer": 24}
    yield Table(columns, [row for _, row in rows]) if rows else Paragraph("Nothing has been reviewed yet.")


def _decision_rows(judged: Judged) -> Iterator[tuple[int, Row]]:
    """Each with its place in the order: the decision on the effect, and those on effects merged into it."""
    status = sections.status_words(judged) + " (overruled)" * bool(judged.overruled)
    reports = f"{judged.reports:,}" + " in FAERS" * isinstance(judged, FaersSignal)

    def row(choice: str, name: Text, signed: Signed, notes: Sequence[str | Span]) -> Row:
        return Row(
            [Span(choice, "strong"), name, status, reports, f"{signed.user}, {day(signed.when)}"], notes
        )

    merged = judged.merged_decisions if isinstance(judged, Finding) else {}
    named: list[tuple[Text, Decided | None]] = [(_name(judged), judged.decision)]
    named += [(f"{sentence(part)}, now part of {judged.effect}", its) for part, its in merged.items()]
    for name, decision in named:
        if decision:
            grown = f"Decided at {counted(decision.reports, 'report')}; since grown. " * decision.grown
            notes: list[str | Span] = [Span(grown, "alert") if grown else "", decision.notes]
            yield (
                _place(decision),
                row(sentence(decision.choice), name, decision, notes if any(notes) else []),
            )
    # A FAERS signal only shares the ruling on the finding of its effect.
    if (by := judged.overruled) and isinstance(judged, Finding):
        yield _place(None), row("Label overruled", _name(judged), by, [by.note] if by.note else [])


def _not_reviewed(
    content: ExportContent, findings: Sequence[Finding], signals: Sequence[FaersSignal]
) -> Iterator[Block]:
    """Names what is still open, so that a short dossier is not taken for a clean one."""
    report = content.report
    rows: list[tuple[str, Text]] = []
    if findings or not content.rows:
        rows.append(("In texts", _named(findings, "effect") or ". ".join(why_empty(report))))
    if signals or not content.signals:
        rows.append(("In FAERS", _named(signals, "signal") or ". ".join(why_no_signals(report))))
    yield Heading("Not yet reviewed")
    yield Facts(rows) if rows else Paragraph("Every finding and signal has been reviewed.")


def _named(waiting: Sequence[Judged], noun: str) -> list[str | Span]:
    """Each with its number of reports."""

    def names(chosen: Sequence[Judged]) -> str:
        return ", ".join(f"{each.effect}\u00a0({each.reports:,})" for each in chosen)

    leading = _leading(waiting)
    serious, others = [each for each in leading if each.serious], [e for e in leading if not e.serious]
    more = f", and {len(waiting) - len(leading):,} more" if len(waiting) > len(leading) else ""
    parts: list[str | Span] = [f"{counted(len(waiting), noun)}, each with its number of reports."]
    parts += [Span("\nSerious: ", "alert"), f"{names(serious)}."] if serious else []
    parts += [f"\n{'Others' if serious else 'By rank'}: {names(others)}{more}."] if others else []
    return parts if waiting else []


def _leading(waiting: Sequence[Judged]) -> list[Judged]:
    """All that are serious, and the highest of the rest."""
    others = [each.effect_id for each in waiting if not each.serious][:OPEN_SHOWN]
    return [each for each in waiting if each.serious or each.effect_id in others]


def _name(judged: Judged) -> list[str | Span]:
    return [sentence(judged.effect), Span(" serious", "alert") if judged.serious else ""]


def _evidence(judged: Judged, content: ExportContent, references: References) -> Iterator[Block]:
    yield Heading(
        [*_name(judged), Span(" FAERS signal", "muted") if isinstance(judged, FaersSignal) else ""], 3
    )
    yield Facts([(name, value) for name, value in _facts(judged) if value])
    shown = (
        [e for e in judged.evidence if e.document in content.documents][:PASSAGES]
        if isinstance(judged, Finding)
        else []
    )
    for evidence in shown:
        cited = references.cite(content.documents[evidence.document], evidence.reporter)
        yield Paragraph([*sections.passage(evidence), Span(f" {cited}", "muted")], "quote")


def _facts(judged: Judged) -> Iterator[tuple[str, Text]]:
    yield "Decision", sections.decision_words(judged.decision) if judged.decision else ""
    yield "Label", sections.label_status(judged)
    yield "Its words", sections.quoted(judged.label_match) if judged.label_match else ""
    if isinstance(judged, FaersSignal):
        illness = f" May be part of the illness: {judged.near_indication}." if judged.near_indication else ""
        yield "FAERS", faers_sentence(judged) + illness
        return
    merged = f" Includes {', '.join(judged.includes)}." if judged.includes else ""
    yield "Reports", (judged.why if judged.reports else "This search has none.") + merged
    terms = "; ".join(f"{term} {count:,}" for term, count in (judged.faers or {}).items())
    yield "FAERS", faers_sentence(judged.faers_evidence) if judged.faers_evidence else terms
    yield "Class", f"Listed for {', '.join(judged.listed_in_class)}." if judged.listed_in_class else ""


def _missed(report: Report) -> Iterator[str]:
    for source in report.sources:
        if source.status != "ok":
            outcome = "failed" if source.status == "failed" else "is partial"
            yield f"The search of {source_name(source.name)} {outcome}."


def _log(report: Report) -> Iterator[tuple[str, Text]]:
    counts = report.documents
    copies = f", after merging {counts.merged:,} that only repeat another" if counts.merged else ""
    scope = " No online source was asked." if report.request.offline else ""
    found = f"{counted(counts.independent, 'independent document')}{copies}.{scope}"
    yield "Searched", f"{day(report.created)}, {report.created:%H:%M} UTC: {found}"
    yield from sections.source_rows(report.sources)
    if report.faers:
        about = (faers_basis(report), report.faers.failure, *report.faers.notes)
        yield "FAERS", " ".join(map(without_commands, filter(None, about)))
    if against := report.background:
        yield (
            "Compared with",
            f"{against.comparator.capitalize()}, as counted on {day(against.date)}.",
        )
    yield from sections.basis_rows(report.labels, [*filter(None, [report.label_failure]), *report.notes])
