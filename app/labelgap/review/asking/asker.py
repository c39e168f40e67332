"""Answer a question from start to end. The command, the pages, the route and Python all come through here."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Annotated, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from labelgap.core import limits
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.progress import Progress, silent
from labelgap.findings.request import validated
from labelgap.review.asking.answer import Answer, DrugAnswer
from labelgap.review.asking.drug_answer import DrugAnswerer
from labelgap.review.asking.drug_lists import DrugList, read_list
from labelgap.review.asking.grid import Column, Grid, GridMaker
from labelgap.review.asking.lookups import USUAL_PAPERS, Lookup, Lookups, Wanted
from labelgap.review.asking.stored_reports import StoredReports
from labelgap.review.asking.suspicion import by_suspicion
from labelgap.review.asking.topic import Topic, topic_of
from labelgap.review.results import ResultRepository
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace

# The other drugs of its class whose labels are fetched for a question about one drug.
SIBLINGS_FETCHED = 8
ANSWERS_KEPT = 32
NOT_SEARCHED = "The literature was not searched for this effect, so only stored documents were read."

Value = TypeVar("Value")


class Question(BaseModel):
    model_config = ConfigDict(frozen=True)

    # Names, classes or lines of a medication list.
    drugs: tuple[str, ...]
    effect: str | None = None
    offline: bool = False
    pages: Annotated[int, Field(ge=1, le=limits.HITS_PER_SOURCE)] | None = None


def checked_question(**values: object) -> Question:
    """Raises BadInput for a value that cannot be used."""
    return validated(TypeAdapter(Question), values)


class Asker:
    """Keeps its last answers until anything that they rest on changes, so reuse one instance."""

    def __init__(self, results: ResultRepository) -> None:
        self._results, self._workspace = results, results.workspace
        self._recent: dict[Hashable, object] = {}
        # The block list's version. When it changes, the answers are dropped with their passages.
        self._erasures = 0
        self._lock = threading.Lock()

    def ask(self, question: Question, progress: Progress = silent, *, refresh: bool = False) -> Answer:
        """The answer is shared between callers: change only a deep copy.

        A service that fails is named in the answer. With `refresh`, the services are asked again.
        """
        store = self._workspace.store
        with store.forgetting.watching():
            if (erasures := store.blocks.version()) != self._erasures:
                with self._lock:
                    self._recent, self._erasures = {}, erasures
            return self._answer(question, progress, refresh=refresh)

    def _answer(self, question: Question, progress: Progress, *, refresh: bool) -> Answer:
        offline = question.offline or self._workspace.settings.offline
        if not offline:
            fetch_drug_lists(self._workspace, progress)
        resources = self._workspace.resources().for_run(offline=offline)
        versions = tuple(resources.versions.values())
        listed, topic = self._remembered((question, versions), lambda: _understood(question, resources))
        wanted = [Wanted(drug, topic, question.pages or USUAL_PAPERS) for drug in listed.drugs]
        siblings = _siblings(listed.drugs[0], resources) if len(listed.drugs) == 1 else []
        lookups = Lookups(self._workspace, resources)
        if offline:
            found = {each: self._as_of_now(old, each.drug) for each, old in lookups.stored(wanted).items()}
        else:
            found = lookups.current(
                [*wanted, *map(Wanted, siblings[:SIBLINGS_FETCHED])], progress, refresh=refresh
            )
        by_drug = {each.drug: found.get(each) for each in wanted}
        reports = StoredReports(self._results, resources, offline=offline)
        state = (
            tuple(
                (reports.version(drug), own and (own.ended, own.label_failure))
                for drug, own in by_drug.items()
            ),
            self._workspace.store.decisions.newest_id(),
        )
        work = _Work(self._results, resources, reports, listed, by_drug, progress)
        return self._remembered(
            (listed, topic, offline, state),
            lambda: work.on_effect(topic, siblings) if topic else work.compared(),
        )

    def _as_of_now(self, lookup: Lookup, drug: Drug) -> Lookup:
        """That a label could not be fetched says nothing about one that has come since."""
        labels = self._workspace.labels().listing(drug.key, drug) if lookup.label_failure else []
        is_mended = any(item.checked > lookup.ended for item, _ in labels)
        return lookup.model_copy(update={"label_failure": None}) if is_mended else lookup

    def _remembered(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value = self._recent.get(key) or make()
        with self._lock:
            self._recent.pop(key, None)
            self._recent[key] = value
            # Half of the entries are what the questions were taken to mean.
            if len(self._recent) > 2 * ANSWERS_KEPT:
                del self._recent[next(iter(self._recent))]
        return cast(Value, value)


class _Work:
    """The making of one answer, once the services have replied."""

    def __init__(
        self,
        results: ResultRepository,
        resources: Resources,
        reports: StoredReports,
        listed: DrugList,
        lookups: dict[Drug, Lookup | None],
        progress: Progress,
    ) -> None:
        self._workspace, self._resources, self._reports = results.workspace, resources, reports
        self._listed, self._lookups, self._progress = listed, lookups, progress

    def on_effect(self, topic: Topic, siblings: Sequence[Drug]) -> Answer:
        answerer = DrugAnswerer(topic, self._workspace, self._resources)
        pairs = []
        for drug in self._each_drug():
            consulted = self._workspace.labels().consult(drug)
            reports = self._reports.of(drug, answerer.effect_ids, self._progress)
            answer = answerer.answer(drug, consulted, reports, self._lookups[drug])
            pairs.append((answer, Column.of(drug, consulted, reports.reviewed)))
        answers, columns = zip(*sorted(pairs, key=lambda pair: by_suspicion(pair[0])), strict=True)
        if len(answers) == 1:
            answerer.add_class(answers[0], self._listed.drugs[0], siblings)
        grid = self._around(topic, columns, answers) if self._listed.classes and len(answers) > 1 else None
        notes = [NOT_SEARCHED] if None in self._lookups.values() else []
        if not all(effect.known for effect in topic.effects):
            notes.append(
                f"No dictionary knows “{topic.name}” as an effect, so reports in other words may be missed."
            )
        return self._answer(topic, grid, notes).model_copy(update={"drugs": list(answers)})

    def compared(self) -> Answer:
        columns = []
        for drug in self._each_drug():
            reviewed = self._reports.of(drug, list, self._progress).reviewed
            columns.append(Column.of(drug, self._workspace.labels().consult(drug), reviewed))
        self._progress("comparing the labels", 0, 1)
        grid = self._grids().whole(self._title(), columns)
        self._progress("comparing the labels", 1, 1)
        notes = ["The reports are those of stored documents. No literature was searched for this comparison."]
        if failed := {
            d.name: own.label_failure for d, own in self._lookups.items() if own and own.label_failure
        }:
            notes.append(f"For {', '.join(failed)}: {next(iter(failed.values()))}")
        return self._answer(None, grid, notes)

    def _each_drug(self) -> Iterator[Drug]:
        drugs = self._listed.drugs
        self._reports.documents_about(drugs)
        for done, drug in enumerate(drugs, start=1):
            yield drug
            if drugs[1:]:
                self._progress("drugs", done, len(drugs))

    def _around(self, topic: Topic, columns: Sequence[Column], answers: Sequence[DrugAnswer]) -> Grid:
        """The effect's row, and those of near effects that any of the drugs lists or is reported for."""
        grid = self._grids().of(self._title(), columns, [*topic.counted, *topic.nearby])
        own = len(topic.effects)
        # These went by the very words, and so can differ from those for the effect in general.
        for cell, answer in zip(grid.rows[0].cells, answers, strict=True) if own == 1 else ():
            cell.gap &= answer.status is cell.status
            cell.status, cell.reports = answer.status, answer.reports
        grid.rows[own:] = [row for row in grid.rows[own:] if row.listed or any(c.reports for c in row.cells)]
        return grid

    def _grids(self) -> GridMaker:
        return GridMaker(self._resources.judge(self._workspace.store), self._resources.vocabulary)

    def _title(self) -> str:
        return ", ".join(self._listed.names)

    def _answer(self, topic: Topic | None, grid: Grid | None, notes: list[str]) -> Answer:
        return Answer(
            effect=topic and topic.name,
            asked=topic and topic.words,
            suggestions=list(topic.suggestions) if topic else [],
            names=list(self._listed.names),
            classes=[each.name for each in self._listed.classes],
            unrecognised=list(self._listed.unrecognised),
            drugs=[],
            grid=grid,
            notes=[*notes, *filter(None, [self._resources.endpoint_note])],
        )


