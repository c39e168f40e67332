"""Ask whether effects are on a drug's labels. Labels are parsed, and tables built, only for a new answer."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, TypeVar

from labelgap.core.digest import digest
from labelgap.core.label import Label, Status, Verdict
from labelgap.core.mention import Effect
from labelgap.labels.choice import ConsultedLabels, has_safety_text
from labelgap.labels.statements.effects import EffectFinder, effect_word_sets
from labelgap.labels.statements.reader import LabelStatements, parse_label
from labelgap.labels.statements.sentences import LabelSentence
from labelgap.labels.statements.words import WordSet
from labelgap.labels.verdict import reasons
from labelgap.labels.verdict.english import EnglishDetector
from labelgap.labels.verdict.queries import EffectQuery, QueryBuilder
from labelgap.labels.verdict.rules import Rules
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.store.caches import Value
from labelgap.store.store import Store
from labelgap_dictionaries.folding import phrase_key

Asked = TypeVar("Asked")
# Room in memory for a drug's own labels and those of its class.
_LABELS_KEPT = 32
_ALARM = {Status.LISTED: 0, Status.RELATED: 1, Status.UNLISTED: 2, Status.NO_LABEL: 3}


class TermVerdict(NamedTuple):
    effects: tuple[Effect, ...]
    verdict: Verdict
    # False for gibberish or another language, whose absence from a label shows nothing.
    readable: bool


class _Checked(NamedTuple):
    """A `TermVerdict` as it is stored: with the positions of its effects, which may be the user's words."""

    positions: list[int]
    verdict: Verdict
    readable: bool


