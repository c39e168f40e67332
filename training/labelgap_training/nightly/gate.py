"""Try a candidate and the serving models on the same frozen examples."""

from collections.abc import Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from labelgap.core.progress import silent
from labelgap.models.second_reader import load_head
from labelgap.models.versions import ModelKind, ScoreComparison
from labelgap.reading.annotated import Annotated
from labelgap.reading.second.network import LEAST_CHANCE, Head
from labelgap.relevance.judgement import NONE, Judgement
from labelgap.run.resources import Resources
from labelgap.store.store import Store
from labelgap_training.nightly.judgements import UPHELD, Judged, blamed, covers
from labelgap_training.nightly.questions import Questions, harms, judged_questions, rows_of, written_questions
from labelgap_training.nightly.written import plain_statements, written_texts
from labelgap_training.relevance.examples import annotate_each, read_twice

# What a model said, as yes, no or the chance of yes, and what is true.
Answers = Sequence[tuple[float, bool]]
Trial = tuple[str, ScoreComparison]
# Any refit of the last layer stirs the chances on other texts by a few tenths of a point.
ALLOWANCE = 0.5


class Read(NamedTuple):
    """The frozen texts as `find` sees them, after both readers."""

    written: list[Annotated]
    judged: list[Annotated]


def trials(
    part: ModelKind, serving: Resources, candidate: Resources, judged: Sequence[Judged], store: Store
) -> dict[str, ScoreComparison]:
    gate = Gate(store, serving, judged)
    return dict(
        gate.last_layers(candidate) if part is ModelKind.SECOND_READER else gate.readings(candidate, part)
    )


class Gate:
    def __init__(self, store: Store, serving: Resources, judged: Sequence[Judged]) -> None:
        self._store = store
        self._serving = serving
        self._written = written_texts(serving)
        self._judged = [one for one in judged if one.frozen]

    def last_layers(self, candidate: Resources) -> Iterator[Trial]:
        """Two second readers differ only in their last layers, so the network below runs once for both."""
        heads = [load_head(resources.models.second_reader) for resources in (self._serving, candidate)]
        if written := list(written_questions(self._written, self._serving)):
            shipped, before, after = map(figure, self._chances([load_head(), *heads], written))
            # Counted from the shipped layer too, so that the allowances of many nights don't add up.
            least = round(max(shipped, before) - ALLOWANCE, 2)
            scores = ScoreComparison(
                examples=len(harms(written)), serving=before, candidate=after, least=least
            )
            yield "shipped passages' chances", scores
        plain = list(written_questions(plain_statements(self._serving), self._serving))
        yield "plain statements", self._compared_answers(heads, plain)
        if judged := list(judged_questions(self._judged, self._store, self._serving, silent)):
            yield "reviewers' passages", self._compared_answers(heads, judged)

    def _compared_answers(self, heads: Sequence[Head], questions: Sequence[Questions]) -> ScoreComparison:
        said = ([(c >= LEAST_CHANCE, harm) for c, harm in own] for own in self._chances(heads, questions))
        return _compared(*said)

    def _chances(self, heads: Sequence[Head], questions: Sequence[Questions]) -> Iterator[Answers]:
        rows = rows_of(questions, self._store)
        for head in heads:
            yield list(zip(head.chances(rows.states, rows.leads).tolist(), harms(questions), strict=True))

    def readings(self, candidate: Resources, part: ModelKind) -> Iterator[Trial]:
        """For a network or a tagger. Only a tagger makes it necessary to read the texts again."""
        read = self._read(self._serving)
        # Settled once, so that both models are held to the same truth.
        pairs = zip(self._judged, read.judged, strict=True)
        truth = [one.answer(annotated, self._serving.vocabulary) for one, annotated in pairs]
        before = dict(self._answers(self._serving, read, truth, part))
        read = self._read(candidate) if part is ModelKind.TAGGER else read
        for name, after in self._answers(candidate, read, truth, part):
            if after:
                yield name, _compared(before[name], after)

    def _answers(
        self, resources: Resources, read: Read, truth: list[str | None], part: ModelKind
    ) -> Iterator[tuple[str, Answers]]:
        """A tagger changes what the network sees, so it is tried on the documents too."""
        written, judged = read
        said = _judge(resources, written, [one.drug for one in self._written])
        shipped = [(judgement, bool(one.effects)) for judgement, one in zip(said, self._written, strict=True)]
        yield "shipped documents", [(judgement.relevant, harm) for judgement, harm in shipped]
        # These texts are clear, so a network can be much worse before one of its answers turns.
        yield "shipped documents' chances", [(judgement.chance, harm) for judgement, harm in shipped]
        said = _judge(resources, judged, [one.drug for one in self._judged])
        yield (
            "reviewers' documents",
            [(judgement.relevant, t != NONE) for judgement, t in zip(said, truth, strict=True) if t],
        )
        if part is ModelKind.TAGGER:
            yield "shipped passages", list(self._written_passages(written))
            yield "reviewers' passages", list(self._judged_passages(judged))
            # It has the last word in `read --fast`, and on reviews that name only what the label lists.
            first = annotate_each([one.document for one in self._judged], self._store, resources, silent)
            yield "reviewers' passages, by the tagger alone", list(self._judged_passages(first))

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
        first = resources.annotate([one.text for one in self._written])
        written = resources.checked(
            [(text, one.drug) for text, one in zip(first, self._written, strict=True)]
        )
        judged = [(one.document, one.drug) for one in self._judged]
        return Read(written, read_twice(judged, self._store, resources, silent))


def _compared(before: Answers, after: Answers) -> ScoreComparison:
    return ScoreComparison(examples=len(after), serving=figure(before), candidate=figure(after))


def figure(answers: Answers) -> float:
    """100 less the mean squared error, which for yes and no is accuracy.

    Each class counts alike, so that a model gains nothing by leaning towards the commoner answer.
    """
    classes = {truth for _, truth in answers}
    errors = (mean((float(said) - c) ** 2 for said, truth in answers if truth == c) for c in classes)
    return round(100 * (1 - mean(errors)), 2)


def _judge(resources: Resources, read: Sequence[Annotated], drugs: Sequence[str]) -> list[Judgement]:
    return resources.relevance.judge(list(zip(read, drugs, strict=True)))
