"""Work out what the words of a question mean: the effect, those near it, and what to search for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

from rapidfuzz import process
from rapidfuzz.distance import OSA

from labelgap.core import limits
from labelgap.core.errors import LimitExceeded, UnknownEffect
from labelgap.core.mention import Effect
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.labels.verdict.english import EnglishDetector
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.run.resources import Resources
from labelgap.sources.cleaning.text import clean, without_tags
from labelgap_dictionaries.folding import phrase_key

SEARCH_TERMS = 40
# The dictionary spells as Americans do, and an index finds a phrase only as it is spelled.
_SPELLINGS = {
    "hem": "haem",
    "edema": "oedema",
    "emia": "aemia",
    "rrhea": "rrhoea",
    "pnea": "pnoea",
    "tumor": "tumour",
}
_BRITISH = re.compile(r"\bhem(?=[ao])|(?<!o)edema|(?<!a)emia|rrhea|pnea|tumor")
_LONGEST_TERM_WORDS = 4
_LEADING_WORDINGS, _FURTHER_WORDINGS = 3, 10
_SUGGESTIONS = 5
_LEAST_ALIKE, _LEAST_SPELLED_ALIKE = 0.45, 0.7


@dataclass(frozen=True, slots=True)
class Topic:
    words: str
    # Without body site, intensity or timing. There are several for "nausea and vomiting".
    effects: tuple[Effect, ...]
    # Their reports count as reports of the effect, as those of nosebleeds do for bleeding.
    narrower: tuple[Effect, ...]
    # Close and broader effects, whose reports do not count.
    nearby: tuple[Effect, ...]
    # The names of the effects with their body site, intensity or timing.
    forms: tuple[str, ...]
    search_terms: tuple[str, ...]
    # What else may have been meant, if the dictionary lacks the words.
    suggestions: tuple[str, ...]

    @property
    def name(self) -> str:
        return " and ".join(effect.name for effect in self.effects)

    @property
    def counted(self) -> tuple[Effect, ...]:
        return self.effects + self.narrower


def topic_of(typed: str, resources: Resources) -> Topic:
    """Raises UnknownEffect, with suggestions, for words that name no effect or are not English."""
    if len(typed) > limits.TERM_CHARACTERS:
        raise LimitExceeded(f"An effect has at most {limits.TERM_CHARACTERS:,} characters.")
    words = " ".join(clean(without_tags(typed)).split())
    vocabulary, normaliser = resources.vocabulary, resources.normaliser
    [named] = normaliser.effects([words], clinical=True)
    # Beside a known effect, other words are remarks: "rash, at night".
    named = tuple(effect for effect in named if effect.known) or named
    certain = bool(named) and all(e.known and not normaliser.is_guessed(words, e) for e in named)
    if not (certain or (named and EnglishDetector(vocabulary, normaliser).is_english(words))):
        near = _names(_spelled_like(words, vocabulary), vocabulary)
        hint = f"Did you mean: {'; '.join(near)}?" if near else "Write it in English, or check its spelling."
        raise UnknownEffect(f"{typed.strip()[:80]!r} cannot be read as an effect. {hint}", near)
    effects = tuple(dict.fromkeys(map(vocabulary.base, named)))
    graph = EffectGraph(vocabulary)
    # Of the effect as it was named: a swollen face is a kind of edema, but not of ankle swelling.
    narrower = [e for e in around(named, graph, vocabulary, Closeness.NARROWER) if e not in effects]
    close = around(effects, graph, vocabulary, Closeness.CLOSE, Closeness.BROADER, Closeness.MILDER)
    nearby = [effect for effect in close if effect not in (*effects, *narrower)]
    terms = _search_terms(words, [*named, *effects], narrower, vocabulary)
    suggestions = () if certain else _alternatives(words, effects, resources)
    return Topic(
        words, effects, tuple(narrower), tuple(nearby), tuple(e.name for e in named), terms, suggestions
    )


def around(
    effects: Iterable[Effect], graph: EffectGraph, vocabulary: Vocabulary, *kinds: Closeness
) -> list[Effect]:
    """The effects that are this close to any of these, without body site, intensity or timing."""
    near = (pair for effect in effects if effect.known for pair in graph.near(effect.id).items())
    return list(dict.fromkeys(vocabulary.base(vocabulary.effect(id_)) for id_, how in near if how in kinds))


def _search_terms(
    words: str, effects: list[Effect], narrower: list[Effect], vocabulary: Vocabulary
) -> tuple[str, ...]:
    """The most useful first: the names, the first wordings and the words as typed.

    Then the narrower effects take turns with those other wordings that bring a new word. Papers use the
    technical ones, which are the long ones.
    """
    wordings = [vocabulary.concepts[effect.id].wordings for effect in effects if effect.known]
    leading = [
        *(e.name for e in effects),
        *(each for own in wordings for each in own[:_LEADING_WORDINGS]),
        words,
    ]
    met, others = set(phrase_key(" ".join(leading)).split()), []
    for each in sorted(
        chain(*wordings), key=lambda each: (len(each.split()) > 2, -max(map(len, each.split())))
    ):
        if not met.issuperset(new := phrase_key(each).split()):
            met.update(new)
            others.append(each)
    kinds = [effect.name for effect in sorted(narrower, key=lambda effect: not effect.serious)]
    terms: list[str] = []
    for each in filter(None, chain(leading, *zip_longest(kinds, others[:_FURTHER_WORDINGS]))):
        # A search for "alopecia" finds "androgenetic alopecia" too.
        is_covered = any(f" {term.lower()} " in f" {each.lower()} " for term in terms)
        if not is_covered and (len(each.split()) <= _LONGEST_TERM_WORDS or not terms):
            terms += dict.fromkeys([each, _BRITISH.sub(lambda part: _SPELLINGS[part[0]], each)])
    return tuple(terms[:SEARCH_TERMS])


def _alternatives(words: str, taken: tuple[Effect, ...], resources: Resources) -> tuple[str, ...]:
    [nearest] = resources.normaliser.nearest([words], 3 * _SUGGESTIONS)
    alike = (concept.id for concept, similarity in nearest if similarity >= _LEAST_ALIKE)
    names = _names([*_spelled_like(words, resources.vocabulary), *alike], resources.vocabulary)
    return tuple(name for name in names if name not in {effect.name for effect in taken})


def _spelled_like(words: str, vocabulary: Vocabulary) -> list[str]:
    """The ids of the effects that have a wording with nearly these letters."""
    ids = {wording: concept.id for concept in vocabulary.concepts.values() for wording in concept.wordings}
    scorer = OSA.normalized_similarity
    found = process.extract(phrase_key(words), list(ids), scorer=scorer, score_cutoff=_LEAST_SPELLED_ALIKE)
    return [ids[wording] for wording, _, _ in found]


def _names(ids: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    specific = (vocabulary.effect(id_) for id_ in ids if not vocabulary.has_flag(id_, "vague"))
    return list(dict.fromkeys(vocabulary.base(effect).name for effect in specific))[:_SUGGESTIONS]
