"""Stage the FAERS files that are read row by row: the dashboard's export, a plain table and the FDA's XML."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from lxml import etree

from labelgap.core.errors import BadInput
from labelgap.core.limits import NAME_CHARACTERS
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.cleaning.text import clean, without_tags
from labelgap.sources.faers.files import ADVICE, File
from labelgap.sources.files import BadRow, Row, table_rows
from labelgap.sources.files.table_dates import TableDates
from labelgap.store.faers import STAGED, CasesDraft

_COLUMNS = {
    "drug": ["drug", "drug name", "suspect drug", "product", "medicinal product"],
    "event": ["AE", "pt", "event", "reaction", "adverse event", "preferred term"],
    "case": ["case id", "case", "case number", "safety report id", "report id", "primary id", "isr", "id"],
    "report": ["primary id", "isr"],
    "version": ["case version", "version", "safety report version"],
    "received": ["Latest FDA Received Date", "fda_dt", "received"],
    "ingredients": ["prod_ai", "ingredient", "active ingredient"],
    "role": ["role_cod", "role", "drug role"],
    "indication": ["indi_pt", "indication", "Reason for Use"],
    "dechallenge": ["dechal", "dechallenge"],
    "rechallenge": ["rechal", "rechallenge"],
    "outcome": ["outc_cod", "outc_code", "outcome", "Outcomes"],
    "serious": ["serious"],
    # The dashboard has a row for each case, with lists in its cells.
    "suspects": ["Suspect Product Active Ingredients"],
    "products": ["Suspect Product Names"],
    "events": ["Reactions"],
}
_BLANK = {"", "-", "na", "n/a", "null", "not specified"}
_YES = {"y", "yes", "true", "1", "positive", "serious"}
_NOT_SUSPECT = {"c", "i", "dn", "2", "3", "concomitant", "interacting"}
_DIED = re.compile(r"\b(de|died|death|fatal)\b")
_SERIOUS = re.compile(r"\b(lt|ho|ds|ca|ri|ot)\b|hospital|threat|disab|congenital|intervention|other")
_NUMBER = re.compile("[0-9]{1,18}")
# A whole number as data frames and spreadsheets write it: "1001.0" or "1,001".
_DRESSED_NUMBER = re.compile(r"(\d+)[.,]0|(\d{1,3}(?:[,.' \xa0\u202f]\d{3})+)")
# "2.1E+07" has lost its last digits, and would merge many cases into one.
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?e\+?\d+", re.IGNORECASE)


class Staged(NamedTuple):
    """A row of the draft's `staged` table."""

    case_id: str | None
    version: int | None = None
    received: datetime.date | None = None
    report: int | None = None
    drug: str | None = None
    suspect: bool = True
    indication: str | None = None
    dechallenge: bool | None = None
    rechallenge: bool | None = None
    event: str | None = None
    serious: bool | None = None
    died: bool | None = None


@dataclass
class TableRead:
    bad_rows: int = 0
    from_dashboard: bool = False
    # The rows that were kept without their date, which could not be read.
    undated: int = 0


def stage_table(file: File, draft: CasesDraft, day_first: bool | None = None) -> TableRead:
    """Fills the draft's `staged` table from a plain table or the dashboard's export."""
    rows = partial(table_rows, file.path, _COLUMNS, ["drug", "ingredients", "suspects", "products"], ADVICE)
    read, dates = TableRead(), TableDates(rows, "received", day_first)

    def received(row: Row) -> datetime.date | None:
        try:
            return dates.read(row.text("received"), row) if _words(row.text("received")) else None
        except ValueError:
            read.undated += 1
            return None

    def staged() -> Iterator[Staged]:
        for row in rows():
            if isinstance(row, BadRow) or ((case_id := _case_id(row)) is None and "case" in row.values):
                read.bad_rows += 1
            elif "suspects" in row.values or "products" in row.values:
                read.from_dashboard = True
                yield from _dashboard_rows(row, Staged(case_id, received=received(row)))
            else:
                yield from _plain_rows(row, Staged(case_id, received=received(row)))

    _stage(staged(), draft)
    return read


def stage_xml(file: File, draft: CasesDraft) -> None:
    """Fills the draft's `staged` table from a quarterly XML file."""
    with file.open() as stream:
        reports = etree.iterparse(stream, tag="safetyreport", resolve_entities=False)
        try:
            _stage(chain.from_iterable(_xml_rows(report) for _, report in reports), draft)
        except etree.XMLSyntaxError as error:
            raise BadInput(f"{file.name} is damaged or cut short: {error.msg}. Download it again.") from None


