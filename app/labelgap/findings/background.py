"""Set a drug's findings against what is said of the other drugs."""

import datetime
from collections import Counter

from labelgap.findings import ranking
from labelgap.findings.disproportion import Disproportion, disproportion
from labelgap.findings.report import BackgroundSummary, Finding, Report
from labelgap.store.backgrounds import Background, DrugCounts

NO_BACKGROUND = "There is no background to compare with, so no PRR, ROR or IC. `labelgap screen` builds one."


class Comparison:
    """Compares how often an effect is reported for one drug with how often it is for the others."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._reporting = sum(counts.reporting for counts in background.drugs.values())
        self._effects: Counter[str] = Counter()
        for counts in background.drugs.values():
            self._effects.update(counts.effects)

    def summary(self, drug: str) -> BackgroundSummary | None:
        """None when the background holds no reports on any other drug."""
        if self._reporting == self._own(drug).reporting:
            return None
        return BackgroundSummary(
            version=self._background.version,
            date=datetime.date.fromtimestamp(self._background.created),
            other_drugs=len(self._background.drugs.keys() - {drug}),
        )

    def table(self, drug: str, reporting: int, finding: Finding) -> Disproportion:
        own = self._own(drug)
        elsewhere = self._effects[finding.effect_id] - own.effects.get(finding.effect_id, 0)
        others = self._reporting - own.reporting
        return disproportion(finding.reports, reporting - finding.reports, elsewhere, others - elsewhere)

    def _own(self, drug: str) -> DrugCounts:
        return self._background.drugs.get(drug, DrugCounts(0, {}))


def ranked(report: Report, drug: str, comparison: Comparison | None) -> Report:
    """The report with its findings scored and in rank order."""
    summary = comparison.summary(drug) if comparison else None

    def rank(findings: list[Finding]) -> list[Finding]:
        return sorted(map(score, findings), key=ranking.by_score)

    def score(finding: Finding) -> Finding:
        table = (
            comparison.table(drug, report.documents.reporting, finding) if comparison and summary else None
        )
        return ranking.scored(finding, report.documents.independent, table)

    return report.model_copy(
        update={
            "findings": rank(report.findings),
            "single_reports": rank(report.single_reports),
            "lone_serious": rank(report.lone_serious),
            "background": summary,
            "notes": report.notes if summary or not report.findings else [*report.notes, NO_BACKGROUND],
        }
    )
