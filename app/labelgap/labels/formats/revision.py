"""The date that a label's text gives for itself."""

import datetime
import re
from contextlib import suppress

from labelgap.sources.cleaning.dates import parse_date

_REVISED = re.compile(
    r"\b(?:Revised|REVISED|Rev|REV|Issued|Last [Rr]evised|Revision [Dd]ate|Date of [Rr]evision)\b[.:\s]{1,4}"
    r"(?:(?P<month>\d\d?)[/-](?:(?P<day>\d\d?)[/-])?(?P<year>\d{4}|\d\d)"
    r"|(?P<written>(?:\d\d? )?[A-Za-z]{3,9}\.?,? (?:\d\d?, )?\d{4}|\d{4}-\d\d(?:-\d\d)?))\b"
)


def revision_date(text: str) -> datetime.date | None:
    """The first "Revised: 9/2021". It dates the prescribing text; later ones date leaflets and packaging."""
    for found in _REVISED.finditer(text):
        written = found["written"] or f"{found['month']}/{found['day'] or 1}/{found['year']}"
        with suppress(ValueError):
            if (date := parse_date(written, day_first=False)) and date <= datetime.date.today():
                return date
    return None
