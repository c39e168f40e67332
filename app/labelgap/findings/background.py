"""Set a drug's findings against what is said of the other drugs, in the same kinds of document."""

import datetime
from collections import Counter, defaultdict
from dataclasses import dataclass

from labelgap.core.document import Kind
from labelgap.findings import ranking, thresholds
from labelgap.findings.disproportion import Disproportion, disproportion
from labelgap.findings.report import BackgroundSummary, Finding, Report
from labelgap.models.background import shipped_background
from labelgap.store.backgrounds import Background, EffectCounts

_NOTHING = EffectCounts(0, {})


class _Pool:
    """One background's counts for one kind of document, summed over its drugs."""

    def __init__(self, background: Background, kind: Kind) -> None:
        self.background, self.kind = background, kind
        self.drugs = {key: counts[kind] for key, counts in background.drugs.items() if kind in counts}
        self._reporting = sum(counts.reporting for counts in self.drugs.values())
        self._effects: Counter[str] = Counter()
        for counts in self.drugs.values():
            self._effects.update(counts.effects)

    def reporting(self, without: str) -> int:
        return self._reporting - self.drugs.get(without, _NOTHING).reporting

    def share(self, effect_id: str, without: str) -> float:
        own = self.drugs.get(without, _NOTHING).effects.get(effect_id, 0)
        return (self._effects[effect_id] - own) / self.reporting(without)

    def is_broad(self) -> bool:
        """Whether it is more than a few drugs or one class, whose own effects would seem usual."""
        sizes = [counts.reporting for counts in self.drugs.values()]
        return (
            self._reporting >= thresholds.BROAD_REPORTS
            and sum(size >= thresholds.BROAD_REPORTS_A_DRUG for size in sizes) >= thresholds.BROAD_DRUGS
        )

    def name(self, without: str) -> str:
        whose = "your" if self.background.version else "public"
        return f"{whose} {self.kind}s on {len(self.drugs.keys() - {without}):,} other drugs"


@dataclass(frozen=True, slots=True)
class _Comparator:
    """The pools that one drug is compared with, each with its share of the drug's reports."""

    drug: str
    shares: dict[_Pool, float]

    def table(self, finding: Finding, reporting: int) -> Disproportion:
        """With several pools, the other drugs' row is their weighted mean, as precise as that mean is."""
        others = round(1 / sum(share**2 / pool.reporting(self.drug) for pool, share in self.shares.items()))
        rate = sum(share * pool.share(finding.effect_id, self.drug) for pool, share in self.shares.items())
        elsewhere = round(rate * others)
        return disproportion(finding.reports, reporting - finding.reports, elsewhere, others - elsewhere)

    def summary(self) -> BackgroundSummary:
        pools = sorted(self.shares, key=self.shares.__getitem__, reverse=True)
        newest = max((pool.background for pool in pools), key=lambda background: background.version)
        return BackgroundSummary(
            version=newest.version,
            date=datetime.date.fromtimestamp(newest.created),
            other_drugs=len({key for pool in pools for key in pool.drugs} - {self.drug}),
            comparator=" and ".join(pool.name(self.drug) for pool in pools),
        )


class Comparison:
    """For each kind of document, the user's own counts serve if broad enough, else the shipped ones."""

    def __init__(self, own: Background | None, *, of_drugs: bool = True) -> None:
        """The shipped counts say nothing of another domain's subjects."""
        backgrounds = filter(None, [shipped_background() if of_drugs else None, own])
        pools = (_Pool(background, kind) for background in backgrounds for kind in Kind)
        self._pools = {pool.kind: pool for pool in pools if pool.is_broad()}

    def comparator(self, drug: str, reporting: dict[Kind, int]) -> _Comparator | None:
        """Reviews stand in for a kind that has no counts, as they too are in lay words."""
        shares: dict[_Pool, float] = defaultdict(float)
        for kind, count in reporting.items():
            if not (pool := self._pools.get(kind) or self._pools.get(Kind.REVIEW)):
                return None
            shares[pool] += count / sum(reporting.values())
        return _Comparator(drug, shares) if shares else None


def ranked(report: Report, drug: str, comparison: Comparison) -> Report:
    """The report with its findings scored and in rank order."""
    comparator = comparison.comparator(drug, report.documents.reporting_by_kind)
    summary = comparator.summary() if comparator else None

    def rank(findings: list[Finding]) -> list[Finding]:
        return sorted(map(score, findings), key=ranking.by_score)

    def score(finding: Finding) -> Finding:
        table = None
        # Wordings that no dictionary knows are grouped anew in each run, so no other drug has their id.
        if comparator and summary and finding.system:
            table = comparator.table(finding, report.documents.reporting)
            finding = finding.model_copy(update={"compared_with": summary.comparator})
        return ranking.scored(finding, report.documents.independent, table)

    lists = {name: rank(getattr(report, name)) for name in ("findings", "single_reports", "lone_serious")}
    lists["single_reports"] = ranking.serious_first(lists["single_reports"])
    return report.model_copy(update={**lists, "background": summary})
