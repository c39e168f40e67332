"""The training parts of PsyTAR, PHEE and BC5CDR as examples."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labelgap.core.document import Reporter
from labelgap.core.errors import BadInput
from labelgap.core.mention import DrugName, Role
from labelgap.reading.drugs.finder import DrugFinder
from labelgap.reading.tagger.windows import Span
from labelgap.reading.text.negation import negation_cue
from labelgap_training.tagger.examples import ADVERSE, FIRST_HAND, Example, Labelled, Source

_LITERATURE = frozenset({Reporter.LITERATURE})
_ILLNESS = frozenset({Role.INDICATION, Role.UNRELATED})
_ARTICLE = re.compile(r"(?:(?:an?|the) )?", re.IGNORECASE)

Record = dict[str, Any]


def psytar(corpora: Path, finder: DrugFinder) -> Iterator[Example]:
    """Reviews of four antidepressants. Drug names are not annotated, so the tables supply them."""
    for review in map(json.loads, _text(corpora / "psytar" / "train.jsonl").splitlines()):
        drug = finder.identify(review["drug"].split()[0]) or review["drug"]
        effects = [Labelled(start, end, ADVERSE, frozenset({drug})) for start, end in review["adverse"]]
        effects += [Labelled(a, b, _other_roles(review["text"], a, b)) for a, b in review["other"]]
        names = tuple(finder.find(review["text"]))
        unsure = tuple(map(tuple, review["unscored"]))
        yield Example(Source.PSYTAR, review["text"], FIRST_HAND, _apart(effects), names, drug, unsure=unsure)


def phee(corpora: Path, finder: DrugFinder) -> Iterator[Example]:
    """Sentences of case reports. Only what takes part in an event is annotated."""
    for sentence in map(json.loads, _text(corpora / "phee" / "train.json").splitlines()):
        text = sentence["context"]
        events = [event for annotation in sentence["annotations"] for event in annotation["events"]]
        effects = [effect for event in events for effect in _harms(text, event)]
        effects += [illness for event in events for illness in _illnesses(text, event)]
        places = {place for event in events for place in _drug_places(text, event)}
        others = [(name.start, name.end) for name in finder.find(text)]
        places |= {(a, b) for a, b in others if not any(a < end and start < b for start, end in places)}
        names = tuple(DrugName(start, end, text[start:end].lower()) for start, end in sorted(places))
        yield Example(Source.PHEE, text, _LITERATURE, _apart(effects), names)


def bc5cdr(corpora: Path) -> Iterator[Example]:
    """Abstracts. Which chemical caused which disease is recorded per abstract, not per mention."""
    for record in _text(corpora / "bc5cdr" / "CDR_TrainingSet.PubTator.txt").strip().split("\n\n"):
        title, abstract, *lines = record.splitlines()
        text = "\n".join(line.split("|", 2)[2] for line in (title, abstract))
        table = [line.split("\t") for line in lines]
        causes = [(row[2], row[3]) for row in table if row[1] == "CID"]
        entities = [row for row in table if row[1] != "CID"]
        names = tuple(_chemical(row) for row in entities if row[4] == "Chemical")
        effects = [_disease(text, row, causes) for row in entities if row[4] == "Disease"]
        yield Example(Source.BC5CDR, text, _LITERATURE, _apart(effects), names)


def _chemical(row: list[str]) -> DrugName:
    return DrugName(int(row[1]), int(row[2]), row[3].lower() if row[5] == "-1" else row[5])


def _disease(text: str, row: list[str], causes: list[tuple[str, str]]) -> Labelled:
    drugs = frozenset(chemical for chemical, disease in causes if disease in row[5].split("|"))
    start, end = int(row[1]), int(row[2])
    if not drugs:
        return Labelled(start, end, _other_roles(text, start, end) | {Role.HYPOTHETICAL}, drugs)
    # The abstract blames the chemical somewhere, but this sentence may be about the controls.
    return Labelled(
        start, end, ADVERSE | {Role.NEGATED} if negation_cue(text, start, end) else ADVERSE, drugs
    )


def _other_roles(text: str, start: int, end: int) -> frozenset[Role]:
    """What a complaint that is not a side effect can be."""
    return _ILLNESS | {Role.NEGATED} if negation_cue(text, start, end) else _ILLNESS


def _harms(text: str, event: Record) -> Iterator[Labelled]:
    if event["event_type"] == "Adverse_event":
        roles = frozenset({Role.NEGATED}) if "Negated" in event else ADVERSE
        drugs = frozenset(text[start:end].lower() for start, end in _drug_places(text, event))
        yield from (
            Labelled(start, end, roles, drugs or None) for start, end in _places(text, event.get("Effect"))
        )


def _illnesses(text: str, event: Record) -> Iterator[Labelled]:
    for part, roles in (("Treatment", frozenset({Role.INDICATION})), ("Subject", _ILLNESS)):
        yield from (Labelled(*place, roles) for place in _places(text, event.get(part, {}).get("Disorder")))


def _drug_places(text: str, event: Record) -> Iterator[Span]:
    treatment = event.get("Treatment", {})
    for part in (treatment, *treatment.get("Combination", [])):
        yield from _places(text, part.get("Drug"))


def _places(text: str, argument: Record | None) -> Iterator[Span]:
    for starts, fragments in zip(argument["start"], argument["text"], strict=True) if argument else ():
        for start, words in zip(starts, fragments, strict=True):
            article = _ARTICLE.match(text, start)
            yield article.end() if article else start, start + len(words.rstrip(" .,;"))


def _apart(effects: list[Labelled]) -> tuple[Labelled, ...]:
    """Of two that overlap, the one listed first."""
    kept: list[Labelled] = []
    for effect in effects:
        if effect.start < effect.end and not any(effect.start < k.end and k.start < effect.end for k in kept):
            kept.append(effect)
    return tuple(sorted(kept, key=lambda effect: effect.start))


def _text(file: Path) -> str:
    if not file.is_file():
        raise BadInput(f"{file} is missing. docs/development.md says where to get it.")
    return file.read_text(encoding="utf-8")
