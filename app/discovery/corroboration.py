"""Add what FAERS and MedlinePlus say to a report's findings."""

from collections import defaultdict

from app.core.label import Status
from app.discovery.gathering import Gathered
from app.discovery.report import Finding, Report
from app.discovery.toolkit import Toolkit
from app.reading.phrases import Tokens
from app.reading.vocabulary import Vocabulary
from app.sources.faers import FaersCounts


def corroborate(report: Report, gathered: Gathered, toolkit: Toolkit) -> None:
    findings = [*report.findings, *report.lone_serious]
    report.notes += gathered.notes
    report.label_failure = gathered.label_failure
    report.drug.medlineplus = gathered.medlineplus
    if gathered.faers:
        report.drug.faers_reports = gathered.faers.reports
        _add_faers(findings, gathered.faers, toolkit.vocabulary)
    if gathered.medlineplus_text:
        _compare_with_medlineplus(findings, gathered.medlineplus_text, toolkit.vocabulary)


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
