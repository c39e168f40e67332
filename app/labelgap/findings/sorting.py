"""Sort the counted effects into findings, single reports, and those set aside."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from labelgap.core.document import Kind
from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.findings import ranking, thresholds
from labelgap.findings.claims import Claim
from labelgap.findings.report import Evidence, Finding, SetAside, Strength
from labelgap.findings.request import USUAL_FLOOR
from labelgap.findings.tally import IndependentReport, Reason, Tally

PASSAGES_SET_ASIDE = 3
PASSAGES_PER_GROUP = 25


@dataclass(frozen=True, slots=True)
class Floor:
    """The fewest reports that a finding needs to be ranked, in a run that read this many documents."""

    reports: int
    documents: int

    def ranks(self, finding: Finding) -> bool:
        if self.reports <= USUAL_FLOOR and any(_is_published_case(e, finding) for e in finding.evidence):
            return True
        needed = min(self.documents // thresholds.DOCUMENTS_PER_CHANCE, thresholds.BEYOND_CHANCE)
        chance = 1 < finding.reports < needed and all(report.doubtful for report in finding.evidence)
        return finding.reports >= self.reports and not chance

    def lists_of(self, finding: Finding) -> list[str]:
        """The names of the report's lists that show it. With none, it is set aside."""
        if self.ranks(finding):
            return ["findings"]
        if finding.status is Status.LISTED or not finding.reports:
            return []
        first = finding.evidence[0]
        if finding.reports == 1 and not _stands_alone(first, finding):
            return []
        single = finding.reports == 1 and first.verified and first.kind is not Kind.PAPER
        shown = {"single_reports": single, "lone_serious": finding.serious}
        return [name for name, applies in shown.items() if applies]


def _is_published_case(evidence: Evidence, finding: Finding) -> bool:
    """One that the second reader confirmed. An effect that no dictionary knows must be clearly stated."""
    named = finding.system is not None or ranking.is_clear(evidence)
    return evidence.strength is Strength.CASE_REPORT and evidence.verified and named


def _stands_alone(evidence: Evidence, finding: Finding) -> bool:
    """Whether one passage is worth a look. Of those in unknown or guessed words, about half are misread."""
    if evidence.judgement == "right" or evidence.marked_by:
        return True
    if finding.serious:
        sure = evidence.confidence >= thresholds.CLEAR_IF_SERIOUS
        return sure and finding.named_otherwise < thresholds.OUTNUMBERED_IF_SERIOUS
    is_known = finding.system is not None
    return is_known and ranking.is_clear(evidence) and finding.named_otherwise < thresholds.OUTNUMBERED


@dataclass
class Sorted:
    findings: list[Finding] = field(default_factory=list)
    single_reports: list[Finding] = field(default_factory=list)
    lone_serious: list[Finding] = field(default_factory=list)
    groups: list[SetAside] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)


def sort_out(tally: Tally, verdicts: dict[Effect, Verdict], drug: str, floor: Floor) -> Sorted:
    """Puts each effect of the tally in one of a report's lists. The findings are not yet scored."""
    result = Sorted()
    aside = {key: list(claims) for key, claims in tally.aside.items()}
    for effect, reports in tally.reports.items():
        verdict = verdicts[effect]
        finding = _finding(effect, reports, verdict, drug)
        finding.named_otherwise = tally.otherwise.get(effect, 0)
        if _is_the_illness(effect, len(reports), tally.treated.get(effect, 0), verdict):
            claims = [claim for report in reports for claim in report.claims]
            aside.setdefault((effect, Reason.ILLNESS), []).extend(claims)
        elif names := floor.lists_of(finding):
            for name in names:
                getattr(result, name).append(finding)
        else:
            result.set_aside.append(aside_as(finding, Reason.BELOW_FLOOR, finding.evidence))
    for (effect, reason), claims in aside.items():
        if reason is Reason.ILLNESS:
            result.groups.append(set_aside(effect, reason, claims, drug, PASSAGES_PER_GROUP))
        else:
            # A reviewer's correction can bring these back into the count, so none may be missing.
            kept = len(claims) if reason is Reason.REJECTED else PASSAGES_SET_ASIDE
            result.set_aside.append(set_aside(effect, reason, claims, drug, kept))
    result.set_aside.sort(key=lambda entry: (entry.reason, -entry.documents, entry.effect))
    return result


def set_aside(effect: Effect, reason: str, claims: Iterable[Claim], drug: str, passages: int) -> SetAside:
    """An entry for claims that are not counted, with up to `passages` of the surest."""
    firsts: dict[int, Claim] = {}
    for claim in claims:
        firsts.setdefault(claim.doc.group, claim)
    shown = sorted(firsts.values(), key=lambda claim: -claim.mention.confidence)[:passages]
    evidence = [claim.evidence(drug) for claim in shown]
    return SetAside(
        effect=effect.name, effect_id=effect.id, reason=reason, documents=len(firsts), evidence=evidence
    )


def aside_as(finding: Finding, reason: str, evidence: list[Evidence]) -> SetAside:
    effect, effect_id = finding.effect, finding.effect_id
    return SetAside(
        effect=effect, effect_id=effect_id, reason=reason, documents=len(evidence), evidence=evidence
    )


def mostly_withdrawal(reports: Sequence[IndependentReport]) -> bool:
    return 2 * sum(any(claim.mention.withdrawal for claim in report.claims) for report in reports) > len(
        reports
    )


def _is_the_illness(effect: Effect, blamed: int, treated: int, verdict: Verdict) -> bool:
    """Whether the label gives it as a use, and the drug's takers mostly name it as that."""
    ratio = thresholds.ILLNESS_IF_LISTED if verdict.status is Status.LISTED else thresholds.ILLNESS_OTHERWISE
    return verdict.indication and not effect.serious and treated >= ratio * blamed


def _finding(effect: Effect, reports: Sequence[IndependentReport], verdict: Verdict, drug: str) -> Finding:
    evidence = sorted((_most_telling(report, drug) for report in reports), key=ranking.by_strength)
    return finding_of(effect, verdict, evidence)


def finding_of(effect: Effect, verdict: Verdict, evidence: list[Evidence]) -> Finding:
    return Finding(
        effect=effect.name,
        effect_id=effect.id,
        system=effect.system,
        status=verdict.status,
        reason=verdict.reason,
        graver=verdict.graver,
        serious=effect.serious,
        reports=len(evidence),
        counts=ranking.count(evidence),
        label_match=verdict.match,
        label_nearest=verdict.nearest,
        evidence=evidence,
    )


def _most_telling(report: IndependentReport, drug: str) -> Evidence:
    """The one passage to show for a report: the original's, unless a repeat gives more detail."""
    said = [claim.evidence(drug, report.copies) for claim in report.claims]
    original = said[0].document
    best = max(said, key=lambda e: (ranking.weight_if_sure(e), e.document == original, e.confidence))
    # The report is as sure as its surest mention, whichever one is shown.
    best.confidence = max(evidence.confidence for evidence in said)
    best.doubtful = all(evidence.doubtful for evidence in said)
    return best
