"""The paper's two precisions, in percent."""

from collections.abc import Sequence

Figures = dict[str, float | None]


def precisions(accepted: Sequence[bool], relevant: Sequence[bool]) -> Figures:
    pairs = list(zip(accepted, relevant, strict=True))
    return {
        "accepted": sum(accepted),
        "precision_accept": percent([truth for said, truth in pairs if said]),
        "rejected": len(pairs) - sum(accepted),
        "precision_reject": percent([not truth for said, truth in pairs if not said]),
    }


def percent(right: Sequence[bool]) -> float | None:
    return round(100 * sum(right) / len(right), 1) if right else None
