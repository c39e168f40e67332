"""The choices that a reviewer has, and the decisions that training may learn from."""

from enum import StrEnum

from labelgap.store.decisions import Decision, Subject, in_force
from labelgap.store.store import Store

GROWTH_REPORTS = 3
GROWTH_FACTOR = 1.5


class FindingChoice(StrEnum):
    CONFIRMED = "confirmed"
    REFUTED = "refuted"
    KNOWN = "already known"
    MONITOR = "monitor"
    UNSURE = "unsure"


class PassageChoice(StrEnum):
    RIGHT = "right"
    OTHER_DRUG = "other drug"
    INDICATION = "indication"
    DENIED = "denied"
    WRONG_EFFECT = "wrong effect"
    DUPLICATE = "duplicate"


class PageChoice(StrEnum):
    RELEVANT = "relevant"
    IRRELEVANT = "not relevant"


def has_grown(before: int, now: int, *, serious: bool = False) -> bool:
    """Whether a count of reports has clearly grown. For a serious effect, one more can be enough."""
    return now >= max(before + (1 if serious else GROWTH_REPORTS), before * GROWTH_FACTOR)


def training_decisions(store: Store) -> list[Decision]:
    """The merges in force, and what was said of passages, pages and missed effects of stored documents."""
    decided = in_force(store.decisions.about([Subject.PASSAGE, Subject.PAGE, Subject.MERGE, Subject.MISSED]))
    # A marked effect is a passage like any other, and what was then said of that passage has the last word.
    judged = {(d.drug, d.effect_id, d.document, d.start) for d in decided if d.subject is Subject.PASSAGE}
    decided = [
        d
        for d in decided
        if d.subject is not Subject.MISSED or (d.drug, d.effect_id, d.document, d.start) not in judged
    ]
    stored = store.documents.get([decision.document for decision in decided if decision.document])
    return [decision for decision in decided if not decision.document or decision.document in stored]
