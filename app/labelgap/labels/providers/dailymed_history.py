"""The published versions of one label, from DailyMed."""

import asyncio
import datetime
from dataclasses import dataclass
from urllib.parse import quote

from pydantic import BaseModel, Field, field_validator

from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Label
from labelgap.drugs.catalog import Catalog
from labelgap.labels.providers.dailymed import ask_dailymed
from labelgap.labels.providers.files import labels_in_zip
from labelgap.sources.cleaning.dates import parse_date
from labelgap.sources.net.http import HttpClient

# Of 100 versions each.
_MOST_PAGES = 20
_GONE = (404, 410)


class Published(BaseModel):
    version: int = Field(validation_alias="spl_version")
    date: datetime.date = Field(validation_alias="published_date")

    @field_validator("date", mode="before")
    @classmethod
    def _from_words(cls, written: object) -> datetime.date | None:
        return parse_date(str(written))


class _Data(BaseModel):
    history: list[Published] = []


class _Paging(BaseModel):
    # The last page has the string "null".
    next_page: int | str | None = None


class _Reply(BaseModel):
    data: _Data
    metadata: _Paging = _Paging()


@dataclass
class DailyMedHistory:
    network: HttpClient
    catalog: Catalog
    set_id: str

    async def versions(self) -> list[Published]:
        """Oldest first. The numbers have gaps. Empty if DailyMed doesn't know the label."""
        path, found = f"services/v2/spls/{quote(self.set_id, safe='')}/history.json", dict[int, Published]()
        for page in range(1, _MOST_PAGES + 1):
            sent = await ask_dailymed(self.network, path, {"page": page}, accept=_GONE if page == 1 else ())
            if sent.status in _GONE:
                return []
            reply = sent.parse(_Reply)
            found |= {each.version: each for each in reply.data.history}
            if not str(reply.metadata.next_page).isdecimal():
                return [found[version] for version in sorted(found)]
        raise ServiceError(f"listed more than {_MOST_PAGES} pages of versions")

    async def label(self, version: int) -> Label | None:
        """None if DailyMed answers, but not with a readable copy of exactly this version."""
        asked: dict[str, str | int] = {"type": "zip", "setid": self.set_id, "version": version}
        reply = await ask_dailymed(self.network, "getFile.cfm", asked, accept=_GONE)
        try:
            labels = await asyncio.to_thread(labels_in_zip, reply.content, self.catalog)
        except BadInput:
            return None
        return next((one for one in labels if (one.set_id, one.version) == (self.set_id, str(version))), None)
