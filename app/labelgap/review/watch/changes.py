"""Compare a watched drug's new report with its baseline, to find new or grown findings and changed labels."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum

from pydantic import BaseModel, Field

from labelgap.core.label import Label, Status
from labelgap.findings.report import Finding, Report
from labelgap.findings.sorting import Floor
from labelgap.review.decisions import FindingChoice, has_grown
from labelgap.review.labels.comparing import LabelDiff
from labelgap.review.watch.label_changes import ChangedEffects, KnownLabel
from labelgap.review.wording import counted, label_name

# A change to one of these can change a finding. The drug tables change weekly and hardly matter.
_MODELS = ("reader", "second_reader", "dictionary", "encoder", "network")
_MOST_GAINED = 3


class ChangeKind(StrEnum):
    LABEL = "label"
    NEW = "new"
    GROWN = "grown"


class VerdictChange(BaseModel):
    effect: str
    effect_id: str
    was: Status
    now: Status


class Change(BaseModel):
    kind: ChangeKind
    run: str
    title: str = Field(description="The effect, or the label.")
    summary: str
    effect_id: str | None = None
    status: Status | None = None
    serious: bool = False
    reports: int | None = None
    verdicts: list[VerdictChange] = Field(default=[], description="For a label: the verdicts that changed.")
    effects: ChangedEffects | None = Field(default=None, description="For a label that could be compared.")


class KnownFinding(BaseModel):
    status: Status
    # The count at the last inbox entry, not at the last check, so that slow growth adds up.
    reports: int


class Baseline(BaseModel):
    """What is already known about a drug. A finding missing from a run stays, so its return is not new."""

    findings: dict[str, KnownFinding]
    # The leading one first.
    labels: list[KnownLabel]
    models: list[str | None]
    # Sources that have failed in every run so far. Their first documents don't count as new reports.
    missed: list[str]
    # The sources that had more hits than the last check took, as in the report.
    cut: list[str] = []


def first_baseline(report: Report, labels: Sequence[Label], without: Collection[str] = ()) -> Baseline:
    """Makes a baseline from a report, leaving out the documents with the keys in `without`."""
    known = {}
    for finding in _all_findings(report):
        reports = finding.reports - sum(evidence.document in without for evidence in finding.evidence)
        if _is_enough(reports, finding, report):
            known[finding.effect_id] = KnownFinding(status=_label_status(finding), reports=reports)
    return Baseline(
        findings=known,
        labels=[KnownLabel.of(label) for label in labels],
        models=[report.models.get(part) for part in _MODELS],
        missed=[source.name for source in report.sources if source.status == "failed"],
        cut=report.cut,
    )


def compare(
    before: Baseline, report: Report, labels: Sequence[Label], diff: LabelDiff | None = None
) -> tuple[list[Change], Baseline]:
    """Returns the changes, a changed label first and then in rank order, and the next baseline.

    `diff` is that of a new label against the one before it.
    """
    now = first_baseline(report, labels)
    changes = list(_label_change(before, now, report, diff))
    for finding in _all_findings(report):
        known = before.findings.get(finding.effect_id)
        backlog = sum(finding.counts.by_source.get(source, 0) for source in before.missed)
        if change := _news(finding, known, backlog, report, label_changed=before.labels != now.labels):
            changes.append(change if before.models == now.models else _with_new_models(change))
        elif known and finding.effect_id in now.findings:
            now.findings[finding.effect_id].reports = known.reports + backlog
    now.findings = before.findings | now.findings
    now.missed = [source for source in now.missed if source in before.missed]
    return changes, now


def _news(
    finding: Finding, known: KnownFinding | None, backlog: int, report: Report, *, label_changed: bool
) -> Change | None:
    if finding.status is Status.LISTED or _stays_refuted(finding):
        return None
    reports, count = finding.reports - backlog, counted(finding.reports, "independent report")
    if known is None:
        enough = _is_enough(reports, finding, report)
        return _about(finding, ChangeKind.NEW, f"{count}.", report) if enough else None
    if has_grown(known.reports, reports, serious=finding.serious):
        decided = f" It was marked {finding.decision.choice}." if finding.decision else ""
        return _about(finding, ChangeKind.GROWN, f"{count}, up from {known.reports}.{decided}", report)
    if known.status is Status.LISTED and not (label_changed or finding.overruled):
        return _about(finding, ChangeKind.NEW, f"{count}. It was taken for listed before.", report)
    return None


def _is_enough(reports: int, finding: Finding, report: Report) -> bool:
    """One report is news if its effect is serious, or if it is a published case and so a finding."""
    floor = Floor(report.request.min_reports, report.documents.found)
    alone = finding.serious or (finding.reports == 1 and floor.ranks(finding))
    return reports >= (1 if alone else floor.reports)


def _stays_refuted(finding: Finding) -> bool:
    decision = finding.decision
    return decision is not None and decision.choice == FindingChoice.REFUTED and not decision.grown


def _about(finding: Finding, kind: ChangeKind, summary: str, report: Report) -> Change:
    facts = finding.model_dump(include={"effect_id", "status", "serious", "reports"})
    return Change(kind=kind, run=report.run, title=finding.effect, summary=summary, **facts)


def _with_new_models(change: Change) -> Change:
    caveat = "labelgap's models or dictionaries changed too, which may be the cause."
    return change.model_copy(update={"summary": f"{change.summary} {caveat}"})


def _label_change(
    before: Baseline, now: Baseline, report: Report, diff: LabelDiff | None
) -> Iterator[Change]:
    """Yields a change if the leading label is different, or another adds an effect or alters a verdict."""
    if not now.labels or before.labels == now.labels:
        return
    altered = [
        (f, VerdictChange(effect=f.effect, effect_id=f.effect_id, was=known.status, now=_label_status(f)))
        for f in _all_findings(report)
        if (known := before.findings.get(f.effect_id)) and known.status is not _label_status(f)
    ]
    if not (altered or diff or before.labels[:1] != now.labels[:1]):
        return
    effects = ChangedEffects.of(diff) if diff else None
    news = effects.sentences() if effects else ()
    # Without a label before, every listed effect would count as gained.
    gained = [
        f for f, verdict in altered if verdict.now is Status.LISTED and verdict.was is not Status.NO_LABEL
    ]
    yield Change(
        kind=ChangeKind.LABEL,
        run=report.run,
        title=label_name(diff.new) if diff else now.labels[0].name,
        summary=" ".join([*news, *_were_findings(gained), *_difference(before.labels, now.labels[0], diff)]),
        serious=bool(diff and any(change.serious for change in (*diff.added, *diff.moved))),
        verdicts=[verdict for _, verdict in altered],
        effects=effects,
    )


def _difference(before: Sequence[KnownLabel], new: KnownLabel, diff: LabelDiff | None) -> Iterator[str]:
    """Which label it takes the place of and, if no effect changed, what did."""
    if not before:
        yield "There was none before."
    elif before[0] == new and diff:
        yield f"It is read beside the leading label, and was compared with {label_name(diff.old)}."
    elif before[0] == new:
        yield "This leading label is the same, but another that is consulted has changed."
    else:
        old = before[0]
        if differing := [part for part in old.name.split(", ") if part not in new.name.split(", ")]:
            yield f"Replaces {', '.join(differing)}."
        if not (diff and diff.rows()):
            changed = [t for t in new.sections | old.sections if old.sections.get(t) != new.sections.get(t)]
            effects = (
                "No effect was added, moved or removed." if diff else "The effects could not be compared."
            )
            yield f"Changed: {'; '.join(changed)}. {effects}" if changed else "Its text is the same."


def _were_findings(gained: Sequence[Finding]) -> Iterator[str]:
    for finding in gained[:_MOST_GAINED]:
        decided = f", marked {finding.decision.choice}" if finding.decision else ""
        count = counted(finding.reports, "independent report")
        yield f"The label now lists {finding.effect}, which was a finding ({count}{decided})."
    if more := len(gained[_MOST_GAINED:]):
        yield f"It also lists {counted(more, 'more finding')} now."


def _all_findings(report: Report) -> list[Finding]:
    return [*report.findings, *report.below_floor(), *report.refuted]


def _label_status(finding: Finding) -> Status:
    """The label's own verdict on a finding, ignoring any that a reviewer set in its place."""
    return finding.overruled.was if finding.overruled else finding.status
