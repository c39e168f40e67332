"""Screen many drugs on the stored documents: rank all their findings, and store the background counts."""

import datetime
from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput
from labelgap.core.label import Status
from labelgap.core.progress import Progress, silent
from labelgap.findings import ranking
from labelgap.findings.background import Comparison, ranked
from labelgap.findings.faers import add_to_findings
from labelgap.findings.report import Finding, Report, SourceSummary
from labelgap.findings.request import RunRequest
from labelgap.findings.views import fill
from labelgap.review.results import ResultRepository
from labelgap.run.analysis import Analysis
from labelgap.run.faers_counts import from_imported
from labelgap.run.runner import Runner, background_basis
from labelgap.run.selection import stored_about
from labelgap.run.stored_reading import stored_readings, texts_of
from labelgap.run.workspace import Workspace
from labelgap.store.backgrounds import DrugCounts
from labelgap.store.database.connection import chunks

PASSAGES_PER_FINDING = 3


class DrugFinding(Finding):
    drug: str


class Screening(BaseModel):
    drugs: int
    without_label: list[str]
    background: int
    findings: list[DrugFinding]


def screen(
    workspace: Workspace,
    names: Sequence[str] = (),
    *,
    before: datetime.date | None = None,
    min_reports: int = 2,
    top: int | None = None,
    progress: Progress = silent,
) -> Screening:
    """Returns the drugs' findings in one ranking. With no names, takes every drug with reviews or a label."""
    store, resources = workspace.store, workspace.resources()
    drugs = {
        drug.key: drug for drug in [resources.catalog.resolve(n) for n in names] or _stored_drugs(workspace)
    }
    origins = store.documents.origins()
    about = stored_about(list(drugs.values()), origins, store, resources)
    if not about:
        raise BadInput("No stored document is about these drugs. Load some with `labelgap import documents`.")
    _read_all(sorted({key for found in about.values() for key in found}), workspace, progress)
    request = RunRequest(drug="all", offline=True, before=before, min_reports=min_reports)
    sources = [SourceSummary(name=origin) for origin in origins]
    results = ResultRepository(Runner(workspace))
    reports: dict[str, Report] = {}
    counts: dict[str, DrugCounts] = {}
    for key, found in about.items():
        report, counts[key] = Analysis(store, resources, drugs[key], request).report(found, sources, silent)
        reports[key] = _slimmed(results.over_unstored(report).report)
        if faers := from_imported(drugs[key], before, workspace.settings.home, store, resources):
            add_to_findings(reports[key].findings, faers)
        progress("drugs", len(reports), len(about))
    background = store.backgrounds.extend(background_basis(resources, request), counts)
    findings = _across(reports, Comparison(background))[:top]
    fill([evidence for finding in findings for evidence in finding.evidence], store.documents)
    unlabelled = sorted(key for key, report in reports.items() if not report.labels)
    return Screening(
        drugs=len(reports), without_label=unlabelled, background=background.version, findings=findings
    )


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
        stored_readings(texts_of(documents, resources), workspace.store, resources, silent)
        done += len(chunk)
        progress("reading", done, len(keys))


def _slimmed(report: Report) -> Report:
    """Drops all that the ranking doesn't show, since every drug's report stays in memory until the end."""
    findings = [finding for finding in report.findings if finding.status is not Status.LISTED]
    for finding in findings:
        del finding.evidence[PASSAGES_PER_FINDING:]
    emptied: dict[str, list[object]] = {
        name: []
        for name in (
            "single_reports",
            "lone_serious",
            "refuted",
            "groups",
            "set_aside",
            "passages",
            "rejected",
        )
    }
    return report.model_copy(update={"findings": findings, **emptied})


def _across(reports: dict[str, Report], comparison: Comparison) -> list[DrugFinding]:
    findings = [
        DrugFinding(drug=key, **dict(finding))
        for key, report in reports.items()
        for finding in ranked(report, key, comparison).findings
    ]
    # Without a label, a drug's best-known effects would crowd out every other drug's unlisted ones.
    return sorted(findings, key=lambda f: (f.status is Status.NO_LABEL, ranking.by_score(f), f.drug))
