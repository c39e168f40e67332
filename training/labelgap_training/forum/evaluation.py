"""Tables 1 and 2 of Liu and Chen 2015, on public text that the shipped reader was not trained on."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from scipy.stats import fisher_exact

from labelgap.core.document import Reporter
from labelgap.core.mention import Reading, Text
from labelgap.reading.relations.pairs import Span, effect_spans
from labelgap.run.resources import Resources
from labelgap_training.data import required
from labelgap_training.forum import methods
from labelgap_training.forum.instances import Instance, held_out_examples, instances, training_examples
from labelgap_training.forum.learners import WordLearner, cross_validated
from labelgap_training.forum.tables import Cell, ResultTable, Score
from labelgap_training.tagger.examples import Example, Source

WITHOUT, WITH = "without source classification", "with source classification"
_FIGURES = ("precision", "recall", "F1")
# Precision, recall and F-measure in the paper's Table 1.
_PAPER = {
    "drug": "93.9 / 91.7 / 92.5",
    "medical event": "87.3 / 80.3 / 83.5",
    methods.COOCCURRENCE: "36.2 / 100.0 / 53.2",
    "bag of words": "27.3 / 77.4 / 40.4",
    "kernel": "61.5 / 59.8 / 60.6",
    methods.FILTERED: "81.7 / 59.8 / 69.1",
    WITHOUT: "62.5 / 100.0 / 76.9",
    WITH: "83.5 / 84.1 / 83.8",
}


def evaluate(data: Path, resources: Resources) -> Iterator[ResultTable]:
    seen = training_examples(data, resources.readers.finder)
    unseen = held_out_examples(data, resources.readers.finder, seen)
    readings = _read([Text(example.text, example.drug) for example in unseen], resources)
    yield _entities(unseen, readings)
    indications = methods.sider_indications(data, resources)
    tested, taught = (
        list(instances(e for e in part if e.source is not Source.BC5CDR)) for part in (unseen, seen)
    )
    said = methods.verdicts(tested, taught, readings, indications, resources)
    events = _scores(said, tested, list(Source))
    yield _table(f"Adverse events in PHEE and PsyTAR ({_size(tested)})", events)
    abstracts, taught = (
        list(instances(e for e in part if e.source is Source.BC5CDR)) for part in (unseen, seen)
    )
    in_abstracts = methods.verdicts(abstracts, taught, readings, indications, resources)
    yield _by_corpus(
        {Source.PHEE: (said, tested), Source.PSYTAR: (said, tested), Source.BC5CDR: (in_abstracts, abstracts)}
    )
    sources = _report_sources(data, {example.text for example in seen}, resources)
    everything = sources[WITHOUT]
    yield _table(
        f"Report source ({everything.right + everything.wrong} texts, {everything.right} first-hand)", sources
    )
    yield _fisher(events | sources)


def _read(texts: Sequence[Text], resources: Resources) -> dict[str, Reading]:
    readings = (reading for batch in resources.readers.read(texts) for reading in batch)
    return {text.text: reading for text, reading in zip(texts, readings, strict=True)}


def _entities(examples: Sequence[Example], readings: Mapping[str, Reading]) -> ResultTable:
    """Scores the finding of drugs and events on BC5CDR, the only corpus that marks all of them."""
    abstracts = [(e, readings[e.text]) for e in examples if e.source is Source.BC5CDR]
    drugs = (([(n.start, n.end) for n in r.drugs], [(n.start, n.end) for n in e.names]) for e, r in abstracts)
    events = ((effect_spans(r), [(effect.start, effect.end) for effect in e.effects]) for e, r in abstracts)
    scores = {"drug": span_score(drugs), "medical event": span_score(events)}
    return _table(f"Entities in BC5CDR ({len(abstracts)} abstracts)", scores)


def span_score(texts: Iterable[tuple[list[Span], list[Span]]]) -> Score:
    """Scores (found spans, right spans) for each text. Spans match if they overlap, one to one."""
    right = wrong = missed = 0
    for found, gold in texts:
        left = list(gold)
        for span in found:
            if match := next((other for other in left if methods.overlap(span, other)), None):
                left.remove(match)
        matched = len(gold) - len(left)
        right, wrong, missed = right + matched, wrong + len(found) - matched, missed + len(left)
    return Score(right, wrong, missed)


def _scores(
    said: Mapping[str, list[bool]], tested: Sequence[Instance], sources: Collection[Source]
) -> dict[str, Score]:
    places = [place for place, instance in enumerate(tested) if instance.example.source in sources]
    truth = [tested[place].adverse for place in places]
    return {
        method: Score.of([verdicts[place] for place in places], truth) for method, verdicts in said.items()
    }


def _by_corpus(results: Mapping[Source, tuple[dict[str, list[bool]], list[Instance]]]) -> ResultTable:
    columns = ["method"]
    cells: dict[str, list[Cell]] = {}
    for source, (said, tested) in results.items():
        columns.append(f"{source} ({_size([i for i in tested if i.example.source is source])})")
        for method, score in _scores(said, tested, [source]).items():
            cells.setdefault(method, [method]).append(" / ".join(map(str, score.figures())))
    return ResultTable("Adverse events by corpus (precision / recall / F1)", columns, [*cells.values()])


def _report_sources(data: Path, seen: Collection[str], resources: Resources) -> dict[str, Score]:
    with required(data / "cases" / "mixed.reporter.jsonl").open(encoding="utf-8") as file:
        cases = [case for case in map(json.loads, file) if case["text"] not in seen]
    texts, truth = [case["text"] for case in cases], [case["first_hand"] for case in cases]
    readings = _read([*map(Text, texts)], resources)
    return {
        WITHOUT: Score.of([True] * len(truth), truth),
        WITH: Score.of(cross_validated(WordLearner(texts), truth, texts), truth),
        "reader's reporter": Score.of([readings[text].reporter is Reporter.PATIENT for text in texts], truth),
    }


def _fisher(scores: Mapping[str, Score]) -> ResultTable:
    rows: list[list[Cell]] = []
    for method, baseline in (
        (methods.FILTERED, methods.COOCCURRENCE),
        (methods.READER, methods.COOCCURRENCE),
        (WITH, WITHOUT),
    ):
        one, other = ([scores[name].right, scores[name].wrong] for name in (method, baseline))
        p_value = float(f"{fisher_exact([one, other]).pvalue:.1e}")
        rows.append([method, *one, baseline, *other, p_value])
    columns = ("method", "accurate", "inaccurate", "baseline", "its accurate", "its inaccurate", "p")
    return ResultTable("Fisher's exact tests", columns, rows)


def _table(title: str, scores: Mapping[str, Score]) -> ResultTable:
    rows: list[list[Cell]] = [
        [name, *score.figures(), _PAPER.get(name, "")] for name, score in scores.items()
    ]
    return ResultTable(title, ("row", *_FIGURES, "in the paper"), rows)


def _size(tested: Sequence[Instance]) -> str:
    return f"{len(tested):,} pairs, {sum(instance.adverse for instance in tested):,} adverse"
