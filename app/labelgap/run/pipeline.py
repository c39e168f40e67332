"""The steps of one run in order: gather, analyse, add FAERS and MedlinePlus, and rank."""

from collections import defaultdict

from labelgap.core.errors import SourcesFailed
from labelgap.core.label import Status
from labelgap.core.progress import Progress
from labelgap.findings.background import Comparison, ranked
from labelgap.findings.meddra import add_codes
from labelgap.findings.report import Finding, Report, SourceSummary
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens
from labelgap.run.analysis import Analysis
from labelgap.run.drug_files import missing_note
from labelgap.run.gathering import Gathered, Gatherer
from labelgap.run.plan import Plan
from labelgap.run.resources import Resources
from labelgap.run.runner import background_basis, inputs_digest
from labelgap.run.selection import stored_about
from labelgap.run.workspace import Workspace
from labelgap.sources.reference.faers import FaersCounts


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
    if not found and any(source.status == "failed" for source in gathered.sources):
        raise SourcesFailed(_nothing_reached(plan, gathered.sources))
    sources = [*gathered.sources, *(SourceSummary(name=o) for o in origins if o not in _names(gathered))]
    report, _ = Analysis(store, resources, plan.drug, request).report(found, sources, progress)
    if not request.offline and resources.missing_drug_lists:
        report.notes.append(missing_note(workspace.settings, resources.missing_drug_lists))
    corroborate(report, gathered, resources)
    add_codes([*report.findings, *report.lone_serious], workspace.settings.home, resources.vocabulary)
    background = store.backgrounds.newest(background_basis(resources, request))
    return ranked(report, plan.drug.key, Comparison(background) if background else None), inputs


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
    findings = [*report.findings, *report.lone_serious]
    report.notes += gathered.notes
    report.label_failure = gathered.label_failure
    report.drug.medlineplus = gathered.medlineplus
    if gathered.faers:
        report.drug.faers_reports = gathered.faers.reports
        _add_faers(findings, gathered.faers, resources.vocabulary)
    if gathered.medlineplus_text:
        _compare_with_medlineplus(findings, gathered.medlineplus_text, resources.vocabulary)


def _add_faers(findings: list[Finding], faers: FaersCounts, vocabulary: Vocabulary) -> None:
    """Terms stay apart because one FAERS report can hold several of them."""
    by_effect: dict[str, dict[str, int]] = defaultdict(dict)
    for term, count in faers.counts.items():
        if concept := vocabulary.matcher.get(term):
            by_effect[vocabulary.base(vocabulary.effect(concept.id)).id][term.lower()] = count
    for finding in findings:
        knowable = finding.system is not None and not faers.cut
        finding.faers = by_effect.get(finding.effect_id, {} if knowable else None)


def _compare_with_medlineplus(findings: list[Finding], text: str, vocabulary: Vocabulary) -> None:
    phrases = vocabulary.matcher.find(Tokens.of(text))
    named = {vocabulary.base(vocabulary.effect(phrase.value.id)).id for phrase in phrases}
    for finding in findings:
        if finding.status is Status.UNLISTED and finding.effect_id in named:
            finding.status = Status.RELATED
            finding.reason = "The label doesn't name it, but MedlinePlus gives it as a side effect."