def _stage(rows: Iterable[Staged], draft: CasesDraft) -> None:
    copy = draft.scratch / "rows.csv"
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows(rows)
    draft.connection.execute(
        f"""INSERT INTO staged FROM read_csv(?, columns = {STAGED}, header = false, auto_detect = false,
            delim = ',', quote = '"', escape = '"')""",
        [str(copy)],
    )


def _plain_rows(row: Row, case: Staged) -> Iterator[Staged]:
    cells = {field: _words(row.text(field)) for field in row.values if field not in ("case", "report")}
    serious, died = _outcome(row)
    for event in _listed(row, "events") or [cells.get("event") or ""]:
        yield Staged(
            case_id=case.case_id,
            version=_version(cells.get("version")),
            received=case.received,
            report=_number(_plain_number(row.text("report").strip())),
            drug=cells.get("ingredients") or cells.get("drug"),
            suspect=cells.get("role") not in _NOT_SUSPECT,
            indication=cells.get("indication"),
            dechallenge=cells["dechallenge"] in _YES if "dechallenge" in cells else None,
            rechallenge=cells["rechallenge"] in _YES if "rechallenge" in cells else None,
            event=event,
            serious=serious,
            died=died,
        )


def _dashboard_rows(row: Row, case: Staged) -> Iterator[Staged]:
    drugs = _listed(row, "suspects") or _listed(row, "products")
    # The reasons for use are those of all the suspect drugs, so they are known only when there is one.
    reasons = _listed(row, "indication") if len(drugs) == 1 else []
    serious, died = _outcome(row)
    yield from (case._replace(drug=drug, indication=reason) for drug in drugs for reason in reasons or [""])
    yield from (case._replace(event=event, serious=serious, died=died) for event in _listed(row, "events"))


def _xml_rows(report: etree._Element) -> Iterator[Staged]:
    def text(path: str, within: etree._Element = report) -> str | None:
        return _words(within.findtext(path) or "")

    case = Staged(text("safetyreportid"), _version(text("safetyreportversion")), _day(text("receiptdate")))
    yield case._replace(serious=text("serious") == "1", died=text("seriousnessdeath") == "1")
    for drug in report.iterfind("patient/drug"):
        yield case._replace(
            drug=text("activesubstance/activesubstancename", drug) or text("medicinalproduct", drug),
            suspect=text("drugcharacterization", drug) == "1",
            indication=text("drugindication", drug),
            dechallenge=text("drugadditional", drug) == "1",
            rechallenge=text("drugrecurreadministration", drug) == "1",
        )
    yield from (case._replace(event=text("reactionmeddrapt", r)) for r in report.iterfind("patient/reaction"))
    report.clear()


def _outcome(row: Row) -> tuple[bool | None, bool | None]:
    """Whether the case was serious, and whether the patient died. None if the table does not say."""
    flagged = _words(row.text("serious")) in _YES if "serious" in row.values else None
    if "outcome" not in row.values:
        return flagged, None
    outcome = row.text("outcome").lower()
    died = bool(_DIED.search(outcome))
    return bool(flagged or died or _SERIOUS.search(outcome)), died


def _case_id(row: Row) -> str | None:
    written = _plain_number(" ".join(row.text("case").split())[:NAME_CHARACTERS])
    if _ROUNDED_NUMBER.fullmatch(written):
        raise BadInput(
            f"{row.file}, row {row.number}: a spreadsheet has rounded the case number to {written}. "
            "Use the file as it was downloaded, or save it as a workbook."
        )
    return None if written.lower() in _BLANK else written


def _plain_number(cell: str) -> str:
    found = _DRESSED_NUMBER.fullmatch(cell)
    return re.sub(r"\D", "", found[1] or found[2]) if found else cell


def _listed(row: Row, field: str) -> list[str]:
    return list(filter(None, map(_words, row.text(field).split(";")))) if field in row.values else []


@lru_cache(maxsize=100_000)
def _words(cell: str) -> str | None:
    words = cell if cell.isdecimal() else _plain_number(" ".join(clean(without_tags(cell)).lower().split()))
    return None if words in _BLANK else words[:NAME_CHARACTERS]


def _number(words: str | None) -> int | None:
    return int(words) if words and _NUMBER.fullmatch(words) else None


def _version(words: str | None) -> int | None:
    return _number(words) if len(words or "") < 9 else None


def _day(words: str | None) -> datetime.date | None:
    with suppress(ValueError):
        return parse_date(words or "")
    return None
