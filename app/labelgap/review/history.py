"""Describe a drug's decisions for its History tab and for the API."""

import datetime
import textwrap
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from labelgap.core.document import Document
from labelgap.findings.report import Finding
from labelgap.review.corrections import Corrections
from labelgap.review.decisions import PageChoice, PassageChoice
from labelgap.review.reviewed import Reviewed
from labelgap.review.wording import counted
from labelgap.store.decisions import Decision, ReviewContext, Subject, in_force
from labelgap.store.documents import Documents

PAGE_CHARACTERS = 90


class HistoryEntry(BaseModel):
    id: int
    when: datetime.datetime
    user: str
    subject: Subject
    choice: str
    summary: str
    note: str
    state: Literal["stands", "replaced", "undone", "undo"]
    undoes: int | None
    effect_id: str | None
    effect: str | None
    target_id: str | None
    document: str | None
    page: str | None = Field(description="The document's title or opening words. Null once it is erased.")
    words: str | None = Field(description="The words that were judged or marked in it.")
    start: int | None
    end: int | None
    removed: int = Field(description="Documents that it rested on and that have since been erased.")
    seen: ReviewContext


def entries(
    shown: Sequence[Decision], history: Sequence[Decision], documents: Documents
) -> list[HistoryEntry]:
    """Describes the decisions in `shown`. The drug's whole `history` tells whether each still stands."""
    states = {d.id: "undo" for d in history if d.undoes} | {d.undoes: "undone" for d in history if d.undoes}
    states |= {decision.id: "stands" for decision in in_force(history)}
    stored = documents.get(list({key for decision in shown for key in _rests_on(decision)}))
    return [_entry(d, states.get(d.id, "replaced"), stored) for d in shown]


def on_finding(reviewed: Reviewed, finding: Finding) -> list[Decision]:
    """What was decided about a finding, its passages and the effects merged into it, newest first."""
    effect_id, corrections = finding.effect_id, reviewed.corrections
    inherited = {signed.id for signed in (finding.decision, finding.overruled) if signed}
    pages = {evidence.document for evidence in reviewed.passages(finding)}
    return [
        decision
        for decision in reversed(reviewed.history)
        if decision.id in inherited
        or (decision.subject is Subject.PAGE and decision.document in pages)
        or effect_id in map(corrections.final, _effects(decision, corrections))
    ]


def summary(decision: Decision) -> str:
    effect, choice = decision.effect, decision.choice
    match decision.subject:
        case Subject.FINDING:
            words = f"{effect}: {choice}"
        case Subject.SIGNAL:
            words = f"FAERS signal {effect}: {choice}"
        case Subject.VERDICT:
            words = f"{effect}: verdict set to {choice}"
        case Subject.MERGE:
            words = f"{effect} merged into {decision.target}"
        case Subject.PASSAGE if decision.target:
            words = f"passage moved from {effect} to {decision.target}"
        case Subject.PASSAGE if choice == PassageChoice.RIGHT:
            words = f"passage on {effect}: right"
        case Subject.PASSAGE:
            words = f"passage on {effect}: not counted ({choice})"
        case Subject.MISSED:
            words = f"missed effect marked: {effect}"
        case Subject.PAGE:
            words = f"page marked {choice}"
    return f"Undid “{words}”" if decision.undoes else words[:1].upper() + words[1:]


def outcome(decision: Decision, before: Reviewed, after: Reviewed) -> str:
    """What judging a page, or marking an effect in it, did to the counts. Empty for other decisions."""
    if decision.subject not in (Subject.PAGE, Subject.MISSED) or not (key := decision.document):
        return ""
    was, now = ({e.effect_id: e for e in each.counted_on([key])[key]} for each in (before, after))
    if added := [now[id_] for id_ in now if id_ not in was]:
        return (
            "It now counts for "
            + ", ".join(f"{e.effect} ({counted(e.reports, 'report')})" for e in added)
            + "."
        )
    if dropped := [was[id_].effect for id_ in was if id_ not in now]:
        return f"It no longer counts for {', '.join(dropped)}."
    if decision.choice == PageChoice.RELEVANT and not now:
        return "No effect was found in it, so add the one that was missed."
    return ""


def _effects(decision: Decision, corrections: Corrections) -> list[str]:
    if decision.subject is Subject.SIGNAL:
        return []
    return [
        id_ for id_ in (decision.effect_id, decision.target_id, corrections.applied.get(decision.id)) if id_
    ]


def _rests_on(decision: Decision) -> set[str]:
    spans = (*decision.seen.spans, *decision.seen.brought)
    return {decision.document} if decision.document else {key for key, _, _ in spans}


def _page(document: Document) -> str:
    opening = textwrap.shorten(
        (document.title or document.text)[: 2 * PAGE_CHARACTERS], PAGE_CHARACTERS, placeholder="…"
    )
    details = ", ".join(str(each) for each in (document.kind, document.product, document.date) if each)
    return f"“{opening}” ({details})"


def _entry(decision: Decision, state: str, stored: Mapping[str, Document]) -> HistoryEntry:
    document = stored.get(decision.document or "")
    plain = {name: getattr(decision, name) for name in HistoryEntry.model_fields if hasattr(decision, name)}
    worked_out = {
        "when": decision.created,
        "summary": summary(decision),
        "state": state,
        "removed": len(_rests_on(decision) - stored.keys()),
        "page": document and _page(document),
        "words": document.text[decision.start : decision.end] if document and decision.end else None,
    }
    return HistoryEntry.model_validate(plain | worked_out)
