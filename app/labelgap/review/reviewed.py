"""Apply reviewers' decisions to a stored report, recount its findings, and return a new report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.findings import ranking
from labelgap.findings.disproportion import Disproportion, disproportion
from labelgap.findings.faers import by_strength
from labelgap.findings.neighbours import with_recounted_neighbours
from labelgap.findings.report import Decided, Evidence, FaersSignal, Finding, Overruled, Report
from labelgap.findings.sorting import Floor, aside_as, finding_of
from labelgap.findings.tally import Reason
from labelgap.review.corrections import Corrections, apply_corrections
from labelgap.review.decisions import FindingChoice, has_grown
from labelgap.review.evidence import RunEvidence, page_of
from labelgap.review.pages import effects_by_page, judged_pages, without_restored
from labelgap.store.decisions import Decision, Subject, in_force, not_undone

CORRECTED = "corrected by a reviewer"

# Takes the id of an effect that the run has no finding for. Returns the effect and the label's verdict.
DescribeEffect = Callable[[str], tuple[Effect, Verdict] | None]


@dataclass(frozen=True, slots=True)
class CountedEffect:
    effect_id: str
    effect: str
    # All its reports, from any page.
    reports: int


@dataclass(frozen=True, slots=True)
class Reviewed:
    """A report with the decisions applied. `original` is the stored run, with any missed effects added."""

    report: Report
    # By effect id, with those that corrections took out of the report's lists.
    findings: dict[str, Finding]
    corrections: Corrections
    original: RunEvidence
    history: Sequence[Decision]
    describe: DescribeEffect

    def finding(self, effect_id: str) -> Finding | None:
        """Returns the finding with this id, if any. One with too few reports to rank is made on demand."""
        if effect_id in self.findings or effect_id in self.corrections.merged_into:
            return self.findings.get(effect_id)
        as_tallied = Corrections(evidence={effect_id: self.original.evidence.get(effect_id, [])})
        return _recounted(self.original, as_tallied, self.describe).get(effect_id)

    def passages(self, finding: Finding) -> list[Evidence]:
        """A finding's evidence, with what was struck from it. Judging a passage doesn't change the order."""
        both = (*reversed(self.corrections.struck.get(finding.effect_id, [])), *finding.evidence)
        each = {evidence.document: evidence for evidence in both}.values()
        return sorted(each, key=lambda evidence: (ranking.by_strength(evidence), evidence.document))

    def counted_on(self, documents: Iterable[str]) -> dict[str, list[CountedEffect]]:
        """For each of these documents, the effects that its page counts for."""
        by_page = effects_by_page(self.original, self.corrections)
        return {
            key: list(filter(None, map(self._counted, by_page.get(page_of(key), ())))) for key in documents
        }

    def _counted(self, effect_id: str) -> CountedEffect | None:
        if finding := self.findings.get(effect_id):
            return CountedEffect(effect_id, finding.effect, finding.reports)
        # A restored page may also name what is too general to count.
        if effect_id in self.corrections.evidence:
            return None
        return CountedEffect(
            effect_id, self.original.names[effect_id], len(self.original.evidence[effect_id])
        )


def apply_decisions(original: RunEvidence, history: Sequence[Decision], describe: DescribeEffect) -> Reviewed:
    decisions = [decision for decision in in_force(history) if decision.subject is not Subject.SIGNAL]
    corrections = apply_corrections(original, decisions)
    findings = with_recounted_neighbours(_recounted(original, corrections, describe))
    on_findings = [d for d in decisions if d.subject in (Subject.FINDING, Subject.VERDICT)]
    for decision in on_findings:
        effect_id = decision.effect_id if decision.effect_id in findings else original.effect_of(decision)
        if effect_id not in findings or not (
            effect_id == decision.effect_id or _carries_over(findings[effect_id], decision)
        ):
            effect_id = decision.effect_id or ""
            if effect_id in corrections.merged_into:
                _keep_in_sight(decision, findings, corrections.final(effect_id), history)
                continue
            if not (described := describe(effect_id)):
                continue
            # This run has no report of the effect, but the decision must still be visible.
            findings[effect_id] = finding_of(*described, [])
        findings[effect_id] = _with_decision(findings[effect_id], decision, history)
    report = _rebuilt_report(original, findings, corrections)
    report.faers_signals = _decided_signals(report.faers_signals, findings, history)
    return Reviewed(report, findings, corrections, original, history, describe)


def _recounted(
    original: RunEvidence, corrections: Corrections, describe: DescribeEffect
) -> dict[str, Finding]:
    """Returns every finding by effect id, with new counts and scores for those that corrections changed."""
    findings = dict(original.findings)
    for effect_id, evidence in corrections.evidence.items():
        finding = findings.pop(effect_id, None)
        if effect_id in corrections.merged_into:
            continue
        if not finding and (evidence or effect_id in corrections.struck) and (found := describe(effect_id)):
            finding = finding_of(*found, evidence)
        if finding:
            parts = [id_ for id_ in corrections.merged_into if corrections.final(id_) == effect_id]
            findings[effect_id] = _recount(finding, evidence, parts, original)
    return findings


def _recount(
    finding: Finding, evidence: list[Evidence], parts: Sequence[str], original: RunEvidence
) -> Finding:
    merged = [original.findings[part] for part in parts if part in original.findings]
    counted = {
        "evidence": sorted(evidence, key=ranking.by_strength),
        "reports": len(evidence),
        "counts": ranking.count(evidence),
        "serious": any(each.serious for each in (finding, *merged)),
        "includes": [original.names[part] for part in parts if part in original.names],
    }
    table = _recounted_disproportion(finding.disproportion, merged, len(evidence))
    return ranking.scored(finding.model_copy(update=counted), original.report.documents.independent, table)


def _recounted_disproportion(
    old: Disproportion | None, merged: Sequence[Finding], reports: int
) -> Disproportion | None:
    """The statistics after a recount. Merged effects' counts in other drugs are added: a cautious sum."""
    if old is None or not reports:
        return None
    others = old.c + old.d
    elsewhere = min(others, old.c + sum(part.disproportion.c for part in merged if part.disproportion))
    return disproportion(reports, max(0, old.a + old.b - reports), elsewhere, others - elsewhere)


