"""The list of what was loaded: each upload of documents and each label, with who, when and for which drug."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel, Field

from labelgap.labels.choice import is_fetched
from labelgap.store.store import Store
from labelgap.store.uploads import LabelArrival


class Upload(BaseModel):
    id: int
    name: str = Field(description="The file's name.")
    added_by: str
    created: datetime.datetime
    drugs: dict[str, int] = Field(
        description="Its rows by the ingredients of their drug, the commonest first."
    )
    added: int = Field(description="The documents that were new.")
    known: int = Field(description="The rows that were stored already.")


class LoadedLabel(BaseModel):
    id: int
    drug: str = Field(description="Its ingredients.")
    title: str
    maker: str | None
    version: str | None
    date: datetime.date | None
    fetched: bool = Field(description="A search fetched it.")
    name: str | None = Field(description="Its file's name. Null if fetched, or loaded by an earlier release.")
    added_by: str | None
    created: datetime.datetime = Field(description="When it was loaded or, without `added_by`, last seen.")


def upload_name(paths: Sequence[Path]) -> str:
    """What an import is listed as. A folder's name would show the server's layout to every reviewer."""
    first = paths[0].resolve().name.encode(errors="replace").decode() if paths else ""
    return f"{first} and {len(paths) - 1:,} more" if paths[1:] else first


def uploads_of(store: Store, drug: str | None = None) -> list[Upload]:
    """The uploads of documents, the newest first. With a drug's key, those that have rows on it."""
    stored = (upload for upload in store.uploads.all() if drug is None or drug in upload.drugs)
    return [Upload(**asdict(upload) | {"created": _time(upload.created)}) for upload in stored]


def loaded_labels(store: Store, arrivals: Sequence[LabelArrival]) -> list[LoadedLabel]:
    """Each label is loaded whole, so ask for a page of them at a time."""
    return [
        LoadedLabel(
            **asdict(arrival) | {"created": _time(arrival.created)},
            **{fact: getattr(item.label, fact) for fact in ("title", "maker", "version", "date")},
            id=item.id,
            fetched=is_fetched(item) and not arrival.added_by,
        )
        for arrival in arrivals
        if (item := store.labels.get(arrival.label))
    ]


def _time(seconds: float) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC)
