"""Takes each row of a table as one text, with its title, drug, date and other fields."""

import datetime
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from labelgap.core.document import Kind
from labelgap.core.errors import LimitExceeded
from labelgap.core.paper import PaperDetails
from labelgap.sources.cleaning.text import without_tags
from labelgap.sources.extract.citations import publication_date
from labelgap.sources.extract.main_text import PageText, main_text
from labelgap.sources.files.columns import TEXT_FIELDS, ImportOptions
from labelgap.sources.files.paper_rows import PaperRow, is_list_of_papers, paper_row
from labelgap.sources.files.records import RawDocument
from labelgap.sources.files.rows import BadRow, ColumnSpec, NoHeader, Row
from labelgap.sources.files.table_dates import TableDates
from labelgap.sources.files.tables import table_rows
from labelgap.sources.files.threads import THREAD, split_threads

_ADVICE = "Say which one holds the text with --column text=NAME."
_PLAIN_FIELDS = ("id", "pmid", "doi", "url", "drug", "condition", "author", "role", "site")


class TableRecords:
    """Iterates over a table, giving a RawDocument or a BadRow for each row."""

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self._path = path
        self._options = options
        self._wanted = options.wanted_columns()
        self._dates = TableDates(self._rows, "date", options.day_first)
        further_texts = [name for name in self._wanted if name.startswith("text ")]
        self._headings = TEXT_FIELDS | dict.fromkeys(further_texts, "")

    def __iter__(self) -> Iterator[RawDocument | BadRow]:
        self._check_named_columns()
        for row in self._rows():
            try:
                yield row if isinstance(row, BadRow) else self._record(row)
            except LimitExceeded as fault:
                yield BadRow(row.file, row.number, str(fault))

    def _rows(self) -> Iterator[Row | BadRow]:
        try:
            rows = table_rows(self._path, self._wanted, self._options.text_fields(), _ADVICE)
            yield from split_threads(rows, ColumnSpec(self._wanted, (), _ADVICE))
        except NoHeader:
            if not self._has_only_titles():
                raise
            yield from table_rows(self._path, self._wanted, ["title"])

    def _has_only_titles(self) -> bool:
        """True for a list of papers without their abstracts, such as PubMed's CSV."""
        with suppress(NoHeader):
            rows = (row for row in table_rows(self._path, self._wanted, ["title"]) if isinstance(row, Row))
            return any(map(is_list_of_papers, islice(rows, 1)))
        return False

    def _check_named_columns(self) -> None:
        """Raises BadInput for a misspelt --column, which would import every row without that field."""
        for name in self._options.named_columns():
            next(table_rows(self._path, self._wanted, [name], "Check the name given to --column."), None)

    def _record(self, row: Row) -> RawDocument:
        text = self._text(row)
        page = main_text(row.text("html")) if "html" in row.values and not text else None
        title = row.text("title")
        plain: dict[str, Any] = {name: row.text(name) for name in _PLAIN_FIELDS if name in row.values}
        kind = self._kind(row, page)
        paper = paper_row(row) if kind is Kind.PAPER else None
        if paper and paper.pmid:
            plain["pmid"] = paper.pmid
        date, unread_date = self._paper_date(row, paper) if paper else self._date(row)
        return RawDocument(
            file=row.file,
            number=row.number,
            kind=kind,
            text=page.text if page else text,
            title=title or (page and page.title) or "",
            thread=row.text(THREAD),
            date=date or (page.date if page else None),
            unread_date=unread_date,
            paper=paper.details if paper and paper.details != PaperDetails() else None,
            excerpt=not title and "abstract" not in row.values,
            tree=page.tree if page else None,
            cells=row.cells,
            unread=row.others,
            **plain,
        )

    def _text(self, row: Row) -> str:
        parts = {name: row.text(name) for name in self._headings if name in row.values}
        if "abstract" in parts or "text" in parts:
            # Beside those, this column names the systematic review that screened the paper, or holds a score.
            parts.pop("review", None)
        # A column of comments or reactions may hold only their number.
        written = {
            name: text
            for name, text in parts.items()
            if text.strip() and not (text.isdigit() and len(parts) > 1)
        }
        return without_tags("\n".join([self._headings[name] + text for name, text in written.items()]))

    def _kind(self, row: Row, page: PageText | None) -> Kind:
        if row.text("abstract") or row.text("pmid") or row.text("doi"):
            return Kind.PAPER
        if page:
            return Kind.PAGE
        if THREAD in row.values:
            return Kind.POST
        if self._options.drug or row.text("drug").strip():
            return Kind.REVIEW
        if row.text("author"):
            return Kind.POST
        return Kind.PAGE if row.text("url") else Kind.NOTE

    def _paper_date(self, row: Row, paper: PaperRow) -> tuple[datetime.date | None, str]:
        """Journals also date an issue "Jan/Feb 2020" or "Spring", with the year in a column of its own."""
        if paper.date:
            return paper.date, ""
        date, unread = self._date(row, usual_order=False if paper.from_ebsco else None)
        date = date or publication_date(f"{row.text('year')} {unread}")
        return date, "" if date else unread

    def _date(self, row: Row, usual_order: bool | None = None) -> tuple[datetime.date | None, str]:
        """The row's date, or else None and whatever stands there that is no date."""
        written = row.text("date") or row.text("year")
        try:
            return self._dates.read(written, row, usual_order), ""
        except ValueError:
            return None, written
