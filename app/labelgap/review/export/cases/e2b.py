"""Write one case as a draft safety report in ICH E2B(R3), and name what a person must still fill in."""

import datetime
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from labelgap.core.document import Kind, Reporter
from labelgap.core.drug import Drug
from labelgap.findings.report import MeddraTerm
from labelgap.review.export.cases.listing import Case
from labelgap.review.export.cases.patient import NUMBERS
from labelgap.review.export.citations import citation
from labelgap.review.export.templates import rendered

_UCUM = {"minute": "min", "hour": "h", "day": "d", "week": "wk", "month": "mo", "year": "a"}
_PERIOD = rf"(\d+|{'|'.join(NUMBERS)}) ({'|'.join(_UCUM)})s?"
# Only an exact time that is counted from the first dose: not "within a week" or "3 days after surgery".
_EXACT_ONSET = re.compile(
    rf"after {_PERIOD}(?: (?:of|on) .*)?|{_PERIOD} after (?:the )?(?:start|initiat|begin|first dose).*",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that the draft lacks. `element` is its number in ICH's implementation guide."""

    element: str
    task: str

    def __str__(self) -> str:
        return f"{self.element}: {self.task}"


@dataclass(frozen=True, slots=True)
class Draft:
    case: Case
    drug: Drug
    effect: str
    meddra: MeddraTerm | None

    @property
    def consumer(self) -> bool:
        source = self.case.source
        told = source.evidence.reporter in (Reporter.PATIENT, Reporter.CAREGIVER)
        return told and source.document.kind not in (Kind.NOTE, Kind.PAPER)

    @property
    def time_to_onset(self) -> tuple[int, str] | None:
        """A number and its unit in UCUM."""
        exact = _EXACT_ONSET.fullmatch(self.case.onset or "")
        if not exact or self.case.source.evidence.withdrawal:
            return None
        number, unit = (part.lower() for part in exact.groups() if part)
        return int(number) if number.isdecimal() else NUMBERS.index(number) + 1, _UCUM[unit]

    @property
    def gaps(self) -> list[Gap]:
        return [*self._about_the_report(), *self._about_the_patient(), *self._about_the_course()]

    def _about_the_report(self) -> Iterator[Gap]:
        if self.case.source.evidence.doubtful:
            yield Gap("E.i.1.1a", "The text may be misread. Check that it reports this reaction at all.")
        yield Gap("N.1.3, N.1.4, N.2.r.2, N.2.r.3", "Enter the sender’s and the receiver’s identifiers.")
        yield Gap(
            "C.1.1, C.1.8.1, N.2.r.1", "Give the case its number, and check that nobody has reported it yet."
        )
        yield Gap("C.1.4, C.1.5", "Enter the days on which you first and last received information on it.")
        yield Gap("C.1.7", "Say whether it meets the local criteria for an expedited report.")
        lacking = "name and country" if self.consumer else "name, qualification and country"
        yield Gap("C.2.r", f"Enter the reporter’s {lacking}. A valid report needs an identifiable reporter.")
        yield Gap("C.3", "Enter the sender’s type, organisation and contact details.")

    def _about_the_patient(self) -> Iterator[Gap]:
        patient = self.case.patient
        if patient.several:
            yield Gap("D", "The source describes several patients. Make one report for each.")
        if not (patient.age or patient.sex):
            yield Gap("D.1", "A valid report needs an identifiable patient: initials, an age or a sex.")
        yield Gap(
            "D.2.2", "Check that the age is that at onset." if patient.age else "Enter the age at onset."
        )
        if not patient.sex:
            yield Gap("D.5", "Enter the sex.")

    def _about_the_course(self) -> Iterator[Gap]:
        case = self.case
        coding = (
            "Check the MedDRA code, and enter its version." if self.meddra else "Code the reaction in MedDRA."
        )
        yield Gap("E.i.2.1", f"{coding} Add any other reaction that the narrative has.")
        yield Gap("E.i.3.2", "Judge each criterion of seriousness.")
        better = " The text says that it got better after stopping." if case.dechallenge else ""
        yield Gap("E.i.4, E.i.7", f"Enter the day on which the reaction began, and its outcome.{better}")
        if unplaced := [name for name in case.other_drugs if name not in case.also_blamed]:
            yield Gap(
                "G.k", f"Add as concomitant any of these that was taken at the time: {', '.join(unplaced)}."
            )
        dose = "" if case.dose else "dose, "
        yield Gap("G.k.4.r", f"Enter the {dose}route, and first and last days of treatment.")
        yield Gap("G.k.7.r", f"{'Code' if case.source.indication else 'Enter'} the indication in MedDRA.")
        if not case.dechallenge:
            yield Gap("G.k.8", "Enter what was done with the drug.")
        if not self.time_to_onset:
            said = f" The text says “{case.onset}”." if case.onset else ""
            yield Gap("G.k.9.i.3.1", f"Enter the time to onset.{said}")
        yield Gap(
            "H.4", "Check every value against the narrative, add your region’s fields, and replace this list."
        )


def e2b_file(draft: Draft, now: datetime.datetime) -> bytes:
    source = draft.case.source
    reference = " ".join(
        filter(None, (citation(source.document, source.evidence.reporter), source.document.url))
    )
    # The product as the source names it: a paper on atorvastatin is no report on Lipitor.
    products = [(source.document.product or draft.drug.key, list(draft.drug.ingredients))]
    products += [(name, name.split(" + ")) for name in draft.case.also_blamed]
    return rendered(
        "cases/e2b.xml",
        suspects=[(uuid.uuid4(), *product) for product in products],
        draft=draft,
        case=draft.case,
        reference=reference,
        published=source.document.kind is Kind.PAPER,
        now=f"{now:%Y%m%d%H%M%S%z}",
        ucum=_UCUM,
        new_id=uuid.uuid4,
    )
