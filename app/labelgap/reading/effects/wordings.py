"""Split a wording (the words that name an effect) into words, and tell what kind of word each is."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from labelgap.reading.text.phrases import Tokens, cue_matcher
from labelgap_dictionaries.folding import TOKEN, fold
from labelgap_dictionaries.tables import rows, shipped, values

Words = tuple[str, ...]

_AMOUNT = re.compile(r"(?<=\d)(?=lbs?\b|pounds?\b|kgs?\b)")
_SIGNS = str.maketrans({"&": " and ", "+": " and ", ";": ",", "\n": ",", "’": "'"})
_PREFIXES = {"up": ("hyper", "tachy"), "down": ("hypo", "brady")}
# The region of tissues, which are found all over the body.
_ANYWHERE = "any"


def words_of(wording: str) -> Words:
    """Returns a wording's words in lower case. Commas and slashes are kept, since they separate a list."""
    tokens = TOKEN.findall(_AMOUNT.sub(" ", wording.lower().translate(_SIGNS)))
    return tuple(token for token in tokens if token[0].isalnum() or token in ",/")


class Grammar:
    """Sorts words into the kinds that the cue lists wording-*.txt define, such as "site" and "detail"."""

    def __init__(self) -> None:
        self._forms = {word: fold(form) for form, words in _table("forms") for word in words}
        # "sores" and "pounds" hold only as written; any other word stands for all that fold like it.
        self._folded_forms = {fold(word): form for word, form in self._forms.items() if word[-1] != "s"}
        self.form = lru_cache(maxsize=50_000)(self._form)
        self.kind = lru_cache(maxsize=50_000)(self._kind)
        self.direction = lru_cache(maxsize=50_000)(self._direction)
        self.regions = lru_cache(maxsize=50_000)(self._named_regions)
        self._kinds = {self.form(word): kind for kind, words in _table("words") for word in words}
        self._regions: dict[str, set[str]] = defaultdict(set)
        for region, words in _table("sites"):
            for word in words:
                self._regions[self.form(word)].add(region)
        self._directions = cue_matcher("wording-directions.txt", {*_PREFIXES, "neither"})

    def without(self, words: Iterable[str], *kinds: str) -> Words:
        return tuple(word for word in words if self.kind(word) not in kinds)

    def has(self, words: Iterable[str], kind: str) -> bool:
        return kind in map(self.kind, words)

    def core(self, words: Iterable[str]) -> Words:
        """Returns the words that tell one effect from another, without small words and details."""
        return self.without(words, "glue", "detail", "joiner")

    def empty(self, words: Words) -> bool:
        """Whether the words name no effect, but only a site ("my legs") or a change ("an increase")."""
        rest = self.without(self.core(words), "tail", "doubt")
        return not self.without(rest, "site") or not self.without(rest, "change")

    def head(self, words: Words) -> Words:
        """Returns the words before a cause or a circumstance: "nausea" of "nausea when I eat"."""
        tails = (
            place
            for place, word in enumerate(words)
            if self.kind(word) == "tail" and self.core(words[:place])
        )
        return words[: next(tails, len(words))]

    def trimmed(self, words: Words) -> Words:
        """Strips small words from both ends, and "my" anywhere, to make a name for an unknown effect."""
        places = [place for place, word in enumerate(words) if self.without(self.core([word]), "tail")]
        return tuple(filter(fold, words[places[0] : places[-1] + 1]))

    def bag(self, words: Iterable[str]) -> frozenset[str]:
        """Returns the set of word forms, which is equal for wordings that differ only in order or grammar."""
        return frozenset(map(self.form, self.without(words, "glue", "joiner")))

    def disagree(self, first: Words, second: Words) -> bool:
        """Whether two wordings go opposite ways or name different parts of the body."""
        if {self.direction(first), self.direction(second)} == _PREFIXES.keys():
            return True
        here, there = self.regions(first), self.regions(second)
        return bool(here and there and here.isdisjoint(there))

    def _named_regions(self, words: Words) -> frozenset[str]:
        named = frozenset(region for word in words for region in self._regions.get(self.form(word), ()))
        return named - {_ANYWHERE}

    def _direction(self, words: Words) -> str | None:
        """Returns "up" or "down", or None if the words say neither or both."""
        found = {phrase.value for phrase in self._directions.find(Tokens.of(" ".join(words)))} - {"neither"}
        found |= {way for way, prefixes in _PREFIXES.items() for word in words if word.startswith(prefixes)}
        return found.pop() if len(found) == 1 else None

    def _form(self, word: str) -> str:
        folded = fold(word)
        return self._forms.get(word) or self._folded_forms.get(folded, folded)

    def _kind(self, word: str) -> str:
        form = self.form(word)
        if form in self._regions:
            return "site"
        if form.isdigit():
            return "detail"
        return self._kinds.get(form, "other") if form else "glue"


def _table(name: str) -> list[tuple[str, Words]]:
    return [(key, values(words)) for key, words in rows(shipped("cues", f"wording-{name}.txt"), 2)]
