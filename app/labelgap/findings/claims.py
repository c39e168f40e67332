"""A document as one run sees it."""

from dataclasses import dataclass
from typing import Any

from labelgap.core.document import Document, Reporter
from labelgap.core.mention import Effect, Mention, Role
from labelgap.findings.report import Evidence
from labelgap.reading.annotated import Annotated
from labelgap.reading.text.sentences import sentences
from labelgap.relevance.judgement import Judgement

# How far a passage may reach on each side of its effect.
CONTEXT_CHARACTERS = 220


@dataclass(frozen=True, slots=True)
class RunDocument:
    document: Document
    source: str
    annotated: Annotated
    judgement: Judgement
    # Copies of one report share a group.
    group: int

    @property
    def reporter(self) -> Reporter:
        return self.document.reporter or self.annotated.reading.reporter

    def reference(self, start: int, end: int) -> dict[str, Any]:
        """The fields of an `Excerpt` of this document."""
        document = self.document
        return {
            "document": document.key,
            "source": self.source,
            "kind": document.kind,
            "offset": start,
            "length": end - start,
            "date": document.date,
            "product": document.product,
            "study_type": document.study_type,
        }


@dataclass(frozen=True, slots=True)
class Claim:
    """One mention of one effect."""

    item: RunDocument
    mention: Mention
    effect: Effect
    # It could be a slip of the models.
    doubtful: bool = False

    def evidence(self, drug: str, copies: int = 0) -> Evidence:
        mention, reading = self.mention, self.item.annotated.reading
        start, end = passage_around(self.item.document.text, mention.start, mention.end)
        blamed = {m.drug for m in reading.mentions if m.start == mention.start and m.role is Role.ADVERSE}
        return Evidence(
            **self.item.reference(start, end),
            start=mention.start - start,
            end=mention.end - start,
            reporter=self.reporter,
            form=self.effect.name,
            confidence=round(mention.confidence, 3),
            copies=copies,
            doubtful=self.doubtful,
            withdrawal=mention.withdrawal,
            dose=mention.dose,
            onset=mention.onset,
            dechallenge=mention.dechallenge,
            rechallenge=mention.rechallenge,
            also_blamed=sorted(other for other in blamed if other and other != drug),
            other_drugs=sorted({name.drug for name in reading.drugs} - {drug}),
        )

    @property
    def reporter(self) -> Reporter:
        """What the writer declared beats the reader's guess, but a patient can still pass on hearsay."""
        declared = self.item.document.reporter
        passed_on = self.mention.reporter is not self.item.annotated.reading.reporter
        return declared if declared and not passed_on else self.mention.reporter


def passage_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole sentences near a span. A run-on that reaches too far is cut between words."""
    low, high = max(0, start - CONTEXT_CHARACTERS), min(len(text), end + CONTEXT_CHARACTERS)
    spans = [(low + first, low + last) for first, last in sentences(text[low:high])]
    starts = [first for first, _ in spans[1 if low else 0 :] if first <= start]
    ends = [last for _, last in spans[: -1 if high < len(text) else None] if last >= end]
    return (
        starts[0] if starts else text.find(" ", low, start) + 1 or low,
        ends[-1] if ends else max(end, text.rfind(" ", end, high)),
    )