class Judge:
    def __init__(
        self, vocabulary: Vocabulary, normaliser: Normaliser, store: Store | None = None, version: str = ""
    ) -> None:
        """`store` keeps results between runs. `version` must change with the code, dictionary or encoder."""
        self._vocabulary, self._normaliser = vocabulary, normaliser
        self._store, self._version = store, version
        self._finder = cache(self._load_finder)
        self.statements = lru_cache(maxsize=_LABELS_KEPT)(self._load_statements)

    def verdicts(
        self, consulted: ConsultedLabels, effects: Sequence[Effect], on_withdrawal: Collection[Effect] = ()
    ) -> list[Verdict]:
        """One for each effect. For those `on_withdrawal`, what a label says of stopping counts as listed."""

        def judge(new: list[tuple[Effect, bool]]) -> list[Verdict]:
            return self._rules(consulted).verdicts([self._builder.query(e, e.name, w) for e, w in new])

        if verdict := _no_label(consulted):
            return [verdict] * len(effects)
        return self._cached("verdict", Verdict, [(e, e in on_withdrawal) for e in effects], judge, consulted)

    def listed(self, consulted: ConsultedLabels, effects: Sequence[Effect]) -> list[bool]:
        """Whether each effect's verdict is `listed`. Quicker than `verdicts`, as it gives no reason."""

        def judge(new: list[Effect]) -> list[bool]:
            return list(map(self._rules(consulted).is_listed, (self._builder.query(e, e.name) for e in new)))

        if _no_label(consulted):
            return [False] * len(effects)
        return self._cached("listed", bool, effects, judge, consulted)

    def check(self, consulted: ConsultedLabels, terms: Sequence[str]) -> list[TermVerdict]:
        """For each term that a user typed, the effects in it and the most alarming of their verdicts."""
        meanings = self._normaliser.effects(terms, clinical=True)
        if verdict := _no_label(consulted):
            return [TermVerdict(effects, verdict, readable=True) for effects in meanings]
        asked = [(*e, Effect(f"words:{phrase_key(t)}", t)) for t, e in zip(terms, meanings, strict=True)]
        answers = self._cached("term", _Checked, asked, lambda new: self._check(consulted, new), consulted)
        return [
            TermVerdict(tuple(effects[at] for at in judged), verdict, readable)
            for effects, (judged, verdict, readable) in zip(asked, answers, strict=True)
        ]

    def _check(self, consulted: ConsultedLabels, terms: list[tuple[Effect, ...]]) -> list[_Checked]:
        """Each term is given as its effects, followed by one that stands for the term as a whole."""
        rules, answers = self._rules(consulted), []
        queries = [self._queries(rules, effects, whole) for *effects, whole in terms]
        verdicts = iter(rules.verdicts([query for own in queries for query in own]))
        for term, own in zip(terms, queries, strict=True):
            judged = [query.effect for query in own if query.effect.id]
            worst = max([next(verdicts) for _ in own], key=lambda v: (_ALARM[v.status], v.graver))
            readable = self._if_readable(rules, term[-1].name, judged, worst)
            answers.append(_Checked(list(map(term.index, judged)), readable or worst, readable is not None))
        return answers

    def _queries(self, rules: Rules, effects: list[Effect], whole: Effect) -> list[EffectQuery]:
        """A term that only looks like a list is left whole when a label has it word for word."""
        if len(effects) > 1 and not all(effect.known for effect in effects):
            query = replace(self._builder.query(whole, whole.name), near={})
            if rules.is_listed(query):
                return [query]
        return self._builder.for_term(whole.name, effects)

    def _if_readable(self, rules: Rules, term: str, effects: list[Effect], given: Verdict) -> Verdict | None:
        """The verdict to show for a term, or None if the `given` one rests on words that are not English."""
        is_quoted = given.match and f" {phrase_key(term)} " in f" {phrase_key(given.match.text)} "
        if is_quoted or given.status is Status.NO_LABEL or self._vocabulary.matcher.get(term):
            return given
        if not self._english.is_english(term):
            return None
        readable = [e for e in effects if e.known or self._english.is_english(e.name)]
        if len(effects) < 2 or len(readable) == len(effects) or given.status is not Status.UNLISTED:
            return given
        # "Rash and asdfgh" is unlisted only if the rash is.
        verdicts = rules.verdicts([self._builder.query(effect, effect.name) for effect in readable])
        return next((verdict for verdict in verdicts if verdict.status is Status.UNLISTED), None)

    def _cached(
        self,
        kind: str,
        value: type[Value],
        asked: Sequence[Asked],
        make: Callable[[list[Asked]], list[Value]],
        consulted: ConsultedLabels | None = None,
    ) -> list[Value]:
        """A value for each of `asked`: the stored one, or else what `make` gives for the list of the rest."""
        if not (self._store and asked):
            return make(list(asked))
        # The labels go into the version and not the key, so that a new label's answers replace the old ones.
        version = digest(self._version, consulted and (consulted.labels, consulted.borrowed))
        keys = [digest(consulted and consulted.all[0].title, each) for each in asked]
        by_key, stored = dict(zip(keys, asked, strict=True)), self._store.cache(f"label {kind}", value)
        found = stored.get_or_make(keys, version, lambda new: make([by_key[key] for key in new]))
        return [found[key] for key in keys]

    def _rules(self, consulted: ConsultedLabels) -> Rules:
        return Rules(consulted, list(map(self.statements, consulted.all)), self._builder)

    def _load_statements(self, label: Label) -> LabelStatements:
        def parse(_: object) -> list[list[LabelSentence]]:
            return [parse_label(label, self._finder(), self._vocabulary, self._normaliser)]

        [sentences] = self._cached("sentences", list[LabelSentence], [label], parse)
        return LabelStatements(label, sentences, self._vocabulary)

    def _load_finder(self) -> EffectFinder:
        table, vocabulary = list[tuple[WordSet, str]], self._vocabulary
        [word_sets] = self._cached("word sets", table, [None], lambda _: [effect_word_sets(vocabulary)])
        return EffectFinder(vocabulary, word_sets)

    @cached_property
    def _builder(self) -> QueryBuilder:
        return QueryBuilder(self._vocabulary, self._normaliser, self._finder)

    @cached_property
    def _english(self) -> EnglishDetector:
        return EnglishDetector(self._vocabulary, self._normaliser)


def _no_label(consulted: ConsultedLabels) -> Verdict | None:
    """The verdict on every effect if no label has a safety section. Otherwise None."""
    if any(map(has_safety_text, consulted.all)):
        return None
    return Verdict(Status.NO_LABEL, reasons.NO_SAFETY_SECTION if consulted.all else reasons.NO_LABEL)
