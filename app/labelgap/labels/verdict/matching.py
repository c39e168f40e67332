"""The statement on the labels that comes nearest to an effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from labelgap.core.label import Label
from labelgap.labels.statements.reader import Statement, Statements
from labelgap.labels.statements.standing import RANK, VOID, Standing
from labelgap.labels.verdict.queries import EffectQuery
from labelgap.labels.verdict.relations import Relation

# A neighbour that a label names in any other capacity is two steps from the effect, which is too far.
_NEAR_ENOUGH = frozenset({Standing.REACTION, Standing.WITHDRAWAL, Standing.SIGN, Standing.INDICATION})


@dataclass(frozen=True, slots=True)
class Match:
    label: Label
    relation: Relation
    statement: Statement
    listed: bool

    @property
    def counts(self) -> bool:
        return self.statement.standing not in VOID

    @property
    def rank(self) -> tuple[bool, bool, bool, bool, Relation]:
        """Lower is better: the effect itself said of the drug, then a neighbour given as a reaction."""
        standing = self.statement.standing
        itself = self.relation <= Relation.VARIANT and RANK[standing] <= RANK[Standing.INDICATION]
        return not self.listed, not self.counts, not itself, standing is not Standing.REACTION, self.relation


def best_match(question: EffectQuery, labels: Sequence[Statements]) -> Match | None:
    """Of equal matches, that of the earlier label."""
    best = None
    for match in (match for statements in labels for match in _matches(question, statements)):
        if match.listed:
            return match
        if best is None or match.rank < best.rank:
            best = match
    return best


def _matches(question: EffectQuery, statements: Statements) -> Iterator[Match]:
    for relation, statement in _statements(question, statements):
        same, standing = relation <= Relation.VARIANT, statement.standing
        reaction = standing is Standing.REACTION or (
            question.on_withdrawal and standing is Standing.WITHDRAWAL
        )
        # Words such as "toxicity" fill a label. They say something only as an item among its reactions.
        if (same or standing in _NEAR_ENOUGH) and (question.names_effect or (same and statement.itemised)):
            yield Match(statements.label, relation, statement, same and reaction)


def _statements(question: EffectQuery, statements: Statements) -> Iterator[tuple[Relation, Statement]]:
    if not question.in_dictionary and (statement := statements.with_words(question.wording)):
        yield Relation.SAME, statement
    for id_, relation in question.around.items():
        if id_ in statements.places and (statement := statements.about(id_)):
            yield relation, statement
