"""The rules that turn the best match into a verdict: listed, related, unlisted or no_label."""

from collections.abc import Sequence
from dataclasses import replace

from labelgap.core.label import Status, Verdict
from labelgap.labels.choice import ConsultedLabels, has_safety_text
from labelgap.labels.formats.figures import is_body_system
from labelgap.labels.statements.named_as import NOT_COUNTED, NamedAs
from labelgap.labels.statements.reader import LabelStatements, Statement
from labelgap.labels.verdict import reasons
from labelgap.labels.verdict.closeness import Closeness
from labelgap.labels.verdict.matching import Match, best_match
from labelgap.labels.verdict.queries import EffectQuery, QueryBuilder


class Rules:
    """Judges queries against one drug's labels. `parsed` has the statements of each of `consulted.all`."""

    def __init__(self, consulted: ConsultedLabels, parsed: list[LabelStatements], builder: QueryBuilder):
        self._consulted, self._parsed, self._builder = consulted, parsed, builder
        self._vocabulary = builder.vocabulary

    def is_listed(self, query: EffectQuery) -> bool:
        return bool((match := best_match(query, self._parsed)) and match.listed)

    def verdicts(self, queries: Sequence[EffectQuery]) -> list[Verdict]:
        matches = [best_match(query, self._parsed) for query in queries]
        # For the dictionary's own wordings its links decide: to the encoder, a symptom is like its cause.
        unmatched = [
            at for at, m in enumerate(matches) if not (queries[at].in_dictionary or (m and m.counts))
        ]
        for at, wider in zip(unmatched, self._builder.widened([queries[n] for n in unmatched]), strict=True):
            matches[at] = best_match(wider, self._parsed)
        pairs = zip(queries, matches, strict=True)
        return [replace(self._verdict(q, match), indication=self._is_treated(q)) for q, match in pairs]

    def _verdict(self, query: EffectQuery, match: Match | None) -> Verdict:
        consulted, own = self._consulted, self._consulted.labels
        # The missing part of a cut label may list the effect, so no other verdict can be trusted.
        if own and all(label.cut for label in own) and not (match and match.listed):
            return Verdict(Status.NO_LABEL, reasons.ONLY_CUT)
        if match and match.counts:
            status, graver = Status.LISTED if match.listed else Status.RELATED, self._is_graver(query, match)
            reason = reasons.found(match, consulted, graver)
            return Verdict(status, reason, match.statement.quote, graver=graver)
        if not any(map(has_safety_text, own)):
            return Verdict(Status.NO_LABEL, reasons.ONLY_BORROWED)
        if not query.names_effect:
            return Verdict(Status.RELATED, reasons.NO_EFFECT)
        if self._builder.normaliser.is_vague(query.effect) or is_body_system(query.effect.name):
            return Verdict(Status.RELATED, reasons.TOO_VAGUE)
        nearest = match.statement if match else self._nearest_reaction(query)
        reason = reasons.not_counted(match, consulted) if match else reasons.absent(query, consulted, nearest)
        return Verdict(Status.UNLISTED, reason, nearest=nearest.quote if nearest else None)

    def _is_graver(self, query: EffectQuery, match: Match) -> bool:
        """Whether the effect is serious, and nothing that the labels have near it is."""
        milder = match.closeness in (Closeness.CLOSE, Closeness.BROADER, Closeness.MILDER)
        if not (query.effect.serious and milder and match.statement.named_as is NamedAs.REACTION):
            return False
        serious = (id_ for id_ in query.near if self._vocabulary.has_flag(id_, "serious"))
        stated = (statements.about(id_) for id_ in serious for statements in self._parsed)
        return not any(statement and statement.named_as not in NOT_COUNTED for statement in stated)

    def _is_treated(self, query: EffectQuery) -> bool:
        if query.effect.id not in self._vocabulary.concepts:
            return False
        family, own = self._builder.graph.family(query.effect.id), self._parsed[: len(self._consulted.labels)]
        return any(family & statements.treated for statements in own or self._parsed)

    def _nearest_reaction(self, query: EffectQuery) -> Statement | None:
        """A reaction on the first label that the dictionary links to the effect, without covering it."""
        stated = map(
            self._parsed[0].about,
            self._builder.graph.neighbours(query.effect.id) if query.effect.known else (),
        )
        return next((s for s in stated if s and s.named_as is NamedAs.REACTION), None)
