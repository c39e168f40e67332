"""Filter and sort a drug's findings into the queue that a reviewer works through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from labelgap.core.label import Status
from labelgap.findings import ranking
from labelgap.findings.report import Finding
from labelgap.review.decisions import FindingChoice
from labelgap.review.reviewed import Reviewed

_ORDERS: dict[str, Callable[[Finding], Any]] = {
    "score": ranking.by_score,
    "reports": lambda finding: (-finding.reports, ranking.by_score(finding)),
    # The interval's lower end, so that two reports against none don't lead.
    "ratio": lambda f: (-f.disproportion.prr.low if f.disproportion else 0, ranking.by_score(f)),
    "name": lambda finding: finding.effect.lower(),
}


@dataclass(frozen=True, slots=True)
class Filters:
    q: str = ""
    verdict: Literal["beyond", "unlisted", "related", "listed", "all"] = "beyond"
    decision: Literal["any", "open", "confirmed", "refuted", "already known", "monitor", "unsure"] = "any"
    source: str = ""
    serious: bool = False
    sort: Literal["score", "reports", "ratio", "name"] = "score"


def queue(reviewed: Reviewed, filters: Filters) -> list[Finding]:
    """Returns the findings that pass the filters, sorted. Filtering by a decision includes unranked ones."""
    ranked_only = filters.decision in ("any", "open")
    findings = reviewed.report.findings if ranked_only else reviewed.findings.values()
    return sorted((f for f in findings if _passes(f, filters)), key=_ORDERS[filters.sort])


def is_open(finding: Finding) -> bool:
    """Whether a finding awaits a decision: it has none, or has grown and is not confirmed or known."""
    decision = finding.decision
    if decision is None:
        return True
    return decision.grown and decision.choice not in (FindingChoice.CONFIRMED, FindingChoice.KNOWN)


def next_open(findings: Sequence[Finding], place: int | None) -> Finding | None:
    """Returns the first open finding after the index `place`, wrapping round to the start."""
    others = findings if place is None else [*findings[place + 1 :], *findings[:place]]
    return next(filter(is_open, others), None)


def _passes(finding: Finding, filters: Filters) -> bool:
    verdicts = {"all", finding.status, *(["beyond"] if finding.status is not Status.LISTED else [])}
    decisions = {"any", finding.decision and finding.decision.choice, "open" if is_open(finding) else None}
    names = (finding.effect, finding.system or "", *finding.counts.forms, *finding.includes)
    return (
        filters.verdict in verdicts
        and filters.decision in decisions
        and (finding.serious or not filters.serious)
        and (not filters.source or filters.source in finding.counts.by_source)
        and any(filters.q.strip().lower() in name.lower() for name in names)
    )
