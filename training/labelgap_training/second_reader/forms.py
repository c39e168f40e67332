"""Endless filled-in forms and guarded conclusions, which the real texts have too few of to learn from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from random import Random

from labelgap_dictionaries.concepts import Concept
from labelgap_dictionaries.tables import rows
from labelgap_training.second_reader.examples import Example, of_tagged
from labelgap_training.tagger.written import parse

_DRUG = "[zorvastat](D)"
_BETWEEN = (", ", "; ", "\n", "\n", ",", ". ", "\n- ", " / ")
_BEFORE_ANSWER = (": ", ": ", ":", " - ", "-", "? ", " = ")


def forms(concepts: Sequence[Concept], random: Random) -> Iterator[Example]:
    parts: dict[str, list[str]] = defaultdict(list)
    for kind, choices in rows(files("labelgap_training") / "frames" / "forms.txt", 2):
        parts[kind] += choices.split(" // ")
    # Commonly reported effects have the most wordings, and so are drawn most often.
    effects = [concept.name for concept in concepts for _ in concept.wordings]

    def filled(frame: str, tag: str) -> str:
        return frame.replace("<d>", _DRUG).replace("<e>", f"[{random.choice(effects)}]({tag})")

    while True:
        between, before = random.choice(_BETWEEN), random.choice(_BEFORE_ANSWER)
        tags = random.choices("AN", k=random.randint(1, 6))
        lines = [filled(f"<e>{before}{random.choice(parts[tag])}", tag) for tag in tags]
        heading = filled(random.choice(parts["heading"]), "") + random.choice((":\n", " - ", "\n", ": "))
        form = heading * (random.random() < 0.7) + between.join(lines)
        kind, tag = random.choice((("possible", "A:1"), ("excluded", "N:1"), ("denial", "N")))
        for marked in (form, filled(random.choice(parts[kind]), tag)):
            own = "zorvastat" if _DRUG not in marked or (marked is form and random.random() < 0.6) else ""
            marked = marked if own else marked.replace("](A)", "](A:1)").replace("](N)", "](N:1)")
            yield from of_tagged(parse(["patient", own, "", marked], str.lower))
