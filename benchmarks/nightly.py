"""Measure the nightly job: `replay` people's labels as a reviewer's, or `time` a large night."""

import argparse
import json
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from labelgap.core.digest import digest
from labelgap.core.progress import silent
from labelgap.core.settings import load_settings
from labelgap.models.jobs import JobReport
from labelgap.models.versions import ModelKind
from labelgap.review.decisions import PageChoice
from labelgap.run.workspace import Workspace
from labelgap.store.decisions import NewDecision, ReviewContext, Subject
from labelgap.store.documents import IMPORTED
from labelgap_training.nightly.gate import figure
from labelgap_training.nightly.job import Job
from labelgap_training.nightly.night import night
from labelgap_training.relevance import people
from labelgap_training.relevance.examples import Example, marks_of
from labelgap_training.relevance.gathering import imported_topics
from labelgap_training.relevance.texts import Texts

REPLAYS, NIGHTS, A_NIGHT = 6, 5, 100
JUDGEMENTS = 9_500


def replays(data: Path, workspace: Workspace, corpus: str, flipped: bool) -> Iterator[object]:
    """One replay says little, since few drugs are held out. Each of several holds out others."""
    gold: list[Example] = list(getattr(people, corpus)(data, workspace.resources()))
    workspace.store.documents.add([example.document for example in gold], IMPORTED)
    marks_of(gold, workspace, silent)
    workspace.store.database.close()
    series = []
    for seed in range(REPLAYS):
        with tempfile.TemporaryDirectory() as scratch:
            home = shutil.copytree(workspace.settings.home, Path(scratch, "home"))
            own = Workspace(workspace.settings.model_copy(update={"home": home}))
            outcomes, figures = zip(*replay(gold, own, seed, flipped), strict=True)
        series.append(figures)
        yield {"seed": seed, "nights": outcomes[1:], "held out": figures}
    yield {"mean held out": [round(mean(night), 1) for night in zip(*series, strict=True)]}


def replay(
    gold: list[Example], workspace: Workspace, seed: int, flipped: bool
) -> Iterator[tuple[str, float]]:
    """The figure is on drugs and texts that were not replayed, so that not even the gate saw them."""
    gold = sorted(gold, key=lambda example: digest(example.drug, seed))
    replayed = random.Random(seed).sample(gold[: NIGHTS * A_NIGHT], NIGHTS * A_NIGHT)
    seen = {name for example in replayed for name in (example.drug, example.document.key)}
    held_out = [example for example in gold if seen.isdisjoint((example.drug, example.document.key))]
    yield "start", _figure(held_out, workspace)
    for number in range(NIGHTS):
        for example in replayed[number * A_NIGHT : (number + 1) * A_NIGHT]:
            _judge(workspace, example, example.relevant != flipped)
        yield _night(workspace).outcome, _figure(held_out, workspace)


def large_night(data: Path, workspace: Workspace) -> Iterator[object]:
    """A first night over all the reviews and abstracts, so nothing has been read yet. Then a second."""
    texts, store = Texts(data), workspace.store
    imported_topics(data, workspace)
    reviews = texts.reviews({row["id"] for row in texts.review_rows()})
    store.documents.add([*reviews.values(), *texts.abstracts().values()], IMPORTED)
    # The rule labels too few of them. These answers are arbitrary, since only the time is measured.
    for number, review in enumerate(random.Random(0).sample(list(reviews.values()), JUDGEMENTS)):
        drug = workspace.resources().drug_key(review.product) or ""
        _judge(workspace, Example(review, drug, ""), relevant=number % 2 == 0)
    for _ in range(2):
        began, cpu = time.perf_counter(), time.process_time()
        report = _night(workspace)
        yield {"seconds": time.perf_counter() - began, "cpu": time.process_time() - cpu, **_shown(report)}


def _judge(workspace: Workspace, example: Example, relevant: bool) -> None:
    workspace.store.decisions.add(
        NewDecision(
            user="replay",
            drug=example.drug,
            subject=Subject.PAGE,
            choice=PageChoice.RELEVANT if relevant else PageChoice.IRRELEVANT,
            seen=ReviewContext("", {}, ()),
            document=example.document.key,
        )
    )


def _night(workspace: Workspace) -> JobReport:
    return Job(workspace, ModelKind.NETWORK, silent).run(partial(night, sources=()))


def _figure(examples: list[Example], workspace: Workspace) -> float:
    judged = workspace.resources().relevance.judge_marks(marks_of(examples, workspace, silent))
    return figure([(j.relevant, example.relevant) for j, example in zip(judged, examples, strict=True)])


def _shown(report: JobReport) -> dict[str, object]:
    card = report.candidate.model_dump(include={"data", "trials"}) if report.candidate else {}
    return {"outcome": report.outcome, **card}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["replay", "time"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", choices=["bc5cdr", "mesh"], default="bc5cdr")
    parser.add_argument("--flipped", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(load_settings().model_copy(update={"home": Path(home), "offline": True}))
        replayed = replays(asked.data, workspace, asked.corpus, asked.flipped)
        for line in replayed if asked.what == "replay" else large_night(asked.data, workspace):
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
