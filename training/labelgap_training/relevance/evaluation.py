"""Compare the network with the paper's features alone, logistic regression and the reader's plain rule."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from labelgap.core.document import Kind
from labelgap.core.progress import Progress
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.relevance.features import Features
from labelgap.relevance.judgement import LEAST_CHANCE, MILD, NONE, Relevance
from labelgap.relevance.marks import concerns_drug
from labelgap.relevance.places import Marks
from labelgap.run.workspace import Workspace
from labelgap.store.documents import IMPORTED
from labelgap_dictionaries.feature_tables import load_sections
from labelgap_training.relevance.examples import Example, marks_of
from labelgap_training.relevance.fitting import fit_network
from labelgap_training.relevance.gathering import Gathered
from labelgap_training.relevance.scores import precisions
from labelgap_training.relevance.texts import document, json_lines

FOLDS = 4

# Says which texts it accepts.
Gate = Callable[[Sequence[Marks]], list[bool]]
Learner = Callable[[Sequence[Example], Sequence[Marks]], Gate]
Line = dict[str, object]


def evaluate(
    gathered: Gathered, cases: Sequence[Path], workspace: Workspace, progress: Progress
) -> Iterator[Line]:
    """Cross-validated on the model-labelled texts, then fitted on everything and scored on each case file."""
    examples = [*gathered.judged, *gathered.automatic]
    marks = marks_of(examples, workspace, progress)
    scored = {file.stem: _cases(file, workspace) for file in cases}
    scored_marks = {name: marks_of(texts, workspace, progress) for name, texts in scored.items()}
    for method, learn in _learners(workspace.resources().vocabulary).items():
        accepted = _cross_validated(learn, examples, marks, len(gathered.judged))
        for kind in sorted({example.document.kind for example in gathered.judged}):
            own = [i for i, example in enumerate(gathered.judged) if example.document.kind is kind]
            yield _line(f"judged {kind}s", method, [accepted[i] for i in own], [examples[i] for i in own])
        gate = learn(examples, marks)
        yield from (_line(name, method, gate(scored_marks[name]), texts) for name, texts in scored.items())


def _line(name: str, method: str, accepted: list[bool], examples: Sequence[Example]) -> Line:
    return {"set": name, "method": method, **precisions(accepted, [example.relevant for example in examples])}


def _cases(file: Path, workspace: Workspace) -> list[Example]:
    resources = workspace.resources()
    asked = ((row, resources.drug_key(row.get("query") or row.get("drug"))) for row in json_lines(file))
    cases = [
        Example(document(r, Kind.PAGE), drug, MILD if r["relevant"] else NONE) for r, drug in asked if drug
    ]
    # Stored for their readings' sake. Training takes only the documents that it has just gathered.
    workspace.store.documents.add([case.document for case in cases], IMPORTED)
    return cases


def _cross_validated(
    learn: Learner, examples: list[Example], marks: list[Marks], judged: int
) -> dict[int, bool]:
    """The answers for the first `judged` examples. All that share a text share a fold."""
    folds = [zlib.crc32(example.document.key.encode()) % FOLDS for example in examples[:judged]]
    accepted: dict[int, bool] = {}
    for fold in range(FOLDS):
        held = [i for i in range(judged) if folds[i] == fold]
        rest = sorted(set(range(len(examples))) - set(held))
        gate = learn([examples[i] for i in rest], [marks[i] for i in rest])
        accepted.update(zip(held, gate([marks[i] for i in held]), strict=True))
    return accepted


def _learners(vocabulary: Vocabulary) -> dict[str, Learner]:
    return {
        "network": partial(_network, vocabulary, True),
        "paper's features": partial(_network, vocabulary, False),
        "logistic regression": _logistic,
        "reader's rule": lambda _examples, _marks: lambda texts: ["blamed" in marks for marks in texts],
    }


def _network(
    vocabulary: Vocabulary, reader: bool, examples: Sequence[Example], marks: Sequence[Marks]
) -> Gate:
    sections = [section for section in load_sections() if reader or not section.from_reader]
    relevance = Relevance(vocabulary, fit_network(examples, marks, sections))
    return lambda texts: [judgement.relevant for judgement in relevance.judge_marks(texts)]


def _logistic(examples: Sequence[Example], marks: Sequence[Marks]) -> Gate:
    # Only this comparison needs the `train` extra.
    from sklearn.linear_model import LogisticRegression

    features = Features([feature for section in load_sections() for feature in section.features])
    model = LogisticRegression(C=0.3, max_iter=1_000)
    model.fit(features.rows(marks), [e.relevant for e in examples], [e.weight for e in examples])

    def gate(texts: Sequence[Marks]) -> list[bool]:
        chances = model.predict_proba(features.rows(texts))[:, 1].tolist()
        return [
            concerns_drug(text) and chance >= LEAST_CHANCE
            for text, chance in zip(texts, chances, strict=True)
        ]

    return gate
