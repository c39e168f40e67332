"""Findings counted and scored again, from corrected evidence."""

from collections.abc import Callable, Sequence

from app.core.label import Verdict
from app.core.mention import Effect
from app.discovery import ranking
from app.discovery.disproportion import Disproportion, disproportion
from app.discovery.findings import finding_of
from app.discovery.report import Evidence, Finding
from app.review.corrections import Corrections, Tallied

# For an effect that the run made no finding of, by its id: the effect, and what the label says of it.
Describe = Callable[[str], tuple[Effect, Verdict] | None]


def recounted(tallied: Tallied, corrections: Corrections, describe: Describe) -> dict[str, Finding]:
    """Every finding by effect id, with those that corrections have made, shrunk or emptied."""
    findings = dict(tallied.findings)
    for effect_id, evidence in corrections.evidence.items():
        finding = findings.pop(effect_id, None)
        if effect_id in corrections.merged_into:
            continue
        if not finding and (evidence or effect_id in corrections.struck) and (found := describe(effect_id)):
            finding = finding_of(*found, evidence)
        if finding:
            parts = [id_ for id_ in corrections.merged_into if corrections.final(id_) == effect_id]
            findings[effect_id] = _recount(finding, evidence, parts, tallied)
    return findings


def _recount(finding: Finding, evidence: list[Evidence], parts: Sequence[str], tallied: Tallied) -> Finding:
    merged = [tallied.findings[part] for part in parts if part in tallied.findings]
    counted = {
        "evidence": sorted(evidence, key=ranking.weight, reverse=True),
        "reports": len(evidence),
        "counts": ranking.count(evidence),
        "serious": any(each.serious for each in (finding, *merged)),
        "includes": [tallied.names[part] for part in parts if part in tallied.names],
    }
    table = _table(finding.disproportion, merged, len(evidence))
    return ranking.scored(finding.model_copy(update=counted), tallied.report.documents.independent, table)


def _table(old: Disproportion | None, merged: Sequence[Finding], reports: int) -> Disproportion | None:
    """Elsewhere, a document that names two merged effects counts twice, which errs towards no signal."""
    if old is None or not reports:
        return None
    others = old.c + old.d
    elsewhere = min(others, old.c + sum(part.disproportion.c for part in merged if part.disproportion))
    return disproportion(reports, max(0, old.a + old.b - reports), elsewhere, others - elsewhere)
