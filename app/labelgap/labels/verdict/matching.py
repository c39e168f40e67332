"""Choose, among all that the labels state, the statement that comes nearest to an effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from labelgap.core.label import Label
from labelgap.labels.statements.named_as import NOT_COUNTED, RANK, NamedAs
from labelgap.labels.statements.reader import LabelStatements, Statement
from labelgap.labels.verdict.closeness import Closeness
from labelgap.labels.verdict.queries import EffectQuery

_PARTS = frozenset({NamedAs.SIGN, NamedAs.LOCAL})


@dataclass(frozen=True, slots=True)
class Match:
    label: Label
    closeness: Closeness
    statement: Statement
    listed: bool

    @property
    def counts(self) -> bool:
        """Whether it makes the effect listed or related."""
        return self.statement.named_as not in NOT_COUNTED

    @property
    def rank(self) -> tuple[bool, bool, bool, bool, Closeness]:
        """Lower is better: the effect itself said of the drug, then a near effect given as a reaction."""
        named_as = self.statement.named_as
        itself = self.closeness <= Closeness.VARIANT and RANK[named_as] <= RANK[NamedAs.INDICATION]
        return not self.listed, not self.counts, not itself, named_as is not NamedAs.REACTION, self.closeness


def best_match(query: EffectQuery, labels: Sequence[LabelStatements]) -> Match | None:
    """The first match that lists the effect, or else the best. In a tie, the earlier label wins."""
    found = []
    for match in (match for statements in labels for match in _matches(query, statements)):
        if match.listed:
            return match
        found.append(match)
    return min(found, key=lambda match: match.rank, default=None)


def _matches(query: EffectQuery, statements: LabelStatements) -> Iterator[Match]:
    for closeness, statement, is_symptom in _candidates(query, statements):
        same, named_as = closeness <= Closeness.VARIANT, statement.named_as
        reaction = named_as is NamedAs.REACTION or (query.on_withdrawal and named_as is NamedAs.WITHDRAWAL)
        # Kidney failure within a syndrome is still the drug's harm. Weakness as its sign covers nothing else.
        is_part = named_as in _PARTS and (
            closeness in (Closeness.NARROWER, Closeness.ALIKE) or not is_symptom
        )
        # That a drug prevents angina says nothing of chest pain, but a kind of its illness is its illness.
        is_treated = named_as is NamedAs.INDICATION and closeness in (Closeness.NARROWER, Closeness.BROADER)
        near_enough = same or reaction or is_part or is_treated
        # Words such as "toxicity" fill a label. They say something only as an item among its reactions.
        if near_enough and (query.names_effect or (same and statement.is_list_item)):
            yield Match(statements.label, closeness, statement, same and reaction)


def _candidates(
    query: EffectQuery, statements: LabelStatements
) -> Iterator[tuple[Closeness, Statement, bool]]:
    """Each statement near the effect, and whether it is of a mere symptom: nothing serious or measured."""
    if not query.in_dictionary and (statement := statements.with_words(query.wording)):
        yield Closeness.SAME, statement, False
    for id_, closeness in query.near.items():
        # Beside "weight loss", a label's "altered weight" is no warning of weight gain.
        opposite = statements.about(query.undirected[id_]) if id_ in query.undirected else None
        if opposite and opposite.named_as is NamedAs.REACTION:
            continue
        if id_ in statements.occurrences and (statement := statements.about(id_)):
            is_symptom = not any(statements.vocabulary.has_flag(id_, flag) for flag in ("serious", "lab"))
            yield Closeness.ALIKE if statement.guessed else closeness, statement, is_symptom
