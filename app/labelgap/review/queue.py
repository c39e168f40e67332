"""Filter and sort a drug's findings into the queue that a reviewer works through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from labelgap.core import limits
from labelgap.core.label import Status
from labelgap.findings import ranking
from labelgap.findings.report import Finding
from labelgap.review.decisions import FindingChoice
from labelgap.review.lookup import Sought, Whereabouts, place_of, whereabouts
from labelgap.review.reviewed import Reviewed

_ORDERS: dict[str, Callable[[Finding], Any]] = {
    "reports": lambda finding: (-finding.reports, ranking.by_score(finding)),
    # The interval's lower end, so that two reports against none don't lead.
    "ratio": lambda f: (-f.disproportion.prr.low if f.disproportion else 0, ranking.by_score(f)),
    "name": lambda finding: finding.effect.lower(),
}


@dataclass(frozen=True, slots=True)
class Filters:
    q: Annotated[str, Field(max_length=limits.NAME_CHARACTERS)] = ""
    among: Literal["ranked", "single"] = "ranked"
    verdict: Literal["beyond", "unlisted", "related", "listed", "all"] = "beyond"
    decision: Literal["any", "open", "confirmed", "refuted", "already known", "monitor", "unsure"] = "any"
    source: str = ""
    serious: bool = False
    sort: Literal["score", "reports", "ratio", "name"] = "score"


def queue(reviewed: Reviewed, filters: Filters, wanted: Sought | None = None) -> list[Finding]:
    """Returns the findings that pass the filters, sorted. `wanted` is what the filters' words mean."""
    wanted = wanted or Sought(filters.q.strip())
    chosen = [f for f in _in_rank_order(reviewed, filters) if _passes(f, filters) and wanted.fits_finding(f)]
    return chosen if filters.sort == "score" else sorted(chosen, key=_ORDERS[filters.sort])


def elsewhere(
    reviewed: Reviewed, filters: Filters, wanted: Sought, shown: Sequence[Finding]
) -> list[Whereabouts]:
    """Where the typed effect, or else the chosen decision, is besides the findings shown."""
    if wanted.words:
        places = whereabouts(reviewed, wanted)
    else:
        decided = (f for f in reviewed.findings.values() if filters.decision in choices_on(f))
        places = [place_of(finding, reviewed) for finding in decided]
    ids = {finding.effect_id for finding in shown}
    return [place for place in places if place.effect_id not in ids or place.where in ("faers", "set aside")]


def choices_on(finding: Finding) -> set[str]:
    """What was decided on a finding, and on the effects that were then merged into it."""
    return {decided.choice for decided in (finding.decision, *finding.merged_decisions.values()) if decided}


def _in_rank_order(reviewed: Reviewed, filters: Filters) -> list[Finding]:
    """Filtering by a decision also finds what is in no list, such as a refuted finding."""
    single = filters.among == "single"
    listed = reviewed.report.below_floor() if single else reviewed.report.findings
    if filters.decision in ("any", "open"):
        return listed
    seen = {finding.effect_id for finding in (*listed, *reviewed.report.findings)}
    others = (
        f for f in reviewed.findings.values() if f.effect_id not in seen and (f.reports < 2 or not single)
    )
    return [*listed, *sorted(others, key=ranking.by_score)]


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
    decisions = {"any", *choices_on(finding), "open" if is_open(finding) else None}
    return (
        filters.verdict in verdicts
        and filters.decision in decisions
        and (finding.serious or not filters.serious)
        and (not filters.source or filters.source in finding.counts.by_source)
    )
