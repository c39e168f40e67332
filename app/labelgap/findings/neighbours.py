"""Tie together the effects that may split one signal, such as palpitations and a fast heart rate."""

from collections.abc import Sequence

from labelgap.core.label import Status
from labelgap.findings.report import Finding, Neighbour
from labelgap.labels.verdict.closeness import EffectGraph

MOST_NEIGHBOURS = 4


def add_neighbours(findings: Sequence[Finding], graph: EffectGraph) -> None:
    """Gives each finding beyond the label the others that the dictionary links it to."""
    beyond = {f.effect_id: f for f in findings if f.system and f.status is not Status.LISTED}
    for finding in beyond.values():
        linked = (beyond[id_] for id_ in graph.linked(finding.effect_id) if id_ in beyond)
        finding.neighbours = _named(list(linked))


def with_recounted_neighbours(findings: dict[str, Finding]) -> dict[str, Finding]:
    """The same findings, by effect id, after some have lost reports or gone."""

    def recounted(finding: Finding) -> Finding:
        now = _named([findings[one.effect_id] for one in finding.neighbours if one.effect_id in findings])
        return finding if now == finding.neighbours else finding.model_copy(update={"neighbours": now})

    return {effect_id: recounted(finding) for effect_id, finding in findings.items()}


def _named(findings: Sequence[Finding]) -> list[Neighbour]:
    largest = sorted((f for f in findings if f.reports), key=lambda f: (-f.reports, f.effect))
    return [Neighbour(effect=f.effect, effect_id=f.effect_id, reports=f.reports) for f in largest][
        :MOST_NEIGHBOURS
    ]
