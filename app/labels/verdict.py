"""Is this effect on the label?"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from app.core.label import Label, Quote, Status, Verdict
from app.core.mention import Effect
from app.labels import reasons
from app.labels.consulted import Consulted
from app.labels.matching import Match, Matcher, Question, best_match
from app.labels.relations import Relation, Relations
from app.labels.standing import SAFETY_SECTIONS, Standing
from app.labels.statements import LabelReader, Statements
from app.reading.normaliser import Normaliser
from app.reading.vocabulary import Vocabulary

# Room for a drug's own labels and those of its class.
_LABELS_KEPT = 48
_ALARM = {Status.LISTED: 0, Status.RELATED: 1, Status.UNLISTED: 2, Status.NO_LABEL: 3}

Found = tuple[Match, Statements]


class Judge:
    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser) -> None:
        self._vocabulary = vocabulary
        self._normaliser = normaliser
        self._statements = lru_cache(maxsize=_LABELS_KEPT)(lambda label: self._reader.read(label))

    def verdicts(
        self, consulted: Consulted, effects: Sequence[Effect], on_withdrawal: Collection[Effect] = ()
    ) -> list[Verdict]:
        """For the effects in `on_withdrawal`, what a label says of stopping the drug counts as listed."""
        return self._judge(
            consulted, [self._matcher.question(e, e.name, e in on_withdrawal) for e in effects]
        )

    def check(self, consulted: Consulted, terms: Sequence[str]) -> list[tuple[tuple[Effect, ...], Verdict]]:
        """Each term's effects, with the most alarming of their verdicts."""
        named = self._normaliser.effects(terms, clinical=True)
        questions = [self._questions(term, effects) for term, effects in zip(terms, named, strict=True)]
        verdicts = iter(self._judge(consulted, [question for asked in questions for question in asked]))
        return [
            (effects, max([next(verdicts) for _ in asked], key=lambda v: (_ALARM[v.status], v.graver)))
            for effects, asked in zip(named, questions, strict=True)
        ]

    def _questions(self, term: str, effects: Sequence[Effect]) -> list[Question]:
        if len(effects) > 1:
            return [self._matcher.question(effect, effect.name, False) for effect in effects]
        return [self._matcher.question(effects[0] if effects else Effect("", term), term, False)]

    def _judge(self, consulted: Consulted, questions: Sequence[Question]) -> list[Verdict]:
        labels = [*consulted.labels, *consulted.borrowed]
        if not any(map(_has_safety_text, consulted.labels or labels)):
            reason = reasons.NO_SAFETY_SECTION if labels else reasons.NO_LABEL
            return [Verdict(Status.NO_LABEL, reason)] * len(questions)
        read = [self._statements(label) for label in labels]
        found = [_best(question, read) for question in questions]
        # The encoder is asked only about the effects that the dictionary leaves open.
        open_ = [place for place, best in enumerate(found) if not (best and best[0].counts)]
        for place, question in zip(open_, self._matcher.widened([questions[p] for p in open_]), strict=True):
            found[place] = _best(question, read)
        return [self._verdict(q, best, read, consulted) for q, best in zip(questions, found, strict=True)]

    def _verdict(
        self, question: Question, best: Found | None, read: Sequence[Statements], consulted: Consulted
    ) -> Verdict:
        effect = question.effect
        if best and best[0].counts:
            match, statements = best
            graver = self._is_graver(question, match, read)
            reason = reasons.found(match, statements.label, consulted, graver)
            status = Status.LISTED if match.listed else Status.RELATED
            verdict = Verdict(status, reason, match.statement.quote, graver=graver)
        elif not effect.id or effect.system == "circumstances":
            verdict = Verdict(Status.RELATED, reasons.NO_EFFECT)
        elif self._vocabulary.has_flag(effect.id, "vague"):
            verdict = Verdict(Status.RELATED, reasons.TOO_VAGUE)
        else:
            nearest = best[0].statement.quote if best else self._nearest(question, read[0])
            verdict = Verdict(Status.UNLISTED, reasons.absent(best and best[0], len(read)), nearest=nearest)
        return replace(verdict, indication=self._is_treated(effect, read[: len(consulted.labels)]))

    def _is_graver(self, question: Question, match: Match, read: Sequence[Statements]) -> bool:
        """Whether the effect is serious, and all that the labels have near it is not."""
        if match.relation <= Relation.NARROWER or not question.effect.serious:
            return False
        near = [
            id_
            for id_ in question.around
            for s in read
            if (said := s.about(id_)) and said.standing is Standing.REACTION
        ]
        return bool(near) and all(self._relations.is_graver(question.effect.id, id_) for id_ in near)

    def _is_treated(self, effect: Effect, read: Sequence[Statements]) -> bool:
        kin = self._relations.lineage(effect.id) if effect.id in self._vocabulary.concepts else set()
        return any(kin & statements.treated for statements in read)

    def _nearest(self, question: Question, statements: Statements) -> Quote | None:
        ids, vectors = statements.meanings
        similarities = vectors @ self._normaliser.vectors([question.effect.name])[0]
        said = (statements.about(ids[place]) for place in (-similarities).argsort(kind="stable"))
        return next((s.quote for s in said if s and s.standing is Standing.REACTION), None)

    @cached_property
    def _reader(self) -> LabelReader:
        return LabelReader(self._vocabulary, self._normaliser)

    @cached_property
    def _relations(self) -> Relations:
        return Relations(self._vocabulary)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._vocabulary, self._normaliser, self._relations, self._reader.phrasing.grammar)


def _has_safety_text(label: Label) -> bool:
    return any(section.kind in SAFETY_SECTIONS and section.text.strip() for section in label.sections)


def _best(question: Question, read: Sequence[Statements]) -> Found | None:
    """Of equal matches, that of the better label."""
    best: Found | None = None
    for statements in read:
        match = best_match(question, statements)
        if match and (best is None or match.rank < best[0].rank):
            best = match, statements
        if match and match.listed:
            break
    return best
