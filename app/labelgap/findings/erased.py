"""Take erased documents out of a stored report."""

from collections.abc import Collection
from typing import Any

from labelgap.core.drug import drug_key
from labelgap.findings import ranking
from labelgap.findings.report import Finding, RankedPassage, Report, SetAside

OUT_OF_DATE = (
    "Documents were erased after this run. Its findings leave them out; run it again for new totals."
)


def report_without(keys: set[str], drugs: Collection[str], stored: dict[str, Any]) -> dict[str, Any] | None:
    """A stored report's fields without these documents, or None if they don't affect it."""
    report = Report.model_validate(stored)
    cited = any(excerpt.document in keys for excerpt in report.excerpts())
    if not cited and drug_key(report.drug.ingredients) not in drugs:
        return None
    report.findings = _findings_without(report.findings, keys, report)
    report.single_reports = _findings_without(report.single_reports, keys, report)
    report.lone_serious = _findings_without(report.lone_serious, keys, report)
    report.groups = _groups_without(report.groups, keys)
    report.set_aside = _groups_without(report.set_aside, keys)
    report.passages = _pages_without(report.passages, keys)
    report.rejected = _pages_without(report.rejected, keys)
    report.notes = list(dict.fromkeys([*report.notes, OUT_OF_DATE]))
    return report.model_dump(mode="json", exclude_defaults=True)


def _findings_without(findings: list[Finding], keys: set[str], report: Report) -> list[Finding]:
    kept = []
    for finding in findings:
        evidence = [each for each in finding.evidence if each.document not in keys]
        if len(evidence) == len(finding.evidence):
            kept.append(finding)
        elif evidence:
            counted = {"evidence": evidence, "reports": len(evidence), "counts": ranking.count(evidence)}
            kept.append(
                ranking.scored(finding.model_copy(update=counted), report.documents.independent, None)
            )
    return sorted(kept, key=ranking.by_score)


def _pages_without(pages: list[RankedPassage], keys: set[str]) -> list[RankedPassage]:
    for page in pages:
        page.repeats = [key for key in page.repeats if key not in keys]
    return [page for page in pages if page.document not in keys]


def _groups_without(groups: list[SetAside], keys: set[str]) -> list[SetAside]:
    for group in groups:
        evidence = [each for each in group.evidence if each.document not in keys]
        further = [place for place in group.further if place.document not in keys]
        group.documents -= len(group.evidence) - len(evidence) + len(group.further) - len(further)
        group.evidence, group.further = evidence, further
    return [group for group in groups if group.documents]
