"""Try a candidate and the serving models on the same frozen examples."""

from collections.abc import Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from labelgap.core.progress import silent
from labelgap.models.versions import ModelKind, ScoreComparison
from labelgap.reading.annotated import Annotated
from labelgap.relevance.judgement import NONE, Judgement
from labelgap.run.resources import Resources
from labelgap.store.store import Store
from labelgap_training.nightly.judgements import UPHELD, Judged, blamed, covers
from labelgap_training.nightly.written import written_texts
from labelgap_training.relevance.examples import annotate_each

# What a model said, as yes, no or the chance of yes, and what is true.
Answers = Sequence[tuple[float, bool]]


class Read(NamedTuple):
    written: list[Annotated]
    judged: list[Annotated]


class Gate:
    def __init__(self, store: Store, serving: Resources, judged: Sequence[Judged]) -> None:
        self._store = store
        self._serving = serving
        self._written = written_texts(serving)
        self._judged = [one for one in judged if one.frozen]
        self._serving_read = self._read(serving)
        # Settled once, so that both models are held to the same truth.
        read = zip(self._judged, self._serving_read.judged, strict=True)
        self._truth = [one.answer(annotated, serving.vocabulary) for one, annotated in read]

    def trials(self, candidate: Resources, part: ModelKind) -> dict[str, ScoreComparison]:
        read = self._read(candidate) if part is ModelKind.TAGGER else self._serving_read
        before = dict(self._answers(self._serving, self._serving_read, part))
        return {
            name: ScoreComparison(
                examples=len(answers), serving=figure(before[name]), candidate=figure(answers)
            )
            for name, answers in self._answers(candidate, read, part)
            if answers
        }

    def _answers(self, resources: Resources, read: Read, part: ModelKind) -> Iterator[tuple[str, Answers]]:
        """A tagger changes what the network sees, so it is tried on the documents too."""
        written, judged = read
        said = _judge(resources, written, [one.drug for one in self._written])
        shipped = [(judgement, bool(one.effects)) for judgement, one in zip(said, self._written, strict=True)]
        yield "shipped documents", [(judgement.relevant, truth) for judgement, truth in shipped]
        # These texts are clear, so a network can be much worse before one of its answers turns.
        yield "shipped documents' chances", [(judgement.chance, truth) for judgement, truth in shipped]
        said = _judge(resources, judged, [one.drug for one in self._judged])
        yield (
            "reviewers' documents",
            [(judgement.relevant, t != NONE) for judgement, t in zip(said, self._truth, strict=True) if t],
        )
        if part is ModelKind.TAGGER:
            yield "shipped passages", list(self._written_passages(written))
            yield "reviewers' passages", list(self._judged_passages(judged))

    def _written_passages(self, read: Sequence[Annotated]) -> Iterator[tuple[bool, bool]]:
        """Whether each marked effect is blamed on the drug, and whether anything else in each text is."""
        for one, annotated in zip(self._written, read, strict=True):
            claims = {mention for mention, _ in blamed(annotated, one.drug)}
            found = [{m for m in claims if start < m.end and m.start < end} for start, end in one.effects]
            yield from ((bool(mentions), True) for mentions in found)
            yield bool(claims.difference(*found)), False

    def _judged_passages(self, read: Sequence[Annotated]) -> Iterator[tuple[bool, bool]]:
        for one, annotated in zip(self._judged, read, strict=True):
            for decision in one.passages:
                said = any(covers(decision, mention) for mention, _ in blamed(annotated, one.drug))
                yield said, decision.choice in UPHELD

    def _read(self, resources: Resources) -> Read:
        written = resources.annotate([one.text for one in self._written])
        return Read(
            written, annotate_each([one.document for one in self._judged], self._store, resources, silent)
        )


def figure(answers: Answers) -> float:
    """100 less the mean squared error, which for yes and no is accuracy.

    Each class counts alike, so that a model gains nothing by leaning towards the commoner answer.
    """
    classes = {truth for _, truth in answers}
    errors = (mean((float(said) - c) ** 2 for said, truth in answers if truth == c) for c in classes)
    return round(100 * (1 - mean(errors)), 2)


def _judge(resources: Resources, read: Sequence[Annotated], drugs: Sequence[str]) -> list[Judgement]:
    return resources.relevance.judge(list(zip(read, drugs, strict=True)))