def fetch_drug_lists(workspace: Workspace, progress: Progress) -> None:
    """Downloads those of the FDA's lists that the home lacks, so that more names are known."""
    if missing := workspace.resources().missing_drug_lists:
        from labelgap.run.drug_files import fetch_missing

        fetch_missing(workspace.settings, missing, progress)


def _understood(question: Question, resources: Resources) -> tuple[DrugList, Topic | None]:
    listed = read_list(question.drugs, resources)
    if len(listed.drugs) > limits.DRUGS_A_QUESTION:
        raise LimitExceeded(
            f"A question takes at most {limits.DRUGS_A_QUESTION} drugs, and this has {len(listed.drugs):,}. "
            "Screen a longer list, such as a formulary."
        )
    if question.effect and question.effect.strip():
        return listed, topic_of(question.effect, resources)
    if len(listed.drugs) == 1:
        unknown = "".join(f" {entry.text[:80]!r} is not known." for entry in listed.unrecognised[:3])
        raise BadInput(
            f"Name an effect to ask about {listed.drugs[0].name}, or more drugs to compare it with.{unknown}"
        )
    return listed, None


def _siblings(drug: Drug, resources: Resources) -> list[Drug]:
    """The other drugs of its classes, the best known first."""
    catalog = resources.catalog
    keys = dict.fromkeys(key for name in drug.classes for key in catalog.classes.get(name, ()))
    return list(filter(None, (catalog.lookup(key) for key in keys if key not in drug.ingredients)))
