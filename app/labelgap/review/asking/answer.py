"""The answer to a question: what `ask --json` prints and `/api/ask` returns."""

import datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from labelgap.core.label import Quote, Status
from labelgap.findings.report import (
    FaersEvidence,
    FaersSummary,
    Finding,
    LabelSummary,
    SetAside,
    SourceSummary,
)
from labelgap.findings.tables import FlatRow, html_table
from labelgap.review.asking.drug_lists import Unrecognised
from labelgap.review.asking.grid import Grid


class Place(StrEnum):
    """Where a label names a reaction, the weightiest first."""

    BOXED_WARNING = "boxed warning"
    WARNINGS = "warnings"
    ADVERSE_REACTIONS = "adverse reactions"
    POSTMARKETING = "postmarketing"
    ELSEWHERE = "other sections"


class LabelMention(BaseModel):
    place: Place
    words: str = Field(description="The label's own words for the effect.")
    narrower: bool = Field(description="They name a narrower effect than the one asked about.")
    quote: Quote


class ClassLabel(BaseModel):
    """What the label of another drug of the class says about the effect."""

    drug: str
    status: Status
    label_match: Quote | None = None
    drug_facts: bool = Field(default=False, description="It is an OTC label, which names few effects.")


class FoundPaper(BaseModel):
    document: str
    title: str | None
    url: str | None
    date: datetime.date | None
    study_type: str | None
    counted: bool = Field(description="It is among the reports.")


class Literature(BaseModel):
    """The search for papers on this drug and this effect."""

    searched: datetime.datetime
    sources: list[SourceSummary]
    papers: list[FoundPaper] = Field(description="The hits that name the drug, the counted ones first.")


class DrugAnswer(Finding):
    """All that is known of one drug and the effect."""

    drug: str
    ingredients: list[str]
    score: float = Field(default=0, description="How much points to this drug. It is no probability.")
    grounds: list[str] = Field(default=[], description="What speaks for the drug, and what against.")
    labels: list[LabelSummary] = Field(default=[], description="Those that were read.")
    treats: bool = Field(default=False, description="The label names the effect as what the drug treats.")
    label_mentions: list[LabelMention] = Field(default=[], description="The best quote from each place.")
    documents: int = Field(default=0, description="The independent documents about the drug that were read.")
    reporting: int = Field(default=0, description="Those of them that blame any effect on the drug.")
    set_aside: list[SetAside] = Field(default=[], description="Mentions that are not counted, by reason.")
    nearby: dict[str, int] = Field(default={}, description="The reports of close and broader effects.")
    literature: Literature | None = Field(default=None, description="Null if it was not searched.")
    faers_summary: FaersSummary | None = Field(default=None, description="Null if FAERS was not consulted.")
    faers_others: dict[str, FaersEvidence] = Field(default={}, description="By narrower or further effect.")
    drug_class: str | None = Field(default=None, description="Its first class, in the plural.")
    class_labels: list[ClassLabel] | None = Field(default=None, description="Null if several were asked.")
    notes: list[str] = Field(default=[], description="What limits this answer. Show them beside it.")
    incomplete: list[str] = Field(default=[], description="What was asked of a service and did not come.")


class Answer(BaseModel):
    effect: str | None = Field(description="What the words were taken to mean. Null if none was asked about.")
    asked: str | None = Field(description="The words themselves.")
    suggestions: list[str] = Field(default=[], description="What else they may mean, if they are not known.")
    names: list[str] = Field(description="The drugs and classes that were recognised.")
    classes: list[str]
    unrecognised: list[Unrecognised] = Field(description="Entries of the list that the answer leaves out.")
    drugs: list[DrugAnswer] = Field(description="The likeliest first. Empty if no effect was asked about.")
    grid: Grid | None = Field(description="Null unless a class was named, or no effect was.")
    notes: list[str] = Field(description="What limits the whole answer.")

    def rows(self) -> list[FlatRow]:
        """One flat row for each drug or, without an effect, for each cell of the grid."""
        if self.grid and not self.drugs:
            return self.grid.flat_rows()
        return [
            {"rank": rank}
            | each.model_dump(mode="json", include={"drug", "effect", "status", "reports", "score", "why"})
            | {"label": each.label_match and each.label_match.with_headers}
            for rank, each in enumerate(self.drugs, start=1)
        ]

    def _repr_html_(self) -> str:
        left_out = [f"Not recognised: {entry.text}" for entry in self.unrecognised]
        failed = [f"Incomplete for {each.drug}: {what}" for each in self.drugs for what in each.incomplete]
        limits = [f"For {each.drug}: {note}" for each in self.drugs for note in each.notes]
        return html_table(self.rows(), [*left_out, *failed, *limits, *self.notes])

    def with_passages(self, most: int | None) -> "Answer":
        """The answer with at most so many passages in each list."""
        drugs = [each.model_copy(update={"evidence": each.evidence[:most]}) for each in self.drugs]
        for each in drugs:
            each.set_aside = [
                own.model_copy(update={"evidence": own.evidence[:most]}) for own in each.set_aside
            ]
        return self.model_copy(update={"drugs": drugs})
