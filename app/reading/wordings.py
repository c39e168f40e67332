"""The words of a span, and the part that each plays in naming an effect."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from app.reading.cues import cue_matcher
from app.reading.phrases import Tokens
from dictionaries.folding import TOKEN, fold
from dictionaries.tables import rows, shipped, values

Words = tuple[str, ...]

_AMOUNT = re.compile(r"(?<=\d)(?=lbs?\b|pounds?\b|kgs?\b)")
_SIGNS = str.maketrans({"&": " and ", "+": " and ", ";": ",", "\n": ",", "’": "'"})
_PREFIXES = {"up": ("hyper", "tachy"), "down": ("hypo", "brady")}


def words_of(wording: str) -> Words:
    """Lower-case words. Of the punctuation, only what can separate the members of a list is kept."""
    tokens = TOKEN.findall(_AMOUNT.sub(" ", wording.lower().translate(_SIGNS)))
    return tuple(token for token in tokens if token[0].isalnum() or token in ",/")


class Grammar:
    """The cue lists named wording-*.txt."""

    def __init__(self) -> None:
        self._forms = {word: fold(form) for form, words in _table("forms") for word in words}
        # "sores" and "pounds" hold only as written; any other word stands for all that fold like it.
        self._folded_forms = {
            fold(word): form for word, form in self._forms.items() if not word.endswith("s")
        }
        self._kinds = {self.form(word): kind for kind, words in _table("words") for word in words}
        self._regions: dict[str, set[str]] = defaultdict(set)
        for region, words in _table("sites"):
            for word in words:
                self._regions[self.form(word)].add(region)
        self._directions = cue_matcher("wording-directions.txt", _PREFIXES)

    def form(self, word: str) -> str:
        folded = fold(word)
        return self._forms.get(word) or self._folded_forms.get(folded, folded)

    def kind(self, word: str) -> str:
        """One of glue, detail, joiner, local, site and other."""
        form = self.form(word)
        if form in self._regions:
            return "site"
        return "glue" if not form else "detail" if form.isdigit() else self._kinds.get(form, "other")

    def without(self, words: Iterable[str], *kinds: str) -> Words:
        return tuple(word for word in words if self.kind(word) not in kinds)

    def core(self, words: Iterable[str]) -> Words:
        """The words that tell one effect from another."""
        return self.without(words, "glue", "detail", "joiner")

    def trimmed(self, words: Words) -> Words:
        """From the first word of the core to the last, without "my": a name for an unknown effect."""
        places = [place for place, word in enumerate(words) if self.core([word])]
        return tuple(filter(fold, words[places[0] : places[-1] + 1]))

    def bag(self, words: Iterable[str]) -> frozenset[str]:
        """The same for wordings that differ only in order, grammar and word forms."""
        return frozenset(map(self.form, self.without(words, "glue", "joiner")))

    def regions(self, words: Iterable[str]) -> set[str]:
        return {region for word in words for region in self._regions.get(self.form(word), ())} - {"any"}

    def direction(self, words: Sequence[str]) -> str | None:
        """Up or down; None when the words say neither, or both."""
        found = {phrase.value for phrase in self._directions.find(Tokens.of(" ".join(words)))}
        found |= {way for way, prefixes in _PREFIXES.items() for word in words if word.startswith(prefixes)}
        return found.pop() if len(found) == 1 else None

    def disagree(self, first: Words, second: Words) -> bool:
        """Whether two wordings go opposite ways or name different parts of the body."""
        if {self.direction(first), self.direction(second)} == _PREFIXES.keys():
            return True
        here, there = self.regions(first), self.regions(second)
        return bool(here and there and here.isdisjoint(there))


def _table(name: str) -> list[tuple[str, Words]]:
    return [(key, values(words)) for key, words in rows(shipped("cues", f"wording-{name}.txt"), 2)]
