"""Reads a table's dates, where one row may show in which order another has its day and month."""

import datetime
from collections.abc import Callable, Iterable
from functools import cached_property

from labelgap.core.errors import BadInput
from labelgap.sources.cleaning.dates import AmbiguousDate, day_comes_first, parse_date
from labelgap.sources.files.rows import BadRow, Row


class TableDates:
    """`rows` reads the table from its start, and `field` has its dates. `day_first` is the user's word."""

    def __init__(
        self, rows: Callable[[], Iterable[Row | BadRow]], field: str, day_first: bool | None
    ) -> None:
        self._rows, self._field, self._day_first = rows, field, day_first

    def read(self, written: str, row: Row, usual_order: bool | None = None) -> datetime.date | None:
        """Raises ValueError for what is no date, and BadInput if the order of day and month is unknown.

        `usual_order` says whether the day comes first, if neither the user nor the other dates do.
        """
        try:
            return parse_date(written, self._day_first)
        except AmbiguousDate as error:
            day_first = usual_order if self._order_shown is None else self._order_shown
            if day_first is None:
                raise BadInput(
                    f"{row.file}, row {row.number}: the date {written!r} could be day first or month first, "
                    "and the file's other dates do not settle it. Add --day-first or --month-first."
                ) from error
            return parse_date(written, day_first)

    @cached_property
    def _order_shown(self) -> bool | None:
        """It reads the file again, so only when it must."""
        return day_comes_first(row.text(self._field) for row in self._rows() if isinstance(row, Row))
