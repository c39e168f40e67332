"""Repeat Liu and Chen's case study of diabetes drugs, on public reviews and forum threads."""

import csv
import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labelgap.core.document import Reporter
from labelgap.core.mention import Role, Text
from labelgap.models.kernel import load_classifier, load_path_finder
from labelgap.reading.annotated import Annotated, wording
from labelgap.reading.relations.liu_chen import JudgedPair, LiuChen, SemanticFilter
from labelgap.reading.relations.pairs import effect_spans
from labelgap.reading.text.sentences import sentences
from labelgap.run.resources import Resources
from labelgap.sources.cleaning.text import clean_post
from labelgap_training.data import required
from labelgap_training.forum.instances import written_examples
from labelgap_training.forum.learners import UNLABELLED, WordLearner
from labelgap_training.forum.methods import sider_indications
from labelgap_training.forum.tables import Cell, ResultTable

REVIEWED = ("Actos", "Januvia", "Lantus", "Glucophage")
DISCUSSED = ("metformin", "insulin")
EVENTS_SHOWN = 5
_QUOTE_OPENS, _QUOTE_CLOSES = "[USER] said:", "Click to expand..."


@dataclass(frozen=True)
class DrugTexts:
    """The texts about one drug. Any drug key that starts with `stem` counts, since insulin has many kinds."""

    stem: str
    texts: list[Annotated]
    # The judged pairs that name this drug, each with the index of its text.
    judged: list[tuple[int, JudgedPair]]

    def adverse(self) -> list[tuple[int, JudgedPair]]:
        return [(place, j) for place, j in self.judged if j.related and j.role is Role.ADVERSE]

    def sentence(self, place: int, judged: JudgedPair) -> str:
        return self.texts[place].text.text[slice(*judged.pair.sentence)]


def case_study(data: Path, resources: Resources) -> Iterator[ResultTable]:
    semantic_filter = SemanticFilter(sider_indications(data, resources), resources.vocabulary)
    method = LiuChen(load_path_finder(), load_classifier(), semantic_filter)
    cases = {name: _case(stem, texts, method, resources) for name, stem, texts in _texts(data, resources)}
    first_hand = _first_hand([c.sentence(*pair) for c in cases.values() for pair in c.adverse()], resources)
    stages = [_stages(case, first_hand) for case in cases.values()]
    rows: list[list[Cell]] = [[stage, *(counts[stage] for counts in stages)] for stage in stages[0]]
    yield ResultTable("Counts at each stage", ("stage", *cases), rows)
    events = [
        (
            name,
            _commonest(_by_paper(case, first_hand), case, resources),
            _commonest(_by_reader(case), case, resources),
        )
        for name, case in cases.items()
    ]
    yield ResultTable(
        "First-hand events, with the number of texts", ("drug", "the paper's method", "reader"), events
    )


def _texts(data: Path, resources: Resources) -> Iterator[tuple[str, str, list[Text]]]:
    """Each drug's name, stem and texts."""
    with gzip.open(required(data / "text" / "reviews.csv.gz"), "rt", encoding="utf-8", newline="") as file:
        reviews = [row for row in csv.DictReader(file) if row["drug"].partition(" ")[0] in REVIEWED]
    for name in REVIEWED:
        own = (row for row in reviews if row["drug"].partition(" ")[0] == name)
        texts = [resources.text(clean_post(row["text"]), name, row["condition"]) for row in own]
        yield name, resources.catalog.resolve(name).key, texts
    with gzip.open(required(data / "text" / "diabetes_threads.jsonl.gz"), "rt", encoding="utf-8") as file:
        # The file repeats each thread many times.
        posts = dict.fromkeys(
            _unquoted(post) for thread in map(json.loads, file) for post in thread["answers"]
        )
    for name in DISCUSSED:
        yield name, name, [Text(clean_post(post)) for post in posts if name in post.lower()]


def _unquoted(post: str) -> str:
    own, *quoting = post.split(_QUOTE_OPENS)
    return own + "".join(part.partition(_QUOTE_CLOSES)[2] for part in quoting)


def _case(stem: str, texts: Sequence[Text], method: LiuChen, resources: Resources) -> DrugTexts:
    annotated = resources.annotate(texts)
    judged = [
        (place, each)
        for place, one in enumerate(annotated)
        for each in method.judge(one.text, one.reading, one.meanings)
        if each.pair.name.drug.startswith(stem)
    ]
    return DrugTexts(stem, annotated, judged)


def _first_hand(asked: Sequence[str], resources: Resources) -> dict[str, bool]:
    """Whether each sentence is a patient's own report, by a classifier trained on model-labelled texts."""
    taught = written_examples(resources.readers.finder)
    labels = [UNLABELLED] * len(asked) + [1 if Reporter.PATIENT in e.reporters else -1 for e in taught]
    learner = WordLearner([*asked, *(example.text for example in taught)])
    return dict(zip(asked, learner.infer(np.array(labels), list(range(len(asked)))), strict=True))


def _stages(case: DrugTexts, first_hand: Mapping[str, bool]) -> dict[str, int]:
    return {
        "texts": len(case.texts),
        "sentences": sum(len(sentences(one.text.text)) for one in case.texts),
        "names of the drug": sum(
            n.drug.startswith(case.stem) for one in case.texts for n in one.reading.drugs
        ),
        "medical events": sum(len(effect_spans(one.reading)) for one in case.texts),
        "sentences with both": len({(place, j.pair.sentence) for place, j in case.judged}),
        "pairs": len(case.judged),
        "related, by the kernel": sum(j.related for _, j in case.judged),
        "adverse, after the filter": len(case.adverse()),
        "first-hand": len(_by_paper(case, first_hand)),
        "first-hand, by the reader alone": len(_by_reader(case)),
    }


def _by_paper(case: DrugTexts, first_hand: Mapping[str, bool]) -> list[tuple[int, str]]:
    """The first-hand adverse events by the paper's method, each as its text's index and its wording."""
    kept = (pair for pair in case.adverse() if first_hand[case.sentence(*pair)])
    return [(place, case.texts[place].text.text[slice(*j.pair.effect)].lower()) for place, j in kept]


def _by_reader(case: DrugTexts) -> list[tuple[int, str]]:
    return [
        (place, wording(one.text, m))
        for place, one in enumerate(case.texts)
        for m in one.reading.mentions
        if (m.role, m.reporter) == (Role.ADVERSE, Reporter.PATIENT) and (m.drug or "").startswith(case.stem)
    ]


def _commonest(events: Iterable[tuple[int, str]], case: DrugTexts, resources: Resources) -> str:
    vocabulary = resources.vocabulary
    said = {(place, vocabulary.base(e)) for place, words in events for e in case.texts[place].meanings[words]}
    counts = Counter(effect.name for _, effect in said if not vocabulary.has_flag(effect.id, "vague"))
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return ", ".join(f"{name} {counts[name]}" for name in ranked[:EVENTS_SHOWN])
