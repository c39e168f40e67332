"""The routes that record a reviewer's decision, and that undo one."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Path
from pydantic import BaseModel, ConfigDict, Field

from labelgap.core import limits
from labelgap.core.drug import drug_key
from labelgap.core.label import Status
from labelgap.review import history
from labelgap.review.decisions import FindingChoice, PageChoice, PassageChoice
from labelgap.review.recording import DecisionRecorder, undo
from labelgap.review.results import ResultRepository
from labelgap.store.decisions import Decision
from labelgap.web.access import Reviewer
from labelgap.web.dependencies import Latest, Results
from labelgap.web.problems import documented

router = APIRouter(responses=documented(_404="There is no such thing.", _422="It cannot be decided so."))

LARGEST_ID = 2**63 - 1

Name = Annotated[str, Field(min_length=1, max_length=limits.TERM_CHARACTERS)]
EffectId = Annotated[Name, Field(description="The `effect_id` of a finding or a FAERS signal.")]
Key = Annotated[str, Field(min_length=1, description="A passage's `document`.")]


class _DecisionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    note: str = Field(default="", max_length=limits.NOTE_CHARACTERS, description="Why, for the history.")
    run: Name | None = Field(default=None, description="The run that was looked at. By default, the page's.")


class OnFinding(_DecisionRequest):
    subject: Literal["finding"] = Field(description="Decide on a finding.")
    effect_id: EffectId
    choice: FindingChoice = Field(description="For a finding or a signal.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.decide(self.effect_id, self.choice)


class OnSignal(_DecisionRequest):
    subject: Literal["signal"] = Field(description="Decide on a FAERS signal.")
    effect_id: EffectId
    choice: FindingChoice = Field(description="For a finding or a signal.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.decide_signal(self.effect_id, self.choice)


class OnVerdict(_DecisionRequest):
    subject: Literal["verdict"] = Field(description="Overrule the label's verdict.")
    effect_id: EffectId
    choice: Literal["unlisted", "related", "listed"] = Field(description="For a verdict.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.overrule(self.effect_id, Status(self.choice))


class Merge(_DecisionRequest):
    subject: Literal["merge"] = Field(description="Merge a finding into another effect.")
    effect_id: EffectId
    target: Name = Field(description="The name of the effect that it joins.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.merge(self.effect_id, self.target)


class OnPassage(_DecisionRequest):
    subject: Literal["passage"] = Field(description="Judge one of a finding's passages.")
    effect_id: EffectId
    document: Key
    choice: PassageChoice = Field(description="For a passage.")
    target: Name | None = Field(default=None, description="With `wrong effect`: the right one's name.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.judge_passage(self.effect_id, self.document, self.choice, self.target)


class OnPage(_DecisionRequest):
    subject: Literal["page"] = Field(description="Judge whether a document is relevant.")
    document: Key
    choice: PageChoice = Field(description="For a page.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.judge_page(self.document, self.choice)


class Missed(_DecisionRequest):
    subject: Literal["missed"] = Field(description="Add an effect that the reader missed.")
    document: Key
    words: str = Field(
        min_length=1, max_length=limits.NAME_CHARACTERS, description="As the document has them."
    )
    start: int = Field(
        default=0, ge=0, description="If the words occur twice, those nearest to this offset count."
    )
    effect: Name | None = Field(default=None, description="Its name. By default, what the words mean.")

    def record(self, recorder: DecisionRecorder) -> Decision:
        return recorder.mark_missed(self.document, self.words, self.start, self.effect)


class Recorded(history.HistoryEntry):
    outcome: str = Field(description="What a decision on a page or a missed effect did to the counts.")


DecisionRequest = Annotated[
    OnFinding | OnSignal | OnVerdict | Merge | OnPassage | OnPage | Missed, Body(discriminator="subject")
]


@router.post("/api/drugs/{name}/decisions", status_code=201)
def decide(asked: DecisionRequest, latest: Latest, results: Results, user: Reviewer) -> Recorded:
    """Add a decision to the drug's history. It shows at once, wherever the drug's findings do."""
    # A newer run may have finished while the reviewer was reading.
    looked_at = (
        results.latest(drug_key(latest.report.drug.ingredients), asked.run or latest.report.run) or latest
    )
    recorder = DecisionRecorder(results.workspace, looked_at, user.name, asked.note)
    decision = asked.record(recorder)
    outcome = history.outcome(decision, looked_at, results.over(looked_at.report))
    return Recorded(**dict(_entry(decision, results)), outcome=outcome)


@router.post("/api/decisions/{decision_id}/undo", status_code=201)
def undo_decision(
    decision_id: Annotated[int, Path(ge=1, le=LARGEST_ID)], results: Results, user: Reviewer
) -> history.HistoryEntry:
    """Take a decision back. It stays in the history."""
    decisions = results.workspace.store.decisions
    decision = decisions.get(decision_id)
    if decision is None:
        raise HTTPException(404, "There is no such decision.")
    return _entry(undo(decisions, decision, user.name), results)


def _entry(decision: Decision, results: ResultRepository) -> history.HistoryEntry:
    return history.entries([decision], [decision], results.workspace.store.documents)[0]
