"""Read the inbox, which holds the changes found for all the watched drugs."""

import datetime
import json

from pydantic import Field, computed_field

from labelgap.review.watch.changes import Change, ChangeKind
from labelgap.store.watch import StoredInboxEntry, Watches

SEEN_SHOWN = 200


class InboxEntry(Change):
    id: int
    name: str = Field(description="The drug, as it is named on the watchlist.")
    drug: str
    created: datetime.datetime
    seen_by: str | None
    # Of its new reports. See `reports.py`.
    digests: list[str] = Field(default=[], exclude=True)

    @computed_field(description="How many reports came with it. 0 if that is not known.")  # type: ignore[prop-decorator]
    @property
    def new_reports(self) -> int:
        return len(self.digests)


def unseen(watches: Watches) -> list[InboxEntry]:
    """The entries not yet seen: serious effects first, then changed labels, then the rest, newest first."""
    entries = map(_entry, watches.entries(seen=False))
    return sorted(entries, key=lambda entry: (not entry.serious, entry.kind is not ChangeKind.LABEL))


def seen(watches: Watches) -> list[InboxEntry]:
    return [_entry(stored) for stored in watches.entries(seen=True, limit=SEEN_SHOWN)]


def numbered(watches: Watches, entry_id: int) -> InboxEntry | None:
    stored = watches.entry(entry_id)
    return _entry(stored) if stored else None


def _entry(stored: StoredInboxEntry) -> InboxEntry:
    return InboxEntry(
        id=stored.id,
        name=stored.name,
        drug=stored.drug,
        created=datetime.datetime.fromtimestamp(int(stored.created), datetime.UTC),
        seen_by=stored.seen_by,
        **json.loads(stored.change),
    )
