"""The statement of one label that comes nearest to an effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.core.mention import Effect
from app.labels.relations import Relation, Relations
from app.labels.standing import RANK, VOID, Standing
from app.labels.statements import Statement, Statements
from app.reading.normaliser import Normaliser
from app.reading.phrases import Tokens
from app.reading.vocabulary import Vocabulary
from app.reading.wordings import Grammar, words_of

# The least similarity at which the encoder's neighbours count as close. docs/verdicts.md gives the trade.
CLOSE_TO_KNOWN = 0.8
CLOSE_TO_UNKNOWN = 0.62
_NEIGHBOURS = 8


@dataclass(frozen=True, slots=True)
class Question:
    """An effect with all that could stand for it on a label."""

    effect: Effect
    wording: str
    around: dict[str, Relation]
    on_withdrawal: bool


@dataclass(frozen=True, slots=True)
class Match:
    relation: Relation
    statement: Statement
    # None when the label was matched by its words.
    concept_id: str | None
    listed: bool

    @property
    def counts(self) -> bool:
        return self.statement.standing not in VOID

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """Lower is better."""
        exact = self.relation <= Relation.VARIANT
        reaction = self.statement.standing is Standing.REACTION
        treated = self.statement.standing is Standing.INDICATION
        plain = RANK[self.statement.standing] <= RANK[Standing.INDICATION]
        return not self.listed, not self.counts, not (exact and plain), 0 if reaction or treated else 1


class Matcher:
    def __init__(
        self, vocabulary: Vocabulary, normaliser: Normaliser, relations: Relations, grammar: Grammar
    ) -> None:
        self._vocabulary = vocabulary
        self._normaliser = normaliser
        self._relations = relations
        self._grammar = grammar

    def question(self, effect: Effect, wording: str, on_withdrawal: bool) -> Question:
        around = self._relations.around(effect.id) if effect.id in self._vocabulary.concepts else {}
        return Question(effect, wording, around, on_withdrawal)

    def widened(self, questions: Sequence[Question]) -> list[Question]:
        """Adds the concepts that no link leads to, but that the wording holds or the encoder finds near."""
        neighbours = self._normaliser.nearest([question.wording for question in questions], _NEIGHBOURS)
        widened = []
        for question, near in zip(questions, neighbours, strict=True):
            least = CLOSE_TO_KNOWN if question.around else CLOSE_TO_UNKNOWN
            ids = [
                *self._held(question),
                *(concept.id for concept, similarity in near if similarity >= least),
            ]
            close = {
                v: Relation.CLOSE
                for id_ in ids
                if self._may_be_close(question, id_)
                for v in self._relations.lineage(id_)
                if v == id_ or self._relations.around(id_).get(v) is Relation.VARIANT
            }
            around = question.around | {id_: r for id_, r in close.items() if id_ not in question.around}
            widened.append(Question(question.effect, question.wording, around, question.on_withdrawal))
        return widened

    def _held(self, question: Question) -> list[str]:
        if question.around:
            return []
        return [phrase.value.id for phrase in self._vocabulary.matcher.find(Tokens.of(question.wording))]

    def _may_be_close(self, question: Question, concept_id: str) -> bool:
        concept = self._vocabulary.concepts[concept_id]
        if "vague" in concept.flags or concept.system == "circumstances":
            return False
        if question.around and self._relations.opposed(question.effect.id, concept_id):
            return False
        return not self._grammar.disagree(words_of(question.wording), words_of(concept.name))


def best_match(question: Question, statements: Statements) -> Match | None:
    best = None
    for match in _matches(question, statements):
        if match.listed:
            return match
        if best is None or match.rank < best.rank:
            best = match
    return best


def _matches(question: Question, statements: Statements) -> Iterator[Match]:
    listing = {Standing.REACTION, Standing.WITHDRAWAL} if question.on_withdrawal else {Standing.REACTION}
    for id_, relation in question.around.items():
        if id_ in statements.places and (statement := statements.about(id_)):
            same = relation <= Relation.VARIANT
            # A neighbour that the label names only in passing is two steps away.
            if same or statement.standing in _NEAR_ENOUGH:
                yield Match(relation, statement, id_, same and statement.standing in listing)
    if question.effect.id not in statements.places and (statement := statements.with_words(question.wording)):
        yield Match(Relation.SAME, statement, None, statement.standing in listing)


_NEAR_ENOUGH = frozenset({Standing.REACTION, Standing.WITHDRAWAL, Standing.SIGN, Standing.INDICATION})
