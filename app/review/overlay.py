"""Lay the standing decisions over a stored report, which itself never changes."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.core.label import Status
from app.discovery import ranking
from app.discovery.findings import Floor, aside_as, finding_of, is_alarming
from app.discovery.report import Decided, Evidence, Finding, Overruled, RankedPassage, Report
from app.discovery.tally import Reason
from app.review.anchors import page_of
from app.review.corrections import Corrections, Tallied, correct
from app.review.decisions import FindingChoice, has_grown
from app.review.recount import Describe, recounted
from app.store.decisions import Decision, Subject, not_undone, standing

CORRECTED = "corrected by a reviewer"


@dataclass(frozen=True, slots=True)
class Reviewed:
    report: Report
    # By effect id, with those that corrections took out of the report's lists.
    findings: dict[str, Finding]
    corrections: Corrections
    tallied: Tallied
    history: Sequence[Decision]
    describe: Describe

    def finding(self, effect_id: str) -> Finding | None:
        """Also for an effect below the floor, of which none is made until someone opens or judges it."""
        if effect_id in self.findings or effect_id in self.corrections.merged_into:
            return self.findings.get(effect_id)
        as_tallied = Corrections(evidence={effect_id: self.tallied.evidence.get(effect_id, [])})
        return recounted(self.tallied, as_tallied, self.describe).get(effect_id)

    def passages(self, finding: Finding) -> list[Evidence]:
        """Its evidence and what was struck from it, in an order that judging a passage doesn't change."""
        both = (*reversed(self.corrections.struck.get(finding.effect_id, [])), *finding.evidence)
        each = {evidence.document: evidence for evidence in both}.values()
        return sorted(each, key=lambda evidence: (-ranking.weight(evidence), evidence.document))


def overlay(tallied: Tallied, history: Sequence[Decision], describe: Describe) -> Reviewed:
    decisions = standing(history)
    corrections = correct(tallied, decisions)
    findings = recounted(tallied, corrections, describe)
    on_findings = [d for d in decisions if d.subject in (Subject.FINDING, Subject.VERDICT)]
    for decision in on_findings:
        effect_id = (
            decision.effect_id if decision.effect_id in findings else tallied.anchors.finding(decision)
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
    report = _arranged(tallied, findings, corrections)
    return Reviewed(report, findings, corrections, tallied, history, describe)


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


def _arranged(tallied: Tallied, findings: dict[str, Finding], corrections: Corrections) -> Report:
    report = tallied.report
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
