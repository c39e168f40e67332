"""One run, from a plan to a ranked report."""

from app.core.errors import SourcesFailed
from app.discovery.analysis import Analysis
from app.discovery.background import Comparison, ranked
from app.discovery.corroboration import corroborate
from app.discovery.freshness import background_basis, inputs_digest
from app.discovery.gathering import Gathered, Gatherer
from app.discovery.meddra import add_codes
from app.discovery.plan import Plan
from app.discovery.progress import Progress
from app.discovery.report import Report, SourceSummary
from app.discovery.selection import stored_about
from app.discovery.workspace import Workspace

STARTER_ONLY = "The FDA's drug lists could not be downloaded, so names come from the starter table."


def run(workspace: Workspace, plan: Plan, progress: Progress) -> tuple[Report, str]:
    """The report, and a digest of the stored inputs that it was made from."""
    store, toolkit, request = workspace.store, plan.toolkit, plan.request
    gathered = Gathered()
    if not request.offline:
        gathered = Gatherer(workspace, toolkit, plan.drug, progress).gather(request, plan.searched)
    # Taken before the store is read, so that whatever arrives later makes this run stale.
    inputs = inputs_digest(workspace, plan)
    # What earlier searches brought is read too, so a source that fails today takes no finding away.
    origins = list(filter(plan.reads, store.documents.origins()))
    found = stored_about([plan.drug], origins, store.documents, toolkit)[plan.drug.key] | gathered.documents
    if not found and any(source.status == "failed" for source in gathered.sources):
        raise SourcesFailed(_nothing_reached(plan, gathered.sources))
    sources = [*gathered.sources, *(SourceSummary(name=o) for o in origins if o not in _names(gathered))]
    report, _ = Analysis(store, toolkit, plan.drug, request).report(found, sources, progress)
    if not request.offline and toolkit.lacks_drug_files:
        report.notes.append(STARTER_ONLY)
    corroborate(report, gathered, toolkit)
    add_codes([*report.findings, *report.lone_serious], workspace.settings.home, toolkit.vocabulary)
    background = store.backgrounds.newest(background_basis(toolkit, request))
    return ranked(report, plan.drug.key, Comparison(background) if background else None), inputs


def _names(gathered: Gathered) -> set[str]:
    return {source.name for source in gathered.sources}


def _nothing_reached(plan: Plan, sources: list[SourceSummary]) -> str:
    outcomes = "".join(f"\n  {source.name}: {source.reason or 'found nothing'}" for source in sources)
    return (
        f"No document about {plan.drug.name} could be had, so nothing can be said of it.{outcomes}\n"
        "Check the connection or proxy and try again. Or work offline: load your own files with "
        f'`labelgap import documents FILE`, then `labelgap find "{plan.drug.name}" --offline --label FILE` '
        "(see docs/offline.md)."
    )
