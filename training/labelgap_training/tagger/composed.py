"""Endless reviews, put together from the frames and words in `frames`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from importlib.resources import files
from random import Random

from labelgap_dictionaries.concepts import Concept
from labelgap_dictionaries.tables import rows, values
from labelgap_training.tagger.examples import Example, KeyOf, joined
from labelgap_training.tagger.written import parse

_SLOT = re.compile(r"<(?P<name>[a-z]+?)(?P<several>s?)(?::(?P<tag>[^>]+))?>")
# How often each kind of sentence comes in an unhappy review and in a happy one.
_MIXES = (
    {
        "harm": 12,
        "mixed": 3,
        "ill": 2,
        "help": 1,
        "denial": 1,
        "worry": 1,
        "history": 1,
        "other": 3,
        "form": 0.4,
        "stop": 0.5,
        "filler": 7,
    },
    {
        "harm": 2,
        "mixed": 1,
        "ill": 6,
        "help": 7,
        "denial": 3,
        "worry": 1,
        "history": 1,
        "other": 3,
        "stop": 0.2,
        "filler": 7,
    },
)
_MOST_SENTENCES = 7
_FROM_DICTIONARY, _NAMED = 0.3, 0.25


@dataclass(frozen=True, slots=True)
class _Use:
    """A drug, and words for what it is taken for, by slot."""

    drug: str
    words: dict[str, tuple[str, ...]]


class Composer:
    def __init__(self, concepts: Sequence[Concept], key_of: KeyOf, random: Random) -> None:
        self._key_of, self._random = key_of, random
        folder = files("labelgap_training") / "frames"
        self._frames, self._words = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for kind, frames in rows(folder / "sentences.txt", 2):
            self._frames[kind] += frames.split(" // ")
        for slot, words in rows(folder / "words.txt", 2):
            self._words[slot] += values(words)
        self._uses = [
            _Use(drug, dict(zip(("condition", "ill", "suffer"), map(values, treated), strict=True)))
            for drugs, *treated in rows(folder / "uses.txt", 4)
            for drug in values(drugs)
        ]
        # Commonly reported effects have the most wordings, and so are drawn most often.
        self._effects = [concept.name for concept in concepts for _ in concept.wordings]

    def review(self) -> Example:
        use, mix = self._random.choice(self._uses), self._random.choice(_MIXES)
        kinds = self._random.choices([*mix], [*mix.values()], k=self._random.randint(1, _MOST_SENTENCES))
        sentences = (self._sentence(self._random.choice(self._frames[kind]), use) for kind in kinds)
        return replace(reduce(joined, sentences), condition=self._random.choice(use.words["condition"]))

    def _sentence(self, frame: str, use: _Use) -> Example:
        marked = _SLOT.sub(lambda slot: self._filled(slot, use), frame)
        capitalised = re.sub(r"^\[?[a-z]", lambda first: first[0].upper(), marked)
        return parse(["patient", use.drug, "", capitalised], self._key_of)

    def _filled(self, slot: re.Match[str], use: _Use) -> str:
        name = slot["name"]
        if name == "other":
            return f"[{self._random.choice([u.drug for u in self._uses if u.drug != use.drug])}](D)"
        if name == "it" and self._random.random() < _NAMED:
            return f"[{use.drug}](D)"
        if not slot["tag"]:
            return self._random.choice(self._words[name])
        count = self._random.choice((1, 2, 2, 3, 3, 4)) if slot["several"] else 1
        *first, last = (
            f"[{w}]({slot['tag']})" for w in dict.fromkeys(self._word(name, use) for _ in range(count))
        )
        return ", ".join(first) + self._random.choice((" and ", " and ", ", ", ", and ")) * bool(first) + last

    def _word(self, name: str, use: _Use) -> str:
        if name == "noun" and self._random.random() < _FROM_DICTIONARY:
            return self._random.choice(self._effects)
        return self._random.choice(use.words.get(name) or self._words[name])
