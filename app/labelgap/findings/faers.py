"""Add one drug's FAERS counts to its report: to each finding, and as signals of their own."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.findings import ranking, thresholds
from labelgap.findings.disproportion import Disproportion, disproportion
from labelgap.findings.report import FaersEvidence, FaersSignal, FaersSummary, Finding
from labelgap.labels.verdict.closeness import EffectGraph


@dataclass(frozen=True, slots=True)
class FaersEvent:
    """What FAERS has on one drug and one effect."""

    effect: Effect
    # The reports with each coded term that counts as this effect, commonest first.
    terms: dict[str, int]
    evidence: FaersEvidence
    is_reaction: bool


@dataclass(frozen=True, slots=True)
class DrugFaers:
    """What FAERS has on one drug, whether from openFDA or from imported files."""

    summary: FaersSummary
    # By effect id.
    events: dict[str, FaersEvent] = field(default_factory=dict)
    # The ids of the effects that its reports say it was taken for.
    indications: frozenset[str] = frozenset()


def two_by_two(both: int, with_drug: int, with_event: int, everything: int) -> Disproportion | None:
    """The table for these numbers of reports. None if they don't add up, or there is no other drug."""
    cells = both, with_drug - both, with_event - both, everything - with_drug - with_event + both
    return disproportion(*cells) if min(cells) >= 0 and everything > with_drug else None


def add_to_findings(findings: Iterable[Finding], faers: DrugFaers) -> None:
    summary = faers.summary
    # Without a background, as in a selection by event, an effect that is absent may just have been left out.
    is_whole = not summary.cut and (summary.background or summary.reports == 0)
    for finding in findings:
        if event := faers.events.get(finding.effect_id):
            finding.faers, finding.faers_evidence = event.terms, event.evidence
        # FAERS may have other words for an effect that no dictionary knows.
        elif finding.system and is_whole:
            finding.faers, finding.faers_evidence = (
                {},
                FaersEvidence(reports=0, background=summary.background),
            )


def find_signals(
    faers: DrugFaers, judge: Callable[[Sequence[Effect]], list[Verdict]], graph: EffectGraph
) -> tuple[list[FaersSignal], list[str]]:
    """The disproportionate reactions in rank order, and the names of those left out as indications."""
    reactions = (event for event in faers.events.values() if event.is_reaction)
    events = [event for event in reactions if ranking.signal_strength(event.evidence.disproportion)]
    judged = list(zip(events, judge([event.effect for event in events]), strict=True))
    treated = {
        e.effect: graph.near(e.effect.id) if e.effect.known else {}
        for e, v in judged
        if v.indication or e.effect.id in faers.indications
    }
    near = {id_: illness.name for illness, ids in treated.items() for id_ in ids}
    signals = [_signal(e, verdict, near.get(e.effect.id)) for e, verdict in judged if e.effect not in treated]
    return sorted(signals, key=by_strength), sorted(effect.name for effect in treated)


def by_strength(signal: FaersSignal) -> tuple[int, bool, float, str]:
    """Unlisted, related, listed. In each the doubtful come last, and the rest by IC and seriousness."""
    strength = ranking.faers_strength(signal)
    doubtful = bool(signal.near_indication) or not strength
    bonus = math.log2(thresholds.SERIOUS_SIGNAL_FACTOR) * signal.serious
    related = ranking.is_only_related(signal)
    return 2 * (signal.status is Status.LISTED) + related, doubtful, -strength - bonus, signal.effect


def _signal(event: FaersEvent, verdict: Verdict, near_indication: str | None) -> FaersSignal:
    return FaersSignal(
        **dict(event.evidence),
        effect=event.effect.name,
        effect_id=event.effect.id,
        system=event.effect.system,
        serious=event.effect.serious,
        near_indication=near_indication,
        terms=event.terms,
        status=verdict.status,
        reason=verdict.reason,
        graver=verdict.graver,
        label_match=verdict.match,
        label_nearest=verdict.nearest,
    )
