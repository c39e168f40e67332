"""Weigh reports, score findings, and say why each stands where it does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import prod
from typing import TypeVar

from labelgap.core.document import Kind, Reporter
from labelgap.core.label import Status
from labelgap.findings import thresholds
from labelgap.findings.disproportion import Disproportion, disproportion
from labelgap.findings.report import Counts, Evidence, FaersEvidence, FaersSignal, Finding, Strength

OTHER_DRUGS_SHOWN = 5
_STRENGTHS = list(Strength)
_STUDIES = {
    Strength.TRIAL: "trials or meta-analyses",
    Strength.OBSERVATIONAL: "observational studies",
    Strength.CASE_REPORT: "case reports",
}

Key = TypeVar("Key", str, int)


def weight(evidence: Evidence) -> float:
    """How much one report adds to a score. A first-hand one without details, read with certainty, adds 1."""
    return evidence.confidence * weight_if_sure(evidence)


def weight_if_sure(evidence: Evidence) -> float:
    """A report's weight by what it says and who says it, before the reader's confidence scales it."""
    detail = (
        thresholds.ONSET_BONUS * bool(evidence.onset)
        + thresholds.DECHALLENGE_BONUS * evidence.dechallenge
        + thresholds.RECHALLENGE_BONUS * evidence.rechallenge
    )
    voice = thresholds.HEARSAY_WEIGHT if evidence.reporter is Reporter.HEARSAY else 1.0
    return voice * (1 + detail) / (1 + len(evidence.also_blamed))


def is_clear(evidence: Evidence) -> bool:
    return evidence.confidence >= thresholds.CLEAR and not evidence.doubtful


def by_strength(evidence: Evidence) -> tuple[bool, int, int, float]:
    """The order of a finding's passages: the clear ones first, and among them the strongest kind."""
    merit = weight(evidence) if (clear := is_clear(evidence)) else evidence.confidence
    # A review is about its drug. Elsewhere, "it" may be anything.
    unnamed = not (evidence.names_drug or evidence.kind is Kind.REVIEW)
    doubts = unnamed + (evidence.confidence < thresholds.VERY_CLEAR)
    return not clear, _STRENGTHS.index(evidence.strength), doubts, -merit


def count(reports: Sequence[Evidence]) -> Counts:
    """A finding's reports, counted by source, kind, year and so on."""
    return Counts(
        merged=sum(report.copies for report in reports),
        weight=round(sum(map(weight, reports)), 2),
        forms=_commonest(report.form for report in reports),
        by_source=_commonest(report.source for report in reports),
        by_kind=_commonest(report.kind.value for report in reports),
        by_reporter=_commonest(report.reporter.value for report in reports),
        by_product=_commonest(report.product for report in reports),
        by_study_type=_commonest(report.study_type for report in reports),
        by_strength=dict(Counter(sorted((report.strength for report in reports), key=_STRENGTHS.index))),
        by_year=dict(sorted(Counter(report.date.year for report in reports if report.date).items())),
        with_onset=sum(bool(report.onset) for report in reports),
        with_dechallenge=sum(report.dechallenge for report in reports),
        with_rechallenge=sum(report.rechallenge for report in reports),
        on_withdrawal=sum(report.withdrawal for report in reports),
        shared_blame=sum(bool(report.also_blamed) for report in reports),
        other_drugs=_commonest(
            (drug for report in reports for drug in report.other_drugs), OTHER_DRUGS_SHOWN
        ),
    )


def scored(finding: Finding, documents: int, against: Disproportion | None) -> Finding:
    """The finding with its score, and the sentence that explains it. Change the ranking here."""
    related = is_only_related(finding)
    said = finding.counts.weight
    amount = max(said - thresholds.SLIP_SHARE * finding.named_otherwise, thresholds.KEPT_SHARE * said)
    if related:
        # Very many reports of something close to a listed effect are that effect, in other words.
        amount = min(amount, thresholds.RELATED_MOST)
    ic = max(-thresholds.IC_BELOW, min(thresholds.IC_ABOVE, against.ic.value)) if against else 0
    faers = min(1, faers_strength(finding.faers_evidence) / thresholds.FAERS_IC_REACH)
    score = prod(
        [
            amount**thresholds.REPORTS_POWER,
            2 ** (ic * thresholds.IC_POWER),
            1 + thresholds.BONUS_PER_FURTHER_KIND * max(0, len(finding.counts.by_kind) - 1),
            1 + thresholds.FAERS_BONUS * faers,
            (1 + len(finding.listed_in_class)) ** thresholds.CLASS_POWER,
            thresholds.SERIOUS_FACTOR if finding.serious else 1,
            thresholds.RELATED_FACTOR if related else 1,
            1 if finding.system else thresholds.OWN_WORDS_FACTOR,
        ]
    )
    why = _why(finding, documents, against)
    return finding.model_copy(update={"score": round(score, 2), "why": why, "disproportion": against})


