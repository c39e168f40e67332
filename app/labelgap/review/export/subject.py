"""Gather what is known of one drug and one effect, for an assessment, a line listing or a case report."""

import datetime
from dataclasses import dataclass
from typing import Any

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput
from labelgap.findings.meddra import add_codes
from labelgap.findings.report import Decided, Report
from labelgap.review.asking.answer import Answer, DrugAnswer
from labelgap.review.export.cases.listing import Case, Source, line_listing, sources_of
from labelgap.review.export.staleness import why_out_of_date
from labelgap.review.results import ResultRepository
from labelgap.review.reviewed import Reviewed
from labelgap.review.wording import counted


@dataclass(frozen=True, slots=True)
class Subject:
    drug: Drug
    answer: DrugAnswer
    # The words of the question, and what limits its answer.
    asked: str
    notes: list[str]
    cases: list[Case]
    # The reports that tell of no single patient: studies, reviews and hearsay.
    studies: list[Source]
    # The search on the drug's page, if it has one. It brought documents and FAERS counts that are used here.
    general_search: Report | None
    signal_decision: Decided | None
    out_of_date: list[str]
    exported: datetime.datetime
    exported_by: str

    def case(self, wanted: int | str) -> Case:
        """By its number in the line listing, its PMID, or its document's key."""
        named = {str(number): case for number, case in enumerate(self.cases, start=1)}
        named |= {case.source.document.key: case for case in self.cases}
        if case := named.get(str(wanted)) or named.get(f"pmid:{wanted}"):
            return case
        pair = f"{self.answer.effect} with {self.drug.name}"
        raise BadInput(
            f"There is no such case. The line listing of {pair} has {counted(len(self.cases), 'case')}."
        )


def answer_from_run(reviewed: Reviewed, effect: str) -> Answer | None:
    """For a finding in a writer's own words, perhaps misspelt, which cannot be asked about as an effect."""
    report = reviewed.report
    ids = (id_ for id_, name in reviewed.original.names.items() if name == effect)
    if not (finding := next(filter(None, map(reviewed.finding, ids)), None)):
        return None
    answer = DrugAnswer(
        **dict(finding),
        drug=report.drug.name,
        ingredients=report.drug.ingredients,
        labels=report.labels,
        documents=report.documents.independent,
        faers_summary=report.faers,
        incomplete=report.incomplete,
    )
    notes = ["No dictionary knows these words, so reports in other words may be missed.", *report.notes]
    unasked: dict[str, Any] = {"classes": [], "unrecognised": [], "grid": None}
    return Answer(effect=effect, asked=effect, names=[answer.drug], drugs=[answer], notes=notes, **unasked)


def subject_of(drug: Drug, whole: Answer, results: ResultRepository, user: str) -> Subject:
    """`whole` is the answer to a question about this one drug."""
    workspace, resources = results.workspace, results.workspace.resources()
    answer = whole.drugs[0].model_copy()
    add_codes([answer], workspace.settings.home, resources.vocabulary)
    sources = sources_of(answer.evidence, workspace.store.documents)
    reviewed = results.latest(drug.key, None, drug.product)
    report = reviewed.report if reviewed else None
    signal = (
        next((s for s in report.faers_signals if s.effect_id == answer.effect_id), None) if report else None
    )
    if reviewed and not answer.faers_evidence:
        finding = reviewed.findings.get(answer.effect_id)
        if earlier := signal or (finding.faers_evidence if finding else None):
            answer.faers_evidence, answer.faers_summary = earlier, reviewed.report.faers
    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    online = [answer.literature.searched] if answer.literature else []
    online += [report.created] if report and not report.request.offline else []
    searched = max(online, default=None)
    label_checked = bool(searched and not answer.incomplete and not (report and report.label_failure))
    return Subject(
        drug,
        answer,
        whole.asked or answer.effect,
        [*whole.notes, *answer.notes],
        line_listing(sources, drug, resources.catalog),
        [source for source in sources if not source.is_case],
        report,
        signal.decision if signal else None,
        list(why_out_of_date(searched, [] if label_checked else answer.labels, now)),
        now,
        user,
    )
