"""Cases for a reader: the line listing, its summary, and the sheet that goes with one case's draft report."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from labelgap.core.document import Kind
from labelgap.review.export import sections
from labelgap.review.export.cases.e2b import Draft
from labelgap.review.export.cases.listing import Case
from labelgap.review.export.citations import References, citation, linked_citation, source_of
from labelgap.review.export.printing.blocks import (
    Action,
    Block,
    Facts,
    Heading,
    Paragraph,
    Row,
    Span,
    Table,
    Text,
)
from labelgap.review.export.tables import Cell, Sheet
from labelgap.review.wording import DOUBTFUL, counted, sentence

NOT_FOUND = "–"
OTHER_DRUGS_SHOWN = 4
_LEGEND = (
    f"A dash ({NOT_FOUND}) means that the value was not found in the text; nothing is inferred. "
    "Dechallenge: better after stopping. Rechallenge: back on restarting. "
    "Other drugs are all that the text names, whenever they were taken."
)
PARTICULARS = ("Age", "Sex", "Dose", "Onset", "Dechallenge", "Rechallenge", "Other drugs")
_WIDTHS = dict(zip(("No.", "Source", *PARTICULARS), (4, 16, 7, 5, 11, 16, 12, 12, 17), strict=True))


def particulars(case: Case, drugs_shown: int | None = None) -> dict[str, str | None]:
    """The line listing's values by heading. None for one that was not found."""
    patient = case.patient
    blamed = [f"{name} (also blamed)" for name in case.also_blamed]
    others = [*blamed, *(name for name in case.other_drugs if name not in case.also_blamed)]
    if drugs_shown and others[drugs_shown:]:
        others[drugs_shown:] = [f"{len(others) - drugs_shown} more"]
    withdrawal = "on withdrawal" if case.source.evidence.withdrawal else None
    values = (
        "several" if patient.several else str(patient.age) if patient.age else None,
        patient.sex,
        case.dose,
        ", ".join(filter(None, (withdrawal, case.onset))) or None,
        "positive" if case.dechallenge else None,
        "positive" if case.rechallenge else None,
        ", ".join(others) or None,
    )
    return dict(zip(PARTICULARS, values, strict=True))


def summary(cases: Sequence[Case]) -> str:
    """What all the cases amount to, in two or three sentences."""
    published = sum(case.source.document.kind is Kind.PAPER for case in cases)
    notes = sum(case.source.document.kind is Kind.NOTE for case in cases)
    kinds = {
        "from the literature": published,
        "from notes": notes,
        "from patients or caregivers, unverified": len(cases) - published - notes,
    }
    origins = [f"{count:,} {kind}" if count < len(cases) else kind for kind, count in kinds.items() if count]
    ages = sorted((case.patient.age for case in cases if case.patient.age), key=lambda age: age.years)
    span = " to ".join(dict.fromkeys(map(str, (*ages[:1], *ages[-1:]))))
    sexes = Counter(case.patient.sex for case in cases if case.patient.sex)
    stated = (
        (len(ages), "an age", f" ({span})"),
        (sexes.total(), "a sex", f" ({', '.join(f'{n} {sex}' for sex, n in sexes.most_common())})"),
        (sum(bool(case.onset) for case in cases), "a time to onset", ""),
        (sum(case.dechallenge for case in cases), "a positive dechallenge", ""),
        (sum(case.rechallenge for case in cases), "a positive rechallenge", ""),
        (sum(bool(case.also_blamed) for case in cases), "another suspect drug", ""),
    )
    found = ", ".join(f"{what} in {count:,}{detail}" for count, what, detail in stated if count)
    total = f"{counted(len(cases), 'case')}{':' * bool(origins[1:])} {'; '.join(origins)}."
    if doubtful := sum(case.source.evidence.doubtful for case in cases):
        total += f" {doubtful:,} may be misread."
    return f"{total} The texts give {found}." if found and cases[1:] else total


def listing(
    cases: Sequence[Case], references: References, action: Callable[[Case], Action | None]
) -> Iterator[Block]:
    rows = []
    for number, case in enumerate(cases, start=1):
        evidence = case.source.evidence
        values = particulars(case, OTHER_DRUGS_SHOWN)
        values["Sex"] = case.patient.sex and case.patient.sex[0].upper()
        cells: list[Text] = [
            Span(str(number), "strong"),
            references.cite(case.source.document, evidence.reporter),
        ]
        cells += [value or Span(NOT_FOUND, "muted") for value in values.values()]
        rows.append(Row(cells, sections.passage(evidence, sections.PASSAGE_CHARACTERS), action(case)))
    yield Table(_WIDTHS, rows)
    yield Paragraph(_LEGEND, "small")


def cases_table(cases: Sequence[Case], drug: str, effect: str) -> Sheet:
    """The whole line listing. An empty cell means that the value was not found in the text."""
    widths = {"No.": 5, "Drug": 14, "Effect": 20, "Source": 28}
    widths |= dict(zip(PARTICULARS, (9, 8, 14, 24, 12, 12, 28), strict=True))
    widths |= {"Product": 18, "Taken for": 20, "Passage": 90, "Reference": 50, "Address": 40, "Caution": 28}
    rows: list[list[Cell]] = []
    for number, case in enumerate(cases, start=1):
        document, evidence = case.source.document, case.source.evidence
        what: list[Cell] = [
            number,
            drug,
            effect,
            source_of(document, evidence.reporter),
            *particulars(case).values(),
        ]
        where = [evidence.passage, citation(document, evidence.reporter), document.url]
        doubt = DOUBTFUL if evidence.doubtful else None
        rows.append([*what, document.product, case.source.indication, *where, doubt])
    return Sheet("Cases", widths, rows)


def case_sheet(draft: Draft) -> Iterator[Block]:
    source = draft.case.source
    document, evidence = source.document, source.evidence
    yield Paragraph(
        "A program read this draft from one text. It cannot be submitted until a person completes it.",
        "notice",
    )
    yield Heading("What the text gives")
    values = {"Drug": document.product or draft.drug.key, "Taken for": source.indication} | particulars(
        draft.case
    )
    yield Facts(
        [
            ("Source", linked_citation(document, evidence.reporter)),
            ("Reaction", f"{sentence(draft.effect)}, as “{evidence.passage[evidence.start : evidence.end]}”"),
            *((name, value or Span("not found", "muted")) for name, value in values.items()),
        ]
    )
    yield Heading("Narrative")
    yield Paragraph(source.account, "quote")
    yield Heading("Still to fill in")
    yield Table({"E2B(R3) element": 26, "To do": 74}, [Row([gap.element, gap.task]) for gap in draft.gaps])
