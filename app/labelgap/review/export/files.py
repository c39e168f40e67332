"""Write what has been gathered in the format that is asked for."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Protocol
from urllib.parse import urlencode

from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput
from labelgap.review.export import assessment, sections, tables
from labelgap.review.export.cases.e2b import Draft, e2b_file
from labelgap.review.export.cases.listing import Case
from labelgap.review.export.cases.printed import case_sheet, cases_table
from labelgap.review.export.citations import source_of
from labelgap.review.export.content import ExportContent, is_judged
from labelgap.review.export.dossier import dossier
from labelgap.review.export.formats import MEDIA_TYPES, Format
from labelgap.review.export.printing.blocks import Action, Printable
from labelgap.review.export.printing.html_page import html_page
from labelgap.review.export.references import ris
from labelgap.review.export.spreadsheets import csv_of, workbook_of
from labelgap.review.export.subject import Subject
from labelgap.review.wording import counted, limits_of


class Address(Protocol):
    """Gives the server's address of the same export in another format, or with other options."""

    def __call__(self, suffix: Format, **options: str | None) -> str: ...


class NothingToExport(BadInput):
    """The file would be empty, which could be taken for a failure or for "nothing was reported"."""


@dataclass(frozen=True, slots=True)
class Export:
    """A file that is ready to be saved or sent."""

    name: str
    media_type: str
    content: bytes = field(repr=False)
    # One sentence on what it holds.
    summary: str
    # Why it may be out of date, narrowed or incomplete.
    warnings: Sequence[str] = ()
    # For one case: what a person must add before the report can be submitted.
    to_fill_in: Sequence[str] = ()

    def save(self, path: str | PathLike[str]) -> None:
        try:
            Path(path).write_bytes(self.content)
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}.") from None


def drug_file(content: ExportContent, suffix: Format, *, unreviewed: bool, address: Address | None) -> Export:
    report = content.report
    held, limits = f"Findings: {len(content.rows):,}", limits_of(report)
    if suffix == "csv":
        data = csv_of(tables.findings_table(content))
    elif suffix == "faers.csv":
        data, held = csv_of(tables.signals_table(content)), f"Signals: {len(content.signals):,}"
    elif suffix == "xlsx":
        data = workbook_of(f"labelgap: {report.drug.name}", [table(content) for table in tables.WORKBOOK])
    elif suffix == "ris":
        offline = ["No online source was searched."] * report.request.offline
        data = _references(content.papers(), f"the findings on {report.drug.name}", [*offline, *limits])
        held = f"Papers: {len(content.papers()):,}"
    else:
        actions = _actions(address, {"docx": "Download for Word"})
        if address and not unreviewed:
            actions.append(Action("Also write up what is not reviewed", address("html", unreviewed="true")))
        data = _printed(replace(dossier(content, unreviewed=unreviewed), actions=actions), suffix)
        held += f", of which {sum(is_judged(row.finding) for row in content.rows):,} reviewed"
    summary = f"{held}, from the search of {report.created:%Y-%m-%d}"
    name = _name([report.drug.name], report.created, suffix)
    return Export(name, MEDIA_TYPES[suffix], data, summary, [*content.out_of_date, *limits])


def effect_file(subject: Subject, suffix: Format, *, whole: bool, address: Address | None) -> Export:
    drug, effect = subject.drug, subject.answer.effect
    pair, limits = f"{effect} with {drug.name}", list(assessment.limits(subject))
    held = f"{counted(len(subject.cases), 'case')} and {counted(len(subject.studies), 'other report')}"
    papers = [
        s.document
        for s in (*(c.source for c in subject.cases), *subject.studies)
        if s.document.kind is Kind.PAPER
    ]
    if suffix == "ris":
        data = _references([(paper, [*drug.ingredients, effect]) for paper in papers], pair, limits)
        held = counted(len(papers), "paper")
    elif suffix in ("csv", "xlsx"):
        if not subject.cases:
            raise NothingToExport(" ".join([f"No case of {pair} was found, so no file was made.", *limits]))
        table = cases_table(subject.cases, drug.name, effect)
        data = csv_of(table) if suffix == "csv" else workbook_of(f"labelgap: {pair}", [table])
        held = counted(len(subject.cases), "case")
    else:
        data = _printed(_assessment(subject, address, whole=whole, has_papers=bool(papers)), suffix)
    name = _name([drug.name, effect], subject.exported, suffix)
    return Export(
        name,
        MEDIA_TYPES[suffix],
        data,
        f"{assessment.title(subject)}: {held}",
        [*subject.out_of_date, *limits],
    )


def case_file(subject: Subject, wanted: int | str, suffix: Format, address: Address | None) -> Export:
    case, answer = subject.case(wanted), subject.answer
    draft, document = Draft(case, subject.drug, answer.effect, answer.meddra), case.source.document
    if suffix == "xml":
        data = e2b_file(draft, subject.exported)
    else:
        blocks = [sections.prepared(subject.exported, subject.exported_by), *case_sheet(draft)]
        actions = _actions(address, {"xml": "Download as E2B(R3)", "docx": "Download for Word"})
        data = _printed(
            Printable("Draft case report", assessment.title(subject), subject.exported_by, blocks, actions),
            suffix,
        )
    number = f"case {subject.cases.index(case) + 1}"
    summary = f"A draft of {number} ({source_of(document, case.source.evidence.reporter)})"
    name = _name([subject.drug.name, answer.effect, number], subject.exported, suffix)
    return Export(name, MEDIA_TYPES[suffix], data, summary, to_fill_in=list(map(str, draft.gaps)))


def _assessment(subject: Subject, address: Address | None, *, whole: bool, has_papers: bool) -> Printable:
    """With an `address`, it links to its other formats and to each case."""
    if address is None:
        return assessment.assessment(subject, lambda _case: None, whole=whole)
    offered: dict[Format, str] = {"docx": "Download for Word"}
    offered |= {"xlsx": "Cases for Excel"} if subject.cases else {}
    offered |= {"ris": "Papers as RIS"} if has_papers else {}
    actions = _actions(address, offered)
    if not whole and assessment.room_for(subject) != (len(subject.cases), len(subject.studies)):
        actions.append(Action("List every report", address("html", all="true")))
    if not subject.answer.literature and subject.answer.class_labels is not None:
        question = urlencode({"drug": subject.drug.name, "effect": subject.asked})
        actions.append(Action("Search the literature", f"/ask?{question}"))

    def draft(case: Case) -> Action:
        return Action("Draft a report", address("html", case=case.source.document.key))

    return replace(assessment.assessment(subject, draft, whole=whole), actions=actions)


def _printed(document: Printable, suffix: Format) -> bytes:
    if suffix == "html":
        return html_page(document)
    # python-docx is slow to import, and only this format needs it.
    from labelgap.review.export.printing.word_file import word_file

    return word_file(document)


def _references(papers: Sequence[tuple[Document, list[str]]], about: str, limits: Sequence[str]) -> bytes:
    if not papers:
        raise NothingToExport(
            " ".join([f"No paper is among the sources of {about}, so no file was made.", *limits])
        )
    return ris(papers)


def _actions(address: Address | None, offered: dict[Format, str]) -> list[Action]:
    return [Action(words, address(suffix)) for suffix, words in offered.items()] if address else []


def _name(parts: Sequence[str], when: datetime.datetime, suffix: Format) -> str:
    words = ("-".join(re.findall("[a-z0-9]+", part.lower()))[:80] for part in parts)
    return f"labelgap-{'-'.join(words)}-{when:%Y-%m-%d}.{suffix}"
