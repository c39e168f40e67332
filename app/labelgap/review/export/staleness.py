"""Say why what is stored may no longer be what a new search would give."""

import datetime
from collections.abc import Iterator, Sequence

from labelgap.findings.report import LabelSummary
from labelgap.review.wording import day

OLD_SEARCH = datetime.timedelta(days=30)
OLD_LABEL = datetime.timedelta(days=2 * 365)


def why_out_of_date(
    searched: datetime.datetime | None, unchecked: Sequence[LabelSummary], now: datetime.datetime
) -> Iterator[str]:
    """`unchecked` are the labels that were read, if nobody asked online for a newer one."""
    if searched and now - searched > OLD_SEARCH:
        yield f"The search is {(now - searched).days:,} days old."
    dates = [label.date for label in unchecked if label.date]
    if dates and now.date() - max(dates) > OLD_LABEL:
        yield f"The newest label that was read is of {day(max(dates))}, and may have been revised since."