def _keep_in_sight(
    decision: Decision, findings: dict[str, Finding], home: str, history: Sequence[Decision]
) -> None:
    """Shows the decision on a merged effect on the finding that it joined, which it does not decide."""
    if decision.subject is Subject.FINDING and home in findings:
        own = {decision.effect or "": _decided(decision, decision.seen.reports or 0, history)}
        findings[home] = findings[home].model_copy(
            update={"merged_decisions": {**findings[home].merged_decisions, **own}}
        )


def _carries_over(finding: Finding, decision: Decision) -> bool:
    """Whether a decision on an effect that is now part of this finding holds. Not if it is far larger."""
    own = finding.decision if decision.subject is Subject.FINDING else finding.overruled
    return own is None and not has_grown(decision.seen.reports or 0, finding.reports)


def _with_decision(finding: Finding, decision: Decision, history: Sequence[Decision]) -> Finding:
    if decision.subject is Subject.VERDICT:
        was = finding.overruled.was if finding.overruled else finding.status
        overruled = Overruled.model_validate(_signed(decision) | {"was": was})
        return finding.model_copy(
            update={"status": Status(decision.choice), "graver": False, "overruled": overruled}
        )
    return finding.model_copy(update={"decision": _decided(decision, finding.reports, history)})


def _decided_signals(
    signals: Sequence[FaersSignal], findings: dict[str, Finding], history: Sequence[Decision]
) -> list[FaersSignal]:
    """Copies of the signals with their decisions, the refuted ones last."""
    decisions = {d.effect_id: d for d in in_force(history) if d.subject is Subject.SIGNAL}
    copies = [signal.model_copy() for signal in signals]
    for signal in copies:
        if decision := decisions.get(signal.effect_id):
            signal.decision = _decided(decision, signal.reports, history)
        # Whether the label names an effect is one question, wherever the reports come from.
        if (finding := findings.get(signal.effect_id)) and finding.overruled:
            signal.status, signal.graver, signal.overruled = finding.status, False, finding.overruled
    return sorted(copies, key=lambda signal: (_is_refuted(signal.decision), by_strength(signal)))


def _decided(decision: Decision, reports: int, history: Sequence[Decision]) -> Decided:
    seen = decision.seen.reports or 0
    state = {"choice": decision.choice, "reports": seen, "grown": has_grown(seen, reports)}
    earlier = {"earlier_notes": _earlier_notes(decision, history)}
    return Decided.model_validate(_signed(decision) | state | earlier)


def _signed(decision: Decision) -> dict[str, object]:
    return {"id": decision.id, "user": decision.user, "when": decision.created, "note": decision.note}


def _earlier_notes(decision: Decision, history: Sequence[Decision]) -> list[str]:
    """The notes of earlier decisions on the same thing, newest first, each as a sentence."""
    return [
        f"Earlier, {d.choice} by {d.user} on {d.created.date()}: {d.note}"
        for d in reversed(not_undone(history))
        if d.about == decision.about and d.note not in ("", decision.note)
    ]


def _rebuilt_report(original: RunEvidence, findings: dict[str, Finding], corrections: Corrections) -> Report:
    report = original.report
    names = "findings", "single_reports", "lone_serious", "refuted", "few"
    lists: dict[str, list[Finding]] = {name: [] for name in names}
    floor = Floor(report.request.min_reports, report.documents.found)
    for finding in sorted(findings.values(), key=ranking.by_score):
        for name in ["refuted"] if _is_refuted(finding.decision) else floor.lists_of(finding) or ["few"]:
            lists[name].append(finding)
    lists["single_reports"] = ranking.serious_first(lists["single_reports"])
    recounted_ids = findings.keys() | corrections.merged_into.keys()
    kept = [
        without_restored(e, corrections)
        for e in report.set_aside
        if e.reason != Reason.BELOW_FLOOR or e.effect_id not in recounted_ids
    ]
    few = [aside_as(finding, Reason.BELOW_FLOOR, finding.evidence) for finding in lists.pop("few")]
    struck = [
        aside_as(findings[i], CORRECTED, found) for i, found in corrections.struck.items() if i in findings
    ]
    rest = {
        "set_aside": [entry for entry in (*kept, *few, *struck) if entry.documents],
        **judged_pages(original, corrections),
    }
    return report.model_copy(update={**lists, **rest})


def _is_refuted(decision: Decided | None) -> bool:
    return decision is not None and decision.choice == FindingChoice.REFUTED and not decision.grown
