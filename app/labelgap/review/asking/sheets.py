"""An answer or a screening as a spreadsheet. A CSV file holds only the first sheet."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from labelgap.findings.report import Evidence, Finding
from labelgap.review.asking.answer import Answer, DrugAnswer
from labelgap.review.asking.drug_lists import Unrecognised
from labelgap.review.asking.grid import Grid
from labelgap.review.asking.wording import GAP_MEANING, RANKING_CAUTION, cell_words, taken_as, why_no_faers
from labelgap.review.export.spreadsheets import csv_of, workbook_of
from labelgap.review.export.tables import Cell, Column, Sheet, table_of
from labelgap.review.faers_wording import faers_sentence
from labelgap.review.wording import CAUTION, label_name, without_commands

if TYPE_CHECKING:
    from labelgap.review.screening import DrugFinding, ScreenedDrug, Screening

_GRID_KEY = f"A grid gives each label's verdict, with the independent reports in brackets. {GAP_MEANING}"
_SHEET_NAME_CHARACTERS = 28


def spreadsheet(sheets: Sequence[Sheet], kind: str) -> bytes:
    return csv_of(sheets[0]) if kind == "csv" else workbook_of("labelgap", sheets)


def answer_sheets(answer: Answer) -> list[Sheet]:
    grids = _grid_sheets([answer.grid] if answer.grid else [])
    notes = [taken_as(answer), *answer.notes, answer.drugs[1:] and RANKING_CAUTION, grids and _GRID_KEY]
    ranked = [_ranking(answer.drugs), _reports(answer.drugs)] if answer.drugs else []
    return [*ranked, *grids, *_left_out(answer.unrecognised), _notes(notes)]


def screening_sheets(result: "Screening") -> list[Sheet]:
    findings: list[Column[DrugFinding]] = [
        ("Drug", 22, lambda each: each.drug),
        ("Effect", 26, lambda each: each.effect),
        ("Verdict", 10, _verdict),
        ("Serious", 8, lambda each: "yes" if each.serious else "no"),
        ("Reports", 9, lambda each: each.reports),
        ("Score", 8, lambda each: each.score),
        ("PRR", 7, lambda each: round(each.disproportion.prr.value, 2) if each.disproportion else None),
        ("FAERS reports", 9, lambda each: each.faers_evidence.reports if each.faers_evidence else None),
        ("Listed for others of its class", 26, lambda each: ", ".join(each.listed_in_class)),
        ("Decision", 12, lambda each: each.decision.choice if each.decision else None),
        ("Why", 60, lambda each: each.why),
        ("The label", 60, lambda each: each.reason),
        ("Best passage", 80, lambda each: next((e.passage for e in each.evidence), None)),
    ]
    drugs: list[Column[ScreenedDrug]] = [
        ("Drug", 22, lambda each: each.drug),
        ("Ingredients", 22, lambda each: " + ".join(each.ingredients)),
        ("Class", 22, lambda each: ", ".join(each.classes)),
        ("Documents read", 11, lambda each: each.documents),
        ("Findings", 9, lambda each: each.findings if each.documents else None),
        ("Label", 55, lambda each: label_name(each.label) if each.label else None),
        ("Limits", 70, lambda each: _sentences(each.limits)),
    ]
    notes = [
        f"Screened on {result.created:%Y-%m-%d}, from stored documents and labels.",
        result.grids and _GRID_KEY,
    ]
    return [
        replace(table_of("Findings", findings, result.findings), frozen=2, wrapped=False),
        table_of("Drugs", drugs, result.screened),
        *_grid_sheets(result.grids),
        *_left_out(result.unrecognised),
        _notes(notes),
    ]


def _ranking(answers: Sequence[DrugAnswer]) -> Sheet:
    columns: list[Column[DrugAnswer]] = [
        ("Drug", 18, lambda each: each.drug),
        ("Effect", 18, lambda each: each.effect),
        ("Verdict", 10, _verdict),
        ("Score", 8, lambda each: each.score),
        ("Why", 60, lambda each: each.why),
        ("Reports", 9, lambda each: each.reports),
        ("Documents read", 11, lambda each: each.documents),
        ("The label says", 60, lambda each: each.label_match.with_headers if each.label_match else None),
        ("Section", 30, lambda each: each.label_match.section if each.label_match else None),
        ("Label", 45, _label),
        (
            "FAERS",
            45,
            lambda each: faers_sentence(each.faers_evidence) if each.faers_evidence else why_no_faers(each),
        ),
        ("Literature searched (UTC)", 17, lambda each: each.literature.searched if each.literature else "no"),
        ("Limits", 60, lambda each: _sentences([*each.incomplete, *each.notes])),
    ]
    return table_of("Drugs", columns, answers)


def _reports(answers: Sequence[DrugAnswer]) -> Sheet:
    columns: list[Column[tuple[str, str, Evidence]]] = [
        ("Drug", 18, lambda row: row[0]),
        ("Counted", 22, lambda row: row[1]),
        ("Effect", 22, lambda row: row[2].form),
        ("Kind", 16, lambda row: row[2].strength),
        ("Date", 11, lambda row: row[2].date),
        ("Passage", 90, lambda row: row[2].passage),
        ("Link", 40, lambda row: row[2].url),
    ]
    rows = [(each.drug, "yes", report) for each in answers for report in each.evidence]
    rows += [
        (a.drug, f"no: {entry.reason}", e) for a in answers for entry in a.set_aside for e in entry.evidence
    ]
    return table_of("Reports", columns, rows)


def _grid_sheets(grids: Sequence[Grid]) -> list[Sheet]:
    sheets = []
    for number, grid in enumerate(grids, start=1):
        widths = {"Effect": 30, "Serious": 8, "Gaps": 7}
        for column in grid.drugs:
            widths[f"{column.drug} ({column.label_words}; {column.documents:,} read)"] = 16
        rows: list[list[Cell]] = [
            [row.effect, "yes" if row.serious else "no", row.gaps, *map(cell_words, row.cells)]
            for row in grid.rows
        ]
        # Excel takes only short, distinct names, without marks such as "/".
        title = "".join(c for c in grid.title if c.isalnum() or c in " -,")[
            : _SHEET_NAME_CHARACTERS - len(str(number))
        ]
        sheets.append(Sheet(f"{number}. {title}".strip(), widths, rows, marked="GAP"))
    return sheets


def _left_out(entries: Sequence[Unrecognised]) -> list[Sheet]:
    rows: list[list[Cell]] = [[entry.text, "; ".join(entry.suggestions)] for entry in entries]
    return [Sheet("Not recognised", {"Entry": 50, "Perhaps": 50}, rows)] if rows else []


def _notes(notes: Iterable[object]) -> Sheet:
    return Sheet("Notes", {"Note": 120}, [[note] for note in (*notes, CAUTION) if isinstance(note, str)])


def _verdict(finding: Finding) -> str:
    return (
        finding.status.replace("_", " ")
        + ", graver" * finding.graver
        + ", overruled" * bool(finding.overruled)
    )


def _label(answer: DrugAnswer) -> str | None:
    return answer.label_match.credit if answer.label_match else next(map(label_name, answer.labels), None)


def _sentences(notes: Iterable[str]) -> str:
    return " ".join(map(without_commands, notes))
