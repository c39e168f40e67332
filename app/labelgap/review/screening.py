"""Screen many drugs on the stored documents: rank all their findings, and store the background counts."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, ServiceError, SourcesFailed
from labelgap.core.label import Status
from labelgap.core.progress import Progress, silent
from labelgap.drugs.classes import DrugClass, DrugClasses, plural
from labelgap.findings import ranking
from labelgap.findings.background import Comparison, ranked
from labelgap.findings.faers import add_to_findings
from labelgap.findings.report import Finding, LabelSummary, Report, SourceSummary
from labelgap.findings.request import RunRequest
from labelgap.findings.tables import FlatRow
from labelgap.findings.views import fill
from labelgap.review.asking.asker import fetch_drug_lists
from labelgap.review.asking.drug_lists import DrugList, Unrecognised, read_list
from labelgap.review.asking.grid import Column, Grid, GridMaker
from labelgap.review.results import ResultRepository
from labelgap.review.wording import cut_warning
from labelgap.run.analysis import Analysis
from labelgap.run.faers_counts import from_imported
from labelgap.run.resources import Resources
from labelgap.run.runner import Runner, background_basis
from labelgap.run.selection import stored_about
from labelgap.run.stored_reading import is_read_in_part, stored_readings, texts_of
from labelgap.run.workspace import Workspace
from labelgap.store.backgrounds import DrugCounts
from labelgap.store.database.connection import chunks

PASSAGES_PER_FINDING = 3


class DrugFinding(Finding):
    drug: str


class ScreenedDrug(BaseModel):
    drug: str
    ingredients: list[str]
    classes: list[str]
    documents: int = Field(description="The independent documents about it that were read.")
    findings: int
    label: LabelSummary | None
    notes: list[str] = Field(description="What limits its findings.")
    incomplete: list[str] = Field(description="What its search online asked for and did not get.")
    cut: list[str] = Field(description="The sources that had more hits than its search online took.")

    @property
    def limits(self) -> list[str]:
        return [*self.incomplete, *self.cut_short, *self.notes]

    @property
    def cut_short(self) -> list[str]:
        return [cut_warning(self.cut)] if self.cut else []


class _Shortfall(NamedTuple):
    """What one drug's search online did not bring, as in its report."""

    incomplete: Sequence[str] = ()
    cut: Sequence[str] = ()


class Screening(BaseModel):
    created: datetime.datetime
    drugs: int = Field(description="Those with a stored document.")
    without_label: list[str]
    background: int
    findings: list[DrugFinding]
    screened: list[ScreenedDrug] = Field(description="Each drug, with what could be had on it.")
    grids: list[Grid] = Field(description="One for each class that was named, or that has two labels here.")
    unrecognised: list[Unrecognised] = Field(description="Entries of the formulary that are left out.")

    def rows(self) -> list[FlatRow]:
        """One flat row for each finding, in rank order."""
        fields = {"drug", "effect", "status", "serious", "reports", "score", "why"}
        return [finding.model_dump(mode="json", include=fields) for finding in self.findings]


def screen(
    workspace: Workspace,
    names: Sequence[str] = (),
    *,
    formulary: Sequence[str] = (),
    search: bool = False,
    compare: bool = False,
    before: datetime.date | None = None,
    min_reports: int = 2,
    top: int | None = None,
    progress: Progress = silent,
) -> Screening:
    """Returns the drugs' findings in one ranking. With none given, takes every drug with reviews or a label.

    Each of `names` must be a drug or a class. `formulary` has the lines of a list, of which some may be
    unknown. With `search`, each drug is first searched for online. With `compare`, classes get grids.
    """
    results = ResultRepository(Runner(workspace))
    if search:
        _prepare_search(workspace, bool(names or formulary), progress)
    store, resources = workspace.store, workspace.resources()
    listed = _listed(names, formulary, resources)
    drugs = {drug.key: drug for drug in listed.drugs or _stored_drugs(workspace)}
    shortfalls = _search(listed.drugs, results, progress) if search else {}
    origins = store.documents.origins()
    about = stored_about(list(drugs.values()), origins, store, resources)
    if not about and not (compare and drugs.keys() & set(store.labels.drugs())):
        if failed := next((what for own in shortfalls.values() for what in own.incomplete), None):
            raise SourcesFailed(f"No document or label of these drugs could be had. {failed}")
        raise BadInput("No stored document is about these drugs. Load some with `labelgap import documents`.")
    request = RunRequest(drug="all", offline=True, before=before, min_reports=min_reports)
    sources = [SourceSummary(name=origin) for origin in origins]
    reports: dict[str, Report] = {}
    counts: dict[str, DrugCounts] = {}
    columns: dict[str, Column] = {}
    # A drug that was asked for is accounted for, even if no document is about it.
    keys = list(drugs if listed.drugs else about)
    with store.forgetting.watching():
        _read_all(sorted({key for found in about.values() for key in found}), workspace, progress)
        for key in keys:
            analysis = Analysis(store, resources, drugs[key], request)
            report, counts[key] = analysis.report(about.get(key, {}), sources, silent)
            reviewed = results.over_unstored(report)
            if compare:
                columns[key] = Column.of(drugs[key], workspace.labels().consult(drugs[key]), reviewed)
            reports[key] = _slimmed(reviewed.report)
            if key in about and (
                faers := from_imported(drugs[key], before, workspace.settings.home, store, resources)
            ):
                add_to_findings(reports[key].findings, faers)
            progress("drugs", len(reports), len(keys))
    background = store.backgrounds.extend(
        background_basis(resources, request), {key: counts[key] for key in about}
    )
    findings = _across(reports, Comparison(background, of_drugs=not resources.domain))[:top]
    fill([evidence for finding in findings for evidence in finding.evidence], store.documents)
    unlabelled = sorted(key for key in about if not reports[key].labels)
    return Screening(
        created=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
        drugs=len(about),
        without_label=unlabelled,
        background=background.version,
        findings=findings,
        screened=[
            _screened(drugs[key], report, shortfalls.get(key, _Shortfall()))
            for key, report in reports.items()
        ],
        grids=list(_grids(columns, listed.classes, workspace, progress)),
        unrecognised=list(listed.unrecognised),
    )


