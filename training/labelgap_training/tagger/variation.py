"""A fresh variant of an example for each pass: other drugs, other effects, other ways of typing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from labelgap.core.mention import DrugName, Role
from labelgap_dictionaries.concepts import Concept
from labelgap_dictionaries.folding import phrase_key
from labelgap_training.tagger.examples import FIRST_HAND, Edit, Example, Source, edited, joined

# How often each change is made.
JOIN, SWAP_DRUGS, SWAP_EFFECT = 0.3, 0.35, 0.25
FORGET_DRUG, FORGET_CONDITION = 0.12, 0.55
RECASE, REBREAK, MISTYPE, UNPUNCTUATE = 0.08, 0.35, 0.012, 0.06

_LONG_WORD = re.compile(r"\b[A-Za-z]{5,}\b")
_SENTENCE_GAP = re.compile(r"(?<=[.!?]) (?=[A-Z])")
_PUNCTUATION = re.compile(r"[,.](?= )|'(?=[a-z])")


class Variation:
    def __init__(
        self, examples: Sequence[Example], concepts: Sequence[Concept], drugs: dict[str, str], seed: int
    ) -> None:
        self._random = Random(seed)
        self._drugs = sorted(drugs.items())
        self._concepts = [concept for concept in concepts if "vague" not in concept.flags]
        # Commonly reported effects have the most wordings, and so are drawn most often.
        self._common = [concept for concept in self._concepts for _ in (concept.name, *concept.wordings)]
        self._names = {phrase_key(concept.name) for concept in concepts}
        self._wordings = self._names | {phrase_key(w) for concept in concepts for w in concept.wordings}
        self._alike: dict[object, list[Example]] = {}
        for example in examples:
            self._alike.setdefault((example.topic, example.reporters, not example.drug), []).append(example)

    def __call__(self, example: Example) -> Example:
        while example.topic and len(example.text) < 600 and self._chance(JOIN):
            example = self._joined(example)
        if example.source is not Source.PSYTAR and self._chance(SWAP_DRUGS):
            example = self._with_other_drugs(example)
        example = self._with_other_effects(example)
        if example.reporters <= FIRST_HAND:
            example = self._retyped(example)
        elif example.source is Source.BC5CDR and self._chance(0.5):
            example = replace(example, text=example.text.replace("\n", " "))
        return replace(
            example,
            drug=None if self._chance(FORGET_DRUG) else example.drug,
            condition=None if self._chance(FORGET_CONDITION) else example.condition,
        )

    def _joined(self, first: Example) -> Example:
        """Real reviews are longer than written ones, and mix benefits with harms."""
        second = self._random.choice(self._alike[first.topic, first.reporters, not first.drug])
        if first.drug and second.drug and second.drug != first.drug:
            if first.drug in {name.drug for name in second.names}:
                return first
            shown = next(
                (first.text[n.start : n.end] for n in first.names if n.drug == first.drug), first.drug
            )
            second = _renamed(second, {second.drug: (shown, first.drug)})
        return joined(first, second)

    def _with_other_drugs(self, example: Example) -> Example:
        drugs = sorted({name.drug for name in example.names} | ({example.drug} if example.drug else set()))
        others = self._random.sample(self._drugs, len(drugs))
        if len({key for _, key in others}) < len(others):
            return example
        return _renamed(example, dict(zip(drugs, others, strict=True)))

    def _with_other_effects(self, example: Example) -> Example:
        """The same words are swapped alike throughout, so that only the context can tell their role."""
        said = {phrase_key(example.text[effect.start : effect.end]) for effect in example.effects}
        swaps = {
            key: self._wording(key) for key in sorted(said & self._wordings) if self._chance(SWAP_EFFECT)
        }
        edits, condition = [], example.condition
        for effect in example.effects:
            words = example.text[effect.start : effect.end]
            if (other := swaps.get(phrase_key(words))) and _is_free(example, effect.start, effect.end):
                edits.append((effect.start, effect.end, _cased_like(words, other)))
                if condition and Role.INDICATION in effect.roles and words.lower() in condition.lower():
                    condition = other
        return replace(edited(example, edits), condition=condition)

    def _wording(self, replaced: str) -> str:
        concept = self._random.choice(self._common if self._chance(0.7) else self._concepts)
        # Names are nouns, and fit where a noun stood.
        if replaced in self._names and self._chance(0.6):
            return concept.name
        return self._random.choice((concept.name, *concept.wordings))

    def _retyped(self, example: Example) -> Example:
        edits = [self._typo(word) for word in _LONG_WORD.finditer(example.text) if self._chance(MISTYPE)]
        if self._chance(UNPUNCTUATE):
            edits += [(*mark.span(), "") for mark in _PUNCTUATION.finditer(example.text)]
        example = edited(example, edits)
        text = example.text
        if self._chance(REBREAK):
            text = (
                text.replace("\n", " ") if example.source is Source.PSYTAR else _SENTENCE_GAP.sub("\n", text)
            )
        if self._chance(RECASE) and text.isascii():
            text = text.lower() if self._chance(0.6) else text.upper()
        return replace(example, text=text)

    def _typo(self, word: re.Match[str]) -> Edit:
        place = self._random.randrange(1, len(word[0]) - 2)
        first, second = word[0][place], word[0][place + 1]
        typed = self._random.choice(
            (second + first, first, first + second * 2, self._random.choice("aeiou") + second)
        )
        return word.start() + place, word.start() + place + 2, typed

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def _renamed(example: Example, others: dict[str, tuple[str, str]]) -> Example:
    """`others` gives a new name and key for a drug's key. Abbreviations keep their letters."""
    keys = {drug: key for drug, (_, key) in others.items()}
    edits = [
        (name.start, name.end, _cased_like(words, others[name.drug][0]))
        for name in example.names
        if name.drug in others
        and len(words := example.text[name.start : name.end]) > 4
        and _is_free(example, name.start, name.end)
    ]
    example = edited(example, edits)
    return replace(
        example,
        drug=example.drug and keys.get(example.drug, example.drug),
        names=tuple(DrugName(name.start, name.end, keys.get(name.drug, name.drug)) for name in example.names),
        effects=tuple(
            replace(e, drugs=e.drugs and frozenset(keys.get(d, d) for d in e.drugs)) for e in example.effects
        ),
    )


def _is_free(example: Example, start: int, end: int) -> bool:
    """Whether these characters belong to one label only."""
    effects = sum(effect.start < end and start < effect.end for effect in example.effects)
    return effects + sum(name.start < end and start < name.end for name in example.names) == 1


def _cased_like(model: str, words: str) -> str:
    if model.isupper() and len(model) > 4:
        return words.upper()
    return words[0].upper() + words[1:] if model[0].isupper() else words.lower()
