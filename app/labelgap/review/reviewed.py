"""Lay the standing decisions over a stored report, which itself never changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.findings import ranking
from labelgap.findings.disproportion import Disproportion, disproportion
from labelgap.findings.report import Decided, Evidence, Finding, Overruled, RankedPassage, Report
from labelgap.findings.sorting import Floor, aside_as, finding_of, is_alarming
from labelgap.findings.tally import Reason
from labelgap.review.anchors import page_of
from labelgap.review.corrections import Corrections, RunEvidence, apply_corrections
from labelgap.review.decisions import FindingChoice, has_grown
from labelgap.store.decisions import Decision, Subject, in_force, not_undone

CORRECTED = "corrected by a reviewer"

# For an effect that the run made no finding of, by its id: the effect, and what the label says of it.
DescribeEffect = Callable[[str], tuple[Effect, Verdict] | None]


@dataclass(frozen=True, slots=True)
class Reviewed:
    report: Report
    # By effect id, with those that corrections took out of the report's lists.
    findings: dict[str, Finding]
    corrections: Corrections
    original: RunEvidence
    history: Sequence[Decision]
    describe: DescribeEffect

    def finding(self, effect_id: str) -> Finding | None:
        """Also for an effect below the floor, of which none is made until someone opens or judges it."""
        if effect_id in self.findings or effect_id in self.corrections.merged_into:
            return self.findings.get(effect_id)
        as_tallied = Corrections(evidence={effect_id: self.original.evidence.get(effect_id, [])})
        return recounted(self.original, as_tallied, self.describe).get(effect_id)

    def passages(self, finding: Finding) -> list[Evidence]:
        """Its evidence and what was struck from it, in an order that judging a passage doesn't change."""
        both = (*reversed(self.corrections.struck.get(finding.effect_id, [])), *finding.evidence)
        each = {evidence.document: evidence for evidence in both}.values()
        return sorted(each, key=lambda evidence: (-ranking.weight(evidence), evidence.document))


def apply_decisions(original: RunEvidence, history: Sequence[Decision], describe: DescribeEffect) -> Reviewed:
    decisions = in_force(history)
    corrections = apply_corrections(original, decisions)
    findings = recounted(original, corrections, describe)
    on_findings = [d for d in decisions if d.subject in (Subject.FINDING, Subject.VERDICT)]
    for decision in on_findings:
        effect_id = (
            decision.effect_id if decision.effect_id in findings else original.anchors.finding(decision)
        )
        if effect_id not in findings or not (
            effect_id == decision.effect_id or _inherits(findings[effect_id], decision)
        ):
            effect_id = decision.effect_id or ""
            if effect_id in corrections.merged_into or not (described := describe(effect_id)):
                continue
            # This run has no report of it, but what was decided must stay within reach.
            findings[effect_id] = finding_of(*described, [])
        findings[effect_id] = _with(findings[effect_id], decision, history)
    report = _arranged(original, findings, corrections)
    return Reviewed(report, findings, corrections, original, history, describe)


def _inherits(heir: Finding, decision: Decision) -> bool:
    """An effect that a newer dictionary folds into a much larger one does not decide that one."""
    own = heir.decision if decision.subject is Subject.FINDING else heir.overruled
    return own is None and not has_grown(decision.seen.reports or 0, heir.reports)


def _with(finding: Finding, decision: Decision, history: Sequence[Decision]) -> Finding:
    signed = {"id": decision.id, "user": decision.user, "when": decision.created, "note": decision.note}
    if decision.subject is Subject.VERDICT:
        was = finding.overruled.was if finding.overruled else finding.status
        overruled = Overruled.model_validate(signed | {"was": was})
        return finding.model_copy(
            update={"status": Status(decision.choice), "graver": False, "overruled": overruled}
        )
    seen = decision.seen.reports or 0
    state = {"choice": decision.choice, "reports": seen, "grown": has_grown(seen, finding.reports)}
    earlier = {"earlier_notes": _earlier_notes(decision, history)}
    return finding.model_copy(update={"decision": Decided.model_validate(signed | state | earlier)})


def _earlier_notes(decision: Decision, history: Sequence[Decision]) -> list[str]:
    """Newest first, each with the decision that it explained."""
    return [
        f"Earlier, {d.choice} by {d.user} on {d.created.date()}: {d.note}"
        for d in reversed(not_undone(history))
        if d.about == decision.about and d.note not in ("", decision.note)
    ]


def _arranged(original: RunEvidence, findings: dict[str, Finding], corrections: Corrections) -> Report:
    report = original.report
    lists: dict[str, list[Finding]] = {"findings": [], "lone_serious": [], "refuted": [], "few": []}
    floor = Floor(report.request.min_reports, report.documents.found)
    for finding in sorted(findings.values(), key=ranking.by_score):
        lists[_list_of(finding, floor)].append(finding)
    recounted_ids = findings.keys() | corrections.merged_into.keys()
    kept = [e for e in report.set_aside if e.reason != Reason.BELOW_FLOOR or e.effect_id not in recounted_ids]
    few = [aside_as(finding, Reason.BELOW_FLOOR, finding.evidence) for finding in lists.pop("few")]
    struck = [
        aside_as(findings[i], CORRECTED, found) for i, found in corrections.struck.items() if i in findings
    ]
    rest = {
        "set_aside": [*kept, *(entry for entry in (*few, *struck) if entry.documents)],
        "passages": _judged(report.passages, corrections),
        "rejected": _judged(report.rejected, corrections),
    }
    return report.model_copy(update={**lists, **rest})


def _list_of(finding: Finding, floor: Floor) -> str:
    decision = finding.decision
    if decision and decision.choice == FindingChoice.REFUTED and not decision.grown:
        return "refuted"
    if floor.ranks(finding):
        return "findings"
    return "lone_serious" if is_alarming(finding) else "few"


def _judged(passages: Sequence[RankedPassage], corrections: Corrections) -> list[RankedPassage]:
    return [p.model_copy(update={"judgement": corrections.pages.get(page_of(p.document))}) for p in passages]


def recounted(
    original: RunEvidence, corrections: Corrections, describe: DescribeEffect
) -> dict[str, Finding]:
    """Every finding by effect id, with those that corrections have made, shrunk or emptied."""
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
        "evidence": sorted(evidence, key=ranking.weight, reverse=True),
        "reports": len(evidence),
        "counts": ranking.count(evidence),
        "serious": any(each.serious for each in (finding, *merged)),
        "includes": [original.names[part] for part in parts if part in original.names],
    }
    table = _table(finding.disproportion, merged, len(evidence))
    return ranking.scored(finding.model_copy(update=counted), original.report.documents.independent, table)


def _table(old: Disproportion | None, merged: Sequence[Finding], reports: int) -> Disproportion | None:
    """Elsewhere, a document that names two merged effects counts twice, which errs towards no signal."""
    if old is None or not reports:
        return None
    others = old.c + old.d
    elsewhere = min(others, old.c + sum(part.disproportion.c for part in merged if part.disproportion))
    return disproportion(reports, max(0, old.a + old.b - reports), elsewhere, others - elsewhere)