def _listed(names: Sequence[str], formulary: Sequence[str], resources: Resources) -> DrugList:
    catalog, classes = resources.catalog, DrugClasses(resources.catalog)
    drugs: list[Drug] = []
    named: list[DrugClass] = []
    for name in names:
        found = None if catalog.knows(name) else classes.lookup(name)
        drugs += found.members if found else [catalog.resolve(name)]
        named += [found] if found else []
    rest = read_list(formulary, resources) if formulary else DrugList((), (), (), ())
    return DrugList((*drugs, *rest.drugs), (*named, *rest.classes), rest.unrecognised, (*names, *rest.names))


def _prepare_search(workspace: Workspace, has_names: bool, progress: Progress) -> None:
    if workspace.settings.offline or not has_names:
        why = "labelgap is set to stay offline" if has_names else "no drug is named"
        raise BadInput(f"The drugs cannot be searched for, since {why}.")
    fetch_drug_lists(workspace, progress)


def _search(drugs: Sequence[Drug], results: ResultRepository, progress: Progress) -> dict[str, _Shortfall]:
    """Makes an ordinary run on each drug, unless one is fresh. Returns what each failed to get."""
    shortfalls = {}
    for done, drug in enumerate(drugs):
        progress("searching for each drug", done, len(drugs))
        try:
            plan = results.runner.plan(RunRequest(drug=drug.name))
            report = results.find(plan, silent, refresh=False).report
            shortfalls[drug.key] = _Shortfall(report.incomplete, report.cut)
        except (SourcesFailed, ServiceError):
            shortfalls[drug.key] = _Shortfall(["Its search online failed."])
    progress("searching for each drug", len(drugs), len(drugs))
    return shortfalls


def _screened(drug: Drug, report: Report, shortfall: _Shortfall) -> ScreenedDrug:
    return ScreenedDrug(
        drug=drug.name,
        ingredients=list(drug.ingredients),
        classes=list(drug.classes),
        documents=report.documents.independent,
        findings=len(report.findings),
        label=next(iter(report.labels), None),
        notes=report.notes,
        incomplete=list(shortfall.incomplete),
        cut=list(shortfall.cut),
    )


def _grids(
    columns: Mapping[str, Column], named: Sequence[DrugClass], workspace: Workspace, progress: Progress
) -> Iterator[Grid]:
    groups = {
        each.name: [columns[drug.key] for drug in each.members if drug.key in columns] for each in named
    }
    placed = {drug.key for each in named for drug in each.members}
    others: dict[str, list[Column]] = defaultdict(list)
    for key, column in columns.items():
        if key not in placed and len(column.drug.ingredients) == 1 and column.drug.classes:
            others[plural(column.drug.classes[0])].append(column)
    groups = {
        name: own for name, own in others.items() if sum(bool(c.consulted.labels) for c in own) > 1
    } | groups
    resources = workspace.resources()
    maker = GridMaker(resources.judge(workspace.store), resources.vocabulary)
    for done, (name, members) in enumerate(groups.items(), start=1):
        if members:
            yield maker.whole(name, members)
        progress("comparing the labels", done, len(groups))


def _stored_drugs(workspace: Workspace) -> list[Drug]:
    resources, store = workspace.resources(), workspace.store
    # A later drug replaces an earlier one with its key, so each is named after its most reviewed product.
    products = [name for name, _ in reversed(Counter(store.documents.product_counts()).most_common())]
    labelled = filter(None, map(resources.catalog.lookup, store.labels.drugs()))
    return [*labelled, *(drug for name in products for drug in resources.drug_cells.read(name).drugs)]


def _read_all(keys: Sequence[str], workspace: Workspace, progress: Progress) -> None:
    """Reads all the documents together, since most drugs have too few to keep the workers busy."""
    resources, done = workspace.resources(), 0
    for chunk in chunks(keys):
        documents = workspace.store.documents.get(chunk).values()
        # What is read of a long page depends on the drug, so each drug's own run reads it.
        whole = (document for document in documents if not is_read_in_part(document, resources))
        stored_readings(texts_of(whole, resources), workspace.store, resources, silent)
        done += len(chunk)
        progress("reading", done, len(keys))


def _slimmed(report: Report) -> Report:
    """Drops all that the ranking doesn't show, since every drug's report stays in memory until the end."""
    findings = [finding for finding in report.findings if finding.status is not Status.LISTED]
    for finding in findings:
        del finding.evidence[PASSAGES_PER_FINDING:]
    unshown = "single_reports", "lone_serious", "refuted", "groups", "set_aside", "passages", "rejected"
    emptied: dict[str, list[object]] = {name: [] for name in unshown}
    return report.model_copy(update={"findings": findings, **emptied})


def _across(reports: dict[str, Report], comparison: Comparison) -> list[DrugFinding]:
    findings = [
        DrugFinding(drug=key, **dict(finding))
        for key, report in reports.items()
        for finding in ranked(report, key, comparison).findings
    ]
    # Without a label, a drug's best-known effects would crowd out every other drug's unlisted ones.
    return sorted(findings, key=lambda f: (f.status is Status.NO_LABEL, ranking.by_score(f), f.drug))
