"""Endless filled-in forms, guarded conclusions and comparisons, which the real texts have too few of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from random import Random

from labelgap_dictionaries.concepts import Concept
from labelgap_dictionaries.tables import rows
from labelgap_training.second_reader.examples import Example, of_tagged
from labelgap_training.tagger.written import parse

_BETWEEN = (", ", "; ", "\n", "\n", ",", ". ", "\n- ", " / ")
_BEFORE_ANSWER = (": ", ": ", ":", " - ", "-", "? ", " = ")
_AFTER_HEADING = (":\n", " - ", "\n", ": ")
_FORMS_A_ROUND = 3
_OWNERS = {"e": "d", "f": "o", "b": "do", "c": "do"}


class Forms:
    def __init__(self, concepts: Sequence[Concept], drugs: Sequence[str], random: Random) -> None:
        self._drugs, self._random = drugs, random
        # Commonly reported effects have the most wordings, and so are drawn most often.
        self._effects = [concept.name for concept in concepts for _ in concept.wordings]
        self._parts: dict[str, list[str]] = defaultdict(list)
        for kind, choices in rows(files("labelgap_training") / "frames" / "forms.txt", 2):
            self._parts[kind] += choices.split(" // ")

    def __iter__(self) -> Iterator[Example]:
        random = self._random
        while True:
            for _ in range(_FORMS_A_ROUND):
                yield from self._examples(self._form(), review=random.random() < 0.6)
            species, tag = random.choice((("animal", "M"), ("animal", "M"), ("person", "A")))
            study = self._part("animal").replace("<s>", self._part(f"species of {species}"))
            yield from self._examples(study.replace("<e>", f"<e{tag}>"))
            kind, tag = random.choice((("possible", "A"), ("excluded", "N"), ("denial", "N")))
            yield from self._examples(self._part(kind).replace("<e>", f"<e{tag}>"))
            yield from self._examples(f"{self._part('trial')} {self._part('arms')}")
            yield from self._examples(self._part("switch"), review=random.random() < 0.5)

    def _form(self) -> str:
        random = self._random
        between, before = random.choice(_BETWEEN), random.choice(_BEFORE_ANSWER)
        lines = [f"<e{tag}>{before}{self._part(tag)}" for tag in random.choices("AN", k=random.randint(1, 6))]
        heading = self._part("heading") + random.choice(_AFTER_HEADING)
        return heading * (random.random() < 0.7) + between.join(lines)

    def _part(self, kind: str) -> str:
        return self._random.choice(self._parts[kind])

    def _examples(self, frame: str, *, review: bool = False) -> Iterator[Example]:
        """A slot with a tag, as in <eN>, is one effect. One without is a list of up to three."""
        drugs = dict(zip("do", self._random.sample(self._drugs, 2), strict=True))
        named = re.findall("<([do])>", frame)

        def filled(slot: re.Match[str]) -> str:
            letter, tag = slot.groups()
            if letter in drugs:
                return f"[{drugs[letter]}](D)"
            links = ",".join(str(named.index(one) + 1 if one in named else 0) for one in _OWNERS[letter])
            effects = self._random.sample(self._effects, 1 if tag else self._random.randint(1, 3))
            *first, last = (f"[{e}]({tag or ('C' if letter == 'c' else 'A')}:{links})" for e in effects)
            return " and ".join(filter(None, [", ".join(first), last]))

        own = drugs[self._random.choice(named or ["d"])] if review or not named else ""
        return of_tagged(parse(["patient", own, "", re.sub("<([a-z])([AMN]?)>", filled, frame)], str.lower))
