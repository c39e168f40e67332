"""The steps of one run in order: gather, analyse, add FAERS and MedlinePlus, and rank."""

from functools import partial

from labelgap.core.errors import SourcesFailed
from labelgap.core.label import Status
from labelgap.core.progress import Progress
from labelgap.findings.background import Comparison, ranked
from labelgap.findings.faers import DrugFaers, add_to_findings, by_strength, find_signals
from labelgap.findings.meddra import add_codes
from labelgap.findings.report import FaersSignal, Finding, Report, SourceSummary
from labelgap.labels.repository import LabelRepository
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens
from labelgap.run.analysis import Analysis
from labelgap.run.drug_files import missing_note
from labelgap.run.faers_counts import best_counts, from_imported
from labelgap.run.gathering import Gathered, Gatherer
from labelgap.run.plan import Plan
from labelgap.run.resources import Resources
from labelgap.run.runner import background_basis, inputs_digest
from labelgap.run.selection import stored_about
from labelgap.run.workspace import Workspace


def run(workspace: Workspace, plan: Plan, progress: Progress) -> tuple[Report, str]:
    """The report, and a digest of the stored inputs that it was made from."""
    store, resources, request = workspace.store, plan.resources, plan.request
    gathered = Gathered()
    if not request.offline:
        gathered = Gatherer(workspace, resources, plan.drug, progress).gather(request, plan.searched)
    # Taken before the store is read, so that whatever arrives later makes this run stale.
    inputs = inputs_digest(workspace, plan)
    # What earlier searches brought is read too, so a source that fails today takes no finding away.
    origins = list(filter(plan.reads, store.documents.origins()))
    found = stored_about([plan.drug], origins, store, resources).get(plan.drug.key, {}) | gathered.documents
    imported = partial(from_imported, plan.drug, request.before, workspace.settings.home, store, resources)
    faers = best_counts(gathered.faers, imported)
    has_reports = found or (faers and faers.summary.reports)
    if not has_reports and any(source.status == "failed" for source in gathered.sources):
        raise SourcesFailed(_nothing_reached(plan, gathered.sources))
    sources = [*gathered.sources, *(SourceSummary(name=o) for o in origins if o not in _names(gathered))]
    report, _ = Analysis(store, resources, plan.drug, request).report(found, sources, progress)
    progress("ranking", 0, 1)
    if not request.offline and resources.missing_drug_lists:
        report.notes.append(missing_note(workspace.settings, resources.missing_drug_lists))
    if faers:
        _add_faers(report, faers, workspace, plan)
    corroborate(report, gathered, resources)
    add_codes(report.every_finding(), workspace.settings.home, resources.vocabulary)
    background = store.backgrounds.newest(background_basis(resources, request))
    return ranked(report, plan.drug.key, Comparison(background, of_drugs=not resources.domain)), inputs


def _names(gathered: Gathered) -> set[str]:
    return {source.name for source in gathered.sources}


def _nothing_reached(plan: Plan, sources: list[SourceSummary]) -> str:
    outcomes = "".join(f"\n  {source.name}: {source.reason or 'found nothing'}" for source in sources)
    return (
        f"No document about {plan.drug.name} could be had, so nothing can be said of it.{outcomes}\n"
        "Check the connection or proxy and try again. Or work offline: load your own files with "
        f'`labelgap import documents FILE`, then `labelgap find "{plan.drug.name}" --offline --label FILE` '
        "(see docs/finding.md)."
    )


def corroborate(report: Report, gathered: Gathered, resources: Resources) -> None:
    report.notes += gathered.notes
    report.label_failure = gathered.label_failure
    report.drug.medlineplus = gathered.medlineplus
    if gathered.medlineplus_text:
        _compare_with_medlineplus(report, gathered.medlineplus_text, resources.vocabulary)


def _add_faers(report: Report, faers: DrugFaers, workspace: Workspace, plan: Plan) -> None:
    consulted = LabelRepository(workspace.store.labels, plan.resources.catalog).consult(
        plan.drug, plan.request.route
    )
    judge = partial(plan.resources.judge(workspace.store).verdicts, consulted)
    report.faers, report.drug.faers_reports = faers.summary, faers.summary.reports
    report.faers_signals, report.faers.indications = find_signals(faers, judge, plan.resources.effect_graph)
    report.notes += filter(None, [faers.summary.failure])
    add_to_findings(report.every_finding(), faers)


def _compare_with_medlineplus(report: Report, text: str, vocabulary: Vocabulary) -> None:
    phrases = vocabulary.matcher.find(Tokens.of(text))
    named = {vocabulary.base(vocabulary.effect(phrase.value.id)).id for phrase in phrases}
    findings: list[Finding | FaersSignal] = [*report.every_finding(), *report.faers_signals]
    for finding in findings:
        if finding.status is Status.UNLISTED and finding.effect_id in named:
            finding.status = Status.RELATED
            finding.reason = "The label doesn't name it, but MedlinePlus gives it as a side effect."
    report.faers_signals.sort(key=by_strength)
