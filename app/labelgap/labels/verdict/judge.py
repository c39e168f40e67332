"""Is this effect on the label?"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from math import inf

from labelgap.core.label import SAFETY, Label, Status, Verdict
from labelgap.core.mention import Effect
from labelgap.labels.choice import Consulted
from labelgap.labels.statements.phrasing import Phrasing
from labelgap.labels.statements.reader import LabelReader, Statement, Statements
from labelgap.labels.statements.standing import VOID, Standing
from labelgap.labels.verdict import reasons
from labelgap.labels.verdict.legibility import Legibility
from labelgap.labels.verdict.matching import Match, best_match
from labelgap.labels.verdict.queries import EffectQueries, EffectQuery
from labelgap.labels.verdict.relations import Relation
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap_dictionaries.folding import phrase_key

# Room for a drug's own labels and those of its class.
_LABELS_KEPT = 32
_ALARM = {Status.LISTED: 0, Status.RELATED: 1, Status.UNLISTED: 2, Status.NO_LABEL: 3}


class Judge:
    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser) -> None:
        self._vocabulary = vocabulary
        self._normaliser = normaliser
        self._statements = lru_cache(maxsize=_LABELS_KEPT)(self._read)

    def verdicts(
        self, consulted: Consulted, effects: Sequence[Effect], on_withdrawal: Collection[Effect] = ()
    ) -> list[Verdict]:
        """For the effects in `on_withdrawal`, what a label says of stopping the drug counts as listed."""
        if refusal := _without_label(consulted):
            return [refusal] * len(effects)
        questions = [self._questions.about(e, e.name, on_withdrawal=e in on_withdrawal) for e in effects]
        return self._answers(consulted, questions)

    def check(self, consulted: Consulted, terms: Sequence[str]) -> list[tuple[tuple[Effect, ...], Verdict]]:
        """Each term's effects, with the most alarming of their verdicts."""
        named = self._normaliser.effects(terms, clinical=True)
        if refusal := _without_label(consulted):
            return [(effects, refusal) for effects in named]
        asked = [self._in_term(consulted, term, effects) for term, effects in zip(terms, named, strict=True)]
        verdicts = iter(self._answers(consulted, [question for questions in asked for question in questions]))
        return [
            (
                tuple(q.effect for q in questions if q.effect.id),
                _most_alarming([next(verdicts) for _ in questions]),
            )
            for questions in asked
        ]

    def understood(
        self, consulted: Consulted, term: str, effects: Sequence[Effect], verdict: Verdict
    ) -> Verdict | None:
        """What `check` gave for a term, or None if that rests on gibberish or another language."""
        if verdict.status is Status.NO_LABEL or self._vocabulary.matcher.get(term) is not None:
            return verdict
        if verdict.match and f" {phrase_key(term)} " in f" {phrase_key(verdict.match.text)} ":
            return verdict
        if not self._legibility.is_english(term):
            return None
        legible = [e for e in effects if e.known or self._legibility.is_english(e.name)]
        if len(effects) < 2 or len(legible) == len(effects) or verdict.status is not Status.UNLISTED:
            return verdict
        # "Rash and asdfgh" is unlisted only if the rash is.
        return next((v for v in self.verdicts(consulted, legible) if v.status is Status.UNLISTED), None)

    def _in_term(self, consulted: Consulted, term: str, effects: Sequence[Effect]) -> list[EffectQuery]:
        """A term that only looks like a list is left whole when a label has it word for word."""
        if len(effects) > 1 and not all(effect.known for effect in effects):
            whole = replace(self._questions.about(Effect(f"words:{phrase_key(term)}", term), term), around={})
            if (match := best_match(whole, self._all_read(consulted))) and match.listed:
                return [whole]
        return self._questions.in_term(term, effects)

    def _answers(self, consulted: Consulted, questions: Sequence[EffectQuery]) -> list[Verdict]:
        read = self._all_read(consulted)
        matches = [best_match(question, read) for question in questions]
        # The encoder is asked only about the effects that the dictionary leaves open.
        open_ = [place for place, match in enumerate(matches) if not (match and match.counts)]
        for place, wider in zip(open_, self._questions.widened([questions[p] for p in open_]), strict=True):
            matches[place] = best_match(wider, read)
        own = read[: len(consulted.labels)] or read
        return [
            replace(self._verdict(question, match, consulted), indication=self._is_treated(question, own))
            for question, match in zip(questions, matches, strict=True)
        ]

    def _verdict(self, question: EffectQuery, match: Match | None, consulted: Consulted) -> Verdict:
        read = self._all_read(consulted)
        # The part that is missing may list the effect itself, so only a listing stands.
        if consulted.labels and all(label.cut for label in consulted.labels) and not (match and match.listed):
            return Verdict(Status.NO_LABEL, reasons.ONLY_CUT)
        if match and match.counts:
            graver = self._is_graver(question, match, read)
            status = Status.LISTED if match.listed else Status.RELATED
            return Verdict(
                status, reasons.found(match, consulted, graver), match.statement.quote, graver=graver
            )
        if not any(map(_has_safety_text, consulted.labels)):
            return Verdict(Status.NO_LABEL, reasons.ONLY_BORROWED)
        if not question.names_effect:
            return Verdict(Status.RELATED, reasons.NO_EFFECT)
        if self._vocabulary.has_flag(question.effect.id, "vague"):
            return Verdict(Status.RELATED, reasons.TOO_VAGUE)
        if match:
            return Verdict(Status.UNLISTED, reasons.void(match, consulted), nearest=match.statement.quote)
        nearest = self._nearest(question, read[0])
        reason = reasons.absent(question, len(read), nearest)
        return Verdict(Status.UNLISTED, reason, nearest=nearest.quote if nearest else None)

    def _is_graver(self, question: EffectQuery, match: Match, read: Sequence[Statements]) -> bool:
        """Whether the effect is serious, and nothing that the labels have near it is."""
        milder = match.relation in (Relation.CLOSE, Relation.BROADER, Relation.MILDER)
        if not (question.effect.serious and milder and match.statement.standing is Standing.REACTION):
            return False
        serious = (id_ for id_ in question.around if self._vocabulary.has_flag(id_, "serious"))
        said = (statements.about(id_) for id_ in serious for statements in read)
        return not any(statement and statement.standing not in VOID for statement in said)

    def _is_treated(self, question: EffectQuery, read: Sequence[Statements]) -> bool:
        if question.effect.id not in self._vocabulary.concepts:
            return False
        kin = self._questions.relations.lineage(question.effect.id)
        return any(kin & statements.treated for statements in read)

    def _nearest(self, question: EffectQuery, statements: Statements) -> Statement | None:
        """By the dictionary's links, then the body system. The encoder tells little about distant effects."""
        effect, (ids, vectors) = question.effect, statements.meanings
        steps, concepts = self._questions.relations.steps_from(effect.id), self._vocabulary.concepts
        similarities = dict(zip(ids, vectors @ self._normaliser.vectors([effect.name])[0], strict=True))

        def distance(id_: str) -> tuple[float, bool, float]:
            return steps.get(id_, inf), concepts[id_].system != effect.system, -similarities[id_]

        said = map(statements.about, sorted(ids, key=distance))
        return next((s for s in said if s and s.standing is Standing.REACTION), None)

    def _all_read(self, consulted: Consulted) -> list[Statements]:
        return [self._statements(label) for label in (*consulted.labels, *consulted.borrowed)]

    def _read(self, label: Label) -> Statements:
        return self._reader.read(label)

    @cached_property
    def _legibility(self) -> Legibility:
        return Legibility(self._vocabulary, self._normaliser)

    @cached_property
    def _reader(self) -> LabelReader:
        return LabelReader(self._vocabulary, self._normaliser, Phrasing())

    @cached_property
    def _questions(self) -> EffectQueries:
        return EffectQueries(self._vocabulary, self._normaliser, self._reader.phrasing, self._reader.finder)


def _without_label(consulted: Consulted) -> Verdict | None:
    labels = (*consulted.labels, *consulted.borrowed)
    if any(map(_has_safety_text, labels)):
        return None
    return Verdict(Status.NO_LABEL, reasons.NO_SAFETY_SECTION if labels else reasons.NO_LABEL)


def _has_safety_text(label: Label) -> bool:
    return any(section.kind in SAFETY and section.text.strip() for section in label.sections)


def _most_alarming(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=lambda verdict: (_ALARM[verdict.status], verdict.graver))
