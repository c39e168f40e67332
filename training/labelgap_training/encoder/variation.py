"""Vary a wording at random for training, with typos, lay phrases and filler, without changing its meaning."""

from importlib.resources import files
from random import Random

from labelgap.reading.effects.wordings import Grammar, Words
from labelgap_dictionaries.tables import values_by_kind

_PLACING = frozenset({"in", "of", "on"})


class WordingVariation:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._grammar = Grammar()
        self._phrases = values_by_kind(files("labelgap_training.encoder") / "dressing.txt")
        self._directions = {self._grammar.form(way): way for way in ("increased", "decreased")}

    def of(self, words: Words) -> str:
        chosen = self._lay_direction(words) if self._chance(0.4) else list(words)
        if self._chance(0.12):
            place = self._random.randrange(len(chosen))
            chosen[place] = self._misspelt(chosen[place])
        if len(chosen) > 2 and chosen[-2] in _PLACING and self._chance(0.5):
            chosen.insert(-1, self._random.choice(("my", "my", "the")))
        before, after = (self._phrase(side) if self._chance(0.17) else "" for side in ("before", "after"))
        return " ".join([before, *chosen, after]).strip()

    def _lay_direction(self, words: Words) -> list[str]:
        """Rewrites "increased appetite" as, for example, "appetite went up"."""
        for word, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
            way = self._directions.get(self._grammar.form(word))
            if way and word not in ("low", "lower", "high"):
                return [*rest, self._phrase(way)]
        return list(words)

    def _misspelt(self, word: str) -> str:
        """Makes one typo in a long word, but not in a prefix such as "hypo" or "hyper"."""
        if len(word) < 7:
            return word
        place = self._random.randrange(5 if word.startswith("hyp") else 2, len(word) - 1)
        start, letter, rest = word[:place], word[place], word[place + 1 :]
        wrong = self._random.choice("aeiou") if letter in "aeiouy" else letter * 2
        return self._random.choice((start + rest, start + rest[0] + letter + rest[1:], start + wrong + rest))

    def _phrase(self, place: str) -> str:
        return self._random.choice(self._phrases[place])

    def _chance(self, share: float) -> bool:
        return self._random.random() < share
