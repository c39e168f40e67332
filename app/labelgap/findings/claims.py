"""The documents of one run, and the claims that they make."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from labelgap.core.document import Document, Reporter
from labelgap.core.mention import Answer, DrugName, Effect, Mention, Role
from labelgap.findings.report import Evidence, RankedPassage
from labelgap.reading.annotated import Annotated
from labelgap.reading.text.parsed import ParsedText
from labelgap.relevance.judgement import Judgement
from labelgap.relevance.passages import BestPassage

# How far a passage may reach on each side of its effect.
CONTEXT_CHARACTERS = 220
# The other drugs of a report are those named within so many characters, and so many namings, of its effect.
NEARBY_CHARACTERS, NEARBY_NAMES = 5_000, 50

Placed = TypeVar("Placed", Mention, DrugName)


@dataclass(frozen=True, slots=True)
class Assessment:
    """What a document amounts to for one drug, apart from its mentions."""

    judgement: Judgement
    passage: BestPassage


@dataclass(frozen=True, slots=True)
class RunDocument:
    """A stored document with all that a run has worked out about it. Variables call it `doc`."""

    document: Document
    source: str
    annotated: Annotated
    assessment: Assessment
    # Copies of one report share a group.
    group: int
    # Those of its effects that NLM's indexers also blamed on the drug.
    indexed: frozenset[Effect] = frozenset()

    @property
    def judgement(self) -> Judgement:
        return self.assessment.judgement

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

    def ranked_passage(self) -> RankedPassage:
        passage, judgement = self.assessment.passage, self.judgement
        return RankedPassage(
            **self.reference(passage.start, passage.end),
            weight=round(passage.weight, 2),
            severity=judgement.severity,
            confidence=round(judgement.confidence, 3),
            reasons=list(judgement.reasons),
        )


@dataclass(frozen=True, slots=True)
class Claim:
    """One mention of one effect."""

    doc: RunDocument
    mention: Mention
    effect: Effect
    # It could be a slip of the models.
    doubtful: bool = False

    def evidence(self, drug: str, copies: int = 0) -> Evidence:
        """The claim as a report shows it, with the place of a passage around it."""
        mention, reading = self.mention, self.doc.annotated.reading
        start, end = passage_around(self.doc.annotated.parsed, mention.start, mention.end)
        blamed = {m.drug for m in _around(reading.mentions, mention.start, 0) if m.role is Role.ADVERSE}
        named = _around(reading.drugs, mention.start, NEARBY_CHARACTERS, NEARBY_NAMES)
        return Evidence(
            **self.doc.reference(start, end),
            start=mention.start - start,
            end=mention.end - start,
            reporter=self.reporter,
            form=self.effect.name,
            confidence=round(mention.confidence, 3),
            copies=copies,
            verified=mention.answer is Answer.HARM,
            doubtful=self.doubtful,
            indexed=self.effect in self.doc.indexed,
            names_drug=any(name.drug == drug and start <= name.start < end for name in named),
            withdrawal=mention.withdrawal,
            dose=mention.dose,
            onset=mention.onset,
            dechallenge=mention.dechallenge,
            rechallenge=mention.rechallenge,
            also_blamed=sorted(other for other in blamed if other and other != drug),
            other_drugs=sorted({name.drug for name in named} - {drug}),
        )

    @property
    def reporter(self) -> Reporter:
        """What the writer declared beats the reader's guess, but a patient can still pass on hearsay."""
        declared = self.doc.document.reporter
        passed_on = self.mention.reporter is not self.doc.annotated.reading.reporter
        return declared if declared and not passed_on else self.mention.reporter


def _around(spans: Sequence[Placed], place: int, reach: int, most: int | None = None) -> Sequence[Placed]:
    """Of spans in order, those that start within `reach` of a place: at most `most` on each side."""
    first, here, after = (
        bisect_left(spans, edge, key=lambda span: span.start)
        for edge in (place - reach, place, place + reach + 1)
    )
    return spans[max(first, here - most) : min(after, here + most)] if most else spans[first:after]


def passage_around(parsed: ParsedText, start: int, end: int) -> tuple[int, int]:
    """The whole sentences near a span. A run-on that reaches too far is cut between words."""
    text, sentences = parsed.text, parsed.sentences
    low, high = max(0, start - CONTEXT_CHARACTERS), min(len(text), end + CONTEXT_CHARACTERS)
    near = sentences[max(0, bisect_left(sentences, (low, 0)) - 1) : bisect_left(sentences, (high, 0))]
    starts = [first for first, _ in near if low <= first <= start]
    ends = [last for _, last in near if end <= last <= high]
    return (
        starts[0] if starts else text.find(" ", low, start) + 1 or low,
        ends[-1] if ends else max(end, text.rfind(" ", end, high)),
    )