def faers_strength(evidence: FaersEvidence | None) -> float:
    """The lower end of the IC if the FAERS reports, less likely duplicates, are a signal. Otherwise 0."""
    if not (evidence and (table := evidence.disproportion)):
        return 0
    return signal_strength(
        disproportion(table.a - (evidence.likely_duplicates or 0), table.b, table.c, table.d)
    )


def signal_strength(table: Disproportion | None) -> float:
    return max(0, table.ic.low) if table and table.a >= thresholds.SIGNAL_REPORTS else 0


def is_only_related(finding: Finding | FaersSignal) -> bool:
    """A graver form of a listed effect is `related` too, but ranks as if it were unlisted."""
    return finding.status is Status.RELATED and not finding.graver


def by_score(finding: Finding) -> tuple[int, float, int, str]:
    """Listed effects come last."""
    return _last(finding), -finding.score, -finding.reports, finding.effect


def by_reports(finding: Finding) -> tuple[int, float, float, str]:
    return _last(finding), -finding.reports, -finding.score, finding.effect


def serious_first(findings: Iterable[Finding]) -> list[Finding]:
    """The order of single reports. With one report each, the score puts the most specific first."""
    return sorted(findings, key=lambda finding: (not finding.serious, by_score(finding)))


def _last(finding: Finding) -> bool:
    return finding.status is Status.LISTED


def _why(finding: Finding, documents: int, against: Disproportion | None) -> str:
    counts = finding.counts
    first_hand = sum(counts.by_reporter.get(voice, 0) for voice in (Reporter.PATIENT, Reporter.CAREGIVER))
    parts = [
        (True, f"Reported in {finding.reports} of {documents:,} documents"),
        *(
            (n, f"{n} {kind if n == 1 else _STUDIES[kind]}")
            for kind, n in counts.by_strength.items()
            if kind in _STUDIES
        ),
        (first_hand, f"{first_hand} first-hand"),
        (len(counts.by_kind) > 1, "in " + " and ".join(f"{kind}s" for kind in counts.by_kind)),
        (counts.with_onset, f"{counts.with_onset} with a time to onset"),
        (counts.with_dechallenge, f"{counts.with_dechallenge} better after stopping"),
        (counts.with_rechallenge, f"{counts.with_rechallenge} back on restarting"),
        (counts.shared_blame, f"{counts.shared_blame} also blaming another drug"),
        (against, _against(against, finding.compared_with)),
        (finding.listed_in_class, f"listed for {len(finding.listed_in_class)} more of its class"),
        (faers_strength(finding.faers_evidence), _raised_by(finding.faers_evidence)),
        (
            finding.named_otherwise > finding.reports,
            f"ranked lower since {finding.named_otherwise:,} name it without blaming the drug",
        ),
        (finding.serious, "and serious"),
    ]
    return ", ".join(words for applies, words in parts if applies) + "."


def _against(table: Disproportion | None, comparator: str) -> str:
    return f"said {2**table.ic.value:.1f} times as often as expected from {comparator}" if table else ""


def _raised_by(faers: FaersEvidence | None) -> str:
    if not (faers and faers.disproportion):
        return ""
    times = f"{2**faers.disproportion.ic.value:.1f} times as many as expected from {faers.background}"
    return f"ranked higher for {faers.reports:,} FAERS reports ({times})"


def _commonest(values: Iterable[Key | None], limit: int | None = None) -> dict[Key, int]:
    return dict(Counter(value for value in values if value).most_common(limit))
