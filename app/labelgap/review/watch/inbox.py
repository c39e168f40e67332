"""One inbox across the watched drugs."""

import datetime
import json

from pydantic import Field

from labelgap.review.watch.changes import Change, ChangeKind
from labelgap.store.watch import StoredInboxEntry, Watches

SEEN_SHOWN = 200


class InboxEntry(Change):
    id: int
    name: str = Field(description="The drug, as it is named on the watchlist.")
    drug: str
    created: datetime.datetime
    seen_by: str | None


def unseen(watches: Watches) -> list[InboxEntry]:
    """The most pressing first: serious effects, then labels, then the rest from the newest check on."""
    entries = map(_entry, watches.entries(seen=False))
    return sorted(entries, key=lambda entry: (not entry.serious, entry.kind is not ChangeKind.LABEL))


def seen(watches: Watches) -> list[InboxEntry]:
    return [_entry(stored) for stored in watches.entries(seen=True, limit=SEEN_SHOWN)]


def _entry(stored: StoredInboxEntry) -> InboxEntry:
    return InboxEntry(
        id=stored.id,
        name=stored.name,
        drug=stored.drug,
        created=datetime.datetime.fromtimestamp(int(stored.created), datetime.UTC),
        seen_by=stored.seen_by,
        **json.loads(stored.change),
    )
