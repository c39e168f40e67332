"""Turn the reports of an effect into the rows of a line listing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from labelgap.core.document import Document, Kind
from labelgap.core.drug import Drug
from labelgap.core.paper import FULL_TEXT
from labelgap.drugs.catalog import Catalog
from labelgap.findings.report import Evidence, Strength
from labelgap.findings.views import fill
from labelgap.review.export.cases.course import Course
from labelgap.review.export.cases.patient import Patient, patient_in
from labelgap.store.documents import Documents

_BODYS_OWN = (
    "urea|insulin|glucose|potassium|sodium|calcium|magnesium|iron|albumin|dopamine|serotonin|(?:nor)?epinephrine"
    "|acetylcholine|testosterone|thiamine|oxygen"
)
# Substances that are sold as drugs, where a text speaks of the body's own.
_MEASURED = re.compile(
    rf"\b(?:serum|blood|plasma|urinary|reuptake of) ({_BODYS_OWN})\b"
    rf"|\b({_BODYS_OWN}) (?:level|concentration|resistance|deficiency|receptor|(?:re)?uptake|saturation"
    r"|(?:ant)?agonist|entry|channel|system)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Source:
    """A report with its passage filled in, and the document that it is from."""

    evidence: Evidence
    document: Document

    @property
    def is_case(self) -> bool:
        """Whether it tells of a patient, unlike a study or something passed on."""
        told = self.evidence.strength in (Strength.CASE_REPORT, Strength.PATIENTS)
        return told or self.document.kind is Kind.NOTE

    @property
    def indication(self) -> str | None:
        """What the drug was taken for, unless the source's field only holds a placeholder."""
        condition = self.document.condition
        return None if (condition or "").lower() in ("other", "unknown", "not listed / other") else condition

    @property
    def account(self) -> str:
        """The text on this patient. The rest of a web page, or a paper's body, tells of other people too."""
        abstract = "" if self.document.kind is Kind.PAGE else self.document.text.partition(FULL_TEXT)[0]
        return (
            abstract if self.evidence.passage in abstract else f"{abstract}\n{self.evidence.passage}".strip()
        )


@dataclass(frozen=True, slots=True)
class Case:
    """What a text states of one patient. None or False means that it was not found there, not "no"."""

    source: Source
    patient: Patient
    dose: str | None
    onset: str | None
    dechallenge: bool
    rechallenge: bool
    # Named in the text, whether taken at the same time, before or after.
    other_drugs: list[str]
    # Those of them that the text also blames.
    also_blamed: list[str]

    @property
    def details(self) -> int:
        known = (self.patient.age, self.patient.sex, self.dose, self.onset, self.dechallenge)
        return sum(map(bool, known)) + 2 * self.rechallenge


def sources_of(reports: Iterable[Evidence], documents: Documents) -> list[Source]:
    """Leaves out the reports whose documents have been erased."""
    copies = [evidence.model_copy() for evidence in reports]
    fill(list(copies), documents)
    stored = documents.get([evidence.document for evidence in copies])
    return [Source(each, stored[each.document]) for each in copies if each.document in stored]


def line_listing(sources: Iterable[Source], drug: Drug, catalog: Catalog) -> list[Case]:
    """The cases among the sources: the doubtful last, published ones first, and those that tell most."""
    names = [drug.name, *catalog.search_names(drug)]
    cases = [_case(source, drug, names, catalog) for source in sources if source.is_case]
    return sorted(cases, key=_by_worth)


def _by_worth(case: Case) -> tuple[bool, bool, int]:
    return case.source.evidence.doubtful, case.source.document.kind is not Kind.PAPER, -case.details


def _case(source: Source, drug: Drug, names: list[str], catalog: Catalog) -> Case:
    evidence, text = source.evidence, source.account
    others = _other_drugs(source, drug, catalog)
    patient, course = patient_in(text, evidence.reporter), Course(text, evidence, names, evidence.other_drugs)
    return Case(
        source,
        patient,
        # In a series, a dose or a time may be that of any of the patients.
        None if patient.several else course.dose(),
        None if patient.several else course.onset(),
        course.dechallenge(),
        course.rechallenge(),
        others,
        [name for name in others if name in evidence.also_blamed],
    )


def _other_drugs(source: Source, drug: Drug, catalog: Catalog) -> list[str]:
    """Those that the reader found, less any class, stray word or laboratory value."""
    evidence, text = source.evidence, source.account.lower()
    measured = {"".join(found) for found in _MEASURED.findall(text)}

    def is_named(key: str) -> bool:
        other = catalog.lookup(key)
        if other is None or key in drug.ingredients:
            return False
        if source.account != source.document.text:
            return any(name.lower() in text for name in catalog.search_names(other))
        return key in evidence.also_blamed or key.split()[0] not in measured

    return list(filter(is_named, evidence.other_drugs))
